//! What the rule reader makes of a question.

use till_analyses::Analysis;
use till_retail::{Among, Bound, Comparison, Dimension, Filter, Keep, Query, Role, Table};

use super::scan::Direction;
use super::turn::key_column;

/// What a question asks for.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Reading {
    /// Figures: run these steps in order.
    #[non_exhaustive]
    Steps {
        /// At least one.
        steps: Vec<Step>,
        /// What the answer must say about how the question was read.
        notes: Vec<String>,
        /// Questions to ask next.
        offers: Vec<String>,
        /// A sentence that names the part of the question which the data cannot answer, if there is one.
        unanswered: Option<String>,
        /// Whether the result is also to be saved as CSV.
        is_export: bool,
    },
    /// The meaning of a term, from the glossary.
    #[non_exhaustive]
    Define {
        /// The term as the question spells it.
        term: String,
    },
    /// What the data holds and what can be asked.
    Describe,
    /// A request to keep something in long-term memory.
    #[non_exhaustive]
    Remember {
        /// What to keep, without the words of the request.
        text: String,
    },
    /// A request to save the last result as CSV.
    Export,
    /// The question can be read in more than one way, or points at something unnamed.
    #[non_exhaustive]
    Clarify {
        /// The question to ask back.
        question: String,
        /// Questions that can be answered, one of which may be what was meant.
        offers: Vec<String>,
    },
    /// The data or the grammar cannot answer it.
    #[non_exhaustive]
    Decline {
        /// Full sentences that name the word at fault.
        reason: String,
        /// Questions that can be answered instead, best first.
        offers: Vec<String>,
    },
    /// An analysis, after any steps that the question also needs.
    #[non_exhaustive]
    Analyze {
        /// Often none.
        steps: Vec<Step>,
        /// What to run after them.
        analysis: Box<AnalysisStep>,
        /// What the answer must say about how the question was read.
        notes: Vec<String>,
    },
}

/// An analysis, which may be narrowed to rows that earlier steps found.
#[derive(Debug, Clone, PartialEq)]
pub struct AnalysisStep {
    pub(crate) analysis: Analysis,
    /// Its period and filters as a query, which can take those rows.
    pub(crate) scope: Step,
}

impl AnalysisStep {
    /// The analysis to run, given the tables of the steps before it. See [`Step::query`].
    pub fn analysis<'a>(&self, earlier: impl IntoIterator<Item = &'a Table>) -> Option<Analysis> {
        let Query { period, filters, .. } = self.scope.query(earlier)?;
        Some(self.analysis.with(|analysis| (analysis.period, analysis.filters) = (period, filters)))
    }
}

/// One query, which may be narrowed to rows that earlier steps found.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub(super) query: Query,
    pub(super) links: Vec<Link>,
    /// The way that a yes-or-no question says the figure changed.
    pub(super) claim: Option<Direction>,
}

/// Keys that a step takes from an earlier one.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Link {
    pub step: usize,
    pub dimension: Dimension,
    /// One row, from 0, or all of them.
    pub row: Option<usize>,
    pub purpose: Purpose,
}

/// Where in its query a step puts the keys that it takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Keep,
    Exclude,
    Share,
    BoughtTogether,
    /// It takes no keys, but bounds its rows by the earlier step's one figure.
    Threshold(Comparison),
}

impl Step {
    /// The query before any keys of earlier steps are filled in.
    pub fn draft(&self) -> &Query {
        &self.query
    }

    /// The query to run, given the tables of the steps before it, in order.
    /// It is `None` when such a table lacks the row that this step is about.
    pub fn query<'a>(&self, earlier: impl IntoIterator<Item = &'a Table>) -> Option<Query> {
        let earlier: Vec<&Table> = earlier.into_iter().collect();
        let mut query = self.query.clone();
        for link in &self.links {
            let table = earlier.get(link.step)?;
            let filter = || Some(Filter::is(link.dimension.clone(), link.keys(table)?));
            match link.purpose {
                Purpose::Keep => query.filters.push(filter()?),
                Purpose::Exclude => query.filters.push(filter()?.complement()),
                Purpose::Share => query.share_of.get_or_insert_default().filters.push(filter()?),
                Purpose::BoughtTogether => query.among.push(Among::new(Keep::BoughtTogether, filter()?)),
                Purpose::Threshold(op) => query.having.push(Bound {
                    metric: *query.metrics.first()?,
                    op,
                    value: figure(table, Role::Value)?,
                }),
            }
        }
        Some(query)
    }

    /// For a question such as "did October beat September?", whether this step's table says yes.
    pub fn verdict(&self, table: &Table) -> Option<bool> {
        let change = figure(table, Role::Change)?;
        Some(if self.claim? == Direction::Up { change > 0.0 } else { change < 0.0 })
    }
}

/// The first figure of this role in a table of one row.
fn figure(table: &Table, role: Role) -> Option<f64> {
    let [row] = &table.rows[..] else { return None };
    row.get(table.columns.iter().position(|column| column.role == role)?)?.as_f64()
}

impl Link {
    fn keys(&self, table: &Table) -> Option<Vec<String>> {
        let column = key_column(table, &self.dimension)?;
        let rows = match self.row {
            Some(row) => table.rows.get(row..=row)?,
            None => &table.rows,
        };
        let keys: Vec<String> =
            rows.iter().filter_map(|row| row.get(column)).map(ToString::to_string).collect();
        (!keys.is_empty()).then_some(keys)
    }
}

impl From<Query> for Step {
    fn from(query: Query) -> Self {
        Self { query, links: Vec::new(), claim: None }
    }
}
