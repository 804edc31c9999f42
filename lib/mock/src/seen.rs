//! A request as the server received it.

use std::time::Instant;

use axum::http::HeaderMap;
use serde_json::Value;

/// Which service a request was meant for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    /// Anthropic Messages.
    Anthropic,
    /// OpenAI Chat Completions.
    OpenAi,
    /// Gemini's dialect of Chat Completions.
    Gemini,
}

/// One request. Its methods read both wire formats alike.
#[derive(Debug, Clone)]
pub struct Seen {
    /// The route that it came to.
    pub api: Api,
    /// The body; null if it was not JSON.
    pub body: Value,
    /// The body exactly as sent.
    pub text: String,
    /// When it arrived.
    pub at: Instant,
    headers: HeaderMap,
}

impl Seen {
    pub(crate) fn new(api: Api, headers: HeaderMap, body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(body).into_owned();
        Self {
            api,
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
        text_of(self.with_role("system").next().map_or(&self.body["system"], |message| &message["content"]))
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
        let since =
            self.messages().rsplit(|message| message["role"] == "assistant").next().unwrap_or_default();
        let parts = since.iter().flat_map(|message| [message].into_iter().chain(items(&message["content"])));
        let results = parts.filter(|part| part["role"] == "tool" || part["type"] == "tool_result");
        results.map(|result| text_of(&result["content"])).collect()
    }

    /// How many turns the model has already had.
    pub fn turn(&self) -> usize {
        self.with_role("assistant").count()
    }

    pub(crate) fn messages(&self) -> &[Value] {
        items(&self.body["messages"])
    }

    fn with_role(&self, role: &str) -> impl Iterator<Item = &Value> {
        self.messages().iter().filter(move |message| message["role"] == role)
    }
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text_of(content: &Value) -> String {
    let blocks = items(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect()
}
