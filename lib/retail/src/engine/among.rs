//! Customers, products and orders picked by another selection.

use super::group;
use super::select::{Scan, Test};
use super::tally::Tallies;
use crate::dataset::MISSING;
use crate::{Among, Dataset, Dimension, Keep, Metric, QueryError};

pub(super) struct Picked {
    pub tests: Vec<Test>,
    /// Whether the other selection has any line.
    pub has_lines: bool,
}

pub(super) fn pick(data: &Dataset, among: &Among) -> Result<Picked, QueryError> {
    let dimension = among.keep.dimension();
    let mut scan = Scan::goods().narrowed(data, among.period, &among.filters);
    let metrics: Vec<_> = among.having.iter().map(|bound| bound.metric).collect();
    scan.kinds[2] = metrics.contains(&Metric::Charges);
    let Tallies(groups) = Tallies::measure(data, &scan, std::slice::from_ref(&dimension), &metrics)?;
    // With bounds, they alone decide: a customer can return over 1,000 in a year without buying in it.
    let members = groups.iter().filter(|(key, tally)| {
        key[0] != MISSING
            && if among.having.is_empty() { tally.has_sale } else { tally.is_within(&among.having) }
    });
    let members = members.map(|(key, _)| key[0]);
    let mut tests = vec![if among.keep.is_negative() {
        Test::none_of(dimension, members.chain([MISSING]))
    } else {
        Test::one_of(dimension, members)
    }];
    if among.keep == Keep::BoughtTogether {
        let own = group::keys(data, &scan.rows(data)?, &[Dimension::Product])?;
        tests.push(Test::none_of(Dimension::Product, own.iter().map(|key| key[0])));
    }
    Ok(Picked { tests, has_lines: !groups.is_empty() })
}
