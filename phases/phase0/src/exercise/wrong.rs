//! A wrong answer that the checker must catch.
//!
//! It looks for POST anywhere in the code, and takes only negative lines with no price for adjustments.

use super::Kind;

pub fn kind_of(code: &str, quantity: i64, price: f64) -> Kind {
    if code.to_uppercase().contains("POST") {
        Kind::Charge
    } else if quantity < 0 && price == 0.0 {
        Kind::Adjustment
    } else if quantity < 0 || price < 0.0 {
        Kind::Return
    } else {
        Kind::Sale
    }
}
