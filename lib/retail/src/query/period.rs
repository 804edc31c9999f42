//! Stretches of days, written as short text.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, Days, Months, NaiveDate, Weekday};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::QueryError;

/// A stretch of whole days, both ends included.
///
/// As text it is `2010`, `2010-H1`, `2010-Q3`, `2010-07`, `2010-W07` or `2010-07-31`; a range of those, such as
/// `2010-01..2010-11`, `2011-06..` or `..2010`; or relative to the data's last day: `today`, `yesterday`,
/// `this_X`, `last_X`, `last_N_Xs` and `past_N_Xs`, where X is `day`, `week`, `month`, `quarter` or `year`.
/// The `last` ones are whole, and the `past` ones run up to the data's last day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Period(Form);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Fixed(Option<NaiveDate>, Option<NaiveDate>),
    This(Grain),
    Last(u16, Grain),
    Past(u16, Grain),
    Yesterday,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Grain {
    Year,
    Quarter,
    Month,
    Week,
    Day,
}

impl Grain {
    const ALL: [Self; 5] = [Self::Year, Self::Quarter, Self::Month, Self::Week, Self::Day];

    fn name(self) -> &'static str {
        match self {
            Self::Year => "year",
            Self::Quarter => "quarter",
            Self::Month => "month",
            Self::Week => "week",
            Self::Day => "day",
        }
    }

    /// The first and last day of the year, quarter, month or week that holds a day.
    fn around(self, day: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
        let months = |length: u32| {
            let first = NaiveDate::from_ymd_opt(day.year(), day.month0() / length * length + 1, 1)?;
            Some((first, first.checked_add_months(Months::new(length))?.pred_opt()?))
        };
        match self {
            Self::Year => months(12),
            Self::Quarter => months(3),
            Self::Month => months(1),
            Self::Week => day.week(Weekday::Mon).checked_days().map(|week| week.into_inner()),
            Self::Day => Some((day, day)),
        }
    }

    /// The last `count` whole ones. One that ends on `today` is whole.
    fn last(self, count: u16, today: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
        let (first, last) = self.around(today)?;
        self.before(count, if last == today { today.succ_opt()? } else { first })
    }

    /// The stretch of this length that ends just before a day.
    fn before(self, count: u16, after: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
        let count = u32::from(count);
        let first = match self {
            Self::Year => after.checked_sub_months(Months::new(12 * count)),
            Self::Quarter => after.checked_sub_months(Months::new(3 * count)),
            Self::Month => after.checked_sub_months(Months::new(count)),
            Self::Week => after.checked_sub_days(Days::new(u64::from(7 * count))),
            Self::Day => after.checked_sub_days(Days::new(u64::from(count))),
        };
        Some((first?, after.pred_opt()?))
    }

    fn key(self, day: NaiveDate) -> String {
        match self {
            Self::Year => day.format("%Y").to_string(),
            Self::Quarter => format!("{}-Q{}", day.format("%Y"), day.quarter()),
            Self::Month => day.format("%Y-%m").to_string(),
            Self::Week => day.format("%G-W%V").to_string(),
            Self::Day => day.to_string(),
        }
    }

    fn words(self, day: NaiveDate) -> String {
        match self {
            Self::Year => self.key(day),
            Self::Quarter => format!("Q{} {}", day.quarter(), day.year()),
            Self::Month => day.format("%B %Y").to_string(),
            Self::Week => format!("week {}", self.key(day)),
            Self::Day => day.format("%-d %B %Y").to_string(),
        }
    }
}

impl Period {
    /// From one day to another; an end that is `None` is open.
    pub fn between(first: Option<NaiveDate>, last: Option<NaiveDate>) -> Self {
        Self(Form::Fixed(first, last))
    }

    /// Whether its dates depend on the data's last day.
    pub fn is_relative(self) -> bool {
        !matches!(self.0, Form::Fixed(..))
    }

