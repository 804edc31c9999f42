//! What the clients do when a server fails.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use till_agent::providers::{ApiKey, PriceTable, Provider, Providers};
use till_agent::{Delta, ModelErrorKind as Kind, Request};
use till_mock::{Ending, KEY, Mock, Raw, Response, Turn};

use crate::support::*;

fn error(status: u16, error: Value) -> Raw {
    Raw::status(status, json!({ "type": "error", "error": error })).header("request-id", "req_42")
}

fn limited() -> Raw {
    error(429, json!({ "type": "rate_limit_error", "message": "slow down" }))
}

fn then_fine(fault: Raw) -> Mock {
    Mock::script([Response::from(fault), Turn::text("fine").into(), Turn::text("fine").into()])
}

#[tokio::test]
async fn a_rate_limit_is_waited_out() {
    for (header, value, least) in [("retry-after", "1", 1_000), ("retry-after-ms", "300", 300)] {
        let mock = then_fine(limited().header(header, value));
        assert_eq!(greet(&mock, CLAUDE).await.unwrap().message.text, "fine");
        let requests = mock.requests();
        assert!(requests[1].at - requests[0].at >= Duration::from_millis(least));
    }
}

#[tokio::test]
async fn a_rate_limit_holds_back_the_other_agents() {
    let mock = then_fine(limited().header("retry-after-ms", "500"));
    let providers = Providers::new(settings(&mock), PriceTable::embedded());
    let [first, sibling] =
        [CLAUDE, "anthropic:claude-opus-5-6"].map(|spec| providers.model(&spec.parse().unwrap()).unwrap());
    let (request, limit_met) = (Request::new("", "Hello"), tokio::sync::Notify::new());
    let on_delta = |_| limit_met.notify_one();
    let (one, other) = tokio::join!(first.complete(&request, &on_delta), async {
        limit_met.notified().await;
        sibling.complete(&request, &|_| {}).await
    });
    assert!(one.is_ok() && other.is_ok());
    let requests = mock.requests();
    assert!(requests[1..].iter().all(|later| later.at - requests[0].at >= Duration::from_millis(500)));
}

#[tokio::test]
async fn a_wait_beyond_the_deadline_fails_at_once() {
    let in_five_minutes = (chrono::Utc::now() + Duration::from_secs(300)).to_rfc2822();
    let mock = then_fine(limited().header("retry-after", &in_five_minutes));
    let mut request = Request::new("", "Hello");
    request.deadline = Some(Instant::now() + Duration::from_secs(120));
    let failure = send(&mock, GPT, &request).await.unwrap_err();
    assert_eq!((failure.kind, mock.requests().len()), (Kind::RateLimit, 1));
    assert!(failure.message.contains("past the deadline"), "{failure}");
}

#[tokio::test]
async fn a_spent_quota_is_not_retried_and_stops_further_calls() {
    for (spec, fault) in [
        (
            CLAUDE,
            error(
                429,
                json!({ "message": "no more", "details": { "error_code": "enforced_spend_limit_reached" } }),
            ),
        ),
        (CLAUDE, error(402, json!({ "type": "billing_error", "message": "no more" }))),
        (GPT, error(429, json!({ "type": "insufficient_quota", "message": "no more" }))),
    ] {
        let mock = then_fine(fault);
        let model = model_with(settings(&mock), spec);
        for _ in 0..2 {
            let failure = greet_watching(&*model).await.0.unwrap_err();
            assert!(failure.kind == Kind::Quota && failure.message.contains("no more"), "{failure}");
        }
        assert_eq!(mock.requests().len(), 1);
    }
}

