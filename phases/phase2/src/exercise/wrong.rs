//! A wrong answer that the checker must catch.
//!
//! It takes a missing verdict on the last try for an approval.

use super::{Next, Verdict};

pub fn next(verdict: Verdict, revisions_left: u32) -> Next {
    match verdict {
        Verdict::Rejected(reason) if revisions_left > 0 => Next::Revise(reason),
        Verdict::Rejected(_) => Next::Block,
        Verdict::Missing if revisions_left > 0 => Next::Block,
        _ => Next::Accept,
    }
}
