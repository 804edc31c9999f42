//! The loop's remedies for bad replies must themselves be requests that the services accept.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Agent, Run, Tool, ToolError, ToolOutput};
use till_mock::{Mock, Raw, Response, Turn};

use crate::support::*;

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Place {
    city: String,
}

fn forecaster(mock: &Mock, spec: &str) -> Agent {
    let weather = Tool::new("weather", "Gives the weather.", |place: Place, _| async move {
        (place.city != "Atlantis").then(|| ToolOutput::text("mild")).ok_or_else(|| ToolError::new("sunk"))
    });
    Agent::new("Forecaster", model_with(settings(mock), spec)).system("Be brief.").tool(weather)
}

fn ask_for(city: &str) -> Turn {
    Turn::call("weather", json!({ "city": city }))
}

#[tokio::test]
async fn a_run_with_every_kind_of_bad_reply_is_accepted() {
    for (spec, cut_off, missed_schema) in [
        (CLAUDE, "max_tokens", "schema_enforcement_failed"),
        (GPT, "length", "malformed_function_call"),
        (GEMINI, "length", "MALFORMED_FUNCTION_CALL"),
    ] {
        let turns = [
            ask_for("Oslo").and_call("weather", json!({ "city": "Atlantis" })).and_call("tides", json!({})),
            Turn::text(""),
            ask_for("Cut").with_stop(cut_off),
            ask_for("Missed").with_stop(missed_schema),
            Turn::text(r#"<tool_call>{"name": "weather", "arguments": {"city": "Lima"}}</tool_call>"#),
            Turn::text("Lima, I think."),
            Turn::text("```json\n{\"city\": \"Lima\"}\n```"),
        ];
        let mock = Mock::script(turns.map(Turn::with_thinking));
        let agent = forecaster(&mock, spec).max_turns(2).last_pass("Answer now.");
        let outcome = agent.run_typed::<Place>(Run::in_memory("test").span(), "Where is it warm?").await;

        assert_eq!(mock.rejections(), Vec::<String>::new(), "{spec}");
        assert_eq!(outcome.outcome.unwrap(), Place { city: "Lima".into() });
        let ran = outcome.calls.iter().filter(|record| record.is_ok());
        assert_eq!(ran.map(|record| &record.call.arguments["city"]).collect::<Vec<_>>(), ["Oslo", "Lima"]);
        assert_eq!(mock.requests()[1].tool_results().len(), 3);
    }
}

#[tokio::test]
async fn a_restart_after_too_long_a_prompt_drops_the_signed_turns() {
    let too_long = Raw::status(400, json!({ "error": { "message": "prompt is too long" } }));
    let mock = Mock::script([
        Response::from(ask_for("Oslo").with_thinking()),
        too_long.into(),
        Turn::text("Mild.").into(),
    ]);
    let outcome = forecaster(&mock, CLAUDE).run(Run::in_memory("test").span(), "And Oslo?").await.outcome;
    assert_eq!((outcome.unwrap().as_str(), mock.requests()[2].turn()), ("Mild.", 0));
}

#[tokio::test]
async fn a_failed_attempt_is_charged_to_the_run_as_incomplete() {
    let mock = Mock::script([Response::from(Raw::events(opening("half"))), Turn::text("Mild.").into()]);
    let run = Run::in_memory("test");
    assert_eq!(forecaster(&mock, CLAUDE).run(run.span(), "And Oslo?").await.outcome.unwrap(), "Mild.");
    let total = run.totals().total;
    assert!(total.usage_incomplete);
    assert_eq!(total.usage.input_tokens, 100 + mock.requests()[1].text.len().div_ceil(4) as u64);
}
