//! Ready-made policies for a [`Gate`](crate::Gate). An argument is named as `limit`, or by a JSON pointer
//! such as `/limit` or `/order/units`.

use serde_json::Value;

use crate::{Effect, Proposal, Verdict};

/// Asks before any tool that changes something.
///
/// It can only go by a tool's declared [`Effect`], so the run warns of each tool that declares none.
pub fn ask_before_writes() -> impl Fn(&Proposal<'_>) -> Verdict + Send + Sync + 'static {
    |call| match call.effect {
        Effect::Write => Verdict::Ask(format!("`{}` makes a lasting change", call.tool)),
        _ => {
            if call.audit.is_some_and(|audit| audit.is_effect_assumed) {
                call.warn(format!(
                    "`{}` declares no effect, so `ask_before_writes` takes it for a read and lets it run unasked. \
                     Give it `.effect(Effect::Write)` or `.effect(Effect::Read)`.",
                    call.tool
                ));
            }
            Verdict::Allow
        }
    }
}

/// Asks when an argument of `tool` is above `limit`, or is there but is no number.
pub fn ask_above(
    tool: &str,
    pointer: &str,
    limit: u64,
) -> impl Fn(&Proposal<'_>) -> Verdict + Send + Sync + use<> {
    let (tool, pointer) = (tool.to_owned(), as_pointer(pointer));
    move |call| {
        if call.tool != tool {
            return Verdict::Allow;
        }
        warn_if_unknown(call, &pointer);
        match call.arguments.pointer(&pointer).filter(|value| !value.is_null()) {
            Some(value) if value.as_f64().is_none_or(|number| number > limit as f64) => {
                Verdict::Ask(format!("{} is {value}, and the limit is {limit}", field(&pointer)))
            }
            _ => Verdict::Allow,
        }
    }
}

/// Denies a call to `tool` whose batch is missing or empty.
pub fn deny_empty(tool: &str, pointer: &str) -> impl Fn(&Proposal<'_>) -> Verdict + Send + Sync + use<> {
    let (tool, pointer) = (tool.to_owned(), as_pointer(pointer));
    move |call| {
        let batch = call.arguments.pointer(&pointer).and_then(Value::as_array);
        if call.tool == tool && batch.is_none_or(Vec::is_empty) {
            Verdict::Deny(format!("{} is empty; give at least one item", field(&pointer)))
        } else {
            Verdict::Allow
        }
    }
}

/// A name without the leading slash would match nothing, and so let every call through.
fn as_pointer(name: &str) -> String {
    if name.is_empty() || name.starts_with('/') { name.to_owned() } else { format!("/{name}") }
}

fn warn_if_unknown(call: &Proposal<'_>, pointer: &str) {
    if let Some(known) = call.audit.and_then(|audit| audit.schema["properties"].as_object())
        && let Some(name) = pointer.split('/').nth(1)
        && !known.contains_key(name)
        && call.arguments.pointer(pointer).is_none()
    {
        let (tool, known) = (call.tool, known.keys().collect::<Vec<_>>());
        call.warn(format!(
            "`ask_above` limits `{name}`, but the arguments of `{tool}` are {known:?}. Check the spelling."
        ));
    }
}

fn field(pointer: &str) -> String {
    format!("`{}`", pointer.trim_start_matches('/'))
}
