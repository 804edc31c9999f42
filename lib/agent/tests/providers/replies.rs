//! How the clients read what a server sends.

use serde_json::{Value, json};
use till_agent::providers::web_search_tool;
use till_agent::{Delta, Message, ModelErrorKind, Request, StopReason, Usage};
use till_mock::{Mock, Raw, Response, Turn};

use crate::support::*;

fn ending(delta: Value, usage: Value) -> Value {
    json!({ "type": "message_delta", "delta": delta, "usage": usage })
}

#[tokio::test]
async fn text_streams_as_it_arrives() {
    for spec in [CLAUDE, GPT, ASTRA] {
        let mock = Mock::script([Turn::text("£1 or €2").with_thinking()]);
        let (result, deltas) = greet_watching(&*model_with(settings(&mock), spec)).await;
        assert_eq!(deltas, [Delta::Text("£1 o".into()), Delta::Text("r €2".into())]);
        assert_eq!(result.unwrap().message.text, "£1 or €2");
    }
}

#[tokio::test]
async fn framing_does_not_change_the_reply() {
    let events =
        [opening("£5 — 日本 🙂"), vec![ending(json!({ "stop_reason": "end_turn" }), Value::Null)]].concat();
    let framed: String =
        events.iter().map(|event| format!("data:{event}\r\n\r\n: still here\r\n\r\n")).collect();
    let expected = greet(&Mock::script([Raw::events(events)]), CLAUDE).await.unwrap();
    assert_eq!(expected.message.text, "£5 — 日本 🙂");
    for variant in [Raw::stream(&framed).byte_by_byte(), Raw::stream(format!("\u{feff}{framed}"))] {
        assert_eq!(greet(&Mock::script([variant]), CLAUDE).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn unknown_events_are_skipped_and_unknown_blocks_kept() {
    let block = json!({ "type": "hologram", "depth": 3 });
    let news = vec![
        json!({ "type": "weather_report", "index": "north" }),
        json!([1, 2]),
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "glitter_delta" } }),
        json!({ "type": "content_block_start", "index": u64::MAX, "content_block": block }),
        ending(json!({ "stop_reason": "tired" }), Value::Null),
    ];
    let reply = greet(&Mock::script([Raw::events([opening("hi"), news].concat())]), CLAUDE).await.unwrap();
    assert_eq!(reply.message.raw.unwrap(), json!([{ "type": "text", "text": "hi" }, block]));
    assert_eq!(reply.stop, StopReason::Unknown("tired".into()));
}

#[tokio::test]
async fn every_stop_reason_is_told_apart() {
    for (spec, reason, expected) in [
        (CLAUDE, "stop_sequence", StopReason::EndTurn),
        (CLAUDE, "max_tokens", StopReason::MaxTokens),
        (CLAUDE, "pause_turn", StopReason::PauseTurn),
        (CLAUDE, "model_context_window_exceeded", StopReason::ContextWindowExceeded),
        (CLAUDE, "schema_enforcement_failed", StopReason::SchemaEnforcementFailed),
        (GPT, "length", StopReason::MaxTokens),
        (GPT, "content_filter", StopReason::Refusal(String::new())),
        (GPT, "sleepy", StopReason::Unknown("sleepy".into())),
        (ASTRA, "content_filter", StopReason::Refusal(String::new())),
        (ASTRA, "sleepy", StopReason::Unknown("sleepy".into())),
        (GEMINI, "MALFORMED_FUNCTION_CALL", StopReason::SchemaEnforcementFailed),
        (GEMINI, "stop", StopReason::ToolUse),
    ] {
        let mock = Mock::script([Turn::call("weather", json!({})).with_stop(reason)]);
        assert_eq!(greet(&mock, spec).await.unwrap().stop, expected);
    }
}

#[tokio::test]
async fn a_refusal_keeps_its_explanation_and_its_cost() {
    let delta =
        json!({ "stop_reason": "refusal", "stop_details": { "category": null, "explanation": "No." } });
    let mock = Mock::script([Raw::events([opening(""), vec![ending(delta, Value::Null)]].concat())]);
    let reply = greet(&mock, CLAUDE).await.unwrap();
    assert_eq!((reply.stop, reply.cost_usd.is_some()), (StopReason::Refusal("No.".into()), true));
    let mock = Mock::script([chunks(vec![json!({ "refusal": "N" }), json!({ "refusal": "o." })], "stop")]);
    assert_eq!(greet(&mock, GPT).await.unwrap().stop, StopReason::Refusal("No.".into()));
}

