//! Streams a scripted turn as each service would, and remembers what it signed.

mod responses;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Value, json};

use crate::{Raw, Route, Seen, Turn};

const CACHE_MINIMUM: usize = 512;

/// What the server has given out, for checking what comes back.
#[derive(Default)]
pub(crate) struct Ledger {
    replies: usize,
    /// By call id, the thinking blocks of the turn that made the call.
    pub(crate) thinking: HashMap<String, Vec<Value>>,
    /// By call id, Gemini's thought signature.
    pub(crate) thought_signatures: HashMap<String, String>,
    pub(crate) paused_turns: Vec<Value>,
    cached_prefixes: HashSet<String>,
}

pub(crate) fn turn(turn: &Turn, seen: &Seen, ledger: &mut Ledger) -> Raw {
    ledger.replies += 1;
    let limits = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
    let limit = limits.iter().find_map(|field| seen.body[field].as_u64());
    let is_cut_off = limit.is_some_and(|limit| limit < turn.thinking_tokens);
    let (mut blocks, stop) = match seen.route {
        _ if !is_cut_off => (turn.blocks.clone(), turn.stop.as_deref()),
        Route::Anthropic => (Vec::new(), Some("max_tokens")),
        Route::Responses => (Vec::new(), Some("max_output_tokens")),
        _ => (Vec::new(), Some("length")),
    };
    for (index, block) in blocks.iter_mut().enumerate() {
        let signed = signature(&seen.body, seen.messages(), index, block);
        match block["type"].as_str() {
            Some("tool_use") => block["id"] = json!(format!("toolu_{}_{index}", ledger.replies)),
            Some("thinking") => block["signature"] = json!(signed),
            Some("redacted_thinking") => block["data"] = json!(signed),
            _ => {}
        }
    }
    let model = turn.model.as_deref().map_or_else(|| seen.body["model"].clone(), Value::from);
    let reply = Reply { blocks, model, stop, seen };
    let events = match seen.route {
        Route::Anthropic => reply.messages(ledger),
        Route::Responses => reply.responses(ledger),
        Route::OpenAi | Route::Gemini | Route::Ollama => reply.chat(ledger),
    };
    Raw::events(events).header("request-id", &format!("req_{}", ledger.replies))
}

pub(crate) fn rejection(route: Route, status: u16, reason: &str) -> Raw {
    let kind = if status == 401 { "authentication_error" } else { "invalid_request_error" };
    let body = match route {
        Route::Anthropic => json!({ "type": "error", "error": { "type": kind, "message": reason } }),
        Route::OpenAi | Route::Responses | Route::Ollama => {
            json!({ "error": { "type": kind, "message": reason } })
        }
        Route::Gemini => json!([{ "error": { "code": status, "message": reason } }]),
    };
    Raw::status(status, body).header("content-type", "application/json").header("request-id", "req_refused")
}

/// Binds a thinking block to its text, its place and everything before it. Cache marks may move.
pub(crate) fn signature(body: &Value, earlier: &[Value], index: usize, block: &Value) -> String {
    let mut signed = json!([body["system"], body["tools"], earlier, index, block["thinking"]]);
    remove_cache_marks(&mut signed);
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(signed.to_string()))
}

pub(crate) fn is_thinking(block: &Value) -> bool {
    block["type"] == "thinking" || block["type"] == "redacted_thinking"
}

fn remove_cache_marks(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(remove_cache_marks),
        Value::Object(fields) => {
            fields.shift_remove("cache_control");
            fields.values_mut().for_each(remove_cache_marks);
        }
        _ => {}
    }
}

struct Reply<'a> {
    blocks: Vec<Value>,
    model: Value,
    stop: Option<&'a str>,
    seen: &'a Seen,
}

