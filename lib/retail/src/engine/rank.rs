//! Sorts and cuts a frame's groups.

use super::frame::{Frame, project};
use crate::{Query, Sort};

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Top(u32),
    Bottom(u32),
    /// Of the groups with a sale, rounded down.
    TopPercent(f64),
}

impl Limit {
    pub fn of(query: &Query) -> Option<Self> {
        query
            .top
            .map(Self::Top)
            .or(query.bottom.map(Self::Bottom))
            .or(query.top_percent.map(Self::TopPercent))
    }
}

/// What a limit did, added up over every list that it cut.
#[derive(Default)]
pub(super) struct Cut {
    pub ranked: usize,
    pub kept: usize,
    /// Groups that were left out although they tie with the last one kept.
    pub tied: usize,
}

/// Ranks groups by one of their figures, within each value of the outer keys. Ties go to the lower key.
pub(super) struct Ranking<'a> {
    pub frame: &'a Frame,
    pub figure: usize,
    pub outer: &'a [usize],
}

impl Ranking<'_> {
    /// Lower is better, and an empty figure comes last.
    fn merit(&self, group: usize, sort: Sort) -> f64 {
        match (sort, self.frame.columns[self.figure][group]) {
            (Sort::Key, _) => 0.0,
            (_, None) => f64::INFINITY,
            (Sort::Highest, Some(figure)) => 0.0 - figure.to_f64(),
            (Sort::Lowest, Some(figure)) => 0.0 + figure.to_f64(),
        }
    }

    /// Each list that is ranked by itself, as merits with their groups.
    fn lists(&self, mut groups: Vec<usize>, sort: Sort) -> Vec<Vec<(f64, usize)>> {
        let scored = |list: &[usize]| list.iter().map(|&group| (self.merit(group, sort), group)).collect();
        if self.outer.is_empty() {
            return vec![scored(&groups)];
        }
        let outer = |&group: &usize| project(&self.frame.keys[group], self.outer);
        groups.sort_by_cached_key(outer);
        groups.chunk_by(|a, b| outer(a) == outer(b)).map(scored).collect()
    }

    pub fn sort(&self, groups: Vec<usize>, sort: Sort) -> Vec<usize> {
        let mut lists = self.lists(groups, sort);
        lists.iter_mut().for_each(|list| list.sort_unstable_by(compare));
        lists.into_iter().flatten().map(|entry| entry.1).collect()
    }

    /// The groups within the limit, in no order. One with an empty figure has no rank, so it is never kept.
    pub fn limit(&self, mut groups: Vec<usize>, limit: Limit, cut: &mut Cut) -> Vec<usize> {
        groups.retain(|&group| {
            self.frame.columns[self.figure][group].is_some()
                && (self.frame.has_sale[group] || !matches!(limit, Limit::TopPercent(_)))
        });
        let sort = if matches!(limit, Limit::Bottom(_)) { Sort::Lowest } else { Sort::Highest };
        let mut kept = Vec::new();
        for mut list in self.lists(groups, sort) {
            let count = match limit {
                Limit::Top(count) | Limit::Bottom(count) => list.len().min(count as usize),
                // 29% of 100 must be 29, though the floats multiply to a little less.
                Limit::TopPercent(percent) => (list.len() as f64 * percent / 100.0 + 1e-9) as usize,
            };
            if (1..list.len()).contains(&count) {
                let (_, last, rest) = list.select_nth_unstable_by(count - 1, compare);
                cut.tied += rest.iter().filter(|other| other.0 == last.0).count();
            }
            cut.ranked += list.len();
            cut.kept += count;
            kept.extend(list.iter().take(count).map(|entry| entry.1));
        }
        kept
    }
}

fn compare(a: &(f64, usize), b: &(f64, usize)) -> std::cmp::Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}
