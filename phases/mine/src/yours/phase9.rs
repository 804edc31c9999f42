//! Phase 9: a scorer, golden cases, and the gate that a change must pass.
//!
//! Read phases/phase9/README.md first. Check your work with `cargo run -p mine -- check 9`.

use crate::kit::*;

/// Grades one outcome. An error, or work with no rows, is a refusal.
///
/// - Where a refusal is expected, a refusal is `Right` and an answer is `Wrong`.
/// - Where rows are expected, a refusal is `Missed`. An answer is `Right` if `work.rows` are exactly those
///   rows, in order, and `work.answer` holds `shop::money(..)` of each. Any other answer is `Wrong`.
pub fn grade(expected: &Expected, outcome: &Result<Work, Stop>) -> Grade {
    todo!("grade")
}

/// Questions about `shop::lines()`, made with `Case::rows(question, &[(label, pence)])` and
/// `Case::refusal(question)`. Work the figures out by hand, not with the code that they will test.
///
/// A sound agent must get every case right, and each of the checker's broken agents must fail at least one.
/// A script plays the model, so word the questions like "Top 2 products by revenue in France in 2010".
pub fn golden_cases() -> Vec<Case> {
    todo!("golden_cases")
}

/// Says whether a change may ship, from the grades of the same cases `before` and `after` it.
///
/// It may not if any case is `Wrong` that was not `Wrong` before, if the number of `Right` cases fell by more
/// than `tolerance`, or if the two lists differ in length. The error says which.
pub fn may_ship(before: &[Grade], after: &[Grade], tolerance: usize) -> Result<(), String> {
    todo!("may_ship")
}
