//! The mock must refuse what the real services refuse, or passing it would prove nothing.

use serde_json::{Map, Value, json};
use till_agent::providers::http_client_builder;
use till_mock::{KEY, Mock, Route, Turn};

use crate::support::*;

/// A mock in mid-conversation, and the second request of that conversation, which it accepts.
async fn conversation(spec: &str) -> (Mock, Value) {
    let both =
        Turn::call("weather", json!({ "city": "Oslo" })).and_call("weather", json!({ "city": "Lima" }));
    let mock = Mock::start(move |_| both.clone().with_thinking());
    let mut request = weather_request();
    let reply = send(&mock, spec, &request).await.unwrap();
    continue_after(&mut request, &reply);
    send(&mock, spec, &request).await.unwrap();
    let body = mock.requests().pop().unwrap().body;
    (mock, body)
}

async fn post(mock: &Mock, route: Route, body: &Value) -> (u16, String) {
    let path = match route {
        Route::Anthropic => "/v1/messages",
        Route::Responses => "/responses",
        _ => "/chat/completions",
    };
    let client = http_client_builder().no_proxy().tls_certs_only([]).build().unwrap();
    let request = client
        .post(mock.base_url(route.api()) + path)
        .bearer_auth(KEY)
        .header("anthropic-version", "2026-10-21");
    let response = request.json(body).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

async fn assert_refused(mock: &Mock, route: Route, body: &Value, reason: &str) {
    let (status, text) = post(mock, route, body).await;
    assert!(status == 400 && text.contains(reason), "expected {reason:?}, got {status}: {text}");
}

fn list<'a>(body: &'a mut Value, pointer: &str) -> &'a mut Vec<Value> {
    body.pointer_mut(pointer).unwrap().as_array_mut().unwrap()
}

type Edit = fn(&mut Value);

#[tokio::test]
async fn anthropic_refuses_each_broken_request() {
    let edits: [(&str, Edit); 20] = [
        ("has no tool_result", |b| drop(list(b, "/messages").pop())),
        ("has no tool_result", |b| drop(list(b, "/messages/2/content").pop())),
        ("has no tool_result", |b| {
            list(b, "/messages").insert(2, json!({ "role": "user", "content": "Hi" }))
        }),
        ("before text", |b| {
            list(b, "/messages/2/content").insert(0, json!({ "type": "text", "text": "Hi" }))
        }),
        ("answers no tool_use", |b| b["messages"][2]["content"][0]["tool_use_id"] = json!("other")),
        ("cannot be modified", |b| b["messages"][1]["content"][0]["thinking"] = json!("Edited")),
        ("cannot be modified", |b| drop(list(b, "/messages/1/content").remove(1))),
        ("cannot be modified", |b| list(b, "/messages/1/content").swap(0, 2)),
        ("different conversation", |b| b["system"][0]["text"] = json!("Be long.")),
        ("different conversation", |b| b["tools"][0]["description"] = json!("Changed.")),
        ("different conversation", |b| b["messages"][0]["content"] = json!("Shortened")),
        ("sampling", |b| b["temperature"] = json!(1)),
        ("forced choice", |b| b["tool_choice"] = json!({ "type": "any" })),
        ("forced choice", |b| b["tool_choice"] = json!({ "type": "tool", "name": "weather" })),
        ("`enabled`", |b| b["thinking"] = json!({ "type": "enabled" })),
        ("prefill", |b| list(b, "/messages").push(json!({ "role": "assistant", "content": "{" }))),
        ("blank", |b| list(b, "/messages").push(json!({ "role": "user", "content": " " }))),
        ("must match", |b| b["tools"][0]["name"] = json!("files.read")),
        ("top level", |b| b["tools"][0]["input_schema"]["anyOf"] = json!([])),
        ("max_tokens", |b| b["max_tokens"] = Value::Null),
    ];
    let (mock, good) = conversation(CLAUDE).await;
    assert_eq!(post(&mock, Route::Anthropic, &good).await.0, 200);
    for (reason, edit) in edits {
        let mut body = good.clone();
        edit(&mut body);
        assert_refused(&mock, Route::Anthropic, &body, reason).await;
    }
    assert_eq!(mock.rejections().len(), edits.len());
}