    /// Its first and last day, given the data's last day; an open end is `None`.
    pub fn dates(self, last_day: NaiveDate) -> (Option<NaiveDate>, Option<NaiveDate>) {
        match self.0 {
            Form::Fixed(first, last) => (first, last),
            Form::This(grain) => grain.around(last_day).unzip(),
            Form::Last(count, grain) => grain.last(count, last_day).unzip(),
            Form::Past(count, grain) => {
                last_day.succ_opt().and_then(|after| grain.before(count, after)).unzip()
            }
            Form::Yesterday => (last_day.pred_opt(), last_day.pred_opt()),
        }
    }

    /// The same period a year earlier: the same ISO week for a week, and otherwise the same dates.
    pub fn year_before(self, last_day: NaiveDate) -> Option<Self> {
        let (first, last) = self.dates(last_day);
        let (first, last) = (first?, last.unwrap_or(last_day));
        let (first, last) = if coarsest_grain(Some(first), Some(last)) == Grain::Week {
            let week = first.iso_week();
            Grain::Week.around(NaiveDate::from_isoywd_opt(week.year() - 1, week.week(), Weekday::Mon)?)?
        } else {
            let start = first.checked_sub_months(Months::new(12))?;
            (start, if first == last { start } else { add_months(last, -12)? })
        };
        Some(Self::between(Some(first), Some(last)))
    }

    /// The period of the same length that ends just before this one: as many months, or else as many days.
    pub fn before(self, last_day: NaiveDate) -> Option<Self> {
        let (first, last) = self.dates(last_day);
        let (first, last) = (first?, last.unwrap_or(last_day));
        let start = if Self::between(Some(first), Some(last)).is_whole_months(last_day) {
            add_months(first, months_between(last, first) - 1)?
        } else {
            first.checked_sub_signed(last.succ_opt()? - first)?
        };
        Some(Self::between(Some(start), Some(first.pred_opt()?)))
    }

    /// `last_3_months` as `past_3_months`; any other period as it is.
    pub(super) fn up_to_the_last_day(self) -> Self {
        match self.0 {
            Form::Last(count @ 2.., grain) if grain != Grain::Day => Self(Form::Past(count, grain)),
            _ => self,
        }
    }

    /// Whether it is `last_month`, `last_week` or the like.
    pub(super) fn is_the_last(self) -> bool {
        matches!(self.0, Form::Last(1, _))
    }

    /// Whether it is a whole week, or whole months.
    pub(super) fn is_regular(self, last_day: NaiveDate) -> bool {
        let (first, last) = self.dates(last_day);
        coarsest_grain(first, last) != Grain::Day
    }

    pub(crate) fn is_one_month(self) -> bool {
        match self.0 {
            Form::Fixed(Some(first), Some(last)) => Grain::Month.around(first) == Some((first, last)),
            form => matches!(form, Form::This(Grain::Month) | Form::Last(1, Grain::Month)),
        }
    }

    pub(crate) fn is_whole_months(self, last_day: NaiveDate) -> bool {
        let (first, last) = self.dates(last_day);
        !matches!(coarsest_grain(first, last), Grain::Week | Grain::Day)
    }

    /// As a phrase that can follow a figure: `in 2010`, `on 3 May 2011`, `from June 2011 onwards`.
    pub fn phrase(self, last_day: NaiveDate) -> String {
        let label = self.label(last_day);
        match self.dates(last_day) {
            (Some(first), Some(last)) if first == last => format!("on {label}"),
            (Some(_), Some(_)) if !label.contains(" to ") => format!("in {label}"),
            (Some(_), _) => format!("from {label}"),
            (None, Some(_)) => label,
            (None, None) => format!("over {label}"),
        }
    }

    /// In words, given the data's last day: `2010`, `Q3 2011`, `January 2011 to November 2011`.
    pub fn label(self, last_day: NaiveDate) -> String {
        let (first, last) = self.dates(last_day);
        let grain = coarsest_grain(first, last);
        match (first.map(|day| grain.words(day)), last.map(|day| grain.words(day))) {
            (Some(first), Some(last)) if first == last => first,
            (Some(first), Some(last)) => format!("{first} to {last}"),
            (Some(first), None) => format!("{first} onwards"),
            (None, Some(last)) => format!("up to and including {last}"),
            (None, None) => "all time".into(),
        }
    }
}

