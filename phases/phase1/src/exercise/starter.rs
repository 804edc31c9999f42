//! Exercise: write a tool whose errors a model can act on. Check it with `cargo run -p phase1 -- --check`.

use super::STOCK;

/// The units of `product` in stock. An error goes back to the model, which then tries again.
pub fn in_stock(product: &str) -> Result<u32, String> {
    // TODO: like the vague tool, this gives 0 for whatever it does not understand.
    Ok(STOCK.iter().find(|(name, _)| *name == product).map_or(0, |(_, units)| *units))
}
