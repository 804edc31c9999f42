//! Puts a scripted model behind a real HTTP server, which refuses the requests that a real service would.

use std::panic::{self, AssertUnwindSafe};

use serde::Deserialize;
use till_mock::{Api, KEY, Mock, Raw};

use crate::kit::*;

/// `model`, reached over loopback through phase 1's `call_model`.
pub fn over_http(parts: &Parts, model: Model) -> Model {
    let mock = serve(model);
    let remote = Model::at(parts, endpoint(&mock, "script"));
    Model::new(move |messages, tools| {
        let _serves_while_the_model_lives = &mock;
        remote.reply(messages, tools)
    })
}

pub(super) fn endpoint(mock: &Mock, model: &str) -> Endpoint {
    Endpoint { base_url: mock.base_url(Api::OpenAi), key: KEY.to_owned(), model: model.to_owned() }
}

pub(super) fn serve(model: Model) -> Mock {
    Mock::start(move |seen| {
        let Ok(messages) = Vec::<Message>::deserialize(&seen.body["messages"]) else {
            return refusal(400, "`messages` must be a list of messages");
        };
        let offered = |name| Tool::new(name, "", Value::Null, |_| Err("a server runs no tools".to_owned()));
        let tools: Vec<_> = seen.tools().into_iter().map(offered).collect();
        match panic::catch_unwind(AssertUnwindSafe(|| model.reply(&messages, &tools))) {
            Ok(Ok(Reply { message, tokens })) => {
                let mut message = json!(message);
                // Real services send null, not an empty text, beside tool calls.
                if message["content"] == "" {
                    message["content"] = Value::Null;
                }
                Raw::status(
                    200,
                    json!({ "choices": [{ "message": message }], "usage": { "total_tokens": tokens } }),
                )
            }
            Ok(Err(stop)) => refusal(503, &stop.to_string()),
            Err(_) => refusal(429, "too many requests"),
        }
    })
}

pub(super) fn refusal(status: u16, message: &str) -> Raw {
    Raw::status(status, json!({ "error": { "message": message } }))
}
