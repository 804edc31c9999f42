//! One solution to the exercise.

use super::STOCK;

/// The units of `product` in stock. An error goes back to the model, which then tries again.
pub fn in_stock(product: &str) -> Result<u32, String> {
    let found = STOCK.iter().find(|(name, _)| name.eq_ignore_ascii_case(product.trim()));
    found.map(|(_, units)| *units).ok_or_else(|| {
        format!("There is no product {product:?}. Choose one of: {}.", STOCK.map(|(name, _)| name).join(", "))
    })
}
