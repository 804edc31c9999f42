//! What each service does to a first real call, beyond its wire format.

use std::time::Duration;

use serde_json::{Value, json};
use till_agent::providers::{PriceTable, ProviderSettings, Providers};
use till_agent::{
    Agent, Budget, Delta, Limit, Message, ModelErrorKind as Kind, Request, Run, Stop, StopReason, Usage,
};
use till_mock::{Mock, Raw, Response, Route, Seen, Turn};

use crate::support::*;

fn oslo() -> Turn {
    Turn::call("weather", json!({ "city": "Oslo" })).with_thinking()
}

fn then_fine(fault: Raw) -> Mock {
    Mock::script([Response::from(fault), Turn::text("fine").into()])
}

#[tokio::test]
async fn each_openai_model_gets_its_tools_at_the_first_attempt() {
    for (id, api) in [
        ("gpt-5.4-mini", Route::OpenAi),
        ("gpt-5.6-terra", Route::OpenAi),
        ("gpt-6-luna", Route::OpenAi),
        ("gpt-6-sol", Route::OpenAi),
        ("gpt-6.1-terra", Route::OpenAi),
        ("gpt-6-astra", Route::Responses),
        ("gpt-6.1-sol", Route::Responses),
        ("gpt-6.2-sol", Route::Responses),
        ("gpt-6.3-astra", Route::Responses),
    ] {
        let mock = Mock::script([oslo()]);
        let reply = send(&mock, &format!("openai:{id}"), &weather_request()).await.unwrap();
        assert_eq!(mock.requests().iter().map(Seen::route).collect::<Vec<_>>(), [api], "{id}");
        assert!(reply.stop == StopReason::ToolUse && reply.cost_usd.is_some(), "{id}");
    }
}

#[tokio::test]
async fn a_price_of_your_own_keeps_what_the_model_needs() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\u{feff}[models.gpt-6-luna]\nprice = { input = 1, output = 2 }").unwrap();
    let mock = Mock::script([oslo()]);
    let providers = Providers::new(settings(&mock), PriceTable::embedded().with_overrides(&file).unwrap());
    let model = providers.model(&"openai:gpt-6-luna".parse().unwrap()).unwrap();
    model.complete(&weather_request(), &|_| {}).await.unwrap();
    assert_eq!((mock.requests().len(), model.prices(1).unwrap().output), (1, 2.0));
}

#[tokio::test]
async fn an_unknown_model_that_wants_the_responses_api_is_moved_there_once() {
    let mock = Mock::start(|_| oslo());
    let model = model_with(settings(&mock).with_retries(0, Duration::ZERO), "openai:gpt-7-nova");
    let mut request = weather_request();
    for _ in 0..2 {
        let reply = model.complete(&request, &|_| {}).await.unwrap();
        continue_after(&mut request, &reply);
    }
    let apis: Vec<_> = mock.requests().iter().map(Seen::route).collect();
    assert_eq!(apis, [Route::OpenAi, Route::Responses, Route::Responses]);
}

#[tokio::test]
async fn a_schema_that_is_too_complex_is_sent_loose_and_other_conversations_keep_their_form() {
    let error =
        json!({ "type": "invalid_request_error", "message": "Schema is too complex for compilation." });
    let mock = Mock::start(move |seen| match seen.tools().len() > 1 && seen.text.contains("\"strict\"") {
        true => Response::from(Raw::status(400, json!({ "error": error }))),
        false => oslo().into(),
    });
    let model = model_with(settings(&mock), CLAUDE);
    let (small, mut large) = (weather_request(), weather_request());
    large.tools.push(tool("tides", json!({ "type": "object", "properties": {} })));
    let mut requests = [small, large];
    for turn in 0..4 {
        let request = &mut requests[turn % 2];
        let reply = model.complete(request, &|_| {}).await.unwrap();
        continue_after(request, &reply);
    }
    let strict: Vec<_> = mock.requests().iter().map(|seen| seen.text.contains("\"strict\"")).collect();
    assert_eq!(strict, [true, true, false, true, false]);
}

