//! Phase 0: the sums that your agent's first tool will do.
//!
//! Read phases/phase0/README.md first. Check your work with `cargo run -p mine -- check 0`.

use std::collections::{BTreeMap, HashSet};

use crate::kit::*;

/// The revenue of `lines` in pence: quantity times price, added up.
///
/// - A line whose `id` has been seen before is a copy, and does not count. Lines that differ only in their
///   ids are separate purchases.
/// - A return has a negative quantity, and reduces revenue.
/// - A line whose product is `shop::POSTAGE` is not revenue.
pub fn revenue(lines: &[Line]) -> i64 {
    todo!("revenue")
}

/// The revenue of each group, highest first. Groups with equal revenue are in alphabetical order.
///
/// - Leave out postage, and the lines that do not match `query.year` and `query.country`, where those are set.
/// - Group by `query.by`. Without it, there is one group, labelled "Total". With no lines there are no groups.
/// - `parts.revenue(..)` gives a group's revenue. Keep only the first `query.top` rows, if that is set.
pub fn query(parts: &Parts, lines: &[Line], query: &Query) -> Vec<Row> {
    todo!("query")
}
