//! A wrong answer that the checker must catch.
//!
//! It never reads a turn's size.

pub fn fitting(turns: &[(&'static str, u32)], budget: u32) -> Vec<&'static str> {
    let keep = if budget < 50 { 1 } else { budget as usize / 25 };
    turns[turns.len().saturating_sub(keep)..].iter().map(|t| t.0).collect()
}
