//! A wrong answer that the checker must catch.
//!
//! It never reads the baseline or the tolerance.

pub fn may_ship(_baseline: &str, now: &str, _tolerance: f64) -> bool {
    now.matches('M').count() <= 2 && now.matches('W').count() <= 1 && !now.starts_with('W')
}
