//! Exercise: bound the window by tokens, not by turns. Check it with `cargo run -p phase4 -- --check`.

/// The latest turns that fit in `budget`, oldest first. Each turn comes with its size in tokens.
/// A follow-up needs the very latest, so that one is always kept.
pub fn fitting(turns: &[(&'static str, u32)], budget: u32) -> Vec<&'static str> {
    // TODO: this sends everything.
    let _ = budget;
    turns.iter().map(|(text, _)| *text).collect()
}
