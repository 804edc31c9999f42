//! Keeps customers' names and email addresses away from a model.

use std::borrow::Cow;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use till_agent::{Message, Model, ModelError, OnDelta, Prices, Reply, Request};
use till_retail::Dataset;

/// A model that reads and writes `person_12` wherever the rest of Till has a name or an address.
pub(crate) struct WithoutContacts {
    pub model: Arc<dyn Model>,
    pub dataset: Arc<Dataset>,
}

#[async_trait]
impl Model for WithoutContacts {
    fn name(&self) -> &str {
        self.model.name()
    }

    fn is_scripted(&self) -> bool {
        self.model.is_scripted()
    }

    fn label(&self) -> String {
        self.model.label()
    }

    fn prices(&self, prompt_tokens: u64) -> Option<Prices> {
        self.model.prices(prompt_tokens)
    }

    fn secret(&self) -> Option<&str> {
        self.model.secret()
    }

    async fn complete(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, ModelError> {
        let hide = |text: &mut String| swap(text, |text| self.dataset.hide_contacts(text));
        let reveal = |text: &mut String| swap(text, |text| self.dataset.reveal_contacts(text));
        let mut request = request.clone();
        hide(&mut request.system);
        for message in &mut request.messages {
            match message {
                Message::User { text } => hide(text),
                Message::ToolResults { results } => {
                    results.iter_mut().for_each(|result| hide(&mut result.content))
                }
                // A turn in the provider's own format was never revealed, and goes back as it came.
                Message::Assistant(turn) => {
                    hide(&mut turn.text);
                    turn.tool_calls.iter_mut().for_each(|call| each_text(&mut call.arguments, &hide));
                }
            }
        }
        let mut reply = self.model.complete(&request, on_delta).await?;
        reveal(&mut reply.message.text);
        reply.message.tool_calls.iter_mut().for_each(|call| each_text(&mut call.arguments, &reveal));
        Ok(reply)
    }
}

fn swap(text: &mut String, swapped: impl Fn(&str) -> Cow<'_, str>) {
    *text = swapped(text).into_owned();
}

pub(crate) fn each_text(value: &mut Value, change: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, change)),
        _ => {}
    }
}
