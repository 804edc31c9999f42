//! Finds tool calls that a small model wrote into its text instead of making them.

use serde_json::Value;

use crate::structured::{embedded_json, without_thinking};
use crate::{ToolCall, Toolbox};

/// Markup with which chat templates announce a call.
const CALL_TAGS: [&str; 4] = ["<tool_call>", "<tool_calls>", "[TOOL_CALLS]", "<|python_tag|>"];
/// What may follow the last call.
const CLOSERS: [&str; 5] = ["</tool_call>", "</tool_calls>", "</function>", "```", ")"];

/// The calls in `text`, without ids.
///
/// Without a call tag, JSON counts only if it names a tool of the agent and ends the text, so an answer
/// that quotes a call in passing stays an answer.
pub(super) fn find(text: &str, toolbox: &Toolbox) -> Vec<ToolCall> {
    let text = without_thinking(text);
    let mut calls = Vec::new();
    let mut end_of_last_call = 0;
    for (place, value) in embedded_json(text).unwrap_or_default() {
        let found = match name_before(&text[..place.start]).filter(|name| toolbox.get(name).is_some()) {
            Some(name) => vec![ToolCall::new("", name, value)],
            None => calls_in(&value),
        };
        if !found.is_empty() {
            end_of_last_call = place.end;
            calls.extend(found);
        }
    }
    let tagged = CALL_TAGS.iter().any(|tag| text.contains(tag));
    let rest =
        CLOSERS.iter().fold(text[end_of_last_call..].to_owned(), |rest, closer| rest.replace(closer, ""));
    let all_known = calls.iter().all(|call| toolbox.get(&call.name).is_some());
    if tagged || (all_known && rest.trim().is_empty()) { calls } else { Vec::new() }
}

/// The name in `name(` or `<function=name>` at the end of `text`.
fn name_before(text: &str) -> Option<&str> {
    let text = text.trim_end();
    match text.strip_suffix('(') {
        Some(text) => text.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next(),
        None => Some(text.strip_suffix('>')?.rsplit_once("<function=")?.1),
    }
}

fn calls_in(value: &Value) -> Vec<ToolCall> {
    if let Some(items) = value.as_array() {
        return items.iter().flat_map(calls_in).collect();
    }
    let mut wrapped = ["tool_calls", "tool_call", "function"].into_iter().filter_map(|key| value.get(key));
    match wrapped.find(|inner| !inner.is_string()) {
        Some(inner) => calls_in(inner),
        None => call_in(value).into_iter().collect(),
    }
}

fn call_in(value: &Value) -> Option<ToolCall> {
    let name = ["name", "tool", "function"].into_iter().find_map(|key| value.get(key)?.as_str())?;
    let arguments =
        ["arguments", "parameters", "input", "args"].into_iter().find_map(|key| value.get(key))?;
    let decoded = arguments.as_str().and_then(|json| serde_json::from_str(json).ok());
    Some(ToolCall::new("", name, decoded.unwrap_or_else(|| arguments.clone())))
}
