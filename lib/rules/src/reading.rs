//! What the rule reader makes of a question.

use till_retail::{Among, Dimension, Filter, Keep, Query, Table};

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
    },
    /// The data or the grammar cannot answer it.
    #[non_exhaustive]
    Decline {
        /// Full sentences that name the word at fault and suggest a question that can be answered.
        reason: String,
    },
}

/// One query, which may be narrowed to rows that earlier steps found.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub(super) query: Query,
    pub(super) links: Vec<Link>,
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
            let filter = Filter::is(link.dimension.clone(), link.keys(earlier.get(link.step)?)?);
            match link.purpose {
                Purpose::Keep => query.filters.push(filter),
                Purpose::Exclude => query.filters.push(filter.complement()),
                Purpose::Share => query.share_of.get_or_insert_default().filters.push(filter),
                Purpose::BoughtTogether => query.among.push(Among::new(Keep::BoughtTogether, filter)),
            }
        }
        Some(query)
    }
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
        Self { query, links: Vec::new() }
    }
}
