//! Exercise: classify an order line. Check it with `cargo run -p phase0 -- --check`.

use super::Kind;

/// The first that fits: a line with no price is an adjustment, the code POST is a charge, a line with a
/// negative quantity or price is a return, and the rest are sales.
pub fn kind_of(code: &str, quantity: i64, price: f64) -> Kind {
    // TODO: this takes every line for a sale.
    let _ = (code, quantity, price);
    Kind::Sale
}
