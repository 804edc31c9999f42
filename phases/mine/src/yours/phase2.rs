//! Phase 2: typed output, a review loop, and an agent as a tool.
//!
//! Read phases/phase2/README.md first. Check your work with `cargo run -p mine -- check 2`.

use crate::kit::*;

/// How many times a model may try, both at its JSON and at a reviewed answer.
pub const TRIES: usize = 3;

/// Asks `model` for a JSON object that `accept(&value)` agrees to, and gives that object.
///
/// - Begin with a system message that holds `system` and the schema (`format!("{schema}")` prints it), and a
///   user message that is `prompt`. Offer no tools: `model.reply(&messages, &[])`.
/// - Models wrap JSON in prose and code fences, so parse from the reply's first `{` to its last `}`.
/// - If that fails, or `accept` gives an error, add the model's message and then a user message with the
///   error to the same conversation, and ask again.
/// - After `TRIES` calls, give `Stop::BadOutput` with the last error. An error from the model itself is
///   returned at once.
pub fn ask_json(
    model: &Model,
    system: &str,
    prompt: &str,
    schema: &Value,
    accept: Accept,
) -> Result<Value, Stop> {
    todo!("ask_json")
}

/// Has work done and reviewed, and gives only work that the critic approved.
///
/// - `attempt(question)` gives the first `Work`.
/// - `parts.typed::<Review>(critic, system, prompt)` gives a verdict. Write the system prompt yourself. The
///   prompt must hold the question, `work.evidence` and `work.answer`.
/// - After a rejection, call `attempt` again with a prompt that holds the question and `review.reason`.
/// - Make at most `TRIES` attempts. If the last is rejected too, give `Stop::Blocked` with its reason.
/// - If an attempt fails or the critic gives no verdict, return that error at once.
pub fn review(parts: &Parts, critic: &Model, question: &str, attempt: Attempt) -> Result<Work, Stop> {
    todo!("review")
}

/// Turns an agent into a tool, so that another agent's model can hand work to it.
///
/// - The tool has the agent's name, this description, and one required string argument, `task`.
/// - It gives the answer of `parts.run(&agent, task)`, and nothing else of that conversation.
/// - A `Stop` becomes the tool's error, with `to_string()`. A missing `task` is an error, and runs nothing.
///
/// The closure outlives this function, so it cannot borrow `parts`. Copy that first: `let parts = *parts;`.
pub fn as_tool(parts: &Parts, agent: Agent, description: &str) -> Tool {
    todo!("as_tool")
}
