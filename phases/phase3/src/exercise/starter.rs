//! Exercise: schedule steps that depend on each other. Check it with `cargo run -p phase3 -- --check`.

/// Groups steps into waves that can each run at once. `needs[i]` lists the steps that step `i` waits for.
/// A model wrote the plan, so it may be impossible: then the result is `None`.
pub fn waves(needs: &[&[usize]]) -> Option<Vec<Vec<usize>>> {
    // TODO: this starts everything at once.
    Some(vec![(0..needs.len()).collect()])
}
