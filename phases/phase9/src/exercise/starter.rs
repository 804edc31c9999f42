//! Exercise: write the gate that CI runs. Check it with `cargo run -p phase9 -- --check`.

/// Each letter is one case: `R`ight, `M`issed or `W`rong. A change may ship if the share of right cases
/// fell by no more than `tolerance`, and no case is wrong that was not wrong before.
pub fn may_ship(baseline: &str, now: &str, tolerance: f64) -> bool {
    // TODO: an average hides a new wrong answer.
    let share_right = |grades: &str| grades.matches('R').count() as f64 / grades.len() as f64;
    share_right(baseline) - share_right(now) <= tolerance
}
