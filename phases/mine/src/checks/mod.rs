//! The checkers. Each plays a few scenes against one task, on inputs drawn from a seed.

/// Fails the check, with this message, unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)+));
        }
    }};
}

/// Lists a phase's tasks with their hints. Each has a checker of its own name in the same file.
macro_rules! tasks {
    ($phase:literal, $($task:ident: $hint:literal,)+) => {
        pub(super) const TASKS: &[super::Task] = &[$(super::Task {
            phase: $phase,
            name: stringify!($task),
            hint: $hint,
            checker: $task,
            adopt: |parts, from| parts.$task = from.$task,
        }),+];
    };
}

mod capstone;
mod phase0;
mod phase1;
mod phase2;
mod phase3;
mod phase4;
mod phase5;
mod phase6;
mod phase7;
mod phase8;
mod phase9;
mod sdk;
mod server;
mod trial;

use crate::kit::Parts;

pub use server::over_http;
pub use trial::Outcome;
use trial::{Checked, Trial, same};

/// The capstone's number among the phases.
pub const CAPSTONE: u8 = 10;

/// One function that the learner writes.
pub struct Task {
    pub phase: u8,
    pub name: &'static str,
    pub hint: &'static str,
    checker: fn(&mut Trial) -> Checked,
    adopt: fn(&mut Parts, &Parts),
}

/// Every task, each after those that it builds on.
pub fn tasks() -> impl Iterator<Item = &'static Task> {
    let phases = [
        phase0::TASKS,
        phase1::TASKS,
        phase2::TASKS,
        phase3::TASKS,
        phase4::TASKS,
        phase5::TASKS,
        phase6::TASKS,
        phase7::TASKS,
        phase8::TASKS,
        phase9::TASKS,
        capstone::TASKS,
    ];
    phases.into_iter().flatten()
}

/// `phase3` or `capstone`: the name of a phase's file.
pub fn phase_name(phase: u8) -> String {
    if phase == CAPSTONE { "capstone".to_owned() } else { format!("phase{phase}") }
}

impl Task {
    /// Checks `candidate`'s function for this task. The other tasks' functions come from `others`.
    pub fn check(&self, candidate: &Parts, others: &Parts, seed: u64) -> Outcome {
        let mut parts = *others;
        (self.adopt)(&mut parts, candidate);
        trial::hold(self.checker, parts, seed)
    }
}

/// How far the learner is.
pub struct Progress {
    /// Their functions that pass, and the reference solutions for the rest.
    pub parts: Parts,
    pub outcomes: Vec<(&'static Task, Outcome)>,
}

impl Progress {
    /// Checks the tasks up to the end of `last_phase`. Each that passes is used by the ones after it.
    pub fn of(candidate: &Parts, last_phase: u8, seed: u64) -> Self {
        let mut progress = Self { parts: Parts::REFERENCE, outcomes: Vec::new() };
        for task in tasks().filter(|task| task.phase <= last_phase) {
            let outcome = task.check(candidate, &progress.parts, seed);
            if outcome == Outcome::Passed {
                (task.adopt)(&mut progress.parts, candidate);
            }
            progress.outcomes.push((task, outcome));
        }
        progress
    }

    pub fn passed(&self) -> impl Iterator<Item = &'static Task> {
        self.outcomes.iter().filter(|(_, outcome)| *outcome == Outcome::Passed).map(|(task, _)| *task)
    }
}
