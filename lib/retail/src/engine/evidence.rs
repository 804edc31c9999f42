//! The order lines behind one cell of a result.

use chrono::NaiveDateTime;
use serde::{Deserialize, Serialize};

use crate::LineKind;

/// Some of the order lines that a figure was computed from, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinePage {
    /// How many lines there are on all pages.
    pub total: usize,
    /// The lines of this page.
    pub lines: Vec<OrderLine>,
}

/// One order line as it is stored. A return has a negative quantity and amount.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OrderLine {
    pub at: NaiveDateTime,
    pub kind: LineKind,
    pub order: Option<String>,
    pub product: Option<String>,
    pub product_name: Option<String>,
    pub customer: Option<String>,
    pub country: Option<String>,
    pub quantity: Option<f64>,
    pub amount: f64,
}
