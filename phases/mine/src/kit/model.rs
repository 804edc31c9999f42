//! A model is a function from a conversation to one more message.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Message, Parts, Tool};

/// Why there is no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Stop {
    /// The server could not be reached, refused the request, or sent something that is not a reply.
    #[error("the model call failed: {0}")]
    Model(String),
    /// The model was still calling tools when its turns ran out.
    #[error("the agent used all its turns without answering")]
    TurnLimit,
    /// The model never produced the JSON that was asked for.
    #[error("the model's output was unusable: {0}")]
    BadOutput(String),
    /// One of your own checks stopped the answer.
    #[error("blocked: {0}")]
    Blocked(String),
}

/// What one call to a model gives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub message: Message,
    /// The tokens read and written, if the server said.
    pub tokens: Option<u64>,
}

type Respond = dyn Fn(&[Message], &[Tool]) -> Result<Reply, Stop> + Send + Sync;

/// A real model or a script. Code that uses one cannot tell which.
#[derive(Clone)]
pub struct Model(Arc<Respond>);

impl Model {
    pub fn new(respond: impl Fn(&[Message], &[Tool]) -> Result<Reply, Stop> + Send + Sync + 'static) -> Self {
        Self(Arc::new(respond))
    }

    /// The model at `endpoint`, reached through phase 1's `call_model`.
    pub fn at(parts: &Parts, endpoint: Endpoint) -> Self {
        let parts = *parts;
        Self::new(move |messages, tools| parts.call_model(&endpoint, messages, tools))
    }

    /// A function in the place of a model. Its token counts are estimates.
    pub fn scripted(script: impl Fn(&[Message], &[Tool]) -> Message + Send + Sync + 'static) -> Self {
        Self::new(move |messages, tools| {
            let message = script(messages, tools);
            let tokens = tokens(&json!([messages, tools, message]).to_string());
            Ok(Reply { message, tokens: Some(tokens as u64) })
        })
    }

    /// Sends the whole conversation and the tools on offer, and gives the model's next message.
    pub fn reply(&self, messages: &[Message], tools: &[Tool]) -> Result<Reply, Stop> {
        (self.0)(messages, tools)
    }

    /// One question in a new conversation, with no tools.
    pub fn ask(&self, system: &str, prompt: &str) -> Result<String, Stop> {
        Ok(self.reply(&[Message::system(system), Message::user(prompt)], &[])?.message.content)
    }
}

/// Where a model is served.
#[derive(Clone)]
pub struct Endpoint {
    /// Such as `https://api.openai.com/v1`, with no slash at the end.
    pub base_url: String,
    pub key: String,
    /// The model's name at that server.
    pub model: String,
}

impl Endpoint {
    /// An HTTP client with a time limit. It returns a 400 or a 500 as a response, so that you can read why.
    pub fn client(&self) -> ureq::Agent {
        // This fails only if a provider of cryptography is installed already.
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let is_local =
            ["http://127.0.0.1:", "http://localhost:"].iter().any(|it| self.base_url.starts_with(it));
        ureq::Agent::config_builder()
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(900)))
            .proxy(if is_local { None } else { ureq::Proxy::try_from_env() })
            .build()
            .into()
    }
}

/// About how many tokens a text takes: one for every four bytes.
pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}
