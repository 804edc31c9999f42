//! What a reader keeps of an earlier turn of the conversation.

use serde::{Deserialize, Serialize};
use till_analyses::Analysis;
use till_retail::{Dimension, Query, Role, Table};

/// Keys kept of one result, so that a stored session stays small.
const MAX_KEYS: usize = 100;

/// An earlier question and what it led to. It holds no figures: earlier turns are not evidence.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Turn {
    /// The question as it was asked.
    pub question: String,
    /// One for each query that ran; none for a definition or an export.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<TurnResult>,
    /// Whether it got a refusal or a question back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub declined: bool,
    /// The analysis that answered it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
    /// The questions that its answer offered. Such a question is read as it stands, and not as a follow-up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<String>,
}

impl Turn {
    /// A turn that was answered, with these tables or with none.
    pub fn answered<'a>(question: impl Into<String>, tables: impl IntoIterator<Item = &'a Table>) -> Self {
        let results = tables.into_iter().map(TurnResult::from).collect();
        Self { question: question.into(), results, ..Self::default() }
    }

    /// A turn that was declined, blocked or met with a question back.
    pub fn declined(question: impl Into<String>) -> Self {
        Self { question: question.into(), declined: true, ..Self::default() }
    }
}

/// A query of an earlier turn and the keys of its rows, which "it" and "the second one" point at.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TurnResult {
    /// The query as it ran.
    pub query: Query,
    /// For each of the first rows, its value of each dimension in `query.by`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<Vec<String>>,
    /// Whether the table had more rows than `keys` holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl TurnResult {
    /// The keys of one dimension, in the order of the rows.
    pub(super) fn keys_of(&self, dimension: &Dimension) -> Vec<String> {
        let Some(column) = self.query.by.iter().position(|by| by == dimension) else { return Vec::new() };
        self.keys.iter().filter_map(|row| row.get(column).cloned()).collect()
    }
}

impl From<&Table> for TurnResult {
    fn from(table: &Table) -> Self {
        let columns: Option<Vec<usize>> = table.query.by.iter().map(|by| key_column(table, by)).collect();
        let columns = columns.unwrap_or_default();
        let rows = if columns.is_empty() { &[][..] } else { &table.rows };
        let keys = rows.iter().take(MAX_KEYS).map(|row| {
            columns.iter().filter_map(|&column| row.get(column)).map(ToString::to_string).collect()
        });
        Self { query: table.query.clone(), keys: keys.collect(), truncated: rows.len() > MAX_KEYS }
    }
}

/// Where a table holds the keys of a dimension.
pub(super) fn key_column(table: &Table, dimension: &Dimension) -> Option<usize> {
    table
        .columns
        .iter()
        .position(|column| column.role == Role::Key && column.dimension.as_ref() == Some(dimension))
}
