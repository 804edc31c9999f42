//! The checker of the warm-up. Your work goes in `starter.rs`.

mod solution;
mod starter;
mod wrong;

use till_lesson::Checker;

/// What the Critic came back with.
#[derive(Clone, Copy)]
pub enum Verdict {
    Approved,
    Rejected(&'static str),
    /// It timed out, or its reply could not be parsed.
    Missing,
}

/// What the pipeline does next.
#[derive(Debug, PartialEq)]
pub enum Next {
    Accept,
    Revise(&'static str),
    Block,
}

pub fn check(checker: &Checker) {
    let next = checker.pick([starter::next, solution::next, wrong::next]);
    let rejected = Verdict::Rejected("wrong year");
    checker.equal("an approval is accepted", next(Verdict::Approved, 2), Next::Accept);
    checker.equal("also on the last attempt", next(Verdict::Approved, 0), Next::Accept);
    checker.equal("a rejection goes back with its reason", next(rejected, 1), Next::Revise("wrong year"));
    checker.equal("with no revision left, it blocks", next(rejected, 0), Next::Block);
    checker.equal("a missing verdict is never a pass", next(Verdict::Missing, 2), Next::Block);
    checker.equal("not even on the last attempt", next(Verdict::Missing, 0), Next::Block);
    checker.equal(
        "the reason is the Critic's own",
        next(Verdict::Rejected("no filter"), 5),
        Next::Revise("no filter"),
    );
}
