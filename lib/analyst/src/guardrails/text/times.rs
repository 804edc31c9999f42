//! Dates and periods as people write them.

use chrono::{Datelike, Month, NaiveDate};
use till_retail::{DateOrder, Period};

use super::{Kind, Label, Names, Token, ahead, behind, is_in, touch};

/// A stretch of days, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Days {
    pub first: NaiveDate,
    pub last: NaiveDate,
}

impl Days {
    pub const ALWAYS: Self = Self { first: NaiveDate::MIN, last: NaiveDate::MAX };

    pub fn of(period: Period, last_day: NaiveDate) -> Self {
        let (first, last) = period.dates(last_day);
        Self { first: first.unwrap_or(NaiveDate::MIN), last: last.unwrap_or(NaiveDate::MAX) }
    }

    /// The days of a calendar key such as `2011-Q3`.
    pub fn of_key(key: &str) -> Option<Self> {
        key.parse()
            .ok()
            .filter(|period: &Period| !period.is_relative())
            .map(|period| Self::of(period, NaiveDate::MAX))
    }

    /// The days that both have, if any.
    pub fn shared(self, other: Self) -> Option<Self> {
        let shared = Self { first: self.first.max(other.first), last: self.last.min(other.last) };
        (shared.first <= shared.last).then_some(shared)
    }

    pub fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }
}

/// A year or part of one. The year may have been left out, as in "November".
#[derive(Debug, Clone, PartialEq)]
struct Point {
    year: Option<i32>,
    /// What follows the year in a period's key: `-Q3`, `-11-14`, or nothing.
    part: String,
}

/// A period that a text names.
#[derive(Debug, Clone, PartialEq)]
pub struct Time {
    from: Point,
    to: Point,
    /// The word before it, where that makes it only one end of a period: "since", "until".
    edge: String,
}

impl Time {
    fn year(&self) -> Option<i32> {
        self.to.year.or(self.from.year)
    }

    /// The year alone, if it has one.
    pub fn whole_year(&self) -> Option<Self> {
        let whole = |point: &Point| Point { year: point.year.or(self.year()), part: String::new() };
        self.year().map(|_| Self { from: whole(&self.from), to: whole(&self.to), edge: String::new() })
    }

    /// Whether it is only one end of a period, as in "before March".
    pub fn is_edge(&self) -> bool {
        !self.edge.is_empty()
    }

    pub fn is_range(&self) -> bool {
        self.from != self.to
    }

    /// Its first and its last period. A missing year is taken to be `year`.
    pub fn ends(&self, year: i32) -> Option<(Days, Days)> {
        let days = |point: &Point| {
            Days::of_key(&format!("{}{}", point.year.or(self.year()).unwrap_or(year), point.part))
        };
        days(&self.from).zip(days(&self.to))
    }

    /// What it can mean beside `days`, whose years stand in for a missing one.
    pub fn meanings(&self, days: Days) -> impl Iterator<Item = Days> {
        let ends = [days.first.year(), days.last.year()].into_iter().filter_map(|year| self.ends(year));
        ends.map(|(from, to)| Days { first: from.first, last: to.last })
    }

    /// Whether it names where `days` start or end, as in "since March" or "before 2011".
    pub fn bounds(&self, days: Days) -> bool {
        self.meanings(days).any(|own| match self.edge.as_str() {
            "since" | "from" | "starting" => {
                own.first <= days.first && days.first <= own.last && days.last > own.last
            }
            "after" => own.last.succ_opt() == Some(days.first),
            "before" => own.first.pred_opt() == Some(days.last),
            "week" => days.contains(own) && (days.last - days.first).num_days() < 7,
            "" => false,
            _ => own.first <= days.last && days.last <= own.last && days.first < own.first,
        })
    }

    /// Whether it is this month of no year in particular, or of any.
    pub fn is_month(&self, name: &str) -> bool {
        month(name).is_some_and(|month| !self.is_range() && self.from.part == format!("-{month:02}"))
    }
}

fn month(word: &str) -> Option<u32> {
    let word = if word == "sept" { "sep" } else { word };
    word.parse::<Month>().ok().map(|month| month.number_from_month())
}

fn year(word: &str) -> Option<i32> {
    word.parse().ok().filter(|year| word.len() == 4 && (1970..=2099).contains(year))
}

fn day(word: &str) -> Option<u32> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}

/// One year, half, quarter, month, week or day, or some days of one month.
pub(super) fn single(done: &[Token], rest: &[Token], names: &Names<'_>) -> Option<(usize, Kind)> {
    let (length, from, to) = numeric(done, rest, names)
        .or_else(|| relative(done, rest, names))
        .map(|(length, at)| (length, at.clone(), at))
        .or_else(|| {
            let (length, from, to) = part_in_words(rest)?;
            let (extra, year) =
                year_after(&rest[length..]).map_or((0, None), |(extra, year)| (extra, Some(year)));
            Some((length + extra, Point { year, part: from }, Point { year, part: to }))
        })?;
    let edge = match behind(done) {
        ["of", "as" | "end"] | ["including", "and"] | ["on" | "in", "ends" | "ending" | "stops"] => "to",
        ["of" | "starting" | "beginning" | "commencing" | "ending", "week"] => "week",
        [word, _] if is_in(word, "since from starting after before to through until till ending by") => word,
        _ => "",
    };
    Some((length, Kind::Label(Label::Time(Time { from, to, edge: edge.into() }))))
}

