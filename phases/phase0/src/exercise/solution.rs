//! One solution to the exercise.

use super::Kind;

/// The first that fits: a line with no price is an adjustment, the code POST is a charge, a line with a
/// negative quantity or price is a return, and the rest are sales.
pub fn kind_of(code: &str, quantity: i64, price: f64) -> Kind {
    if price == 0.0 {
        Kind::Adjustment
    } else if code.trim().eq_ignore_ascii_case("POST") {
        Kind::Charge
    } else if quantity < 0 || price < 0.0 {
        Kind::Return
    } else {
        Kind::Sale
    }
}
