use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use till_agent::providers::{PriceTable, ProviderSettings, Providers};
use till_agent::{Delta, Message, Model, ModelError, Reply, Request, ToolResult, ToolSpec};
use till_mock::{Mock, Raw};

pub const CLAUDE: &str = "anthropic:claude-haiku-4-5";
pub const GPT: &str = "openai:gpt-5.4-mini";
/// A model on the Responses API.
pub const ASTRA: &str = "openai:gpt-6-astra";
pub const GEMINI: &str = "gemini:gemini-3.8-flash";

/// Two retries, with almost no pause.
pub fn settings(mock: &Mock) -> ProviderSettings {
    ProviderSettings::from_lookup(|name| mock.variable(name))
        .unwrap()
        .with_retries(2, Duration::from_millis(1))
}

pub fn model_with(settings: ProviderSettings, spec: &str) -> Arc<dyn Model> {
    Providers::new(settings, PriceTable::embedded()).model(&spec.parse().unwrap()).unwrap()
}

pub async fn send(mock: &Mock, spec: &str, request: &Request) -> Result<Reply, ModelError> {
    model_with(settings(mock), spec).complete(request, &|_| {}).await
}

pub async fn greet(mock: &Mock, spec: &str) -> Result<Reply, ModelError> {
    send(mock, spec, &Request::new("Be brief.", "Hello")).await
}

pub async fn greet_watching(model: &dyn Model) -> (Result<Reply, ModelError>, Vec<Delta>) {
    let deltas = Mutex::new(Vec::new());
    let result =
        model.complete(&Request::new("", "Hello"), &|delta| deltas.lock().unwrap().push(delta)).await;
    (result, deltas.into_inner().unwrap())
}

pub fn tool(name: &str, schema: Value) -> ToolSpec {
    ToolSpec::new(name, "A tool.", schema)
}

pub fn weather_request() -> Request {
    let mut request = Request::new("Be brief.", "Is it warmer in Oslo or in Lima?");
    let schema =
        json!({ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] });
    request.tools = vec![tool("weather", schema)];
    request
}

/// Appends the reply, and a result for each of its calls.
pub fn continue_after(request: &mut Request, reply: &Reply) {
    request.messages.push(Message::Assistant(reply.message.clone()));
    let calls = reply.message.tool_calls.iter();
    let results = calls.map(|call| ToolResult::new(&call.id, "mild", false));
    request.messages.push(Message::ToolResults { results: results.collect() });
}

/// The start of an Anthropic stream that has said `text` and has not stopped.
pub fn opening(text: &str) -> Vec<Value> {
    let usage = json!({ "input_tokens": 100, "output_tokens": 1 });
    vec![
        json!({ "type": "message_start", "message": { "model": "claude-haiku-4-5", "content": [], "usage": usage } }),
        json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } }),
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": text } }),
    ]
}

/// A Chat Completions stream of these deltas.
pub fn chunks(deltas: Vec<Value>, finish_reason: &str) -> Raw {
    let last = json!({ "choices": [{ "delta": {}, "finish_reason": finish_reason }] });
    let deltas = deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] }));
    Raw::events(deltas.chain([last, json!("[DONE]")]))
}

pub async fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..3_000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("never happened: {what}");
}
