//! What a test tells the mock to send.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

/// A well-formed turn, or any bytes at all.
#[derive(Debug, Clone)]
pub enum Response {
    /// Streamed in the format of the API that was asked.
    Turn(Turn),
    /// Sent as it is.
    Raw(Raw),
}

impl From<Turn> for Response {
    fn from(turn: Turn) -> Self {
        Self::Turn(turn)
    }
}

impl From<Raw> for Response {
    fn from(raw: Raw) -> Self {
        Self::Raw(raw)
    }
}

/// A model's turn. The mock adds ids and signatures, and counts a token for every four bytes.
#[derive(Debug, Clone, Default)]
pub struct Turn {
    /// Content blocks in Anthropic's format.
    pub(crate) blocks: Vec<Value>,
    pub(crate) stop: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) delay: Duration,
    pub(crate) thinking_tokens: u64,
}

impl Turn {
    /// A turn that says `text`; pass a `serde_json::Value` for structured output.
    pub fn text(text: impl ToString) -> Self {
        Self::default().and_block(json!({ "type": "text", "text": text.to_string() }))
    }

    /// A turn that calls a tool.
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::default().and_call(tool, arguments)
    }

    /// Adds a parallel call.
    pub fn and_call(self, tool: &str, arguments: Value) -> Self {
        self.and_block(json!({ "type": "tool_use", "id": "", "name": tool, "input": arguments }))
    }

    /// Adds any Anthropic block.
    pub fn and_block(mut self, block: Value) -> Self {
        self.blocks.push(block);
        self
    }

    /// Opens the turn with three signed blocks: thinking with text, thinking without, and redacted thinking.
    pub fn with_thinking(mut self) -> Self {
        let thinking = |text| json!({ "type": "thinking", "thinking": text, "signature": "" });
        let redacted = json!({ "type": "redacted_thinking", "data": "" });
        self.blocks.splice(..0, [thinking("Let me think — carefully."), thinking(""), redacted]);
        self
    }

    /// Thinks for this many tokens first. A request with a lower limit gets an empty, cut-off reply.
    pub fn thinking_for(self, tokens: u64) -> Self {
        Self { thinking_tokens: tokens, ..self }
    }

    /// Replaces the stop reason, in the words of the API that is asked.
    pub fn with_stop(self, stop: &str) -> Self {
        Self { stop: Some(stop.to_owned()), ..self }
    }

    /// Answers under the name of another model.
    pub fn with_model(self, model: &str) -> Self {
        Self { model: Some(model.to_owned()), ..self }
    }

    /// Stays silent this long first.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

/// A response given byte for byte, for faults.
#[derive(Debug, Clone)]
pub struct Raw {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    bytes_per_write: usize,
    ending: Ending,
    floods: bool,
}

/// What follows a [`Raw`] body.
#[derive(Debug, Clone, Copy)]
pub enum Ending {
    /// The proper end of the HTTP body.
    Close,
    /// The connection breaks.
    Reset,
    /// Nothing, for ever.
    Silence,
    /// `ping` events, for ever.
    Pings,
}

impl Raw {
    /// A response with this status and body.
    pub fn status(status: u16, body: impl ToString) -> Self {
        let body = body.to_string().into_bytes();
        Self {
            status,
            headers: Vec::new(),
            body,
            bytes_per_write: usize::MAX,
            ending: Ending::Close,
            floods: false,
        }
    }

    /// HTTP 200 with this text as an event stream.
    pub fn stream(text: impl ToString) -> Self {
        Self::status(200, text).header("content-type", "text/event-stream")
    }

    /// A stream of one event per value. A string is sent bare, as `[DONE]` is.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        let frames = events.into_iter().map(|event| match (event.as_str(), event["type"].as_str()) {
            (Some(bare), _) => format!("data: {bare}\n\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
            _ => format!("data: {event}\n\n"),
        });
        Self::stream(frames.collect::<String>())
    }

    /// Gemini's 429, which gives its wait in the body and not in a header.
    pub fn gemini_rate_limit(wait: Duration) -> Self {
        let delay = format!("{}s", wait.as_secs_f64());
        let details = json!([{ "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay }]);
        let message = "You exceeded your current quota, please check your plan and billing details.";
        let error =
            json!({ "code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details });
        Self::status(429, json!([{ "error": error }]))
    }

    /// Anthropic's answer to an account with no credit, which has the status and type of any bad request.
    pub fn anthropic_empty_balance() -> Self {
        let message = "Your credit balance is too low to access the Anthropic API.";
        Self::status(
            400,
            json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } }),
        )
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sends the body one byte at a time, which splits every character and line ending.
    pub fn byte_by_byte(self) -> Self {
        Self { bytes_per_write: 1, ..self }
    }

    /// Sets what follows the body.
    pub fn then(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    /// Follows the body with bytes that have no line end, as fast as the client reads them, for ever.
    pub fn then_flood(self) -> Self {
        Self { floods: true, ..self }
    }

    pub(crate) fn into_http(self, token: Arc<()>) -> axum::response::Response {
        let writes: Vec<_> = self.body.chunks(self.bytes_per_write).map(|bytes| Ok(bytes.to_vec())).collect();
        let pause = || tokio::time::sleep(Duration::from_millis(20));
        let ping = || Ok(b"event: ping\ndata: {\"type\":\"ping\"}\n\n".to_vec());
        let ending = match self.ending {
            _ if self.floods => stream::repeat_with(|| Ok(vec![b'x'; 1024])).boxed(),
            Ending::Close => stream::empty().boxed(),
            Ending::Reset => {
                stream::once(pause()).map(|()| Err(std::io::Error::other("scripted reset"))).boxed()
            }
            Ending::Silence => stream::pending().boxed(),
            Ending::Pings => stream::repeat(()).then(move |()| pause()).map(move |()| ping()).boxed(),
        };
        let body = stream::iter(writes).chain(ending).inspect(move |_| {
            let _held_while_open = &token;
        });
        let mut response = axum::response::Response::builder().status(self.status);
        for (name, value) in self.headers {
            response = response.header(name, value);
        }
        response.body(Body::from_stream(body)).expect("a valid status and headers")
    }
}
