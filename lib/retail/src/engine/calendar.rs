//! Which periods a selection covers: wholly, in part, or with no lines.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::source::{Key, Scan};
use super::tally::Meter;
use super::{Run, check_groups};
use crate::dataset::{MISSING, date_code, date_of, day_number};
use crate::{Dataset, Dimension, Period, QueryError};

/// A first and a last day.
pub(super) type Days = (NaiveDate, NaiveDate);

/// The days of a year, quarter, month, week or day, by its code.
pub(super) fn days_of(data: &Dataset, clock: &Dimension, code: u32) -> Option<Days> {
    let (first, last) =
        data.source().key(clock, code).as_str()?.parse::<Period>().ok()?.dates(data.last_day());
    first.zip(last)
}

pub(super) fn label(data: &Dataset, (first, last): Days) -> String {
    Period::between(Some(first), Some(last)).label(data.last_day())
}

/// The days that both the data and the scan cover. The first is after the last if there are none.
pub(super) fn covered(data: &Dataset, scan: &Scan) -> Days {
    let first = scan.first_day.clamp(day_number(data.first_day()), day_number(data.last_day()) + 1);
    let last = scan.last_day.clamp(day_number(data.first_day()) - 1, day_number(data.last_day()));
    (date_of(first), date_of(last))
}

pub(super) fn is_inside(inner: Days, outer: Days) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

/// What `whole_periods` did to one selection.
#[derive(Default)]
pub(super) struct Trimmed {
    pub left_out: Vec<Days>,
    /// The periods that are covered in part were kept, because there is no other.
    pub has_no_whole: bool,
}

/// Narrows a scan to the whole periods in it.
pub(super) fn trim(data: &Dataset, scan: &mut Scan, clock: &Dimension) -> Trimmed {
    let (first, last) = covered(data, scan);
    let ends = [first, last].map(|day| days_of(data, clock, date_code(clock, day)));
    let ([Some(opening), Some(closing)], true) = (ends, first <= last) else { return Trimmed::default() };
    let start = if opening.0 < first { day_number(opening.1) + 1 } else { day_number(first) };
    let end = if closing.1 > last { day_number(closing.0) - 1 } else { day_number(last) };
    if start > end {
        return Trimmed { left_out: Vec::new(), has_no_whole: true };
    }
    (scan.first_day, scan.last_day) = (start, end);
    let left_out = [opening, closing].into_iter().filter(|&days| !is_inside(days, (first, last)));
    Trimmed { left_out: left_out.collect(), has_no_whole: false }
}

/// The keys that the scan's days have, with zeros for the dimensions that a date does not decide.
pub(super) fn date_keys(data: &Dataset, scan: &Scan, by: &[Dimension]) -> BTreeSet<Key> {
    let (first, last) = covered(data, scan);
    let tests: Vec<_> = scan.tests.iter().filter(|test| test.dimension.is_date()).collect();
    let days = first.iter_days().take_while(|&day| day <= last);
    let selected = days.filter(|&day| tests.iter().all(|test| test.passes(date_code(&test.dimension, day))));
    let key = |day| {
        std::array::from_fn(|index| {
            by.get(index).filter(|key| key.is_date()).map_or(0, |key| date_code(key, day))
        })
    };
    selected.map(key).collect()
}

/// Every group that could have had lines, in order. Dates come from the calendar, and other values from the groups
/// that have lines. Where there are no dates, those values come from the same selection at any time.
pub(super) fn possible_keys(
    meter: &Meter<'_>,
    scan: &Scan,
    by: &[Dimension],
    present: &[Key],
) -> Result<Vec<Key>, QueryError> {
    if !by.iter().any(Dimension::is_date) {
        let mut keys = meter.keys(&scan.at_any_time(Dimension::is_date), by)?;
        keys.retain(|key| !key[..by.len()].contains(&MISSING));
        return Ok(super::frame::union(&keys, present));
    }
    let undated = |key: &Key| -> Key {
        std::array::from_fn(
            |index| if by.get(index).is_some_and(Dimension::is_date) { 0 } else { key[index] },
        )
    };
    let (others, dates) =
        (present.iter().map(undated).collect::<BTreeSet<_>>(), date_keys(meter.data, scan, by));
    check_groups(others.len().saturating_mul(dates.len()))?;
    let merged =
        |other: Key| dates.iter().map(move |date| std::array::from_fn(|index| other[index] + date[index]));
    let mut keys: Vec<Key> = others.into_iter().flat_map(merged).collect();
    keys.sort();
    Ok(keys)
}

impl Run<'_> {
    /// The positions of the rows whose period is covered only in part.
    pub(super) fn partial_rows(&self, rows: &[super::Row]) -> Vec<usize> {
        let keys = super::layout::key_dimensions(self.query);
        let clocks = keys.iter().enumerate().filter(|(_, key)| key.is_calendar());
        // The calendar dimensions sort from the longest to the shortest.
        let Some((position, clock)) = clocks.max_by_key(|entry| entry.1) else { return Vec::new() };
        let partial_codes = |scan: &Scan| {
            let days = covered(self.data, scan);
            let is_partial =
                |&code: &u32| days_of(self.data, clock, code).is_some_and(|own| !is_inside(own, days));
            [days.0, days.1].map(|day| Some(date_code(clock, day)).filter(is_partial))
        };
        let partial: Vec<_> = self.sides.iter().map(partial_codes).collect();
        let is_partial = |row: &super::Row| partial[row.side.unwrap_or(0)].contains(&Some(row.key[position]));
        (0..rows.len()).filter(|&row| is_partial(&rows[row])).collect()
    }
}
