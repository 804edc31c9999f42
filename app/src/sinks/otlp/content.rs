//! Everything that users, models and tools wrote. It leaves the machine only if the user opts in, so all of it
//! is in this one file.

use std::collections::HashMap;

use serde_json::{Value, json};
use till_agent::{AssistantMessage, Event, EventKind, Message};

use super::attributes::Attributes;
use crate::sinks::variant_name;

/// A trace stores only what each request adds, so this keeps each agent's conversation so far.
#[derive(Default)]
pub(super) struct Content<'a> {
    conversations: HashMap<Option<&'a str>, (&'a str, Vec<&'a Message>)>,
}

impl<'a> Content<'a> {
    /// Adds what `event` says to the attributes of its span. Events must come in order.
    pub fn add(&mut self, event: &'a Event, attributes: &mut Attributes) {
        match &event.kind {
            EventKind::RunStarted { title: text, .. } | EventKind::AgentStarted { prompt: text, .. } => {
                attributes.set("gen_ai.input.messages", json!([user(text)]).to_string());
            }
            EventKind::RunFinished { output, .. } => {
                let text = output["answer"].as_str().map_or_else(|| output.to_string(), str::to_owned);
                let answer =
                    json!([{ "role": "assistant", "parts": [text_part(&text)], "finish_reason": "stop" }]);
                attributes.set("gen_ai.output.messages", answer.to_string());
            }
            EventKind::ModelStarted { prompt, .. } => {
                let (system, messages) = self.conversations.entry(event.parent.as_deref()).or_default();
                *system = prompt.setup.as_ref().map_or(*system, |setup| setup.system.as_str());
                messages.truncate(prompt.kept_messages);
                messages.extend(&prompt.messages);
                let messages: Value = messages.iter().map(|turn| message(turn)).collect();
                attributes
                    .set("gen_ai.system_instructions", json!([text_part(system)]).to_string())
                    .set("gen_ai.input.messages", messages.to_string());
            }
            EventKind::ModelFinished { reply, .. } => {
                let mut message = assistant(&reply.message);
                message["finish_reason"] = variant_name(&reply.stop).into();
                attributes.set("gen_ai.output.messages", json!([message]).to_string());
            }
            EventKind::ToolFinished { record, .. } => {
                attributes
                    .set("gen_ai.tool.call.arguments", record.call.arguments.to_string())
                    .set("gen_ai.tool.call.result", &record.output.content);
            }
            EventKind::ModelFailed { error, .. } => _ = attributes.set("error.message", &error.message),
            _ => {}
        }
    }
}

fn message(message: &Message) -> Value {
    match message {
        Message::User { text } => user(text),
        Message::Assistant(turn) => assistant(turn),
        Message::ToolResults { results } => {
            let parts = results
                .iter()
                .map(|result| json!({ "type": "tool_call_response", "id": result.call_id, "response": result.content }));
            json!({ "role": "tool", "parts": parts.collect::<Value>() })
        }
    }
}

fn user(text: &str) -> Value {
    json!({ "role": "user", "parts": [text_part(text)] })
}

fn assistant(turn: &AssistantMessage) -> Value {
    let calls = turn.tool_calls.iter();
    let calls = calls.map(
        |call| json!({ "type": "tool_call", "id": call.id, "name": call.name, "arguments": call.arguments }),
    );
    let text = (!turn.text.is_empty()).then(|| text_part(&turn.text));
    json!({ "role": "assistant", "parts": text.into_iter().chain(calls).collect::<Value>() })
}

fn text_part(text: &str) -> Value {
    json!({ "type": "text", "content": text })
}