#[tokio::test]
async fn anthropic_usage_is_replaced_and_never_added() {
    let cached = json!({ "cache_creation_input_tokens": 2_000, "cache_read_input_tokens": 10_000, "output_tokens": 50 });
    let last = json!({ "input_tokens": null, "cache_read_input_tokens": null, "output_tokens": 200 });
    let endings = vec![ending(json!({}), cached), ending(json!({ "stop_reason": "end_turn" }), last)];
    let reply = greet(&Mock::script([Raw::events([opening("hi"), endings].concat())]), CLAUDE).await.unwrap();
    let expected = Usage::new(100, 200).with_cache(2_000, 10_000);
    assert_eq!(reply.usage, Some(expected));
    assert!((reply.cost_usd.unwrap() - 0.0046).abs() < 1e-12);
}

#[tokio::test]
async fn chat_usage_is_the_latest_and_absent_usage_is_unknown() {
    let usage = json!({
        "prompt_tokens": 1_000, "completion_tokens": 20, "total_tokens": 1_050,
        "prompt_tokens_details": { "cached_tokens": 600, "cache_write_tokens": 100 },
    });
    let events = [
        json!({ "choices": [{ "delta": { "content": "hi" }, "finish_reason": "stop" }], "usage": { "prompt_tokens": 7 } }),
        json!({ "choices": [], "usage": usage }),
        json!({ "choices": [], "usage": null }),
    ];
    let reply = greet(&Mock::script([Raw::events(events)]), GPT).await.unwrap();
    assert_eq!(reply.usage, Some(Usage::new(300, 50).with_cache(100, 600)));

    let reply = greet(&Mock::script([chunks(vec![json!({ "content": "hi" })], "stop")]), GPT).await.unwrap();
    assert_eq!((reply.usage, reply.cost_usd), (None, None));
}

#[tokio::test]
async fn a_reply_is_priced_by_the_model_that_it_names() {
    let mock =
        Mock::script(["claude-opus-5-6", "claude-unheard-of"].map(|name| Turn::text("hi").with_model(name)));
    let reply = greet(&mock, CLAUDE).await.unwrap();
    let usage = reply.usage.unwrap();
    let expected = (usage.input_tokens * 4 + usage.output_tokens * 20) as f64 / 1e6;
    assert!(reply.model == "claude-opus-5-6" && (reply.cost_usd.unwrap() - expected).abs() < 1e-12);
    assert_eq!(greet(&mock, CLAUDE).await.unwrap().cost_usd, None);
}

#[tokio::test]
async fn calls_are_joined_whatever_their_ids_and_indexes() {
    let piece = |index: Option<u8>, id: &str, name: &str, arguments: Value| json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": arguments } }] });
    let (oslo, lima) = (json!({ "city": "Oslo" }), json!({ "city": "Lima" }));
    let whole = |index, id, city: &Value| piece(index, id, "weather", json!(city.to_string()));
    let (head, tail) = (json!("{\"city\":"), |city| json!(format!("\"{city}\"}}")));
    for (case, deltas) in [
        ("no index", vec![whole(None, "a", &oslo), whole(None, "b", &lima)]),
        ("one index", vec![whole(Some(0), "a", &oslo), whole(Some(0), "b", &lima)]),
        ("one id", vec![whole(Some(0), "a", &oslo), whole(Some(1), "a", &lima)]),
        ("one id, no index", vec![whole(None, "a", &oslo), whole(None, "a", &lima)]),
        ("neither", vec![whole(None, "", &oslo), whole(None, "", &lima)]),
        (
            "objects",
            vec![piece(Some(0), "a", "weather", oslo.clone()), piece(Some(1), "b", "weather", lima.clone())],
        ),
        (
            "interleaved",
            vec![
                piece(Some(0), "a", "weather", head.clone()),
                piece(Some(1), "b", "weather", head.clone()),
                piece(Some(0), "", "", tail("Oslo")),
                piece(Some(1), "b", "weather", tail("Lima")),
                piece(Some(1), "b", "weather", json!("")),
            ],
        ),
    ] {
        let mock = Mock::start(move |_| chunks(deltas.clone(), "stop"));
        let (mut request, mut ids) = (weather_request(), std::collections::HashSet::new());
        for _ in 0..2 {
            let reply = send(&mock, GPT, &request).await.unwrap();
            let calls = &reply.message.tool_calls;
            assert_eq!(
                calls.iter().map(|call| &call.arguments).collect::<Vec<_>>(),
                [&oslo, &lima],
                "{case}"
            );
            assert!(calls.iter().all(|call| call.name == "weather" && ids.insert(call.id.clone())), "{case}");
            continue_after(&mut request, &reply);
        }
    }
}

