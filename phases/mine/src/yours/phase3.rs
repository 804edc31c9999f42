//! Phase 3: a plan, run in waves and merged into one answer.
//!
//! Read phases/phase3/README.md first. Check your work with `cargo run -p mine -- check 3`.

use std::thread;

use crate::kit::*;

/// Each step is a paid agent, so a plan has a limit.
pub const MOST_STEPS: usize = 5;

/// Groups the steps' positions into waves. Each step is in the first wave that comes after all that it
/// needs, and each wave is in ascending order.
///
/// A step may need a later one. A cycle, or a need for a step that does not exist, is an error.
pub fn waves(steps: &[Step]) -> Result<Vec<Vec<usize>>, String> {
    todo!("waves")
}

/// Asks the planner for the steps that answer `question`, which is the whole prompt.
///
/// Use `parts.typed_if(planner, system, question, |plan: &Plan| ..)`, so that a bad plan goes back for
/// repair. A good plan has from 1 to `MOST_STEPS` steps, and `parts.waves` accepts it.
pub fn plan(parts: &Parts, planner: &Model, question: &str) -> Result<Vec<Step>, Stop> {
    todo!("plan")
}

/// Runs the steps, and gives their results in the order of `steps`.
///
/// - The steps of one wave run at the same time, each calling `worker(prompt)` in a `thread::scope`.
/// - A step's prompt begins with its question. The answers of the steps that it needs follow, and no others.
/// - If a step that it needs has failed, it does not run, and its result is a `Stop::Blocked`. Steps that do
///   not depend on the failure still run.
/// - If `parts.waves` refuses the plan, nothing runs and every result is a `Stop::Blocked`.
pub fn run_plan(parts: &Parts, steps: &[Step], worker: Worker) -> Vec<Result<String, Stop>> {
    todo!("run_plan")
}

/// Merges the steps' results into one answer.
///
/// - `writer.ask(system, prompt)` writes it, from a prompt that holds `question` and each answer, one to a line.
/// - A model may not mention what is missing, so code appends the question of each failed step.
/// - If no step has an answer, give `Stop::Blocked` without calling the model.
pub fn merge(
    writer: &Model,
    question: &str,
    steps: &[Step],
    results: &[Result<String, Stop>],
) -> Result<String, Stop> {
    todo!("merge")
}
