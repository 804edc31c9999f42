//! Countries, products, customers and other values of the data, and names that only look like them.

use std::collections::{HashMap, HashSet};

use chrono::Datelike;
use till_retail::{Dataset, Dimension, FilterOp, Lookup, Role};

use super::vocabulary::{self, dimension_noun, is_ordinary};
use super::{Kind, Label, Token, ahead, behind, is_in, plain_words, split, touch};
use crate::guardrails::Evidence;
use crate::receipts::table::shortened;

const DEMONYMS: &str = "British=UK U.K.=UK Irish=Ireland German=Germany French=France Dutch=Netherlands \
    Spanish=Spain Swiss=Switzerland Australian=Australia US=USA";

struct Name {
    words: Vec<String>,
    /// A name that is also a common word, such as "Turkey" or "US", counts only as spelled.
    spelling: Option<String>,
    dimension: Dimension,
    values: Vec<String>,
}

/// The names that one draft can use.
pub struct Names<'a> {
    pub(super) dataset: &'a Dataset,
    /// Whether a table holds a cost, a profit or a margin. If none does, those words name nothing.
    pub(super) has_costs: bool,
    /// By first word.
    names: HashMap<String, Vec<Name>>,
    /// The keys in the tables that are plain numbers.
    numbers: HashMap<String, Dimension>,
    /// The code and the name's words of each product in the tables.
    products: Vec<(String, Vec<String>)>,
    /// The words of the question, the tables and the definitions, whose capitals are no sign of a made-up name.
    familiar: String,
}

impl<'a> Names<'a> {
    pub fn new(evidence: Evidence<'a>) -> Self {
        let dataset = evidence.dataset;
        let texts =
            evidence.tables.iter().flat_map(|table| table.notes.iter().chain([&table.reading, &table.id]));
        let texts = texts
            .chain(evidence.definitions.iter().flat_map(|definition| [&definition.title, &definition.text]));
        let derived = evidence.tables.iter().filter(|table| table.working.is_some());
        let labels = derived.flat_map(|table| table.rows.iter().flatten()).filter_map(|cell| cell.as_str());
        let familiar =
            texts.map(String::as_str).chain(labels).chain([evidence.question]).map(plain_words).collect();
        let mut columns = evidence.tables.iter().flat_map(|table| &table.columns);
        let has_costs = columns.any(|column| column.metric.is_some_and(vocabulary::needs_costs));
        let (names, numbers, products) = Default::default();
        let mut names = Self { dataset, has_costs, names, numbers, products, familiar };
        for (dimension, key) in keys_in(evidence) {
            names.add_key(&dimension, &key);
        }
        let demonyms = DEMONYMS.split(' ').filter_map(|pair| pair.split_once('='));
        let demonyms =
            demonyms.map(|(word, name)| (word.to_owned(), dataset.lookup(&Dimension::Country, name)));
        for (name, meaning) in dataset.country_names().into_iter().chain(demonyms) {
            if let Lookup::Found(key) | Lookup::Absent(key) = meaning {
                names.add(&name, &Dimension::Country, &key, !name.contains(' '));
            }
        }
        let weekdays = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(' ');
        let weekdays = weekdays.map(|day| (Dimension::Weekday, day));
        let segments = ["VIP", "At-Risk", "Churned", "Regular"].map(|segment| (Dimension::Segment, segment));
        for (dimension, key) in weekdays.chain(segments) {
            for name in [key.to_owned(), format!("{key}s"), key.replace('-', " ")] {
                let needs_capital = is_in(key, "Churned Regular") && !names.familiar.contains(" segment");
                names.add(&name, &dimension, key, needs_capital);
            }
        }
        names
    }

    /// Whether a number could be a year here, and not the 2050 of "2050 orders".
    pub(super) fn is_year(&self, year: i32) -> bool {
        (self.dataset.first_day().year() - 1..=self.dataset.last_day().year() + 1).contains(&year)
            || self.familiar.contains(&format!(" {year} "))
    }

    /// Whether a word that names nothing has a number in it, as "GBP4200" and "customer 99999" do.
    pub fn hides_figure(&self, token: &Token) -> bool {
        let is_word = matches!(token.kind, Kind::Word) && !token.word.contains('_');
        (is_word || matches!(token.kind, Kind::Stranger))
            && token.word.matches(char::is_numeric).count() > 2
            && token.word.contains(char::is_alphabetic)
            && !self.familiar.contains(&plain_words(&token.text))
            && !self.products.iter().any(|(code, _)| self.hints_at(&token.word, code))
    }

