//! One solution to the exercise.

use super::{Next, Verdict};

/// Only approved work may reach the user, and the loop must end.
pub fn next(verdict: Verdict, revisions_left: u32) -> Next {
    match verdict {
        Verdict::Approved => Next::Accept,
        Verdict::Rejected(reason) if revisions_left > 0 => Next::Revise(reason),
        Verdict::Rejected(_) | Verdict::Missing => Next::Block,
    }
}
