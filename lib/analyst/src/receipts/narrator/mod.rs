//! Sentences written by code over result tables.
//!
//! Text is only ever appended, never parsed again, so nothing in the data can forge a receipt.

/// Joins text and receipted text.
macro_rules! prose {
    ($($part:expr),+ $(,)?) => {{
        let mut prose = Receipted::default();
        $(prose.append($part);)+
        prose
    }};
}

mod changes;
mod phrases;
mod rankings;
mod totals;

use till_retail::{Dataset, Dimension, Filter, FilterOp, Metric, Period, Role, Summary, Unit, joined};

use self::phrases::Phrases;
use super::{Receipted, ResultTable};

/// The most rows that one sentence lists; the table shows the rest.
const MOST_LISTED: usize = 5;

/// Says what the tables show, a paragraph each, with a receipt for every figure.
///
/// `dataset` is the one that they came from, and gives product names and relative dates.
pub fn narrate(tables: &[ResultTable], dataset: &Dataset) -> Receipted {
    let paragraphs = tables.iter().map(|table| Narrator { table, phrases: Phrases(dataset) }.paragraph());
    separated(paragraphs, "\n\n")
}

struct Narrator<'a> {
    table: &'a ResultTable,
    phrases: Phrases<'a>,
}

impl Narrator<'_> {
    fn paragraph(&self) -> Receipted {
        let keys: Vec<usize> = self.table.columns_with(Role::Key).collect();
        if self.table.rows.is_empty() || self.table.figure_columns().next().is_none() {
            self.nothing()
        } else if !keys.is_empty() {
            self.groups(&keys)
        } else if self.is_change() {
            self.changes()
        } else {
            self.totals()
        }
    }

    fn nothing(&self) -> Receipted {
        let query = &self.table.query;
        if !self.table.no_data && !query.having.is_empty() {
            let bounds = self.phrases.bounds(&query.having);
            return format!("No {} had {bounds}{}.", self.group_noun(true), self.scope()).into();
        }
        let sides = query.compare.iter().map(|side| self.phrases.side(side).trim().to_owned());
        let sides = joined(sides, "or");
        let what = if self.table.no_data { "There is no data" } else { "There is nothing to list" };
        format!("{}.", format!("{what}{} {sides}", self.scope()).trim_end()).into()
    }

    /// What the whole query selects, with a leading space.
    fn scope(&self) -> String {
        let query = &self.table.query;
        self.phrases.scope(&query.filters, query.period, &query.among)
    }

    /// The scope without what the names of the rows say anyway. A superlative still needs its limits.
    fn scope_of_rows(&self, is_superlative: bool) -> String {
        let query = &self.table.query;
        let lists_rows = |filter: &&Filter| {
            filter.op == FilterOp::Is
                && filter.values.len() > 1
                && query.summary.is_none()
                && query.by.contains(&filter.dimension)
        };
        let (listing, filters): (Vec<_>, Vec<_>) = query.filters.iter().partition(lists_rows);
        let is_limited =
            is_superlative && listing.iter().any(|filter| !query.per.contains(&filter.dimension));
        let keys_give_year = self
            .table
            .columns_with(Role::Key)
            .any(|key| matches!(self.dimension(key), Dimension::Quarter | Dimension::Month));
        let is_year = |period: &Period| period.to_string().parse::<u16>().is_ok();
        let period = query.period.filter(|period| is_superlative || !keys_give_year || !is_year(period));
        let scope =
            self.phrases.scope(&filters.into_iter().cloned().collect::<Vec<_>>(), period, &query.among);
        format!("{}{scope}", if is_limited { " of those compared" } else { "" })
    }

    /// What the query groups by, leaving out what it is taken `per`: "customers", "month".
    fn group_noun(&self, plural: bool) -> String {
        let query = &self.table.query;
        let dimensions: Vec<_> = query.by.iter().filter(|dimension| !query.per.contains(dimension)).collect();
        let labels: Vec<_> = dimensions.iter().map(|dimension| dimension.label()).collect();
        match dimensions[..] {
            [] => if plural { "selections" } else { "selection" }.into(),
            [only] if plural => only.plural(),
            _ if plural => format!("combinations of {}", joined(labels, "and")),
            _ => joined(labels, "and"),
        }
    }

    /// " with at least 50 orders", if the query bounds its groups.
    fn with_bounds(&self) -> String {
        match self.table.query.having.as_slice() {
            [] => String::new(),
            bounds => format!(" with {}", self.phrases.bounds(bounds)),
        }
    }

    fn dimension(&self, column: usize) -> Dimension {
        let column = &self.table.columns[column];
        column.dimension.clone().unwrap_or_else(|| column.name.as_str().into())
    }

    /// The metric of a column that holds one as it is, not as a count or an average of groups.
    fn plain_metric(&self, column: usize) -> Option<Metric> {
        self.table.columns[column].metric.filter(|_| self.table.query.summary.is_none())
    }

    /// What a column measures, as the subject of a sentence, and the verb that agrees with it.
    fn subject(&self, column: usize) -> (String, &'static str) {
        let column = &self.table.columns[column];
        let Some(metric) = column.metric.filter(|_| column.role != Role::Count) else {
            return (format!("the number of {}{}", self.group_noun(true), self.with_bounds()), "was");
        };
        let (subject, verb) = phrases::subject(metric);
        let (bare, bounds) = (subject.trim_start_matches("the "), self.with_bounds());
        match self.table.query.summary {
            None if column.role == Role::Share => {
                let part = self.table.query.share_of.as_ref().map(|part| self.phrases.side(part));
                (format!("the share of {}{}", metric.label(), part.unwrap_or_default()), "was")
            }
            None => (subject, verb),
            Some(Summary::Mean) => (format!("the mean {bare} per {}{bounds}", self.group_noun(false)), "was"),
            Some(Summary::Median) => {
                (format!("the median {bare} per {}{bounds}", self.group_noun(false)), "was")
            }
            Some(_) => (format!("{subject} across {}{}{bounds}", self.cut(), self.group_noun(true)), verb),
        }
    }

    /// "the top 10 ", if a summary covers only those.
    fn cut(&self) -> String {
        match (self.table.query.top, self.table.query.bottom) {
            _ if !self.table.query.per.is_empty() => String::new(),
            (Some(top), _) => format!("the top {top} "),
            (_, Some(bottom)) => format!("the bottom {bottom} "),
            _ => String::new(),
        }
    }

    fn figure(&self, row: usize, column: usize) -> Receipted {
        let unit = if self.table.columns[column].unit == Unit::Days { " days" } else { "" };
        prose![Receipted::figure(self.table.shown(row, column), self.table, row, column), unit]
    }

    /// A figure with the words that say what it is: "414 orders", "up £12.00", "8.4% of the total".
    fn described(&self, row: usize, column: usize) -> Receipted {
        let (figure, value) = (self.figure(row, column), self.table.value(row, column));
        match (self.table.columns[column].role, self.plain_metric(column)) {
            (Role::Change | Role::ChangeRate, _) => self.movement(row, column),
            (Role::Share, Some(metric)) if self.table.query.metrics.len() > 1 => {
                prose![figure, format!(" of total {}", metric.label())]
            }
            (Role::Share, _) => prose![figure, " of the total"],
            (Role::Whole, _) => prose!["out of ", figure],
            (_, Some(metric)) => {
                let (before, after) = phrases::around_figure(metric, value);
                prose![before, figure, after]
            }
            _ => figure,
        }
    }
}

fn separated(parts: impl IntoIterator<Item = Receipted>, separator: &str) -> Receipted {
    let mut all = Receipted::default();
    for part in parts.into_iter().filter(|part| !part.text.is_empty()) {
        all.append(if all.text.is_empty() { "" } else { separator });
        all.append(part);
    }
    all
}

/// "A, B and C".
fn listed(parts: impl IntoIterator<Item = Receipted>) -> Receipted {
    let mut parts: Vec<_> = parts.into_iter().collect();
    let last = parts.pop().unwrap_or_default();
    separated([separated(parts, ", "), last], " and ")
}

/// Adds the capital and the full stop.
fn sentence(words: Receipted) -> Receipted {
    prose![capitalised(words), "."]
}

/// Only an ASCII letter changes, so the receipts keep their places.
fn capitalised(mut words: Receipted) -> Receipted {
    let starts_with_figure = words.receipts.first().is_some_and(|receipt| receipt.start == 0);
    if let Some(first) = words.text.get_mut(..1).filter(|_| !starts_with_figure) {
        first.make_ascii_uppercase();
    }
    words
}