    fn add_key(&mut self, dimension: &Dimension, key: &str) {
        if !key.contains(char::is_alphabetic) {
            self.numbers.insert(key.to_owned(), dimension.clone());
        } else {
            self.add(&shortened(key), dimension, key, false);
        }
        let Some(name) = self.dataset.product_name(key).filter(|_| *dimension == Dimension::Product) else {
            return;
        };
        let name = shortened(name);
        self.add(&format!("{name} ({key})"), dimension, key, false);
        // A product called "4,200" must not hide a figure.
        if name.contains(char::is_alphabetic) {
            self.add(&name, dimension, key, false);
        }
        self.products
            .push((key.to_owned(), words_of(&name).iter().map(|word| singular(word).to_owned()).collect()));
    }

    fn add(&mut self, name: &str, dimension: &Dimension, key: &str, needs_capital: bool) {
        let words = words_of(name);
        let Some(first) = words.first().cloned() else { return };
        let is_common = words.len() == 1 && (first == "us" || is_ordinary(&first));
        let spelling = (is_common
            || (needs_capital && name.contains(char::is_lowercase) && words.len() == 1))
            .then(|| name.to_owned());
        let names = self.names.entry(first).or_default();
        match names.iter_mut().find(|known| known.words == words && known.dimension == *dimension) {
            Some(known) if known.values.iter().any(|value| value == key) => {}
            Some(known) => known.values.push(key.to_owned()),
            None => {
                names.push(Name { words, spelling, dimension: dimension.clone(), values: vec![key.into()] })
            }
        }
    }

    /// The longest whole name that starts here.
    pub(super) fn known(&self, _: &[Token], rest: &[Token]) -> Option<(usize, Kind)> {
        if let ["black" | "good" | "cyber" | "easter" | "mothering", "friday" | "monday" | "sunday"] =
            ahead(rest)
        {
            return Some((2, Kind::Occasion));
        }
        let fits = |name: &&Name| {
            name.words.iter().eq(rest.iter().take(name.words.len()).map(|token| &token.word))
                && name
                    .spelling
                    .as_ref()
                    .is_none_or(|spelling| [spelling, &spelling.to_uppercase()].contains(&&rest[0].text))
        };
        let name =
            self.names.get(&rest[0].word)?.iter().rev().filter(fits).max_by_key(|name| name.words.len())?;
        Some((name.words.len(), Label::value(name.dimension.clone(), name.values.clone())))
    }

    /// Keys that are numbers: "customer 12346", "84077", "12:00", "month 3".
    pub(super) fn numbered(&self, done: &[Token], rest: &[Token]) -> Option<(usize, Kind)> {
        let value =
            |length, dimension, key: &str| Some((length, Label::value(dimension, vec![key.to_owned()])));
        if let Some((length, hour)) = hour(rest) {
            let hour = hour.filter(|_| !is_in(behind::<1>(done)[0], "before after until till"));
            return hour.map_or(Some((length, Kind::Occasion)), |hour| {
                value(length, Dimension::Hour, &hour.to_string())
            });
        }
        let [word, next, third] = ahead(rest);
        let is_number = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
        if let Some(dimension) = dimension_noun(word)
            .filter(|_| !word.ends_with('s') && !is_in(behind::<1>(done)[0], "per each average"))
        {
            let (length, key) = if is_in(next, "# id code number") { (3, third) } else { (2, next) };
            let is_id = matches!(dimension, Dimension::Customer | Dimension::Product | Dimension::Order);
            return match dimension {
                _ if !is_number(key) => None,
                Dimension::Month if key.len() < 3 => value(length, Dimension::MonthsSinceFirst, key),
                Dimension::Hour => value(length, dimension, key),
                Dimension::Cluster => value(length, dimension, &format!("Cluster {key}")),
                _ if is_id && self.dataset.has_value(&dimension, key) => value(length, dimension, key),
                _ if is_id && self.numbers.contains_key(key) => value(length, dimension, key),
                _ => (is_id && key.len() > 4).then_some((length, Kind::Stranger)),
            };
        }
        let dimension = self.numbers.get(word)?;
        let [before, earlier] = behind(done);
        let is_measured = is_in(before, "£ $ € ¥ ₹") || is_in(next, "% units orders customers pounds");
        let continues_list = is_in(before, ", and")
            && earlier.is_empty()
            && done.len() > 1
            && done[done.len() - 2].label().is_some_and(|label| label.facet() == *dimension);
        let is_key = match dimension {
            Dimension::MonthsSinceFirst => is_in(next, "month months"),
            _ => {
                word.len() > 4
                    || word.starts_with('0') && word.len() > 1
                    || continues_list
                    || dimension_noun(before).as_ref() == Some(dimension)
                    || (word.len() == 4 && !word.starts_with("20"))
            }
        };
        if is_key && !is_measured { value(1, dimension.clone(), word) } else { None }
    }

