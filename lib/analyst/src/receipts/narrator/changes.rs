//! Changes between two selections.

use till_retail::{Period, Role, Unit};

use super::{MOST_LISTED, Narrator, Receipted, listed, sentence, separated};

impl Narrator<'_> {
    /// A table with no keys: one sentence for each metric.
    pub(super) fn changes(&self) -> Receipted {
        separated(self.table.columns_with(Role::Change).map(|column| sentence(self.change(column))), " ")
    }

    fn change(&self, column: usize) -> Receipted {
        let (subject, verb) = self.subject(column);
        let start = format!("{}{subject}", self.opening());
        let ends: Vec<_> =
            self.ends(column).map(|end| prose![self.figure(0, end), self.side(0, end)]).collect();
        // A percentage of a percentage only confuses.
        let is_of_ratio = self.table.columns[column].unit == Unit::Ratio;
        let rate = self
            .sibling(column, Role::ChangeRate)
            .filter(|&rate| !is_of_ratio && self.table.value(0, rate).is_some());
        let Some(change) = self.table.value(0, column).filter(|change| *change != 0.0) else {
            return prose![start, format!(" {verb} "), listed(ends)];
        };
        if !self.is_over_time() {
            let rate = rate.map(|rate| prose![" (", self.figure(0, rate), ")"]).unwrap_or_default();
            return prose![
                start,
                format!(" {verb} "),
                listed(ends),
                ", a difference of ",
                self.figure(0, column),
                rate
            ];
        }
        let rate = rate.map(|rate| prose![" (", self.size(0, rate), ")"]).unwrap_or_default();
        let moved = if change > 0.0 { " rose by " } else { " fell by " };
        prose![start, moved, self.size(0, column), rate, ", from ", separated(ends, " to ")]
    }

    pub(super) fn is_change(&self) -> bool {
        self.table.query.change.is_some()
    }

    /// Groups ranked by their change, `rows` being in that order.
    pub(super) fn ranked_changes(
        &self,
        rows: &[usize],
        keys: &[usize],
        column: usize,
        lowest: bool,
    ) -> Receipted {
        let Some((&first, others)) = rows.split_first() else { return Receipted::default() };
        let metric =
            self.plain_metric(column).map_or_else(|| self.subject(column).0, |metric| metric.label());
        let change = self.table.value(first, column).unwrap_or_default();
        let what = match (self.is_over_time(), lowest) {
            (true, false) if change > 0.0 => "largest rise",
            (true, true) if change < 0.0 => "largest fall",
            (_, false) => "highest change",
            (_, true) => "lowest change",
        };
        let ends = self.ends(column).map(|end| prose![self.figure(first, end), self.side(first, end)]);
        let lead = prose![
            self.opening(),
            self.among(),
            format!("{} had the {what} in {metric}: ", self.row_name(first, keys)),
            self.movement(first, column),
            ", from ",
            separated(ends, " to "),
        ];
        let item = |&row: &usize| self.item(row, keys, column);
        let next = match others {
            [] => Receipted::default(),
            _ => prose![" Next came ", listed(others.iter().take(MOST_LISTED - 1).map(item)), "."],
        };
        prose![sentence(lead), next]
    }

    /// "up £5.00" or "down 2.0%". Between places, or backwards in time, the figure keeps its sign instead.
    pub(super) fn movement(&self, row: usize, column: usize) -> Receipted {
        match self.table.value(row, column).filter(|_| self.is_over_time()) {
            Some(change) if change > 0.0 => prose!["up ", self.size(row, column)],
            Some(change) if change < 0.0 => prose!["down ", self.size(row, column)],
            _ => prose!["a change of ", self.figure(row, column)],
        }
    }

    fn size(&self, row: usize, column: usize) -> Receipted {
        Receipted::figure(self.table.size(row, column), self.table, row, column)
    }

    /// The two columns that a change is taken between.
    fn ends(&self, change: usize) -> impl Iterator<Item = usize> {
        let columns = &self.table.columns;
        let is_end = move |&end: &usize| {
            matches!(columns[end].role, Role::Value | Role::Count)
                && columns[end].metric == columns[change].metric
        };
        self.table.figure_columns().filter(is_end)
    }

    /// Whether the second selection is the first at a later time, so that "rose" and "fell" are true to it.
    fn is_over_time(&self) -> bool {
        let start = |period: Period| period.dates(self.phrases.0.last_day()).0;
        match self.table.query.compare.as_slice() {
            [from, to] if from.filters == to.filters => {
                from.period.zip(to.period).is_some_and(|(from, to)| start(from) < start(to))
            }
            _ => false,
        }
    }
}
