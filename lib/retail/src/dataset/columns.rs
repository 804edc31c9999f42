//! The lines as columns of integers.
//!
//! Lines that share a time, order, customer, country and kind form a *batch*, which holds those values once,
//! with its lines' sums. An order has about twenty lines, so a query that does not look at products or imported
//! columns reads a twentieth of the rows.

use std::ops::Range;

use super::customers::Customers;
use super::dictionary::Dictionary;

/// In a column of costs or numbers, a line that has none.
pub(crate) const NO_VALUE: i64 = i64::MIN;

#[derive(Default)]
pub(crate) struct Columns {
    pub batches: Batches,
    pub lines: Lines,
    pub customers: Customers,
    pub order_ids: Dictionary,
    pub customer_ids: Dictionary,
    /// By customer code, and empty where it is not known.
    pub customer_names: Dictionary,
    pub customer_emails: Dictionary,
    pub countries: Dictionary,
    pub product_codes: Dictionary,
    /// By product code.
    pub product_names: Dictionary,
    /// By product code: its other descriptions, separated by [`Self::NAME_SEPARATOR`].
    pub other_names: Dictionary,
    /// By product code: 1 if it has a sale or return line.
    pub merchandise: Vec<u32>,
    /// The values of each imported column.
    pub extra_values: Vec<Dictionary>,
}

impl Columns {
    pub const NAME_SEPARATOR: &str = "\u{1f}";
}

/// Sorted by time, then order. Adjustments are not stored.
#[derive(Default)]
pub(crate) struct Batches {
    pub day: Vec<u32>,
    pub second: Vec<u32>,
    pub order: Vec<u32>,
    pub customer: Vec<u32>,
    pub country: Vec<u32>,
    pub kind: Vec<u32>,
    pub quantity: Vec<i64>,
    pub amount: Vec<i64>,
    /// One past the batch's last line.
    pub end: Vec<u32>,
}

impl Batches {
    pub const SALE: u32 = 0;
    pub const RETURN: u32 = 1;
    pub const CHARGE: u32 = 2;

    pub fn len(&self) -> usize {
        self.day.len()
    }

    pub fn lines(&self, batch: usize) -> Range<usize> {
        let start = if batch == 0 { 0 } else { self.end[batch - 1] };
        start as usize..self.end[batch] as usize
    }
}

/// In the order of their batches.
#[derive(Default)]
pub(crate) struct Lines {
    pub product: Vec<u32>,
    pub quantity: Vec<i64>,
    pub amount: Vec<i64>,
    pub extras: Vec<Vec<u32>>,
    /// What the line's goods cost the shop, below zero on a return, or [`NO_VALUE`]. Empty if no line has a cost.
    pub cost: Vec<i64>,
    /// One column for each of [`DatasetInfo::numbers`](super::DatasetInfo::numbers), with [`NO_VALUE`] for a blank.
    pub numbers: Vec<Vec<i64>>,
}
