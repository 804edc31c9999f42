//! Receipts: every figure in an answer is written by code from a result cell, and points back to it.
//!
//! A model writes pointers such as `{q1.2.revenue}`, which [`crate::guardrails::review`] fills and checks.
//! With no model, [`narrate`] writes the sentences as well.

mod narrator;
pub(crate) mod pointer;
pub(crate) mod table;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use narrator::{narrate, narrate_after};
pub use table::ResultTable;

/// Tells a model how to point at the cells of a [`ResultTable::preview`].
pub const POINTER_GUIDE: &str = include_str!("../../prompts/pointers.txt");

/// Where one figure of an answer came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Receipt {
    /// The figure as the answer shows it.
    pub text: String,
    /// The id of the result table.
    pub table: String,
    /// The row, counted from 0.
    pub row: usize,
    /// The column's name.
    pub column: String,
    /// Where the figure starts in the answer, in bytes of UTF-8.
    pub start: usize,
    /// Where it ends, exclusive.
    pub end: usize,
}

/// Text with a receipt for each figure that came from a table, in reading order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Receipted {
    /// The text for the reader.
    pub text: String,
    /// The receipts, whose positions count from the start of `text`.
    pub receipts: Vec<Receipt>,
}

impl Receipted {
    /// Appends `other`, moving its receipts along with its text.
    pub fn append(&mut self, other: impl Into<Receipted>) {
        let (other, offset) = (other.into(), self.text.len());
        self.text.push_str(&other.text);
        let moved = |receipt: Receipt| Receipt {
            start: receipt.start + offset,
            end: receipt.end + offset,
            ..receipt
        };
        self.receipts.extend(other.receipts.into_iter().map(moved));
    }

    /// `text` as one figure that came from a cell.
    pub(crate) fn figure(text: String, table: &ResultTable, row: usize, column: usize) -> Self {
        let column = table.columns.get(column).map(|column| column.name.clone()).unwrap_or_default();
        let receipt =
            Receipt { text: text.clone(), table: table.id.clone(), row, column, start: 0, end: text.len() };
        Self { text, receipts: vec![receipt] }
    }
}

impl From<String> for Receipted {
    fn from(text: String) -> Self {
        Self { text, receipts: Vec::new() }
    }
}

impl From<&str> for Receipted {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
