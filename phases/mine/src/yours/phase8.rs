//! Phase 8: the model points at figures, code writes them, and three checks read the words around them.
//!
//! Read phases/phase8/README.md first. Check your work with `cargo run -p mine -- check 8`.

use crate::kit::*;

/// Replaces each pointer with its row's figure: `{1}` becomes `shop::money(rows[0].pence)`.
///
/// A pointer to no row, anything else in braces, and a `{` that never closes are errors.
pub fn fill(draft: &str, rows: &[Row]) -> Result<String, String> {
    todo!("fill")
}

/// The first guardrail: a draft may type no number of its own.
///
/// A number is a run of digits. Outside pointers, each number in `draft` must also be a whole number in
/// `known`, as the year of a question is. The error names the number.
pub fn check_figures(draft: &str, known: &str) -> Result<(), String> {
    todo!("check_figures")
}

/// The second guardrail: a true figure must not stand under another row's label.
///
/// Split the draft into sentences at full stops. A pointer belongs to the nearest label before it in its
/// sentence or, if there is none, to the first label after it. That must be the label of its own row. A
/// pointer in a sentence with no label passes, and a pointer to no row is an error.
pub fn check_labels(draft: &str, rows: &[Row]) -> Result<(), String> {
    todo!("check_labels")
}

/// Asks a model whether the finished `answer` is true to the rows and answers the question.
///
/// Use `parts.typed::<Review>`, with a prompt that holds the question, `shop::show(rows)` and the answer.
/// A rejection is a `Stop::Blocked` with the judge's reason. No verdict is an error too.
pub fn judge(parts: &Parts, judge: &Model, question: &str, rows: &[Row], answer: &str) -> Result<(), Stop> {
    todo!("judge")
}

/// Has `writer` put the rows into words, and gives the text only if every check passes.
///
/// - Use `writer.ask(system, prompt)`. The prompt holds the question and, on lines of their own,
///   `shop::show_numbered(rows)`.
/// - The draft must pass `parts.check_figures`, where the question and the labels are known, and
///   `parts.check_labels` and `parts.fill`. If not, ask once more, with the error in the prompt. A second
///   failure is a `Stop::Blocked`.
/// - The filled text goes to `parts.judge`. Do not pay the judge to read a draft that code has refused.
pub fn write_up(
    parts: &Parts,
    writer: &Model,
    judge: &Model,
    question: &str,
    rows: &[Row],
) -> Result<String, Stop> {
    todo!("write_up")
}
