//! Finds the figures in a text, in digits or in words, each with its unit.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const ONES: &str = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|\
                    fifteen|sixteen|seventeen|eighteen|nineteen";
const TENS: &str = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety";
const FRACTIONS: &str = "third|quarter|fifth|sixth|eighth|tenth";
const MEASURES: &str = "second|minute|hour|day|week|month|year|gram|kilogram|tonne|metre|meter|mile|litre|liter|\
                        byte|bit|ms|kg|km|cm|mm|kb|mb|gb|tb";

static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r"(?ix)
        \b(?<word> half | halv(?:e[sd]?|ing) | twice | doubl(?:e[sd]?|ing) | (?:tri|quadru)pl(?:e[sd]?|ing)
                 | (?:a|{ONES})[\ -](?:{FRACTIONS})s? | (?:dozen|hundred|thousand|million|billion)s )\b
        | (?<sign>\B[-−])? (?<currency>[$£€¥₹]\ ?)?
          (?: (?<digits>\p{{N}}+(?:[.,]\p{{N}}+)* | \B\.[0-9]+)
            | \b(?<spelt>(?:{TENS})(?:[\ -](?:{ONES}))? | {ONES})(?:\b|(?<fold>fold\b))
            | \b(?<bare>dozen|hundred|thousand|million|billion|trillion)\b )
          (?<scale>(?:k|m|bn)\b | (?:[\ -](?:hundred|thousand|million|billion|trillion)\b)+)?
          (?:[\ -]?(?<unit>% | × | (?:percentage[\ -]points?|per\ ?cent|times|fold|x|dollars?|pounds?|euros?|(?:{MEASURES})s?)\b))?"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

#[derive(Debug, Clone)]
pub(super) struct Figure {
    /// The same for `1,200`, `1200` and `1.2 thousand`.
    value: String,
    /// The same for `%` and `per cent`; empty for a bare number.
    pub unit: String,
    pub place: Range<usize>,
}

impl Figure {
    pub fn equals(&self, other: &Self) -> bool {
        self.value == other.value && self.unit == other.unit
    }

    pub fn amount(&self) -> Option<f64> {
        self.value.parse().ok()
    }

    pub fn is_year(&self) -> bool {
        self.unit.is_empty() && self.place.len() == 4 && matches!(self.value.parse(), Ok(1800..=2199_u32))
    }
}

pub(super) fn figures(text: &str) -> Vec<Figure> {
    FIGURE.captures_iter(text).filter_map(|found| figure(text, &found)).collect()
}

fn figure(text: &str, found: &Captures<'_>) -> Option<Figure> {
    let place = found.get(0)?.range();
    let part = |name| found.name(name).map(|part| part.as_str().trim().to_lowercase());
    if let Some(word) = part("word") {
        return Some(Figure { value: proportion(&word), unit: "proportion".to_owned(), place });
    }
    let units = [part("currency"), part("unit"), part("fold")];
    let mut units: Vec<_> = units.iter().flatten().map(|unit| plain_unit(unit)).collect();
    units.dedup();
    let number = match (part("digits"), part("spelt"), part("bare")) {
        (Some(digits), ..) => without_grouping(&digits),
        // Alone, "one" is far more often a pronoun than a count.
        (_, Some(word), _) if word == "one" && units.is_empty() && part("scale").is_none() => {
            text[place.end..].starts_with(" in ").then(|| "1".to_owned())?
        }
        (_, Some(words), _) => words.split([' ', '-']).map(spelt_value).sum::<usize>().to_string(),
        (_, _, bare) => scale(&bare?).to_string(),
    };
    let value = match (part("scale"), number.parse::<f64>()) {
        (Some(words), Ok(number)) => ((number * scale(&words) * 1e3).round() / 1e3).to_string(),
        (words, _) => number + &words.unwrap_or_default(),
    };
    let sign = if found.name("sign").is_some() { "-" } else { "" };
    Some(Figure { value: format!("{sign}{value}"), unit: units.concat(), place })
}

fn without_grouping(digits: &str) -> String {
    let whole = digits.split('.').next().unwrap_or_default();
    if whole.split(',').skip(1).all(|group| group.len() == 3) {
        digits.replace(',', "")
    } else {
        digits.to_owned()
    }
}

fn spelt_value(word: &str) -> usize {
    let tens = TENS.split('|').position(|known| known == word).map(|position| (position + 2) * 10);
    tens.or_else(|| ONES.split('|').position(|known| known == word)).unwrap_or_default()
}

fn scale(words: &str) -> f64 {
    let factor = |word| match word {
        "dozen" => 12.0,
        "hundred" => 1e2,
        "k" | "thousand" => 1e3,
        "m" | "million" => 1e6,
        "bn" | "billion" => 1e9,
        "trillion" => 1e12,
        _ => 1.0,
    };
    words.split([' ', '-']).map(factor).product()
}

fn plain_unit(unit: &str) -> &str {
    match unit.trim_end_matches('s') {
        "percent" | "per cent" => "%",
        "percentage point" | "percentage-point" => "point",
        "time" | "fold" | "x" => "×",
        "dollar" => "$",
        "pound" => "£",
        "euro" => "€",
        other => other,
    }
}

fn proportion(word: &str) -> String {
    let stems = [
        ("hal", "half"),
        ("twice", "double"),
        ("doubl", "double"),
        ("tripl", "triple"),
        ("quadr", "quadruple"),
    ];
    match stems.iter().find(|(stem, _)| word.starts_with(stem)) {
        Some((_, name)) => (*name).to_owned(),
        None => word.replace('-', " ").replace("a ", "one "),
    }
}
