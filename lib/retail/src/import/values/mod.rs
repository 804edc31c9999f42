//! Reading single cells: numbers, dates, currencies and ids.

pub(super) mod currency;
pub(super) mod date;
pub(super) mod id;
pub(super) mod number;

use super::DecimalMark;

/// Whether a cell is a number under either decimal mark.
pub(super) fn is_number(text: &str) -> bool {
    DecimalMark::ALL.iter().any(|&mark| number::parse(text, mark).is_some())
}

/// Whether a cell is a number or a date, and so no heading.
pub(super) fn looks_like_data(text: &str) -> bool {
    is_number(text) || date::is_date(text)
}
