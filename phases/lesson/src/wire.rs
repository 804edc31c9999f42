//! `--wire`: prints each request and reply whole.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use till_agent::{Model, ModelError, OnDelta, Prices, Reply, Request};

use crate::page::line;

/// The same model, overheard. It shows the library's form of a call, from which each provider's is made.
pub(crate) struct Overheard(pub Arc<dyn Model>);

#[async_trait]
impl Model for Overheard {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn is_scripted(&self) -> bool {
        self.0.is_scripted()
    }

    fn prices(&self, prompt_tokens: u64) -> Option<Prices> {
        self.0.prices(prompt_tokens)
    }

    fn secret(&self) -> Option<&str> {
        self.0.secret()
    }

    async fn complete(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, ModelError> {
        let reply = self.0.complete(request, on_delta).await;
        let Request { system, messages, tools, output_schema, max_tokens, .. } = request;
        let sent = json!({
            "system": system, "messages": messages, "tools": tools,
            "output_schema": output_schema, "max_tokens": max_tokens,
        });
        let received = reply.as_ref().map_or_else(ToString::to_string, |reply| format!("{:#}", json!(reply)));
        // Printed together, so that calls that overlap keep their own replies.
        line(&format!("──> request\n{sent:#}\n<── reply\n{received}"));
        reply
    }
}
