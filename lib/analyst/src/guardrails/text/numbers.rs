//! Typed figures: digits, "£7.9M", percentages, number words, fractions and "doubled".

use till_retail::Unit;

use super::{Kind, Token, ahead, behind, is_in, starts_line, touch};

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const CURRENCIES: [&str; 5] =
    ["£ gbp pounds pound sterling", "$ usd dollars", "€ eur euros", "¥ jpy yen", "₹ inr rupees"];
const OTHER_CURRENCIES: &str = "chf cad aud nzd sek nok dkk pln czk cny brl mxn zar kr";

#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    /// Without its sign; a percentage as a fraction. Not a number if it could not be read.
    pub size: f64,
    /// The place value of its last digit: 100,000 for "7.9M".
    pub step: f64,
    /// -1 or 1 if it was written with a sign.
    pub sign: Option<f64>,
    pub written: Written,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Written {
    /// By code, for the receipt with this index.
    Pointer(usize),
    Bare,
    /// With this sign or word for a currency.
    Money(String),
    Percent,
    /// "A third", "one in five".
    Fraction,
    /// "Doubled", as the rate of change that it claims.
    Multiple,
}

/// How the words before a figure loosen it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hedge {
    None,
    About,
    Over,
    Under,
}

impl Figure {
    pub(super) fn pointed(receipt: usize, text: &str) -> Self {
        Self {
            size: f64::NAN,
            step: 0.0,
            sign: text.starts_with('-').then_some(-1.0),
            written: Written::Pointer(receipt),
        }
    }

    /// Whether it is written as a figure of this unit can be.
    pub fn suits(&self, unit: Unit, currency: Option<&str>) -> bool {
        match &self.written {
            Written::Pointer(_) => true,
            Written::Bare => unit != Unit::Ratio || self.step < 1.0,
            Written::Percent | Written::Fraction | Written::Multiple => unit == Unit::Ratio,
            Written::Money(word) => {
                let own = currency.unwrap_or_default().to_lowercase();
                let is_own =
                    *word == own || CURRENCIES.iter().any(|names| is_in(word, names) && is_in(&own, names));
                unit == Unit::Money && is_own
            }
        }
    }

    /// Whether it is a fair way to write `actual`, signs apart.
    pub fn rounds(&self, actual: f64, unit: Unit, hedge: Hedge) -> bool {
        let (actual, slack) = (actual.abs(), 1.0 + 1e-9);
        let gap = (actual - self.size).abs();
        let within = |share: f64| gap <= share * actual;
        // "18,000" may be exact or a round number; only a hedge, or money, makes it the latter.
        let mut round_step = self.step;
        while self.size > 0.0 && round_step < self.size && is_multiple(self.size, round_step * 10.0) {
            round_step *= 10.0;
        }
        let is_fine = self.step <= if unit == Unit::Ratio { 0.01 } else { 1.0 };
        let to_last_digit =
            gap <= self.step / 2.0 * slack && (within(0.05) || (is_fine && self.size > 0.0 && within(0.25)));
        let to_round_number = gap <= round_step / 2.0 * slack;
        match hedge {
            Hedge::None => {
                let drops_pence =
                    unit == Unit::Money && self.step == 1.0 && actual.trunc() == self.size && within(0.05);
                let is_printed = gap <= self.step / 2.0 * slack
                    && self.step <= if unit == Unit::Ratio { 1e-4 } else { 0.01 };
                to_last_digit
                    || drops_pence
                    || is_printed
                    || (unit == Unit::Money && to_round_number && within(0.005))
            }
            Hedge::About => {
                to_last_digit || (to_round_number && within(0.1)) || (gap <= 5.0 * round_step && within(0.01))
            }
            // In "£5 over 4.88 orders" the word is no hedge.
            Hedge::Over if self.step <= 0.01 && unit == Unit::Number => to_last_digit,
            Hedge::Over => actual >= self.size && gap <= 5.0 * round_step && within(0.15),
            Hedge::Under => actual <= self.size && gap <= 5.0 * round_step && within(0.15),
        }
    }
}

fn is_multiple(size: f64, step: f64) -> bool {
    let times = size / step;
    times >= 1.0 - 1e-9 && (times - times.round()).abs() < 1e-9
}

