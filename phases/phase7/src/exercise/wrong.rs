//! A wrong answer that the checker must catch.
//!
//! It compares only the rows, and lets fewer pass.

use super::Call;

pub fn may_run(approved: &mut Vec<Call>, call: &Call) -> bool {
    approved
        .iter()
        .position(|it| it.0 == call.0 && call.1["rows"].as_u64() <= it.1["rows"].as_u64())
        .map(|at| approved.remove(at))
        .is_some()
}
