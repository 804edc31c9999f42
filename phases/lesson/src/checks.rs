//! Checks that print their result and decide the exit status.

use std::cell::Cell;
use std::fmt::Debug;
use std::process::ExitCode;

use crate::page::{line, say};

/// Counts the failed checks of a lesson or an exercise.
pub struct Checker {
    is_solution: bool,
    failures: Cell<usize>,
}

impl Checker {
    pub(crate) fn new(is_solution: bool) -> Self {
        Self { is_solution, failures: Cell::new(0) }
    }

    /// Whether to check the solution rather than the learner's starter.
    pub fn is_solution(&self) -> bool {
        self.is_solution
    }

    /// Passes if `actual` equals `expected`, and shows both if not.
    pub fn equal<T: PartialEq + Debug>(&self, what: &str, actual: T, expected: T) {
        self.check(what, actual == expected);
        if actual != expected {
            line(&format!("      expected {expected:?}\n      but got  {actual:?}"));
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
