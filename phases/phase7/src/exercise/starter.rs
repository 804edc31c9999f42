//! Exercise: bind an approval to one call. Check it with `cargo run -p phase7 -- --check`.

use super::Call;

/// Whether `call` may run, given the calls that a person has `approved` and that have not run yet.
#[allow(clippy::ptr_arg, reason = "a right answer removes from the list")]
pub fn may_run(approved: &mut Vec<Call>, call: &Call) -> bool {
    // TODO: one yes here unlocks the tool for good.
    approved.iter().any(|(tool, _)| *tool == call.0)
}
