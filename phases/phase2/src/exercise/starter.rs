//! Exercise: decide what follows a review. Check it with `cargo run -p phase2 -- --check`.

use super::{Next, Verdict};

/// Only approved work may reach the user, and the loop must end.
pub fn next(verdict: Verdict, revisions_left: u32) -> Next {
    // TODO: this revises for ever, and accepts whatever was not rejected.
    let _ = revisions_left;
    match verdict {
        Verdict::Rejected(reason) => Next::Revise(reason),
        _ => Next::Accept,
    }
}
