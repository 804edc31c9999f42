//! One solution to the exercise.

/// The share of searches whose first `k` hits hold the entry that was wanted.
/// Each search is the id of that entry, and the ids that were found, best first.
pub fn recall_at(k: usize, searches: &[(&str, &[&str])]) -> Option<f64> {
    let found = searches.iter().filter(|(wanted, hits)| hits.iter().take(k).any(|hit| hit == wanted));
    (!searches.is_empty()).then(|| found.count() as f64 / searches.len() as f64)
}
