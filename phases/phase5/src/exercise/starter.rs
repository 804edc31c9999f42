//! Exercise: measure a retriever. Check it with `cargo run -p phase5 -- --check`.

/// The share of searches whose first `k` hits hold the entry that was wanted.
/// Each search is the id of that entry, and the ids that were found, best first.
pub fn recall_at(k: usize, searches: &[(&str, &[&str])]) -> Option<f64> {
    // TODO: this counts any search that found anything.
    let _ = k;
    Some(searches.iter().filter(|(_, hits)| !hits.is_empty()).count() as f64 / searches.len() as f64)
}
