//! Rows in order of a figure: rankings, their ties, and the groups that meet a condition.

use till_retail::{Dimension, Metric, Role, Sort, Unit};

use super::joining::{bracketed, count, in_turn, listed, sentence};
use super::{MOST_LISTED, Narrator, Receipted};

impl Narrator<'_> {
    /// "among countries with at least 50 orders, ", where a superlative holds only for some groups.
    pub(super) fn among(&self) -> String {
        let whole = if self.table.query.whole_periods { "whole " } else { "" };
        let conditions = self.with_conditions();
        if self.continues() {
            "of these, ".into()
        } else if self.is_summary() || (conditions.is_empty() && whole.is_empty()) {
            String::new()
        } else {
            format!("among {whole}{}{conditions}, ", self.group_noun(true))
        }
    }

    pub(super) fn lowest_first(&self) -> bool {
        let query = &self.table.query;
        query.bottom.is_some() || (query.top.is_none() && query.sort == Some(Sort::Lowest))
    }

    /// The rows with a known figure, in its order.
    pub(super) fn ranked(&self, rows: &[usize], column: usize, lowest: bool) -> Vec<usize> {
        let sign = if lowest { 1.0 } else { -1.0 };
        // Adding zero turns -0 into 0, which `total_cmp` would otherwise tell apart.
        let rank = |&row: &usize| Some((sign * self.value(row, column)? + 0.0, row));
        let mut ranks: Vec<_> = rows.iter().filter_map(rank).collect();
        ranks.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranks.into_iter().map(|(_, row)| row).collect()
    }

    /// "3 countries had at least 50 orders: A (70), B (60) and C (50)." The answer is how many, and which.
    pub(super) fn matches(&self, rows: &[usize], keys: &[usize], column: usize) -> Receipted {
        let all = self.table.groups.max(self.table.rows.len());
        let (noun, conditions) = (self.group_noun(all != 1), self.conditions());
        let how_many = format!(
            "{} {noun} had {conditions}{}{}",
            count(all),
            self.between_sides(),
            self.scope_of_rows(false)
        );
        let is_counted = self.lists_what_was_counted();
        // A bare figure would be taken for the one that the condition names.
        let is_bounded = |metric| self.table.query.having.iter().all(|bound| bound.metric == metric);
        let is_clear = self.is_change() || self.table.columns[column].metric.is_none_or(is_bounded);
        let item = |&row: &usize| match is_clear {
            true => self.item(row, keys, column),
            false => prose![self.row_name(row, keys), " with ", self.described(row, column)],
        };
        let items = listed(rows.iter().take(MOST_LISTED).map(item));
        let is_level = self.tied(rows, column) == rows.len();
        match (rows.len() == all && all <= MOST_LISTED, is_counted) {
            (true, false) => sentence(prose![how_many, ": ", items]),
            (true, true) => sentence(prose![if all == 1 { "it was " } else { "they were " }, items]),
            (false, false) if is_level => sentence(prose![how_many, ", among them ", items]),
            (false, true) if is_level => sentence(prose!["they include ", items]),
            (false, false) => {
                // The first sentence has given the scope, which the second can then refer back to.
                let rest = Narrator { earlier: Some(self.table), ..*self };
                in_turn([sentence(how_many.into()), rest.ranking(rows, keys, column, "", "of these, ")])
            }
            (false, true) => self.ranking(rows, keys, column, "", "of these, "),
        }
    }

    /// How many of the ranked rows share the first place.
    fn tied(&self, rows: &[usize], column: usize) -> usize {
        rows.iter().take_while(|&&row| self.value(row, column) == self.value(rows[0], column)).count()
    }

    /// "France had the most orders in 2011, at 9, followed by Spain (7) and Italy (2)."
    pub(super) fn ranking(
        &self,
        rows: &[usize],
        keys: &[usize],
        column: usize,
        place: &str,
        among: &str,
    ) -> Receipted {
        if self.is_change() {
            return self.ranked_changes(rows, keys, column, among);
        }
        let (first, tied) = (rows[0], self.tied(rows, column));
        let (verb, superlative) = self.claim(first, keys, column);
        let claim = format!("{superlative}{place}{}", self.scope_of_rows(true));
        let figure = match &self.table.columns[column] {
            about if matches!(about.role, Role::Change | Role::ChangeRate) => self.movement(first, column),
            about => prose![if about.unit == Unit::Date { "on " } else { "at " }, self.figure(first, column)],
        };
        let shown = &rows[..rows.len().min(MOST_LISTED)];
        let (leaders, others) = shown.split_at(tied.min(shown.len()));
        let items = |rows: &[usize]| listed(rows.iter().map(|&row| self.item(row, keys, column)));
        let is_whole_table = rows.len() == self.table.rows.len();
        let all_tied = tied + if tied == rows.len() && is_whole_table { self.table.tied_beyond } else { 0 };
        let lead = if all_tied == 1 {
            let partly = self.partly(first, keys).map(Receipted::from);
            let others = bracketed(self.other_figures(first, column).into_iter().chain(partly));
            prose![format!("{} {verb} {claim}, ", self.row_name(first, keys)), figure, others]
        } else if all_tied == leaders.len() {
            prose![items(leaders), format!(" tied for {claim}")]
        } else {
            let noun = if self.is_summary() { "rows".into() } else { self.group_noun(true) };
            prose![format!("{} {noun} tied for {claim}, among them ", count(all_tied)), items(leaders)]
        };
        let next =
            if others.is_empty() { Receipted::default() } else { prose![", followed by ", items(others)] };
        sentence(prose![among, lead, next])
    }

    /// "had" and "the highest revenue"; "sold" and "the fewest units".
    fn claim(&self, first: usize, keys: &[usize], column: usize) -> (&'static str, String) {
        let (lowest, role) = (self.lowest_first(), self.table.columns[column].role);
        let of_products = keys.iter().any(|&key| self.dimension(key) == Dimension::Product);
        match self.plain_metric(column).filter(|_| role == Role::Value) {
            Some(Metric::Units) => (
                if of_products { "sold" } else { "accounted for" },
                self.term(Metric::Units).superlative(lowest),
            ),
            Some(metric) => ("had", self.term(metric).superlative(lowest)),
            None => {
                let what = match role {
                    Role::Change | Role::ChangeRate => {
                        format!("{} in", self.extreme_change(self.value(first, column).unwrap_or_default()))
                    }
                    _ => if lowest { "lowest" } else { "highest" }.into(),
                };
                ("had", format!("the {what} {}", self.subject(column).bare()))
            }
        }
    }
}