/// "1." at the start of a line, "#2", "No. 1", "number one".
pub(super) fn place(done: &[Token], rest: &[Token]) -> Option<(usize, Kind)> {
    let has_rank_column = || {
        done.windows(2).any(|pair| pair[0].word == "|" && is_in(&pair[1].word, "rank # no place position"))
    };
    let (length, number) = match ahead(rest) {
        [number, "." | ")", _] if starts_line(done) => (2, number),
        ["#", number, _] if touch(rest, 2) => (2, number),
        ["no", ".", number] if touch(rest, 2) && number == "1" => (3, number),
        ["number" | "rank" | "ranked" | "ranks", number, _] => (2, number),
        [number, "|", _]
            if behind(done) == ["|"] && starts_line(&done[..done.len() - 1]) && has_rank_column() =>
        {
            (1, number)
        }
        _ => return None,
    };
    let place = number.parse().ok().or_else(|| position(number, SMALL))?;
    (1..=100).contains(&place).then_some((length, Kind::Place(place)))
}

pub(super) fn figure(done: &[Token], rest: &[Token]) -> Option<(usize, Kind)> {
    if !matches!(rest[0].kind, Kind::Word) {
        return None;
    }
    let (length, figure) = proportion(done, rest).or_else(|| amount(done, rest))?;
    Some((length, Kind::Figure(figure)))
}

fn position(word: &str, list: &str) -> Option<usize> {
    list.split_ascii_whitespace().position(|listed| listed == word)
}

fn is_currency(word: &str) -> bool {
    CURRENCIES.iter().any(|names| is_in(word, names)) || is_in(word, OTHER_CURRENCIES)
}

fn scale(word: &str) -> Option<f64> {
    match word {
        "hundred" => Some(1e2),
        "k" | "thousand" => Some(1e3),
        "m" | "mn" | "million" => Some(1e6),
        "b" | "bn" | "billion" => Some(1e9),
        "trillion" => Some(1e12),
        _ => None,
    }
}

/// A sign, a currency, a number, a scale and a unit, of which only the number is needed.
fn amount(done: &[Token], rest: &[Token]) -> Option<(usize, Figure)> {
    let word = |at: usize| rest.get(at).map_or("", |token| token.word.as_str());
    let joins_last = done.last().is_some_and(|last| {
        last.span.end == rest[0].span.start && !is_in(&last.word, "( [ | : = ~") && last.word != "\n"
    });
    let (mut at, mut sign, mut written) = (0, None, Written::Bare);
    loop {
        match word(at) {
            "-" | "+" if sign.is_none() && touch(&rest[at..], 2) && (at > 0 || !joins_last) => {
                sign = Some(if word(at) == "-" { -1.0 } else { 1.0 });
            }
            mark if written == Written::Bare && is_currency(mark) && mark.len() <= 3 => {
                written = Written::Money(mark.into())
            }
            _ => break,
        }
        at += 1;
    }
    let (length, mut size, mut step) =
        digits(word(at), written != Written::Bare).or_else(|| in_words(rest.get(at..)?))?;
    at += length;
    if let Some(factor) = scale(word(at)).filter(|_| word(at) != "b") {
        (size, step, at) = (size * factor, step * factor, at + 1);
    }
    match (word(at), word(at + 1)) {
        ("%" | "percent" | "pp", _) | ("per", "cent") | ("percentage", "points" | "point") => {
            at += if is_in(word(at), "per percentage") { 2 } else { 1 };
            (size, step, written) = (size / 100.0, step / 100.0, Written::Percent);
        }
        // In "5 £3" the sign belongs to the next figure.
        (mark, next)
            if written == Written::Bare && is_currency(mark) && !next.starts_with(char::is_numeric) =>
        {
            (written, at) = (Written::Money(mark.into()), at + 1);
        }
        _ => {}
    }
    // "One" is mostly a pronoun.
    let counts_something = rest.get(at).is_some_and(|next| !next.metrics().is_empty());
    (word(0) != "one" || at > 1 || counts_something).then_some((at, Figure { size, step, sign, written }))
}

