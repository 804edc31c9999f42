//! Phase 1: a call to a model, a tool, and the loop that joins them.
//!
//! Read phases/phase1/README.md first. Check your work with `cargo run -p mine -- check 1`.

use crate::kit::*;

/// Sends one request to a model, and gives its reply.
///
/// - POST to `{endpoint.base_url}/chat/completions` with the header `Authorization: Bearer {endpoint.key}`.
/// - The body has `model`, `messages` and, only if there are any, `tools`. Each tool is sent as
///   `{"type": "function", "function": tool}`. `Message` and `Tool` can go straight into `json!`.
/// - The reply's message is at `choices[0].message`, and its tokens at `usage.total_tokens`, which may be missing.
/// - `serde_json::from_value` reads that message into a `Message`, and copes with null or missing fields.
/// - Every failure is a `Stop::Model`. If the status is not a success, include the body, which says why.
///
/// The HTTP client is ureq. This one gives `Ok` for any response, even a 400, so look at the status yourself:
///
/// ```text
/// let mut response = endpoint.client().post(url).header("Name", value).send_json(&body).map_err(..)?;
/// let text = response.body_mut().read_to_string().map_err(..)?;
/// response.status().is_success()
/// ```
pub fn call_model(endpoint: &Endpoint, messages: &[Message], tools: &[Tool]) -> Result<Reply, Stop> {
    todo!("call_model")
}

/// The tool named `query`, which answers from `lines`, the shop's order lines. Make it with
/// `Tool::new(name, description, schema, move |arguments| ..)`.
///
/// - The description tells the model, in a sentence, that the tool gives revenue.
/// - The schema is an object with four properties, none of them required: `by` (a string, with the `enum`
///   "country" and "product"), `year` (an integer), `country` (a string) and `top` (an integer).
/// - The function parses its arguments into a `Query` with `serde_json::from_value`, calls
///   `parts.query(&lines, &query)` and gives `shop::show(&rows)`.
/// - Arguments that do not parse are an error that says why. A country that is not in
///   `shop::countries(&lines)` is an error that lists those countries.
///
/// The closure outlives this function, so it cannot borrow `parts`. Copy that first: `let parts = *parts;`.
pub fn query_tool(parts: &Parts, lines: Vec<Line>) -> Tool {
    todo!("query_tool")
}

/// Runs the tool that `call.function.name` names, with `tool.run(arguments)`, and gives what it gives.
///
/// - An unknown name is an error that lists the names of `tools`.
/// - `call.function.arguments` is text. If it is not JSON, the tool does not run, and the error
///   says that the arguments are not JSON.
pub fn dispatch(tools: &[Tool], call: &ToolCall) -> Result<String, String> {
    todo!("dispatch")
}

/// The agent loop. Gives the model's answer to `question`.
///
/// - Begin with `Message::system(&agent.system)` and `Message::user(question)`.
/// - Ask `agent.model.reply(&messages, &agent.tools)`. A message with no tool calls is the answer.
/// - Otherwise add that message to the conversation, run each call in order with
///   `parts.call_tool(agent, call)`, add a `Message::tool(&call.id, text)` for each, and ask again.
///   A tool's error goes to the model too, as `Error: ` and then its text. A model's error ends the loop.
/// - Call the model at most `agent.max_turns` times, and then give `Stop::TurnLimit`.
/// - Record with `agent.log.record(..)` an `Event::ModelReplied` after each reply, an `Event::ToolCalled`
///   before each call and an `Event::ToolReturned` after it. Their fields are in `src/kit/agent.rs`.
pub fn run(parts: &Parts, agent: &Agent, question: &str) -> Result<String, Stop> {
    todo!("run")
}