#[tokio::test]
async fn cache_marks_may_move_but_a_fifth_is_refused() {
    let (mock, mut body) = conversation(CLAUDE).await;
    let mark = json!({ "type": "ephemeral" });
    body["tools"][0]["cache_control"] = mark.clone();
    body["messages"][2]["content"][0]["cache_control"] = mark.clone();
    assert_eq!(post(&mock, Route::Anthropic, &body).await.0, 200);
    body["messages"][2]["content"][1]["cache_control"] = mark;
    assert_refused(&mock, Route::Anthropic, &body, "at most 4").await;
}

#[tokio::test]
async fn anthropic_refuses_each_banned_schema() {
    let (mock, mut body) = conversation(CLAUDE).await;
    let object = |count: usize, required: bool, property: Value| {
        let properties: Map<_, _> = (0..count).map(|n| (format!("p{n}"), property.clone())).collect();
        let names: Vec<_> = properties.keys().filter(|_| required).collect();
        json!({ "type": "object", "required": names, "properties": properties, "additionalProperties": false })
    };
    let keywords =
        ["oneOf", "not", "minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems", "$schema"];
    let banned = keywords.map(|keyword| (keyword, object(1, true, json!({ "type": "string", keyword: 1 }))));
    for (reason, schema) in banned.into_iter().chain([
        ("recursion", object(1, true, json!({ "$ref": "#" }))),
        ("external", object(1, true, json!({ "$ref": "other.json" }))),
        ("beside", object(1, true, json!({ "type": "string", "anyOf": [] }))),
        ("format", object(1, true, json!({ "type": "integer", "format": "uint32" }))),
        ("minItems", object(1, true, json!({ "type": "array", "minItems": 2 }))),
        ("additionalProperties", json!({ "type": "object" })),
        ("24 optional", object(25, false, json!({ "type": "string" }))),
        ("too complex", object(18, false, json!({ "type": "string" }))),
        ("too complex", object(14, true, json!({ "type": ["string", "null"] }))),
        ("16 union", object(17, true, json!({ "type": ["string", "null"] }))),
    ]) {
        body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
        assert_refused(&mock, Route::Anthropic, &body, reason).await;
    }
}

#[tokio::test]
async fn the_other_services_refuse_each_broken_request() {
    let edits: [(&str, &str, Edit); 16] = [
        (GEMINI, "thought_signature", |b| b["messages"][2]["tool_calls"][0]["extra_content"] = Value::Null),
        (GEMINI, "unknown name", |b| b["store"] = json!(false)),
        (GPT, "no tool message", |b| drop(list(b, "/messages").pop())),
        (GPT, "string of JSON", |b| b["messages"][2]["tool_calls"][0]["function"]["arguments"] = json!("{")),
        (GPT, "max_completion_tokens", |b| b["max_tokens"] = json!(1)),
        (GPT, "reasoning_effort", |b| b["model"] = json!("gpt-6-sol")),
        (GPT, "reasoning_effort", |b| b["model"] = json!("gpt-6-luna")),
        (GPT, "does not support `none`", |b| {
            b["model"] = json!("gpt-6.2-sol");
            b["reasoning_effort"] = json!("none");
        }),
        (ASTRA, "does not support `none`", |b| b["reasoning"] = json!({ "effort": "none" })),
        (ASTRA, "unknown parameter", |b| b["max_tokens"] = json!(100)),
        (ASTRA, "at least 16", |b| b["max_output_tokens"] = json!(1)),
        (ASTRA, "no tool output", |b| drop(list(b, "/input").pop())),
        (ASTRA, "without its reasoning item", |b| drop(list(b, "/input").remove(1))),
        (ASTRA, "not found", |b| b["input"][1]["encrypted_content"] = Value::Null),
        (ASTRA, "must be required", |b| b["tools"][0]["parameters"]["required"] = json!([])),
        (GPT, "must be required", |b| b["tools"][0]["function"]["parameters"]["required"] = json!([])),
    ];
    for (spec, reason, edit) in edits {
        let (mock, mut body) = conversation(spec).await;
        edit(&mut body);
        assert_refused(&mock, mock.requests()[0].route(), &body, reason).await;
    }
}