#[tokio::test]
async fn a_refusal_that_the_fallback_does_not_cure_is_reported() {
    let mock = Mock::start(|_| Raw::status(400, json!({ "error": { "message": "Schema is too complex" } })));
    let failure = send(&mock, CLAUDE, &weather_request()).await.unwrap_err();
    assert_eq!((failure.kind, mock.requests().len()), (Kind::BadRequest, 2));
}

#[tokio::test]
async fn geminis_wait_is_read_from_the_body_and_its_usage_is_asked_for() {
    let mock = then_fine(Raw::gemini_rate_limit(Duration::from_millis(250)));
    let (reply, deltas) = greet_watching(&*model_with(settings(&mock), GEMINI)).await;
    assert!(matches!(deltas[0], Delta::Retry { wait, .. } if wait == Duration::from_millis(250)));
    assert!(reply.unwrap().cost_usd.is_some_and(|cost| cost > 0.0));
}

#[tokio::test]
async fn geminis_key_is_read_under_either_name_and_a_bad_one_is_named() {
    let mock = Mock::start(|_| Turn::text("fine"));
    let with_key = |key: &str| {
        let lookup = |name: &str| match name {
            "GEMINI_API_KEY" => Some(key.to_owned()),
            "GOOGLE_API_KEY" => None,
            _ => mock.variable(name),
        };
        model_with(ProviderSettings::from_lookup(lookup).unwrap(), GEMINI)
    };
    assert!(greet_watching(&*with_key(till_mock::KEY)).await.0.is_ok());
    let failure = greet_watching(&*with_key("wrong-key-12345")).await.0.unwrap_err();
    assert!(failure.kind == Kind::Auth && failure.message.ends_with("Check GEMINI_API_KEY."), "{failure}");
}

