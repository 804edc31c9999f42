use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Agent, Reply, Run, Stop, parse_json};

use crate::support::*;

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Ruling {
    pass: bool,
    score: u8,
}

const GOOD: Ruling = Ruling { pass: true, score: 7 };

#[test]
fn finds_the_json_in_a_fence_or_a_sentence() {
    for text in [
        r#"{"pass": true, "score": 7}"#,
        "```json\n{\"pass\": true, \"score\": 7}\n```",
        r#"Voilà, for {q1.0.units} [1]: {"pass": true, "score": 7}. Done."#,
        r#"<think>{"pass": false, "score": 0}</think>{"pass": true, "score": 7}"#,
    ] {
        assert_eq!(parse_json(text), Ok(GOOD), "{text}");
    }
}

#[test]
fn never_guesses() {
    let brackets = "[{é".repeat(50_000);
    for (text, problem) in [
        ("PASS", "no JSON"),
        (r#"{"pass": true}"#, "missing field `score`"),
        (r#"{"pass": true, "score": 700}"#, "score: invalid value"),
        (r#"{"example": {"pass": true, "score": 7}, "pass": fal"#, "broken"),
        (r#"Not {"pass": true, "score": 7} but {"pass": false, "score": 1}"#, "more than one"),
        (r#"<think>{"pass": true, "score": 7}"#, "no JSON"),
        (brackets.as_str(), "broken"),
    ] {
        let error = parse_json::<Ruling>(text).unwrap_err();
        assert!(error.contains(problem), "{error}");
    }
}

#[tokio::test]
async fn parse_errors_and_the_callers_objections_go_back_for_repair() {
    let model = script([
        Reply::json(json!({"pass": "yes", "score": 7})),
        Reply::json(json!({"pass": true, "score": 70})),
        Reply::json(json!({"pass": true, "score": 7})),
    ]);
    let in_range = |ruling: &Ruling| if ruling.score <= 10 { Ok(()) } else { Err("scores end at 10".into()) };
    let run =
        Agent::new("Judge", model.clone()).run_checked(Run::in_memory("t").span(), "go", in_range).await;

    assert_eq!(run.outcome, Ok(GOOD));
    let requests = model.requests();
    assert_eq!(requests[0].output_schema.as_ref().unwrap()["required"], json!(["pass", "score"]));
    assert!(requests[1].prompt().contains("pass: invalid type"));
    assert!(requests[2].prompt().contains("scores end at 10"));
}

#[tokio::test]
async fn repairs_are_bounded() {
    let model = script(std::iter::repeat_n(Reply::text("Looks good to me"), 9));
    let judge = Agent::new("Judge", model.clone()).max_repairs(1);
    let run = judge.run_typed::<Ruling>(Run::in_memory("t").span(), "go").await;
    assert_eq!(run.outcome, Err(Stop::InvalidOutput("it holds no JSON".into())));
    assert_eq!(model.requests().len(), 2);
}

#[tokio::test]
async fn a_typed_agent_can_use_tools_and_be_spawned() {
    let agent = adder(&script([call_add(3, 4), Reply::json(json!({"pass": true, "score": 7}))]));
    let task = tokio::spawn(async move { agent.run_typed::<Ruling>(Run::in_memory("t").span(), "go").await });
    let run = task.await.unwrap();
    assert_eq!((run.outcome, run.calls.len()), (Ok(GOOD), 1));
}