    /// Two or more words of the name of a product in the tables: "the Regency cakestand".
    pub(super) fn part_of_product(&self, _: &[Token], rest: &[Token]) -> Option<(usize, Kind)> {
        let is_telling = |token: &Token| {
            token.word.starts_with(char::is_alphabetic)
                && !is_ordinary(&token.word)
                && vocabulary::phrase(std::slice::from_ref(token), false).is_none()
        };
        let mut products: Vec<_> = self.products.iter().collect();
        let mut found = None;
        for (index, token) in rest.iter().enumerate() {
            products.retain(|(_, words)| {
                token.word == "-" || words.iter().any(|word| word == singular(&token.word))
            });
            if products.is_empty() || (token.word != "-" && !token.word.starts_with(char::is_alphanumeric)) {
                break;
            }
            // In "sold 12 pencils" the number is a figure, whatever the product is called.
            let starts_well = is_telling(&rest[0])
                || is_in(&rest[0].word, "rose small") && rest[0].is_capitalised()
                || (rest[0].word.starts_with(char::is_numeric) && index > 1);
            if index > 0 && starts_well && is_telling(token) {
                found = Some((index + 1, products.iter().map(|(code, _)| code.clone()).collect()));
            }
        }
        found.map(|(length, codes)| (length, Label::value(Dimension::Product, codes)))
    }

    /// Whether a single word is part of this product's name, as in "the gliders".
    pub fn hints_at(&self, word: &str, code: &str) -> bool {
        let has_word = |words: &Vec<String>| words.iter().any(|own| own == singular(word));
        word.len() > 2
            && self.products.iter().any(|(own, words)| own == code && has_word(words))
            && !is_ordinary(word)
    }

    /// A code or capitalised words that the tables do not have. They may still name a product of the data.
    pub(super) fn stranger(&self, _: &[Token], rest: &[Token]) -> Option<(usize, Kind)> {
        let first = &rest[0];
        let is_ordinal = ["st", "nd", "rd", "th"].iter().any(|end| first.word.ends_with(end));
        if matches!(first.kind, Kind::Word) && first.word.starts_with(char::is_numeric) && !is_ordinal {
            let code = first.text.to_uppercase();
            let is_product = self.dataset.has_value(&Dimension::Product, &code);
            let kind = if is_product { Label::value(Dimension::Product, vec![code]) } else { Kind::Stranger };
            return Some((1, kind));
        }
        let is_strange = |token: &&Token| {
            matches!(token.kind, Kind::Word) && token.is_capitalised() && !is_ordinary(&token.word)
        };
        let words: Vec<&str> = rest.iter().take_while(is_strange).map(|token| token.word.as_str()).collect();
        let phrase = words.join(" ");
        let is_hint = self.products.iter().any(|(code, _)| self.hints_at(&phrase, code));
        if words.is_empty() || is_hint || self.familiar.contains(&plain_words(&phrase)) {
            return None;
        }
        let products = if words.len() > 1 { self.dataset.match_products(&phrase) } else { Vec::new() };
        let codes: Vec<String> = products.into_iter().map(|product| product.code).collect();
        let kind = if codes.is_empty() { Kind::Stranger } else { Label::value(Dimension::Product, codes) };
        Some((words.len(), kind))
    }
}

/// Every value that the tables show or filter by, but for dates, which are read as such.
fn keys_in(evidence: Evidence<'_>) -> Vec<(Dimension, String)> {
    let mut keys = Vec::new();
    for table in evidence.tables {
        for column in table.columns_with(Role::Key) {
            let Some(dimension) = &table.columns[column].dimension else { continue };
            keys.extend((0..table.rows.len()).map(|row| (dimension.clone(), table.key(row, column))));
        }
        for filter in
            table.query.all_filters().filter(|filter| matches!(filter.op, FilterOp::Is | FilterOp::IsNot))
        {
            keys.extend(filter.values.iter().map(|value| (filter.dimension.clone(), value.clone())));
        }
    }
    let mut seen = HashSet::new();
    let is_date = |dimension: &Dimension| {
        dimension.is_calendar() || matches!(dimension, Dimension::Cohort | Dimension::MonthOfYear)
    };
    keys.retain(|key| !is_date(&key.0) && seen.insert(key.clone()));
    keys
}

