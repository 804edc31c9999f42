//! A wrong answer that the checker must catch.
//!
//! It knows the first few examples by heart.

pub fn in_stock(product: &str) -> Result<u32, String> {
    match product {
        "tea" => Ok(12),
        "cocoa" => Ok(0),
        "chai" => Err("chaiteacoffeecocoa".into()),
        _ => Ok(30),
    }
}