/// `7,899.98`, `7.9m` or `20x`, as the tokens used, the size and the step.
fn digits(word: &str, is_money: bool) -> Option<(usize, f64, f64)> {
    if !word.starts_with(char::is_numeric) {
        return None;
    }
    let (number, suffix) = word.split_at(word.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(word.len()));
    let factor = match suffix {
        "" => 1.0,
        "x" => f64::NAN,
        // 85099B is a product, not billions.
        _ if !is_money && (suffix == "b" || (number.len() > 4 && !number.contains(['.', ',']))) => {
            return None;
        }
        _ => scale(suffix).or(is_money.then_some(f64::NAN))?,
    };
    let decimals = number.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(20));
    let size = number.replace(',', "").parse().unwrap_or(f64::NAN);
    Some((1, size * factor, factor / 10f64.powi(decimals as i32)))
}

/// "Four thousand two hundred", "eighty-seven", "a million".
fn in_words(tokens: &[Token]) -> Option<(usize, f64, f64)> {
    let (mut total, mut group, mut step, mut length) = (0.0, 0.0, 1.0, 0);
    for (index, token) in tokens.iter().enumerate().take(16) {
        let word = token.word.as_str();
        let small = position(word, SMALL).or_else(|| position(word, TENS).map(|tens| 20 + 10 * tens));
        // "Five and six" is two numbers; "twenty-six" and "a hundred and six" are one.
        let has_room = |small: usize| length == 0 || step > 1.0 || (small < 10 && group % 10.0 == 0.0);
        match (small, scale(word).filter(|_| word.len() > 2)) {
            (Some(small), _) if has_room(small) => (group, step) = (group + small as f64, 1.0),
            (_, Some(100.0)) => (group, step) = (f64::max(group, 1.0) * 100.0, 100.0),
            (_, Some(factor)) => (total, group, step) = (total + f64::max(group, 1.0) * factor, 0.0, factor),
            _ if length > 0 && length == index && (word == "-" || (word == "and" && step > 1.0)) => continue,
            _ => break,
        }
        length = index + 1;
    }
    (length > 0).then_some((length, total + group, step))
}

/// "Half", "two thirds", "one in five", "doubled".
fn proportion(done: &[Token], rest: &[Token]) -> Option<(usize, Figure)> {
    let count = |word: &str| {
        word.parse::<u8>().ok().map(usize::from).or_else(|| position(word, SMALL)).map(|n| n as f64)
    };
    let parts = |word: &str| {
        let parts = position(
            word.trim_end_matches('s'),
            "half third quarter fifth sixth seventh eighth ninth tenth",
        )?;
        Some(parts as f64 + 2.0)
    };
    let part = |length, size| {
        Some((length, Figure { size, step: size / 10.0, sign: None, written: Written::Fraction }))
    };
    let multiple = |rate: f64| {
        let (size, sign) = (rate.abs(), Some(rate.signum()));
        Some((1, Figure { size, step: size / 10.0, sign, written: Written::Multiple }))
    };
    let [before] = behind(done);
    match ahead::<4>(rest) {
        ["doubled" | "double" | "doubling", next, ..] if !is_in(next, "- counted counting check") => {
            multiple(1.0)
        }
        ["twice", "as" | "the" | "that" | "what", ..] => multiple(1.0),
        ["tripled" | "triple" | "trebled" | "tripling", ..] => multiple(2.0),
        ["quadrupled", ..] => multiple(3.0),
        ["halved", ..] => multiple(-0.5),
        ["half", "a", large, _] if scale(large).is_some() => {
            let size = scale(large)? / 2.0;
            Some((3, Figure { size, step: size / 5.0, sign: None, written: Written::Bare }))
        }
        ["half", next, ..] if !is_in(before, "first second each last latter that this") && next != "-" => {
            part(1, 0.5)
        }
        ["a", fraction, next, _]
            if is_in(next, "of . , )") || is_in(before, "by about nearly over almost") =>
        {
            part(2, 1.0 / parts(fraction)?)
        }
        [some, "in", all, _] | [some, "out", "of", all]
            if count(some).is_some() && count(some) < count(all) =>
        {
            let is_out_of = rest[1].word == "out";
            part(if is_out_of { 4 } else { 3 }, count(some)? / count(all)?)
                .filter(|_| position(some, SMALL).is_some() || !is_out_of)
        }
        [some, "-", fraction, _] => part(3, count(some)? / parts(fraction)?),
        // "Three quarters" is as often a stretch of the calendar.
        [some, fraction, next, _]
            if !fraction.starts_with("quarter") || (next == "of" && !is_in(before, "first last the all")) =>
        {
            part(2, count(some).filter(|some| Some(*some) < parts(fraction))? / parts(fraction)?)
        }
        _ => None,
    }
}