#[tokio::test]
async fn passing_faults_are_retried_with_the_same_bytes() {
    let statuses = [408, 409, 429, 500, 503, 504, 529].map(|status| Raw::status(status, ""));
    for fault in statuses.into_iter().chain([Raw::stream("data: {").then(Ending::Reset)]) {
        for spec in [CLAUDE, GPT, ASTRA] {
            let mock = then_fine(fault.clone());
            assert_eq!(greet(&mock, spec).await.unwrap().message.text, "fine");
            assert_eq!(mock.requests()[0].text, mock.requests()[1].text);
        }
    }
}

#[tokio::test]
async fn retries_are_bounded_and_back_off() {
    let mock = Mock::start(|_| Raw::status(529, ""));
    let model = model_with(settings(&mock).with_retries(3, Duration::from_millis(10)), CLAUDE);
    let (result, deltas) = greet_watching(&*model).await;
    assert_eq!((result.unwrap_err().kind, mock.requests().len(), deltas.len()), (Kind::Server, 4, 3));
    for (delta, least) in deltas.iter().zip([10, 20, 40]) {
        assert!(
            matches!(delta, Delta::Retry { wait, .. } if (least - 1..=least * 2).contains(&wait.as_millis()))
        );
    }
}

#[tokio::test]
async fn the_server_may_overrule_a_retry() {
    let mock = then_fine(Raw::status(500, "").header("x-should-retry", "false"));
    assert_eq!(greet(&mock, CLAUDE).await.unwrap_err().kind, Kind::Server);
    let mock = then_fine(Raw::status(400, "").header("x-should-retry", "true"));
    assert!(greet(&mock, CLAUDE).await.is_ok());
}

#[tokio::test]
async fn lasting_faults_give_status_message_and_request_id_but_never_the_key() {
    let kinds = [Kind::BadRequest, Kind::Auth, Kind::Auth, Kind::NotFound, Kind::BadRequest];
    for (status, kind) in [400, 401, 403, 404, 413].into_iter().zip(kinds) {
        let mock = then_fine(error(status, json!({ "message": format!("no luck with {KEY}") })));
        let failure = greet(&mock, CLAUDE).await.unwrap_err();
        assert_eq!((failure.kind, mock.requests().len()), (kind, 1));
        let expected = format!("HTTP {status}: no luck with [redacted] (request req_42)");
        assert!(failure.message.contains(&expected), "{failure}");
    }
}

#[tokio::test]
async fn a_wrong_key_names_its_variable() {
    let mock = Mock::script([Turn::text("fine")]);
    let settings = settings(&mock).with_key(Provider::Gemini, ApiKey::new("wrong-key-12345"));
    let message = greet_watching(&*model_with(settings, GEMINI)).await.0.unwrap_err().message;
    assert!(
        message.ends_with("invalid API key: [redacted]) (request req_refused). Check GOOGLE_API_KEY."),
        "{message}"
    );
}

