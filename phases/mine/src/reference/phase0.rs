//! Phase 0: the sums that your agent's first tool will do.
//!
//! Each task is described in `src/yours/phase0.rs`.

use std::collections::{BTreeMap, HashSet};

use crate::kit::*;

pub fn revenue(lines: &[Line]) -> i64 {
    let mut seen = HashSet::new();
    let counted = lines.iter().filter(|line| line.product != shop::POSTAGE && seen.insert(line.id));
    counted.map(|line| line.quantity * line.pence).sum()
}

pub fn query(parts: &Parts, lines: &[Line], query: &Query) -> Vec<Row> {
    let mut groups: BTreeMap<&str, Vec<Line>> = BTreeMap::new();
    for line in lines {
        let is_wanted = line.product != shop::POSTAGE
            && query.year.is_none_or(|year| year == line.year)
            && query.country.as_ref().is_none_or(|country| *country == line.country);
        let label = match query.by {
            Some(By::Country) => &line.country,
            Some(By::Product) => &line.product,
            None => "Total",
        };
        if is_wanted {
            groups.entry(label).or_default().push(line.clone());
        }
    }
    let mut rows: Vec<_> =
        groups.iter().map(|(label, lines)| Row::new(label, parts.revenue(lines))).collect();
    // The sort is stable, so ties stay in the map's alphabetical order.
    rows.sort_by_key(|row| std::cmp::Reverse(row.pence));
    rows.truncate(query.top.unwrap_or(usize::MAX));
    rows
}
