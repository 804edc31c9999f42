//! Changes between two selections.

use till_retail::{Period, Query, Role, Unit};

use super::joining::{bracketed, in_turn, listed, sentence, separated};
use super::{MOST_LISTED, Narrator, Receipted};

impl Narrator<'_> {
    /// A table with no keys: one sentence for each metric, which gives its direction first.
    pub(super) fn changes(&self) -> Receipted {
        let columns = self.table.columns_with(Role::Change).enumerate();
        in_turn(columns.map(|(index, column)| sentence(self.change(column, index == 0))))
    }

    fn change(&self, column: usize, is_first: bool) -> Receipted {
        let subject = self.subject(column);
        let topic = if is_first { self.basis() + &self.in_scope(&subject) } else { subject.words.clone() };
        let [before, after] = self.ends(column);
        let at = |end: usize| prose![self.side(0, end), bracketed([self.figure(0, end)])];
        let amount =
            prose![self.size(0, column), bracketed(self.rate(0, column).map(|rate| self.size(0, rate)))];
        match self.value(0, column) {
            None => {
                let end = |end: usize| match self.value(0, end) {
                    Some(_) => prose![self.figure(0, end), self.side(0, end)],
                    None => prose!["unknown", at(end)],
                };
                let ends = listed([before, after].map(end));
                prose![format!("{topic} {} ", subject.was()), ends, ", so no change can be given"]
            }
            Some(0.0) => prose![format!("{topic} {} the same", subject.was()), at(after), " as", at(before)],
            Some(change) if self.is_over_time() => {
                let moved = if change > 0.0 { " rose by " } else { " fell by " };
                // The first sentence has named the two periods.
                let ends = match is_first {
                    true => self.both_ends(0, column),
                    false => prose![", from ", self.figure(0, before), " to ", self.figure(0, after)],
                };
                prose![topic, moved, amount, ends]
            }
            Some(change) => {
                let more = if change > 0.0 { "higher" } else { "lower" };
                prose![
                    format!("{topic} {} {more}", subject.was()),
                    at(after),
                    " than",
                    at(before),
                    ", by ",
                    amount
                ]
            }
        }
    }

    /// Tells a comparison of the same days from the uncut one that may follow it.
    pub(super) fn basis(&self) -> String {
        let query = &self.table.query;
        let is_cut_before = |earlier: &Query| {
            earlier.like_for_like && (&earlier.metrics, &earlier.by) == (&query.metrics, &query.by)
        };
        match query.like_for_like {
            true => "like for like, ".into(),
            false if self.earlier.is_some_and(|earlier| is_cut_before(&earlier.query)) => {
                "counting every day that the data has, ".into()
            }
            false => String::new(),
        }
    }

    /// ", from £5.00 in 2010 to £7.00 in 2011". Ranges of dates have a "to" of their own, and are set apart.
    fn both_ends(&self, row: usize, column: usize) -> Receipted {
        let [before, after] = self.ends(column).map(|end| prose![self.figure(row, end), self.side(row, end)]);
        match self.is_over_time() && !before.text.contains(" to ") && !after.text.contains(" to ") {
            true => prose![", from ", before, " to ", after],
            false => prose![": ", after, ", against ", before],
        }
    }

    /// The column that gives a change as a rate. A percentage of a percentage only confuses.
    pub(super) fn rate(&self, row: usize, change: usize) -> Option<usize> {
        let is_of_ratio = self.table.columns[change].unit == Unit::Ratio;
        self.sibling(change, Role::ChangeRate).filter(|&rate| !is_of_ratio && self.value(row, rate).is_some())
    }

    pub(super) fn is_change(&self) -> bool {
        let query = &self.table.query;
        query.change.is_some()
            && query.series.is_none()
            && self.table.columns_with(Role::Change).next().is_some()
    }

    /// " in 2011 against 2010", for a condition on a change.
    pub(super) fn between_sides(&self) -> String {
        match self.table.query.having_change.is_empty() {
            true => String::new(),
            false => {
                let before = self.side_at(0);
                let before = before.strip_prefix(" in").or(before.strip_prefix(" for")).unwrap_or(&before);
                format!("{}, compared with{before}", self.side_at(1))
            }
        }
    }

    /// Groups ranked by their change, `rows` being in that order. `among` leads into the claim.
    pub(super) fn ranked_changes(
        &self,
        rows: &[usize],
        keys: &[usize],
        column: usize,
        among: &str,
    ) -> Receipted {
        let Some((&first, others)) = rows.split_first() else { return Receipted::default() };
        let metric = match self.plain_metric(column) {
            Some(metric) => self.term(metric).label,
            None => self.subject(column).bare().to_owned(),
        };
        let change = self.value(first, column).unwrap_or_default();
        let what = self.extreme_change(change);
        let is_tied = others.first().is_some_and(|&next| self.value(next, column) == Some(change))
            || (others.is_empty() && self.table.tied_beyond > 0);
        let (name, had) = (self.row_name(first, keys), if is_tied { "tied for" } else { "had" });
        let lead = prose![
            format!(
                "{}{among}{name} {had} the {what} in {metric}{}, ",
                self.basis(),
                self.scope_of_rows(true)
            ),
            self.movement(first, column),
            self.both_ends(first, column),
        ];
        let next = listed(others.iter().take(MOST_LISTED - 1).map(|&row| self.item(row, keys, column)));
        let next = if others.is_empty() { next } else { separated(["next came".into(), next], " ") };
        in_turn([lead, next].map(sentence))
    }

    /// What the change that leads a ranking is: "largest fall".
    pub(super) fn extreme_change(&self, change: f64) -> &'static str {
        let is_over_time = self.is_over_time() || self.table.query.series.is_some();
        match (is_over_time && change != 0.0, self.lowest_first(), change > 0.0) {
            (true, false, true) => "largest rise",
            (true, true, false) => "largest fall",
            (true, false, false) => "smallest fall",
            (true, true, true) => "smallest rise",
            (false, false, _) => "highest change",
            (false, true, _) => "lowest change",
        }
    }

    /// "up £5.00" or "down 2.0%". Between places, or backwards in time, the figure keeps its sign instead.
    pub(super) fn movement(&self, row: usize, column: usize) -> Receipted {
        match self.value(row, column).filter(|_| self.is_over_time() || self.table.query.series.is_some()) {
            Some(change) if change > 0.0 => prose!["up ", self.size(row, column)],
            Some(change) if change < 0.0 => prose!["down ", self.size(row, column)],
            _ => prose!["a change of ", self.figure(row, column)],
        }
    }

    /// The two columns that a change is taken between.
    fn ends(&self, change: usize) -> [usize; 2] {
        let columns = &self.table.columns;
        let is_end = |&end: &usize| {
            matches!(columns[end].role, Role::Value | Role::Count)
                && columns[end].metric == columns[change].metric
        };
        let mut ends = self.table.figure_columns().filter(is_end);
        [ends.next(), ends.next()].map(|end| end.unwrap_or(change))
    }

    /// Whether the second selection is the first at a later time, so that "rose" and "fell" are true to it.
    pub(super) fn is_over_time(&self) -> bool {
        let start = |period: Period| period.dates(self.phrases.0.last_day()).0;
        match self.table.query.compare.as_slice() {
            [from, to] if from.filters == to.filters => {
                from.period.zip(to.period).is_some_and(|(from, to)| start(from) < start(to))
            }
            _ => false,
        }
    }
}
