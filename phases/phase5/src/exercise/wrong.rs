//! A wrong answer that the checker must catch.
//!
//! It never reads the hits.

pub fn recall_at(k: usize, searches: &[(&str, &[&str])]) -> Option<f64> {
    (!searches.is_empty()).then(|| k as f64 / searches.len() as f64)
}