#[tokio::test]
async fn empty_arguments_are_an_empty_object_and_broken_ones_go_back_as_one() {
    for (written, broken) in [("", None), ("{\"city\": \"Os", Some("{\"city\": \"Os")), ("[1]", Some("[1]"))]
    {
        let call = json!({ "index": 0, "id": "a", "function": { "name": "weather", "arguments": written } });
        let block = json!({ "type": "tool_use", "id": "a", "name": "weather", "input": {} });
        let blocks = vec![
            json!({ "type": "content_block_start", "index": 1, "content_block": block }),
            json!({ "type": "content_block_delta", "index": 1, "delta": { "type": "input_json_delta", "partial_json": written } }),
            ending(json!({ "stop_reason": "tool_use" }), Value::Null),
        ];
        let streams = [
            chunks(vec![json!({ "tool_calls": [call] })], "tool_calls"),
            Raw::events([opening(""), blocks].concat()),
        ];
        for (spec, stream) in [GPT, CLAUDE].into_iter().zip(streams) {
            let mock = Mock::script([Response::from(stream), Turn::text("fine").into()]);
            let mut request = weather_request();
            let reply = send(&mock, spec, &request).await.unwrap();
            let call = &reply.message.tool_calls[0];
            assert_eq!((&call.arguments, call.broken_arguments.as_deref()), (&json!({}), broken));
            continue_after(&mut request, &reply);
            assert_eq!(send(&mock, spec, &request).await.unwrap().message.text, "fine");
        }
    }
}

#[tokio::test]
async fn a_reply_in_one_piece_is_read_too() {
    let call = json!({ "id": "a", "function": { "name": "weather", "arguments": "{\"city\":\"Oslo\"}" } });
    let block = json!({ "type": "tool_use", "id": "a", "name": "weather", "input": { "city": "Oslo" } });
    for (spec, body) in [
        (GPT, json!({ "choices": [{ "finish_reason": "tool_calls", "message": { "tool_calls": [call] } }] })),
        (CLAUDE, json!({ "content": [block], "stop_reason": "tool_use" })),
    ] {
        let mock = Mock::script([Raw::status(200, body).header("content-type", "application/json")]);
        assert_eq!(
            greet(&mock, spec).await.unwrap().message.tool_calls[0].arguments,
            json!({ "city": "Oslo" })
        );
    }
}

#[tokio::test]
async fn a_web_search_is_charged_and_its_paused_turn_goes_back_untouched() {
    let hit = json!({ "type": "web_search_result", "url": "https://example.com", "encrypted_content": "x1" });
    let blocks = [
        json!({ "type": "server_tool_use", "id": "s1", "name": "web_search", "input": { "query": "tides" } }),
        json!({ "type": "web_search_tool_result", "tool_use_id": "s1", "content": [hit] }),
        json!({ "type": "text", "text": "Tides turn.", "citations": [{ "encrypted_index": "x2" }] }),
    ];
    let paused = blocks.iter().cloned().fold(Turn::default(), Turn::and_block).with_stop("pause_turn");
    let mock = Mock::script([paused, Turn::text("done")]);
    let mut request = Request::new("", "When do tides turn?");
    request.server_tools = vec![web_search_tool(3)];
    request.output_schema = Some(json!({ "type": "object", "properties": {} }));

    let reply = send(&mock, CLAUDE, &request).await.unwrap();
    assert_eq!((&reply.message.raw, reply.message.tool_calls.len()), (&Some(json!(blocks)), 0));
    assert!((0.01..0.011).contains(&reply.cost_usd.unwrap()));
    request.messages.push(Message::Assistant(reply.message));
    assert_eq!(send(&mock, CLAUDE, &request).await.unwrap().message.text, "done");
    assert_eq!(send(&mock, GPT, &request).await.unwrap_err().kind, ModelErrorKind::BadRequest);
}