#[tokio::test]
async fn an_empty_balance_or_a_spent_day_is_not_blamed_on_the_model() {
    let limit = json!({ "error": { "message": "You have reached your specified API usage limits." } });
    let violations = json!([{ "quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }]);
    let daily = json!([{ "error": { "code": 429, "details": [{ "violations": violations }] } }]);
    for (spec, fault) in [
        (CLAUDE, Raw::anthropic_empty_balance()),
        (CLAUDE, Raw::status(400, limit)),
        (GEMINI, Raw::status(429, daily)),
    ] {
        let failure = greet(&then_fine(fault), spec).await.unwrap_err();
        assert!(failure.kind == Kind::Quota && failure.message.contains("Add credit"), "{failure}");
    }
}

#[tokio::test]
async fn thinking_that_uses_up_the_reply_names_the_flag() {
    for spec in [CLAUDE, GPT, ASTRA, GEMINI] {
        let mock = Mock::start(|_| Turn::text("fine").thinking_for(5_000));
        let (agent, run) = (Agent::new("A", model_with(settings(&mock), spec)), Run::in_memory("t"));
        let stop = agent.clone().max_tokens(2_048).run(run.span(), "go").await.outcome.unwrap_err();
        assert!(
            stop.to_string().contains("--reply-tokens") && stop.to_string().contains("thinking"),
            "{stop}"
        );
        assert_eq!(agent.run(run.span(), "go").await.outcome.unwrap(), "fine");
    }
}

#[tokio::test]
async fn ollama_gets_a_temperature_and_a_reply_to_a_cut_prompt_is_not_used() {
    let mut request = Request::new("Answer with care. ".repeat(850), "What was the revenue? ".repeat(40));
    request.messages.extend([Message::assistant("I will look."), Message::user("A row. ".repeat(100))]);

    let mock = Mock::start(|seen| Turn::text(seen.text.contains("What was the revenue?")));
    let failure = send(&mock, "ollama:qwen3", &request).await.unwrap_err();
    assert!(failure.kind == Kind::TooLong && failure.message.contains("OLLAMA_CONTEXT_LENGTH"), "{failure}");

    let mock = mock.with_ollama_context(64_000);
    assert_eq!(send(&mock, "ollama:qwen3", &request).await.unwrap().message.text, "true");
    assert_eq!(mock.requests()[1].body["temperature"], 0);
}

#[tokio::test]
async fn a_stream_with_no_line_end_can_be_timed_out_and_cancelled() {
    let mock = Mock::start(|_| Raw::stream("data: ").then_flood());
    let agent = Agent::new("A", model_with(settings(&mock), GPT));

    let run =
        Run::builder("test", "t").budget(Budget::default().time(Duration::from_millis(20))).start().unwrap();
    assert_eq!(agent.run(run.span(), "go").await.outcome, Err(Stop::Budget(Limit::TimeMs(20))));
    eventually("the stream closes", || mock.open_streams() == 0).await;

    let run = Run::in_memory("t");
    let (result, ()) = tokio::join!(agent.run(run.span(), "go"), async {
        eventually("the stream opens", || mock.open_streams() == 1).await;
        run.cancel();
    });
    assert_eq!(result.outcome, Err(Stop::Cancelled));
}

#[tokio::test]
async fn a_large_event_is_read_and_an_endless_one_is_refused() {
    let text = "x".repeat(8 << 20);
    let mock = Mock::script([chunks(vec![json!({ "content": text })], "stop")]);
    assert_eq!(greet(&mock, GPT).await.unwrap().message.text.len(), text.len());

    let mock = Mock::start(|_| Raw::stream("data: ").then_flood());
    let failure = greet(&mock, GPT).await.unwrap_err();
    assert!(failure.kind == Kind::Protocol && failure.message.contains("sent over"), "{failure}");
}

fn response(fields: Value) -> Raw {
    Raw::events([json!({ "type": "response.completed", "response": fields })])
}

#[tokio::test]
async fn a_response_gives_its_usage_and_its_refusal() {
    let details = json!({ "cached_tokens": 600, "cache_write_tokens": 100 });
    let usage = json!({ "input_tokens": 1_000, "input_tokens_details": details, "output_tokens": 50 });
    let output = json!([{ "type": "message", "content": [{ "type": "refusal", "refusal": "No." }] }]);
    let fields = json!({ "status": "completed", "output": output, "usage": usage });
    for raw in [response(fields.clone()), Raw::status(200, fields).header("content-type", "application/json")]
    {
        let reply = greet(&Mock::script([raw]), ASTRA).await.unwrap();
        assert_eq!(reply.stop, StopReason::Refusal("No.".into()));
        assert_eq!(reply.usage, Some(Usage::new(300, 50).with_cache(100, 600)));
        // 300 × 10 + 100 × 12.5 + 600 × 1 + 50 × 50 millionths of a dollar.
        assert!((reply.cost_usd.unwrap() - 0.007_35).abs() < 1e-12);
    }
}

#[tokio::test]
async fn a_response_that_fails_or_breaks_off_is_retried_and_yields_none_of_its_calls() {
    let call = json!({ "type": "function_call", "call_id": "a", "name": "weather", "arguments": "{}" });
    let done = json!({ "type": "response.output_item.done", "item": call });
    let failed = json!({ "status": "failed", "error": { "code": "server_error", "message": "busy" } });
    for ending in [
        json!({ "type": "response.failed", "response": failed }),
        json!({ "type": "error", "code": "rate_limit_exceeded", "message": "slow down" }),
        json!({ "type": "response.in_progress", "response": { "status": "in_progress" } }),
    ] {
        let reply = greet(&then_fine(Raw::events([done.clone(), ending])), ASTRA).await.unwrap();
        assert_eq!((reply.message.text.as_str(), reply.message.tool_calls.len()), ("fine", 0));
    }
}
