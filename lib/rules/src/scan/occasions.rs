//! Occasions and seasons, each read by one convention. The seasons are those of the northern hemisphere.

use chrono::{Days, NaiveDate, Weekday};
use till_retail::Period;

type Dates = fn(i32) -> Option<(NaiveDate, NaiveDate)>;

/// The phrase of each occasion, and its days in a year. A longer phrase comes before its start.
const OCCASIONS: &[(&str, Dates)] = &[
    ("black friday weekend", |year| around(black_friday(year)?, 0, 3)),
    ("black friday week", |year| around(black_friday(year)?, 4, 2)),
    ("black friday", |year| around(black_friday(year)?, 0, 0)),
    ("cyber monday", |year| around(black_friday(year)? + Days::new(3), 0, 0)),
    ("christmas|xmas eve", |year| between(year, (12, 24), (12, 24))),
    ("christmas|xmas day", |year| between(year, (12, 25), (12, 25))),
    ("boxing day", |year| between(year, (12, 26), (12, 26))),
    ("christmas|xmas|holiday|festive season|period|rush|time", |year| between(year, (11, 1), (12, 25))),
    ("run up to christmas|xmas", |year| between(year, (11, 1), (12, 25))),
    ("christmas|xmas", |year| between(year, (12, 1), (12, 25))),
    ("easter weekend|period?", |year| around(easter(year)?, 2, 1)),
    ("valentine|valentines 's? day", |year| between(year, (2, 14), (2, 14))),
    ("halloween", |year| between(year, (10, 31), (10, 31))),
    ("spring", |year| between(year, (3, 1), (5, 31))),
    ("summer months?", |year| between(year, (6, 1), (8, 31))),
    ("autumn", |year| between(year, (9, 1), (11, 30))),
    ("winter months?", |year| Some((day(year, 12, 1)?, day(year + 1, 3, 1)?.pred_opt()?))),
];

/// One of the occasions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Occasion(usize);

impl Occasion {
    /// The first occasion whose phrase `matches`, and what that gave.
    pub(super) fn find<T>(matches: impl Fn(&str) -> Option<T>) -> Option<(Self, T)> {
        OCCASIONS.iter().enumerate().find_map(|(at, (phrase, _))| Some((Self(at), matches(phrase)?)))
    }

    pub fn in_year(self, year: i32) -> Option<Period> {
        let (first, last) = OCCASIONS[self.0].1(year)?;
        Some(Period::between(Some(first), Some(last)))
    }
}

fn day(year: i32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year, month, day)
}

fn between(year: i32, first: (u32, u32), last: (u32, u32)) -> Option<(NaiveDate, NaiveDate)> {
    day(year, first.0, first.1).zip(day(year, last.0, last.1))
}

fn around(day: NaiveDate, before: u64, after: u64) -> Option<(NaiveDate, NaiveDate)> {
    day.checked_sub_days(Days::new(before)).zip(day.checked_add_days(Days::new(after)))
}

/// The day after the fourth Thursday of November.
fn black_friday(year: i32) -> Option<NaiveDate> {
    NaiveDate::from_weekday_of_month_opt(year, 11, Weekday::Thu, 4)?.succ_opt()
}

/// Western Easter Sunday, by Gauss's rule with Lichtenberg's correction.
fn easter(year: i32) -> Option<NaiveDate> {
    let (century, cycle) = (year / 100, year % 19);
    let leap_days = (3 * century + 3) / 4;
    let moon = (19 * cycle + 15 + leap_days - (8 * century + 13) / 25) % 30;
    let full_moon = 21 + moon - (moon + cycle / 11) / 29;
    let first_sunday = 7 - (year + year / 4 + 2 - leap_days) % 7;
    let day_of_march = full_moon + 7 - (full_moon - first_sunday) % 7;
    day(year, 3, 1)?.checked_add_days(Days::new(u64::try_from(day_of_march - 1).ok()?))
}
