//! The capstone: the pipeline that joins the phases, and then an agent for a second domain.
//!
//! Read phases/capstone.md first. Check your work with `cargo run -p mine -- check capstone`.

use crate::kit::*;

/// The lowest score at which the glossary is taken to cover a question.
pub const FLOOR: f64 = 0.6;

/// Answers a question with the whole team.
///
/// 1. If `parts.search` finds the question in `team.glossary` at `FLOOR`, the explainer answers from those
///    documents, and nobody else is called.
/// 2. Otherwise the planner makes a plan, and `parts.run_plan` runs it.
/// 3. In each step the critic reviews the analyst's work, which `parts.work(&team.analyst, prompt)` gives.
///    Work with rows goes to `parts.write_up`. Work without rows, such as a refusal, keeps its own answer,
///    if that passes `parts.check_figures` with the prompt and the evidence as what is known.
/// 4. Code joins the steps' answers, one to a line, because a model could retype a checked figure. A failed
///    step gets a line with its question. If every step failed, give the first one's `Stop`.
pub fn pipeline(parts: &Parts, team: &Team, question: &str) -> Result<String, Stop> {
    todo!("pipeline")
}

/// An agent for a lending library. It has two tools, each with one required string argument, `title`.
///
/// - `find_book` says how many copies are on the shelf, as a number. `lend` calls `shelf.take_copy(..)`.
/// - A title may be in any case. An unknown title is an error that lists the titles of `shelf.books()`.
/// - Lending a book with no copy left is an error.
/// - The gate lets `find_book` through, asks `person` about `lend`, and denies everything else.
///
/// Any new domain has the same four parts, so this serves as a template:
///
/// ```text
/// let reads = Tool::new("find_book", description, schema, move |arguments| ..);    // 1. what it can learn
/// let acts = Tool::new("lend", description, schema, move |arguments| ..);          // 2. what it can change
/// let policy = |call: &ToolCall| match call.function.name.as_str() { .. };         // 3. who decides
/// let agent = Agent::new("librarian", system, model, vec![reads, acts]);           // 4. what it is told
/// Agent { gate: Some(Gate { policy, person }), ..agent }
/// ```
pub fn librarian(model: Model, shelf: Shelf, person: Person) -> Agent {
    todo!("librarian")
}
