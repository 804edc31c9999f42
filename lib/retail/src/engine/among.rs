//! Customers, products and orders picked by another selection.

use super::source::{Scan, Test};
use super::tally::{Meter, is_within};
use crate::dataset::MISSING;
use crate::{Among, Dimension, Keep, LineKind, QueryError};

pub(super) struct Picked {
    pub tests: Vec<Test>,
    /// Whether the other selection has any line.
    pub has_lines: bool,
}

pub(super) fn pick(meter: &Meter<'_>, among: &Among) -> Result<Picked, QueryError> {
    let dimension = among.keep.dimension();
    let mut scan = Scan::goods().narrowed(meter.data, among.period, &among.filters);
    let metrics: Vec<_> = among.having.iter().map(|bound| bound.metric).collect();
    scan.kinds[2] = metrics.iter().any(|metric| metric.kinds().contains(&LineKind::Charge));
    let groups = meter.tally(&scan, std::slice::from_ref(&dimension), &metrics)?;
    // With bounds, they alone decide: a customer can return over 1,000 in a year without buying in it.
    let is_member = |&group: &usize| {
        let mut bounded = groups.columns.iter().zip(&among.having);
        (groups.has_sale[group] || !among.having.is_empty())
            && bounded.all(|(column, bound)| is_within(column[group], bound))
    };
    let members = (0..groups.len())
        .filter(is_member)
        .map(|group| groups.keys[group][0])
        .filter(|&code| code != MISSING);
    let mut tests = vec![if among.keep.is_negative() {
        Test::none_of(dimension, members.chain([MISSING]))
    } else {
        Test::one_of(dimension, members)
    }];
    if among.keep == Keep::BoughtTogether {
        let own = meter.keys(&scan, &[Dimension::Product])?;
        tests.push(Test::none_of(Dimension::Product, own.iter().map(|key| key[0])));
    }
    Ok(Picked { tests, has_lines: !groups.keys.is_empty() })
}