/// The day of another period that lies where this day does in its own: on the same weekday where both are weeks, on
/// the same day of the month where they start alike, and otherwise as many days in.
pub(crate) fn same_point(
    day: NaiveDate,
    own: (NaiveDate, NaiveDate),
    other: (NaiveDate, NaiveDate),
) -> Option<NaiveDate> {
    let is_week = coarsest_grain(Some(own.0), Some(own.1)) == Grain::Week;
    let moved = match day {
        _ if day == own.0 => other.0,
        _ if day == own.1 => other.1,
        _ if !is_week && own.0.day() == other.0.day() => add_months(day, months_between(own.0, other.0))?,
        _ => day.checked_add_signed(other.0 - own.0)?,
    };
    Some(moved.min(other.1).max(other.0))
}

fn months_between(from: NaiveDate, to: NaiveDate) -> i32 {
    (to.year() - from.year()) * 12 + to.month() as i32 - from.month() as i32
}

/// The same day in another month. A month's last day stays a last day.
fn add_months(day: NaiveDate, months: i32) -> Option<NaiveDate> {
    let size = Months::new(months.unsigned_abs());
    let moved = if months < 0 { day.checked_sub_months(size) } else { day.checked_add_months(size) }?;
    if Grain::Month.around(day)?.1 == day { Some(Grain::Month.around(moved)?.1) } else { Some(moved) }
}

/// The largest unit of the calendar that the ends fall on. Only a single week is called a week.
fn coarsest_grain(first: Option<NaiveDate>, last: Option<NaiveDate>) -> Grain {
    let fits = |grain: &Grain| match grain {
        Grain::Week => first.zip(last).is_some_and(|days| grain.around(days.0) == Some(days)),
        _ => {
            first.is_none_or(|day| grain.around(day).is_some_and(|span| span.0 == day))
                && last.is_none_or(|day| grain.around(day).is_some_and(|span| span.1 == day))
        }
    };
    Grain::ALL.into_iter().find(fits).unwrap_or(Grain::Day)
}

fn parse_fixed(text: &str) -> Option<(NaiveDate, NaiveDate)> {
    let mut parts = text.trim().split(['-', ' ']);
    let year: i32 = parts.next().filter(|year| year.len() == 4)?.parse().ok()?;
    let month = |month: u32| NaiveDate::from_ymd_opt(year, month, 1);
    let number = |digits: &str| digits.parse::<u8>().ok().map(u32::from);
    match (parts.next(), parts.next(), parts.next()) {
        (None, ..) => Grain::Year.around(month(1)?),
        (Some(part), None, _) => match part.split_at_checked(1)? {
            ("q", quarter) => Grain::Quarter.around(month(number(quarter)? * 3)?),
            ("h", "1") => Some((month(1)?, month(7)?.pred_opt()?)),
            ("h", "2") => Some((month(7)?, Grain::Year.around(month(7)?)?.1)),
            ("w", week) => Grain::Week.around(NaiveDate::from_isoywd_opt(year, number(week)?, Weekday::Mon)?),
            _ => Grain::Month.around(month(number(part)?)?),
        },
        (Some(month), Some(day), None) => {
            Grain::Day.around(NaiveDate::from_ymd_opt(year, number(month)?, number(day)?)?)
        }
        _ => None,
    }
}

