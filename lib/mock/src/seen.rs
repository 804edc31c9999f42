//! A request as the server received it.

use std::time::Instant;

use axum::http::HeaderMap;
use serde_json::Value;

use crate::render::tokens;

/// Which service a request was meant for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    /// Anthropic.
    Anthropic,
    /// OpenAI, or a server that is compatible with it.
    OpenAi,
    /// Gemini.
    Gemini,
}

/// Which endpoint a request came to, and so which wire format it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// Anthropic Messages.
    Anthropic,
    /// OpenAI Chat Completions.
    OpenAi,
    /// Gemini's dialect of Chat Completions.
    Gemini,
    /// OpenAI Responses.
    Responses,
    /// Ollama's dialect of Chat Completions.
    Ollama,
}

impl Route {
    /// The service that it belongs to.
    pub fn api(self) -> Api {
        match self {
            Self::Anthropic => Api::Anthropic,
            Self::OpenAi | Self::Responses | Self::Ollama => Api::OpenAi,
            Self::Gemini => Api::Gemini,
        }
    }
}

/// One request. Its methods read all wire formats alike.
#[derive(Debug, Clone)]
pub struct Seen {
    /// The service that it was meant for.
    pub api: Api,
    /// The body; null if it was not JSON.
    pub body: Value,
    /// The body exactly as sent.
    pub text: String,
    /// When it arrived.
    pub at: Instant,
    pub(crate) route: Route,
    headers: HeaderMap,
}

impl Seen {
    /// The route that it came to.
    pub fn route(&self) -> Route {
        self.route
    }

    pub(crate) fn new(route: Route, headers: HeaderMap, body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(body).into_owned();
        Self {
            api: route.api(),
            route,
            body: serde_json::from_slice(body).unwrap_or_default(),
            text,
            at: Instant::now(),
            headers,
        }
    }

    /// A header's value.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The system prompt.
    pub fn system(&self) -> String {
        let field = self.body.get("instructions").unwrap_or(&self.body["system"]);
        text_of(self.with_role("system").next().map_or(field, |message| &message["content"]))
    }

    /// The latest text from the user.
    pub fn prompt(&self) -> String {
        let texts = self.with_role("user").map(|message| text_of(&message["content"]));
        texts.filter(|text| !text.is_empty()).last().unwrap_or_default()
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        let tools = items(&self.body["tools"]).iter();
        tools.filter_map(|tool| tool.get("function").unwrap_or(tool)["name"].as_str()).collect()
    }

    /// The tool results since the model's last turn.
    pub fn tool_results(&self) -> Vec<String> {
        let since = self.messages().rsplit(is_from_model).next().unwrap_or_default();
        let parts = since.iter().flat_map(|message| [message].into_iter().chain(items(&message["content"])));
        let results = parts.filter(|part| {
            part["role"] == "tool" || part["type"] == "tool_result" || part["type"] == "function_call_output"
        });
        results.map(|result| text_of(result.get("output").unwrap_or(&result["content"]))).collect()
    }

    /// How many turns the model has already had.
    pub fn turn(&self) -> usize {
        let runs = self.messages().chunk_by(|one, next| is_from_model(one) && is_from_model(next));
        runs.filter(|run| run.iter().any(is_from_model)).count()
    }

    pub(crate) fn messages(&self) -> &[Value] {
        items(&self.body[if self.route == Route::Responses { "input" } else { "messages" }])
    }

    /// The request as Ollama reads it: without the oldest messages, if they do not fit its context.
    pub(crate) fn within_context(mut self, context: usize) -> Self {
        while tokens(&self.text) > context
            && let Some(messages) = self.body["messages"].as_array_mut()
            && let Some(oldest) = messages.iter().position(|message| message["role"] != "system")
            && oldest + 1 < messages.len()
        {
            messages.remove(oldest);
            self.text = self.body.to_string();
        }
        self.text.truncate(self.text.floor_char_boundary(context * 4));
        self
    }

    fn with_role(&self, role: &str) -> impl Iterator<Item = &Value> {
        self.messages().iter().filter(move |message| message["role"] == role)
    }
}

fn is_from_model(item: &Value) -> bool {
    item["role"] == "assistant" || item["type"] == "function_call" || item["type"] == "reasoning"
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text_of(content: &Value) -> String {
    let blocks = items(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect()
}
