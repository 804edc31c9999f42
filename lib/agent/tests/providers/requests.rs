//! What the clients send, judged by the strict mock.

use serde_json::json;
use till_agent::providers::ProviderSettings;
use till_agent::{AssistantMessage, Message, Request, StopReason, ToolCall, ToolChoice, ToolResult};
use till_mock::{KEY, Mock, Turn};

use crate::support::*;

#[tokio::test]
async fn every_provider_carries_parallel_calls_and_signed_thinking_through_a_conversation() {
    for spec in [CLAUDE, GPT, ASTRA, GEMINI, "openai:gpt-6-sol", "openai:local", "ollama:qwen3:8b"] {
        let both =
            Turn::call("weather", json!({ "city": "Oslo" })).and_call("weather", json!({ "city": "Lima" }));
        let mock = Mock::script([both.clone(), both, Turn::text("Lima")].map(Turn::with_thinking));
        let mut request = weather_request();
        for _ in 0..2 {
            let reply = send(&mock, spec, &request).await.unwrap();
            assert_eq!((&reply.stop, reply.message.tool_calls.len()), (&StopReason::ToolUse, 2), "{spec}");
            assert_eq!(reply.message.tool_calls[1].arguments, json!({ "city": "Lima" }));
            continue_after(&mut request, &reply);
        }
        request.tool_choice = ToolChoice::None;
        assert_eq!(send(&mock, spec, &request).await.unwrap().message.text, "Lima");
        let last = mock.requests().pop().unwrap();
        assert_eq!((last.tool_results(), last.tools()), (vec!["mild".to_owned(); 2], vec!["weather"]));
        assert!(last.body["tool_choice"].to_string().contains("none"));
    }
}

#[tokio::test]
async fn the_prefix_is_byte_identical_between_questions_and_is_read_from_the_cache() {
    let mock = Mock::start(|_| Turn::text("fine"));
    let mut usages = Vec::new();
    for question in ["One?", "Another?"] {
        let mut request = weather_request();
        request.system = "Answer with care. ".repeat(200);
        request.messages = vec![Message::user(question)];
        usages.push(send(&mock, CLAUDE, &request).await.unwrap().usage.unwrap());
    }
    let requests = mock.requests();
    let [one, other] = [0, 1].map(|n| requests[n].text.split_once("\"messages\"").unwrap().0);
    assert!(one == other && one.contains("Answer with care") && one.contains("weather"));
    assert!(
        usages[0].cache_write_tokens > 900 && usages[1].cache_read_tokens == usages[0].cache_write_tokens
    );
}

#[tokio::test]
async fn empty_and_rebuilt_turns_are_acceptable() {
    let call = ToolCall::new("made_up", "weather", json!({ "city": "Oslo" }));
    let mut turn = AssistantMessage::default();
    (turn.text, turn.tool_calls) = (" ".into(), vec![call]);
    let mut request = weather_request();
    request.system.clear();
    request.messages.extend([
        Message::Assistant(turn),
        Message::ToolResults { results: vec![ToolResult::new("made_up", "", true)] },
        Message::assistant(""),
        Message::user(""),
    ]);
    for spec in [CLAUDE, GPT, ASTRA] {
        assert_eq!(
            send(&Mock::script([Turn::text("fine")]), spec, &request).await.unwrap().message.text,
            "fine"
        );
    }
}

#[tokio::test]
async fn each_server_gets_the_token_limit_that_it_reads() {
    let mut request = Request::new("", "Hello");
    request.max_tokens = 100_000;
    for (spec, field, expected) in [
        (CLAUDE, "max_tokens", 64_000),
        (GPT, "max_completion_tokens", 100_000),
        (ASTRA, "max_output_tokens", 100_000),
        ("openai:gpt-oss-20b", "max_tokens", 100_000),
        ("ollama:qwen3", "max_tokens", 100_000),
    ] {
        let mock = Mock::script([Turn::text("fine")]);
        send(&mock, spec, &request).await.unwrap();
        assert_eq!(mock.requests()[0].body[field], expected, "{spec}");
    }
}

#[tokio::test]
async fn the_older_anthropic_version_sends_the_older_key_header() {
    let mock = Mock::script([Turn::text("fine")]);
    let lookup = |name: &str| match name {
        "TILL_ANTHROPIC_VERSION" => Some("2023-06-01".to_owned()),
        "ANTHROPIC_BASE_URL" => mock.variable(name).map(|url| url + "/v1/"),
        _ => mock.variable(name),
    };
    greet_watching(&*model_with(ProviderSettings::from_lookup(lookup).unwrap(), CLAUDE)).await.0.unwrap();
    let seen = &mock.requests()[0];
    assert_eq!((seen.header("x-api-key"), seen.header("authorization")), (Some(KEY), None));
}
