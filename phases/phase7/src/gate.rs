//! The gate, whole: a policy, a person, and the rule that only a clear yes lets a call run.

use serde_json::Value;
use till_agent::{Span, ToolCall};

pub const ROW_LIMIT: u64 = 20;

/// What a policy says of one call. The text is the reason.
pub enum Verdict {
    Allow,
    Ask(String),
    Deny(String),
}

/// What came of asking a person.
pub enum Decision {
    Approve,
    /// Run it with these arguments instead.
    Edit(Value),
    Refuse,
    NoAnswer,
}

pub struct Gate {
    pub policy: fn(&ToolCall) -> Verdict,
    pub person: fn(&ToolCall, &str) -> Decision,
}

impl Gate {
    /// The call that may run, or the reason for the model why none may.
    pub fn admit(&self, span: &Span, mut call: ToolCall) -> Result<ToolCall, String> {
        let reason = match (self.policy)(&call) {
            Verdict::Allow => return Ok(call),
            Verdict::Deny(reason) => return Err(format!("Denied: {reason}.")),
            Verdict::Ask(reason) => reason,
        };
        span.note(format!("must wait with {} {}: {reason}", call.name, call.arguments));
        match (self.person)(&call, &reason) {
            // The approval covers this call alone. Nothing is remembered for the next.
            Decision::Approve => Ok(call),
            // An edited call is a new call, so it goes through the policy again.
            Decision::Edit(arguments) => {
                span.note(format!("is edited to {arguments}"));
                call.arguments = arguments;
                self.admit(span, call)
            }
            Decision::Refuse => Err("A person refused this call.".to_owned()),
            Decision::NoAnswer => Err(format!("Denied, because {reason} and nobody is there to approve it.")),
        }
    }
}

/// A policy that reads only the tool's name.
pub fn allow_list(call: &ToolCall) -> Verdict {
    match call.name.as_str() {
        "query" => Verdict::Allow,
        name => Verdict::Deny(format!("the tool {name} is not on the list")),
    }
}

/// A policy that reads the arguments too, and asks whenever it cannot tell how long a list will be.
pub fn limit_rows(call: &ToolCall) -> Verdict {
    let has =
        |field: &str| !call.arguments[field].is_null() && call.arguments[field] != Value::Array(Vec::new());
    // With `per`, the length applies within each group, and there may be any number of groups.
    let length = call.arguments["top"].as_u64().or(call.arguments["bottom"].as_u64()).filter(|_| !has("per"));
    match (allow_list(call), length) {
        (Verdict::Allow, Some(rows)) if rows > ROW_LIMIT => {
            Verdict::Ask(format!("{rows} rows is over the limit of {ROW_LIMIT}"))
        }
        (Verdict::Allow, None) if has("by") => Verdict::Ask("the list has no known length".to_owned()),
        (verdict, _) => verdict,
    }
}
