//! Checks that print their result and decide the exit status.

use std::cell::Cell;
use std::fmt::Debug;
use std::process::ExitCode;

use crate::page::{line, say};

/// Which answer to a warm-up is being checked.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Answer {
    Starter,
    Solution,
    /// A plausible wrong one, which tests the checker.
    Wrong,
}

/// Counts the failed checks of a lesson or an exercise.
pub struct Checker {
    answer: Answer,
    failures: Cell<usize>,
}

impl Checker {
    pub(crate) fn new(answer: Answer) -> Self {
        Self { answer, failures: Cell::new(0) }
    }

    /// Whether to check the solution rather than the learner's starter.
    pub fn is_solution(&self) -> bool {
        self.answer == Answer::Solution
    }

    /// The function to check.
    pub fn pick<F>(&self, [starter, solution, wrong]: [F; 3]) -> F {
        match self.answer {
            Answer::Starter => starter,
            Answer::Solution => solution,
            Answer::Wrong => wrong,
        }
    }

    /// Passes if `actual` equals `expected`, and shows both if not.
    pub fn equal<T: PartialEq + Debug>(&self, what: &str, actual: T, expected: T) {
        self.check(what, actual == expected);
        if actual != expected {
            line(&format!("      expected {expected:?}\n      but got  {actual:?}"));
        }
    }

    /// Passes if every case, given as its input with the actual and the expected result, agrees. Shows the first
    /// that does not.
    pub fn all_equal<I: Debug, T: PartialEq + Debug>(
        &self,
        what: &str,
        cases: impl IntoIterator<Item = (I, T, T)>,
    ) {
        match cases.into_iter().find(|(_, actual, expected)| actual != expected) {
            Some((input, actual, expected)) => self.equal(&format!("{what}: {input:?}"), actual, expected),
            None => self.check(what, true),
        }
    }

    /// Passes if `holds`.
    pub fn check(&self, what: &str, holds: bool) {
        line(&format!("  {} {what}", if holds { '✓' } else { '✗' }));
        self.failures.set(self.failures.get() + usize::from(!holds));
    }

    pub(crate) fn conclude(&self, advice: &str) -> ExitCode {
        line("");
        if self.failures.get() == 0 {
            say("Every check passed.");
            return ExitCode::SUCCESS;
        }
        say(format!("Checks that failed: {}. {advice}", self.failures.get()));
        ExitCode::FAILURE
    }
}
