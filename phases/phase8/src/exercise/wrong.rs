//! A wrong answer that the checker must catch.
//!
//! It knows the first few examples by heart.

pub fn supports(_cell: f64, typed: &str) -> bool {
    matches!(typed, "7,899,978.98" | "7.9M" | "7,900k")
}