/// `2011`, `2011-11-14`, `2011-Q3`, `2011 Q3`, `14/11/2011`.
fn numeric(done: &[Token], rest: &[Token], names: &Names<'_>) -> Option<(usize, Point)> {
    let point = |length, year, part: String| {
        Days::of_key(&format!("{year}{part}")).map(|_| (length, Point { year: Some(year), part }))
    };
    let [first, second, third, fourth, fifth] = ahead(rest);
    if let (["/", "/"], Some(year)) = ([second, fourth], year(fifth)) {
        let (day, month) = if names.dataset.info().settings.date_order == DateOrder::Mdy {
            (third, first)
        } else {
            (first, third)
        };
        return point(5, year, format!("-{month:0>2}-{day:0>2}"));
    }
    let year = year(first)?;
    let dashed =
        |count, part| if second == "-" && touch(rest, count) { point(count, year, part) } else { None };
    let is_amount = is_in(behind::<1>(done)[0], "£ $ € ¥ ₹") || is_in(second, "% units pounds");
    let of_day = if fourth == "-" { dashed(5, format!("-{third}-{fifth}")) } else { None };
    of_day
        .or_else(|| dashed(3, format!("-{third}")))
        .or_else(|| point(2, year, format!("-{second}")).filter(|_| second.starts_with(['q', 'h'])))
        .or_else(|| point(1, year, String::new()).filter(|_| !is_amount && names.is_year(year)))
}

/// "Last month" or "this year", counted from the data's last day as a query's period is.
fn relative(done: &[Token], rest: &[Token], names: &Names<'_>) -> Option<(usize, Point)> {
    let [which @ ("last" | "this"), unit @ ("week" | "month" | "quarter" | "year"), next] = ahead(rest)
    else {
        return None;
    };
    // "The last month of 2010" and "the same month last year" count from some other time.
    let is_anchored = next == "of" || behind(done) == ["the"] || behind::<3>(done).contains(&"same");
    let period = format!("{which}_{unit}").parse().ok().filter(|_| !is_anchored)?;
    let day = Days::of(period, names.dataset.last_day()).first;
    let (year, part) = match unit {
        "week" => (day.iso_week().year(), format!("-w{:02}", day.iso_week().week())),
        "month" => (day.year(), format!("-{:02}", day.month())),
        "quarter" => (day.year(), format!("-q{}", day.quarter())),
        _ => (day.year(), String::new()),
    };
    Some((2, Point { year: Some(year), part }))
}

/// A part of a year, as the tokens used and the parts that it runs from and to.
fn part_in_words(rest: &[Token]) -> Option<(usize, String, String)> {
    let one = |length, part: String| Some((length, part.clone(), part));
    // "May" and "mar" are words too.
    let month_at = |at: usize| {
        let token = rest.get(at).filter(|token| token.word.len() > 3 || token.is_capitalised())?;
        month(&token.word)
    };
    let [first, second, third, fourth] = ahead(rest);
    if let Some(from) = day(first) {
        let date = |month, day| format!("-{month:02}-{day:02}");
        return match (month_at(1), month_at(2), day(third).zip(month_at(3))) {
            (Some(month), ..) => one(2, date(month, from)),
            (_, Some(month), _) if second == "of" => one(3, date(month, from)),
            (.., Some((to, month))) if is_in(second, "- to and") => {
                Some((4, date(month, from), date(month, to)))
            }
            _ => None,
        };
    }
    if let Some(month) = month_at(0) {
        let date = |day| format!("-{month:02}-{day:02}");
        return match (day(second).filter(|_| !is_in(third, "% orders units customers")), day(fourth)) {
            (Some(from), Some(to)) if is_in(third, "- to") => Some((4, date(from), date(to))),
            (Some(day), _) => one(2, date(day)),
            _ => one(1, format!("-{month:02}")),
        };
    }
    let nth = "first second third fourth".split(' ').position(|word| word == first).map(|index| index + 1);
    let week = |length, number: &str| {
        one(length, format!("-w{:02}", number.parse::<u8>().ok().filter(|n| *n <= 53)?))
    };
    match (first, second) {
        ("q1" | "q2" | "q3" | "q4" | "h1" | "h2", _) => one(1, format!("-{first}")),
        (_, "quarter") => one(2, format!("-q{}", nth.or((first == "final").then_some(4))?)),
        (_, "half") => one(2, format!("-h{}", nth?)),
        ("week", number) => week(2, number),
        _ => week(1, first.strip_prefix('w')?),
    }
}

fn year_after(rest: &[Token]) -> Option<(usize, i32)> {
    match ahead(rest) {
        ["of" | "," | ".", word] => Some((2, year(word)?)),
        ["'", short] if short.len() == 2 => Some((2, 2000 + short.parse::<i32>().ok()?)),
        [word, _] => Some((1, year(word)?)),
    }
}

/// "January to November 2011", "between 2010 and 2011".
pub(super) fn range(done: &[Token], rest: &[Token]) -> Option<(usize, Kind)> {
    let [from, joint, to, ..] = rest else { return None };
    let (Some(Label::Time(from)), Some(Label::Time(to))) = (from.label(), to.label()) else { return None };
    let is_range = is_in(&joint.word, "to through until till - — →")
        || (joint.word == "and" && behind(done) == ["between"]);
    let time = Time { from: from.from.clone(), to: to.to.clone(), edge: String::new() };
    let runs_forward = time.ends(2000).is_some_and(|(from, to)| from <= to);
    (is_range && runs_forward).then_some((3, Kind::Label(Label::Time(time))))
}