#[tokio::test]
async fn odd_error_bodies_are_classified_by_status_and_quoted_briefly() {
    let page = format!("<html>\n\u{1b}[31mBad gateway {}</html>", "é".repeat(9_000));
    for (fault, kind, quoted) in [
        (Raw::status(502, &page), Kind::Server, "<html> [31mBad gateway"),
        (Raw::status(403, ""), Kind::Auth, "HTTP 403. Check"),
        (
            Raw::status(400, json!([{ "error": { "message": "bad field" } }])),
            Kind::BadRequest,
            ": bad field.",
        ),
        (Raw::status(404, json!({ "error": "no such model" })), Kind::NotFound, ": no such model."),
        (Raw::status(200, &page).header("content-type", "text/html"), Kind::Protocol, "Bad gateway"),
    ] {
        let failure = greet(&Mock::start(move |_| fault.clone()), GPT).await.unwrap_err();
        assert!(failure.kind == kind && failure.message.contains(quoted), "{failure}");
        assert!(failure.message.chars().count() < 700);
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Mock::script([Turn::text("fine")]);
    let target = format!("{}/v1/messages", elsewhere.base_url(till_mock::Api::Anthropic));
    let mock = Mock::script([Raw::status(307, "").header("location", &target)]);
    assert_eq!(greet(&mock, CLAUDE).await.unwrap_err().kind, Kind::NotFound);
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_prompt_that_is_too_long_is_told_apart() {
    for (spec, body) in [
        (CLAUDE, json!({ "type": "invalid_request_error", "message": "prompt is too long: 9 > 8" })),
        (GPT, json!({ "code": "context_length_exceeded", "message": "too much" })),
        (GPT, json!({ "code": 400, "type": "exceed_context_size_error", "message": "too much" })),
    ] {
        assert_eq!(greet(&then_fine(error(400, body)), spec).await.unwrap_err().kind, Kind::TooLong);
    }
}

#[tokio::test]
async fn a_broken_stream_is_dropped_and_its_usage_reported() {
    let overloaded = json!({ "type": "error", "error": { "type": "overloaded_error", "message": "busy" } });
    for fault in [
        Raw::events([opening("half"), vec![overloaded]].concat()),
        Raw::events(opening("half")),
        Raw::events([opening("half"), vec![json!({ "type": "message_stop" })]].concat()),
        Raw::events(opening("half")).then(Ending::Reset),
        Raw::events([opening("half"), vec![json!("{\"type\":\"content_")]].concat()),
    ] {
        let mock = then_fine(fault);
        let (result, deltas) = greet_watching(&*model_with(settings(&mock), CLAUDE)).await;
        assert_eq!(result.unwrap().message.text, "fine");
        let Delta::Retry { error, .. } = &deltas[1] else { panic!("{deltas:?}") };
        assert_eq!(error.usage.as_ref().unwrap().input_tokens, 100);
        assert!((error.cost_usd.unwrap() - 0.000_105).abs() < 1e-12);
    }
}

#[tokio::test]
async fn a_chat_stream_that_breaks_off_yields_none_of_its_calls() {
    let call = json!({ "index": 0, "id": "a", "function": { "name": "weather", "arguments": "{}" } });
    let started = json!({ "choices": [{ "delta": { "tool_calls": [call] } }] });
    for ending in [json!("[DONE]"), json!({ "error": { "message": "busy", "code": 503 } })] {
        let reply = greet(&then_fine(Raw::events([started.clone(), ending])), GPT).await.unwrap();
        assert_eq!((reply.message.text.as_str(), reply.message.tool_calls.len()), ("fine", 0));
    }
}

#[tokio::test]
async fn silence_meets_the_idle_timeout() {
    let never = Turn::text("late").after(Duration::from_secs(3_600));
    for fault in [Response::from(never), Raw::events(opening("half")).then(Ending::Silence).into()] {
        let mock = Mock::start(move |_| fault.clone());
        let settings = settings(&mock).with_timeouts(Duration::from_millis(50), Duration::from_secs(600));
        let failure = greet_watching(&*model_with(settings, CLAUDE)).await.0.unwrap_err();
        assert!(failure.kind == Kind::Timeout && failure.message.contains("silent for 50ms"), "{failure}");
    }
}

#[tokio::test]
async fn endless_pings_meet_the_deadline() {
    let mock = Mock::start(|_| Raw::events(opening("half")).then(Ending::Pings));
    let settings = settings(&mock).with_timeouts(Duration::from_secs(600), Duration::from_millis(300));
    let failure = greet_watching(&*model_with(settings, CLAUDE)).await.0.unwrap_err();
    assert!(failure.kind == Kind::Timeout && failure.message.contains("did not finish in time"), "{failure}");
}

#[tokio::test]
async fn cancelling_closes_the_connection() {
    let mock = Mock::start(|_| Raw::events(opening("half")).then(Ending::Pings));
    tokio::select! {
        result = greet(&mock, CLAUDE) => panic!("{result:?}"),
        () = eventually("the stream opens", || mock.open_streams() == 1) => {}
    }
    eventually("the stream closes", || mock.open_streams() == 0).await;
}