fn parse_relative(text: &str) -> Option<Form> {
    let grain = |word: &str| Grain::ALL.into_iter().find(|grain| grain.name() == word.trim_end_matches('s'));
    match text.split(['_', ' ']).collect::<Vec<_>>()[..] {
        ["today"] => Some(Form::This(Grain::Day)),
        ["yesterday"] => Some(Form::Yesterday),
        ["all"] | ["all", "time"] => Some(Form::Fixed(None, None)),
        ["this", unit] => grain(unit).map(Form::This),
        ["last", unit] => Some(Form::Last(1, grain(unit)?)),
        ["last", count, unit] => {
            Some(Form::Last(count.parse().ok().filter(|&count| count > 0)?, grain(unit)?))
        }
        ["past", unit] => Some(Form::Past(1, grain(unit)?)),
        ["past", count, unit] => {
            Some(Form::Past(count.parse().ok().filter(|&count| count > 0)?, grain(unit)?))
        }
        _ => None,
    }
}

fn parse(text: &str) -> Option<Form> {
    let Some((from, to)) = text.split_once("..") else {
        return parse_fixed(text)
            .map(|days| Form::Fixed(Some(days.0), Some(days.1)))
            .or_else(|| parse_relative(text));
    };
    let end = |text: &str| if text.trim().is_empty() { Some(None) } else { parse_fixed(text).map(Some) };
    Some(Form::Fixed(end(from)?.map(|days| days.0), end(to)?.map(|days| days.1)))
}

impl FromStr for Period {
    type Err = QueryError;

    fn from_str(text: &str) -> Result<Self, QueryError> {
        parse(&text.trim().to_lowercase()).map(Self).ok_or_else(|| {
            QueryError::Invalid(format!(
                "unknown period {text:?}; write 2010, 2010-Q3, 2010-07, 2010-W07, 2010-07-31, a range such as \
                 2010-01..2010-06 or 2011-06.., or this_year, last_month, last_30_days"
            ))
        })
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Form::This(Grain::Day) => f.write_str("today"),
            Form::Yesterday => f.write_str("yesterday"),
            Form::This(grain) => write!(f, "this_{}", grain.name()),
            Form::Last(1, grain) => write!(f, "last_{}", grain.name()),
            Form::Last(count, grain) => write!(f, "last_{count}_{}s", grain.name()),
            Form::Past(1, grain) => write!(f, "past_{}", grain.name()),
            Form::Past(count, grain) => write!(f, "past_{count}_{}s", grain.name()),
            Form::Fixed(first, last) => {
                let grain = coarsest_grain(first, last);
                let [from, to] = [first, last].map(|day| day.map(|day| grain.key(day)).unwrap_or_default());
                if from == to && first.is_some() { f.write_str(&from) } else { write!(f, "{from}..{to}") }
            }
        }
    }
}

impl Serialize for Period {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::json::text::<D::Error>(Deserialize::deserialize(deserializer)?)?
            .parse()
            .map_err(de::Error::custom)
    }
}

impl JsonSchema for Period {
    fn schema_name() -> Cow<'static, str> {
        "Period".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string"})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_keep_their_text_and_read_in_words() {
        let last_day = NaiveDate::from_ymd_opt(2011, 12, 9).unwrap();
        for (text, words) in [
            ("2010", "2010"),
            ("2010-Q3", "Q3 2010"),
            ("2009-W53", "week 2009-W53"),
            ("2011-01..2011-11", "January 2011 to November 2011"),
            ("2011-06..", "June 2011 onwards"),
            ("..2010-02-03", "up to and including 3 February 2010"),
            ("last_month", "November 2011"),
            ("last_quarter", "Q3 2011"),
            ("last_year", "2010"),
            ("this_year", "2011"),
            ("last_week", "week 2011-W48"),
            ("past_3_months", "10 September 2011 to 9 December 2011"),
            ("last_30_days", "10 November 2011 to 9 December 2011"),
        ] {
            let period: Period = text.parse().unwrap();
            assert_eq!((period.to_string().as_str(), period.label(last_day).as_str()), (text, words));
        }
    }

    #[test]
    fn impossible_periods_are_refused() {
        for text in
            ["", "2011-13", "2011-02-30", "2011-Q5", "2011-Q0", "11", "2011-é", "last_0_days", "soon.."]
        {
            assert!(text.parse::<Period>().is_err(), "{text}");
        }
    }
}
