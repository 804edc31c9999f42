//! Ready-made policies for a [`Gate`](crate::Gate). Arguments are named by JSON pointer, as in `/limit`.

use serde_json::Value;

use crate::{Effect, Proposal, Verdict};

/// Asks before any tool that changes something.
pub fn ask_before_writes() -> impl Fn(&Proposal<'_>) -> Verdict + Send + Sync + 'static {
    |call| match call.effect {
        Effect::Write => Verdict::Ask(format!("`{}` makes a lasting change", call.tool)),
        _ => Verdict::Allow,
    }
}

/// Asks when an argument of `tool` is above `limit`, or is there but is no number.
pub fn ask_above(
    tool: &str,
    pointer: &str,
    limit: u64,
) -> impl Fn(&Proposal<'_>) -> Verdict + Send + Sync + use<> {
    let (tool, pointer) = (tool.to_owned(), pointer.to_owned());
    move |call| {
        let value = call.arguments.pointer(&pointer).filter(|value| call.tool == tool && !value.is_null());
        match value {
            Some(value) if value.as_f64().is_none_or(|number| number > limit as f64) => {
                Verdict::Ask(format!("{} is {value}, and the limit is {limit}", field(&pointer)))
            }
            _ => Verdict::Allow,
        }
    }
}

/// Denies a call to `tool` whose batch is missing or empty.
pub fn deny_empty(tool: &str, pointer: &str) -> impl Fn(&Proposal<'_>) -> Verdict + Send + Sync + use<> {
    let (tool, pointer) = (tool.to_owned(), pointer.to_owned());
    move |call| {
        let batch = call.arguments.pointer(&pointer).and_then(Value::as_array);
        if call.tool == tool && batch.is_none_or(Vec::is_empty) {
            Verdict::Deny(format!("{} is empty; give at least one item", field(&pointer)))
        } else {
            Verdict::Allow
        }
    }
}

fn field(pointer: &str) -> String {
    format!("`{}`", pointer.trim_start_matches('/'))
}
