//! Phase 5: find the right documents, answer from them, and check the citations.
//!
//! Read phases/phase5/README.md first. Check your work with `cargo run -p mine -- check 5`.

use crate::kit::*;

/// The most documents that a search gives.
pub const MOST_HITS: usize = 3;

/// The best `MOST_HITS` documents that score at least `floor`, best first. Ties keep the order of `docs`.
///
/// - `words(text)` gives the words of the question and of each `doc.text`.
/// - A word's rarity is `ln((N + 1) / (n + 0.5))`, where `n` of the `N` documents have it. `n` may be 0.
/// - A document's score is the rarity of the question's words that it has, divided by the rarity of all the
///   question's words. A question with no words finds nothing.
pub fn search(docs: &[Doc], question: &str, floor: f64) -> Vec<Hit> {
    todo!("search")
}

/// Accepts an answer that has at least one citation, such as `[vip]`, and cites nothing but the ids of
/// `sources`. The error for a forged citation names it.
pub fn check_citations(answer: &str, sources: &[Doc]) -> Result<(), String> {
    todo!("check_citations")
}

/// Answers `question` from `sources` alone.
///
/// - With no sources, give `Stop::Blocked` without calling the model.
/// - Otherwise use `model.ask(system, prompt)`. The prompt holds each source as `[id] text`, and the question.
/// - An answer that fails `parts.check_citations` is a `Stop::Blocked`.
pub fn answer_from(parts: &Parts, model: &Model, sources: &[Doc], question: &str) -> Result<String, Stop> {
    todo!("answer_from")
}
