//! One solution to the exercise.

/// Each letter is one case: `R`ight, `M`issed or `W`rong. A change may ship if the share of right cases
/// fell by no more than `tolerance`, and no case is wrong that was not wrong before.
pub fn may_ship(baseline: &str, now: &str, tolerance: f64) -> bool {
    let share_right = |grades: &str| grades.matches('R').count() as f64 / grades.len() as f64;
    let is_newly_wrong =
        baseline.chars().zip(now.chars()).any(|(before, after)| after == 'W' && before != 'W');
    !is_newly_wrong && share_right(baseline) - share_right(now) <= tolerance
}
