//! Cells as receipted figures, and the words for what a column measures.

use chrono::{Datelike, NaiveDate};
use till_retail::{Metric, Role, Summary, Unit};

use super::joining::ordinal;
use super::terms::Term;
use super::{Narrator, Receipted};

/// What a column measures, as the subject of a sentence.
pub(super) struct Subject {
    pub words: String,
    pub is_plural: bool,
}

impl Subject {
    pub fn was(&self) -> &'static str {
        if self.is_plural { "were" } else { "was" }
    }

    /// The verb before a figure: "returns came to", "revenue was".
    pub fn came_to(&self) -> &'static str {
        if self.is_plural { "came to" } else { "was" }
    }

    pub fn bare(&self) -> &str {
        self.words.trim_start_matches("the ")
    }
}

impl Narrator<'_> {
    pub(super) fn term(&self, metric: Metric) -> Term {
        Term::new(metric, &self.table.query)
    }

    /// The metric of a column that holds one as it is, not as a count or an average of groups.
    pub(super) fn plain_metric(&self, column: usize) -> Option<Metric> {
        self.table.columns[column].metric.filter(|_| !self.is_summary())
    }

    pub(super) fn is_summary(&self) -> bool {
        self.table.query.summary.is_some() || self.table.query.percentile.is_some()
    }

    pub(super) fn subject(&self, column: usize) -> Subject {
        let (query, column) = (&self.table.query, &self.table.columns[column]);
        let singular = |words| Subject { words, is_plural: false };
        let (cut, conditions) = (self.cut(), self.with_conditions());
        let groups = format!("{cut}{}{conditions}", self.group_noun(true));
        let Some(metric) = column.metric.filter(|_| column.role != Role::Count) else {
            return singular(format!("the number of {}{conditions}", self.group_noun(true)));
        };
        let (words, is_plural) = self.term(metric).subject();
        let bare = words.trim_start_matches("the ");
        let across = match cut.is_empty() {
            true if query.whole_periods => format!("per whole {}{conditions}", self.group_noun(false)),
            true => format!("per {}{conditions}", self.group_noun(false)),
            false => format!("across {groups}"),
        };
        match (query.percentile, query.summary) {
            (Some(rank), _) => {
                singular(format!("the {} percentile of {bare} {across}", ordinal(&rank.to_string())))
            }
            (_, Some(average @ (Summary::Mean | Summary::Median))) => {
                singular(format!("the {average} {bare} {across}"))
            }
            (_, Some(_)) => Subject { words: format!("{words} across {groups}"), is_plural },
            _ if column.role == Role::Share => {
                singular(format!("the share of {}{}", self.term(metric).label, self.part()))
            }
            _ if column.role == Role::RunningTotal => singular(format!("the running total of {bare}")),
            _ if column.role == Role::MovingAverage => {
                let calendar = query.by.iter().find(|dimension| dimension.is_calendar());
                let window = query.window.zip(calendar).map(|(length, unit)| format!("{length}-{unit} "));
                singular(format!("the {}moving average of {bare}", window.unwrap_or_default()))
            }
            _ => Subject { words, is_plural },
        }
    }

    /// "the top 10 ", if a summary covers only those.
    fn cut(&self) -> String {
        let query = &self.table.query;
        match (query.top, query.bottom, query.top_percent) {
            (.., Some(percent)) => format!("the top {percent}% of "),
            _ if !query.per.is_empty() => String::new(),
            (Some(top), ..) => format!("the top {top} "),
            (_, Some(bottom), _) => format!("the bottom {bottom} "),
            _ => String::new(),
        }
    }

    /// The column with `role` that derives from the same metric as `column`.
    pub(super) fn sibling(&self, column: usize, role: Role) -> Option<usize> {
        let columns = &self.table.columns;
        self.table.columns_with(role).find(|&other| columns[other].metric == columns[column].metric)
    }

    /// A number to order a cell by; `None` if the figure is unknown.
    pub(super) fn value(&self, row: usize, column: usize) -> Option<f64> {
        let day = || self.date(row, column).map(|date| date.num_days_from_ce().into());
        self.table.value(row, column).or_else(day)
    }

    fn date(&self, row: usize, column: usize) -> Option<NaiveDate> {
        (self.table.columns[column].unit == Unit::Date).then(|| self.table.key(row, column).parse().ok())?
    }

    pub(super) fn figure(&self, row: usize, column: usize) -> Receipted {
        let date = self.date(row, column).map(|date| date.format("%-d %B %Y").to_string());
        self.receipted(date.unwrap_or_else(|| self.table.shown(row, column)), row, column)
    }

    /// A figure without its sign, for after a word such as "fell".
    pub(super) fn size(&self, row: usize, column: usize) -> Receipted {
        self.receipted(self.table.size(row, column), row, column)
    }

    fn receipted(&self, text: String, row: usize, column: usize) -> Receipted {
        let unit = match (self.table.columns[column].unit, self.table.value(row, column)) {
            (Unit::Days, Some(days)) if days.abs() == 1.0 => " day",
            (Unit::Days, Some(_)) => " days",
            _ => "",
        };
        prose![Receipted::figure(text, self.table, row, column), unit]
    }

    /// A figure with the words that say what it is: "414 orders", "up £12.00", "8.4% of the total".
    pub(super) fn described(&self, row: usize, column: usize) -> Receipted {
        let (figure, value) = (self.figure(row, column), self.value(row, column));
        match (self.table.columns[column].role, self.plain_metric(column)) {
            (Role::Change | Role::ChangeRate, _) => self.movement(row, column),
            (Role::Share, Some(metric)) if self.table.query.metrics.len() > 1 => {
                prose![figure, format!(" of total {}", self.term(metric).label)]
            }
            (Role::Share, _) => prose![figure, " of the total"],
            (Role::Whole, _) => prose!["out of ", figure],
            (Role::RunningTotal, _) => prose!["a running total of ", figure],
            (Role::MovingAverage, _) => prose!["a moving average of ", figure],
            (Role::Count, _) => prose![figure, " ", self.group_noun(value != Some(1.0))],
            (_, Some(metric)) => {
                let (before, after) = self.term(metric).around(value);
                prose![before, figure, after]
            }
            _ => figure,
        }
    }

    /// The row's further known figures, such as the amounts behind a rate, as far as a sentence can bear them.
    pub(super) fn other_figures(&self, row: usize, column: usize) -> Vec<Receipted> {
        const MOST: usize = 3;
        if self.is_summary() || self.is_change() {
            return Vec::new();
        }
        let is_worth_saying = |&other: &usize| {
            other != column
                && self.value(row, other).is_some()
                && self.table.columns[other].role != Role::Earlier
        };
        let others = self.table.figure_columns().filter(is_worth_saying).take(MOST);
        others.map(|other| self.described(row, other)).collect()
    }
}
