//! One solution to the exercise.

/// The latest turns that fit in `budget`, oldest first. Each turn comes with its size in tokens.
/// A follow-up needs the very latest, so that one is always kept.
pub fn fitting(turns: &[(&'static str, u32)], budget: u32) -> Vec<&'static str> {
    let (mut kept, mut used) = (Vec::new(), 0);
    for &(text, tokens) in turns.iter().rev() {
        used += tokens;
        if used > budget && !kept.is_empty() {
            break;
        }
        kept.push(text);
    }
    kept.reverse();
    kept
}