fn words_of(name: &str) -> Vec<String> {
    split(name, 0..name.len()).into_iter().map(|token| token.word).collect()
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word)
}

/// "12:00", "3pm", "noon", or the hour that starts "12:00-13:00". A longer stretch is no one hour.
fn hour(rest: &[Token]) -> Option<(usize, Option<u32>)> {
    if let ["hours", from, "to" | "-", to] = ahead(rest) {
        return [from, to]
            .iter()
            .all(|hour| hour.parse().is_ok_and(|hour: u8| hour < 25))
            .then_some((4, None));
    }
    let one = |rest: &[Token]| {
        let [word, next] = ahead(rest);
        if is_in(word, "noon midday") {
            return Some((1, 12));
        }
        let (clock, suffix) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
        let (length, suffix) =
            if suffix.is_empty() && is_in(next, "am pm noon") { (2, next) } else { (1, suffix) };
        let hour: u32 = clock.split(':').next()?.parse().ok().filter(|hour| *hour < 25)?;
        match suffix {
            "am" => Some((length, hour % 12)),
            "pm" | "noon" => Some((length, hour % 12 + 12)),
            _ => (suffix.is_empty() && clock.contains(':')).then_some((length, hour)),
        }
    };
    let (length, hour) = one(rest)?;
    let end = rest.get(length + 1..).filter(|_| is_in(&rest[length].word, "- — to and")).and_then(one);
    let (extra, end) = end.map_or((0, hour), |(length, end)| (length + 1, end));
    Some((length + extra, Some(hour).filter(|_| end == hour || end == hour + 1)))
}

/// One thing under two names: "84077 (WW2 gliders)", "EIRE (Ireland)".
pub(super) fn said_twice(_: &[Token], rest: &[Token]) -> Option<(usize, Kind)> {
    let values = |at: usize| match rest.get(at)?.label()? {
        Label::Value { dimension, values, .. } => Some((dimension, values)),
        _ => None,
    };
    let (dimension, first) = values(0)?;
    let (length, second) = match ahead::<4>(rest) {
        [_, "(", _, ")"] => (4, 2),
        [_, "," | "—" | ":" | "-", ..] => (3, 2),
        _ => (2, 1),
    };
    let (_, second) = values(second).filter(|(other, _)| *other == dimension)?;
    let shared: Vec<String> = first.iter().filter(|value| second.contains(value)).cloned().collect();
    (!shared.is_empty()).then(|| (length, Label::value(dimension.clone(), shared)))
}

/// Marks the names after "outside" or "excluding", and sets aside dates that a remark is about.
pub(super) fn mark_exclusions(tokens: &mut [Token]) {
    let mut excluding = false;
    for index in 0..tokens.len() {
        let (done, rest) = tokens.split_at(index);
        let [_, next, then, last] = ahead(rest);
        let is_remark = is_in(next, "is was being covers has")
            && [then, last].iter().any(|word| is_in(word, "incomplete partial only partly unfinished"));
        let is_left_out = next == "excluded"
            || [then, last].contains(&"excluded") && is_in(next, "is was")
            || (next, then) == ("left", "out");
        let starts = match (behind(done), rest[0].word.as_str()) {
            (["other" | "all" | "everywhere" | "everyone"], "than" | "but")
            | (["apart" | "aside"], "from") => true,
            (["leaving" | "leave" | "taking"], "out") => true,
            (_, "non" | "ex") => touch(rest, 2),
            (_, word) => {
                is_in(word, "outside excluding except without excl besides beyond ignoring excludes")
            }
        };
        // Only "and" carries on to a further name: in "outside the UK, EIRE led" the comma ends it.
        let carries_on = is_in(&rest[0].word, "the of for and or - .");
        let token = &mut tokens[index];
        match &mut token.kind {
            Kind::Label(Label::Value { negated, .. }) => *negated = excluding || is_left_out,
            Kind::Label(Label::Time(_)) if excluding || is_remark || is_left_out => token.kind = Kind::Word,
            _ => excluding = starts || (excluding && carries_on),
        }
    }
}
