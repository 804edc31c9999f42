//! Monthly and cohort retention.
//!
//! Both ask how many customers of an earlier *base* month ordered in a group's month. The base is the month before,
//! or the cohort's first. It lies outside the selected time, so it is read with every filter but those on time.

use std::collections::{HashMap, HashSet};

use super::group::{self, Key};
use super::select::{Rows, Scan};
use super::tally::{Retained, Tallies, Tally, known_sales};
use crate::dataset::MISSING;
use crate::{Dataset, Dimension, Metric, QueryError};

/// Each group must lie in one month, and for cohort retention in one cohort, as a completed query's do.
pub(super) fn measure(
    data: &Dataset,
    scan: &Scan,
    rows: &Rows,
    by: &[Dimension],
    metric: Metric,
    tallies: &mut Tallies,
) -> Result<(), QueryError> {
    let (clock, months_back, field): (_, _, fn(&mut Tally) -> &mut Retained) = match metric {
        Metric::Retention => (Dimension::Month, 1, |tally| &mut tally.retention),
        _ => (Dimension::Cohort, 0, |tally| &mut tally.cohort_retention),
    };
    // A key here is the query's own, then the month, then the customer.
    let (month, customer) = (by.len(), by.len() + 1);
    let timeless = |mut key: Key| {
        by.iter().zip(&mut key).filter(|(dimension, _)| is_clock(dimension)).for_each(|(_, code)| *code = 0);
        key
    };
    let in_base_month = |mut key: Key| {
        key[month] = key[month].saturating_sub(months_back);
        timeless(key)
    };

    let mut any_time = Scan { first_day: 0, last_day: u32::MAX, ..scan.clone() };
    any_time.tests.retain(|test| !is_clock(&test.dimension));
    let base_rows = known_sales(data, &any_time.rows(data)?);
    let base_keys = group::keys(data, &base_rows, &[by, &[Dimension::Month, Dimension::Customer]].concat())?;
    let base: HashSet<Key> = base_keys.into_iter().map(timeless).collect();
    let mut sizes: HashMap<Key, u32> = HashMap::new();
    for mut key in base.iter().copied() {
        key[customer] = 0;
        *sizes.entry(key).or_default() += 1;
    }

    let by_month = [by, &[clock]].concat();
    for key in group::keys(data, rows, &by_month)?.into_iter().filter(|key| key[month] != MISSING) {
        tallies.update(key, by.len(), |tally| {
            field(tally).of = sizes.get(&in_base_month(key)).copied().unwrap_or(0)
        });
    }
    for key in group::keys(data, &known_sales(data, rows), &[&by_month[..], &[Dimension::Customer]].concat())?
    {
        tallies.update(key, by.len(), |tally| {
            field(tally).returning += u32::from(base.contains(&in_base_month(key)))
        });
    }
    Ok(())
}

/// Whether the dimension tells one month from another.
fn is_clock(dimension: &Dimension) -> bool {
    dimension.is_calendar() || matches!(dimension, Dimension::MonthOfYear | Dimension::MonthsSinceFirst)
}
