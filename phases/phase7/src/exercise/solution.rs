//! One solution to the exercise.

use super::Call;

/// Whether `call` may run, given the calls that a person has `approved` and that have not run yet.
pub fn may_run(approved: &mut Vec<Call>, call: &Call) -> bool {
    let position = approved.iter().position(|approval| approval == call);
    position.map(|position| approved.remove(position)).is_some()
}