impl Reply<'_> {
    fn calls(&self) -> impl Iterator<Item = (&str, &Value)> {
        let calls = self.blocks.iter().filter(|block| block["type"] == "tool_use");
        calls.map(|call| (call["id"].as_str().unwrap_or_default(), call))
    }

    fn stop_reason(&self, after_calls: &'static str, otherwise: &'static str) -> &str {
        self.stop.unwrap_or(if self.calls().next().is_some() { after_calls } else { otherwise })
    }

    fn output_tokens(&self) -> usize {
        self.blocks.iter().map(|block| tokens(&block.to_string())).sum()
    }

    fn messages(&self, ledger: &mut Ledger) -> Vec<Value> {
        let thinking: Vec<_> = self.blocks.iter().filter(|block| is_thinking(block)).cloned().collect();
        ledger.thinking.extend(self.calls().map(|(id, _)| (id.to_owned(), thinking.clone())));
        if self.stop == Some("pause_turn") {
            ledger.paused_turns.push(json!(self.blocks));
        }
        let message = json!({
            "id": format!("msg_{}", ledger.replies), "type": "message", "role": "assistant", "model": self.model,
            "content": [], "stop_reason": null, "usage": self.prompt_usage(ledger),
        });
        let mut events =
            vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
        for (index, block) in self.blocks.iter().enumerate() {
            let (start, deltas) = split_block(block);
            events.push(json!({ "type": "content_block_start", "index": index, "content_block": start }));
            events.extend(
                deltas.iter().map(|d| json!({ "type": "content_block_delta", "index": index, "delta": d })),
            );
            events.push(json!({ "type": "content_block_stop", "index": index }));
        }
        let searches = self.blocks.iter().filter(|block| block["type"] == "server_tool_use").count();
        events.push(json!({
            "type": "message_delta",
            "delta": { "stop_reason": self.stop_reason("tool_use", "end_turn") },
            "usage": {
                "input_tokens": null, "output_tokens": self.output_tokens(),
                "server_tool_use": { "web_search_requests": searches },
            },
        }));
        events.push(json!({ "type": "message_stop" }));
        events
    }

    /// Only the tools and the system prompt are cached here, and only if they carry a mark.
    fn prompt_usage(&self, ledger: &mut Ledger) -> Value {
        let body = &self.seen.body;
        let prefix = json!([body["model"], body["tools"], body["system"]]).to_string();
        let cacheable = prefix.contains("\"cache_control\"") && tokens(&prefix) >= CACHE_MINIMUM;
        let cached = if cacheable { tokens(&prefix) } else { 0 };
        let (written, read) = if ledger.cached_prefixes.insert(prefix) { (cached, 0) } else { (0, cached) };
        json!({
            "input_tokens": tokens(&self.seen.text).saturating_sub(cached), "output_tokens": 1,
            "cache_creation_input_tokens": written, "cache_read_input_tokens": read,
        })
    }

    fn chat(&self, ledger: &mut Ledger) -> Vec<Value> {
        let gemini = self.seen.route == Route::Gemini;
        let texts = self.blocks.iter().filter_map(|block| block["text"].as_str());
        let mut deltas: Vec<_> = texts.flat_map(halves).map(|text| json!({ "content": text })).collect();
        for (index, (id, call)) in self.calls().enumerate() {
            let pieces =
                if gemini { gemini_call(index, id, call, ledger) } else { openai_call(index, id, call) };
            deltas.extend(pieces.into_iter().map(|piece| json!({ "tool_calls": [piece] })));
        }
        let id = format!("chatcmpl-{}", ledger.replies);
        let chunk =
            |choices, usage| json!({ "id": id, "model": self.model, "choices": choices, "usage": usage });
        let mut events: Vec<_> =
            deltas.iter().map(|delta| chunk(json!([{ "delta": delta }]), Value::Null)).collect();
        let finish = self.stop_reason(if gemini { "stop" } else { "tool_calls" }, "stop");
        events.push(chunk(json!([{ "delta": {}, "finish_reason": finish }]), Value::Null));
        if self.seen.body["stream_options"]["include_usage"] == true {
            let usage = json!({ "prompt_tokens": tokens(&self.seen.text), "completion_tokens": self.output_tokens() });
            events.push(chunk(json!([]), usage));
        }
        events.push(json!("[DONE]"));
        events
    }
}

fn openai_call(index: usize, id: &str, call: &Value) -> Vec<Value> {
    let head = json!({ "index": index, "id": id, "type": "function", "function": { "name": call["name"], "arguments": "" } });
    let rest = halves(&call["input"].to_string())
        .map(|text| json!({ "index": index, "function": { "arguments": text } }));
    [head].into_iter().chain(rest).collect()
}

/// Gemini sends no index, and signs the first call of a turn in a piece of its own.
fn gemini_call(index: usize, id: &str, call: &Value, ledger: &mut Ledger) -> Vec<Value> {
    let function = json!({ "name": call["name"], "arguments": call["input"].to_string() });
    let mut pieces = vec![json!({ "id": id, "type": "function", "function": function })];
    if index == 0 {
        let signature = format!("thought-{id}");
        pieces.push(json!({ "extra_content": { "google": { "thought_signature": signature } } }));
        ledger.thought_signatures.insert(id.to_owned(), signature);
    }
    pieces
}

/// A block as it opens, and the deltas that fill it.
fn split_block(block: &Value) -> (Value, Vec<Value>) {
    let mut start = block.clone();
    let mut deltas = Vec::new();
    for field in ["text", "thinking", "signature"] {
        if let Some(text) = block[field].as_str() {
            start[field] = json!("");
            deltas.extend(halves(text).map(|half| json!({ "type": format!("{field}_delta"), field: half })));
        }
    }
    if let Some(input) = block.get("input") {
        start["input"] = json!({});
        deltas.extend(
            halves(&input.to_string())
                .map(|half| json!({ "type": "input_json_delta", "partial_json": half })),
        );
    }
    if let Some(citations) = block["citations"].as_array() {
        start["citations"] = Value::Null;
        deltas.extend(
            citations.iter().map(|citation| json!({ "type": "citations_delta", "citation": citation })),
        );
    }
    (start, deltas)
}

fn halves(text: &str) -> [String; 2] {
    let middle = text.chars().count() / 2;
    [text.chars().take(middle).collect(), text.chars().skip(middle).collect()]
}

pub(crate) fn tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}
