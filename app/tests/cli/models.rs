//! `till models check`, and the warning about a model with no price.

use serde_json::{Value, json};
use till_mock::{Mock, Raw, Response, Seen, Turn};

use crate::support::*;

fn capable(seen: &Seen) -> Turn {
    let query = json!({ "metrics": ["revenue"] });
    let turn = if seen.system().contains("You are the Planner") {
        Turn::text(json!({ "action": "query", "steps": [], "message": "" }))
    } else if ["You are the Critic", "You are the Judge"].iter().any(|role| seen.system().contains(role)) {
        Turn::text(json!({ "approved": true, "reason": "" }))
    } else if seen.tools().is_empty() {
        Turn::text(query)
    } else {
        Turn::call("query", json!({ "queries": [query] }))
    };
    turn.with_thinking()
}

/// The report, and each role's status.
fn check(mock: &Mock, args: &[&str]) -> (Value, Vec<String>) {
    let home = Home::new();
    let mut command = home.command();
    let output = command.envs(mock.environment()).args(["models", "check", "--json"]).args(args).output();
    let output = output.expect("till starts");
    let report = json(&output);
    assert_eq!(report["ok"], output.status.success(), "{}", stderr(&output));
    let roles = report["roles"].as_array().into_iter().flatten();
    let statuses = roles.filter_map(|role| role["status"].as_str()).map(str::to_owned).collect();
    (report, statuses)
}

fn problem(report: &Value, role: usize) -> &str {
    report["roles"][role]["problem"].as_str().unwrap_or_default()
}

#[test]
fn each_role_sends_one_request_that_each_service_accepts() {
    for args in [
        ["anthropic:claude-sonnet-5-6"].as_slice(),
        &["openai:gpt-6-luna"],
        &["openai:gpt-6.2-sol"],
        &["gemini:gemini-3.8-flash"],
        &["openai:gpt-6-luna", "--simple-queries"],
    ] {
        let mock = Mock::start(capable);
        let (report, statuses) = check(&mock, args);
        assert_eq!(statuses, ["ok"; 4], "{report:#}");
        assert_eq!((mock.requests().len(), mock.rejections().len(), &report["warnings"]), (4, 0, &json!([])));
    }
}

#[test]
fn a_role_that_fails_does_not_hide_the_others() {
    let mock = Mock::start(|seen| match seen.tools().is_empty() {
        true => Response::from(capable(seen)),
        false => Raw::status(400, json!({ "error": { "message": "no tools here" } })).into(),
    });
    let (report, statuses) = check(&mock, &["openai:local"]);
    assert_eq!(statuses, ["ok", "failed", "ok", "ok"]);
    assert!(problem(&report, 1).contains("no tools here") && !problem(&report, 1).contains("models check"));
    assert!(report["warnings"][0].as_str().unwrap().contains("--max-cost cannot limit"), "{report:#}");
}

#[test]
fn replies_that_cannot_be_used_say_what_to_change() {
    let mock = Mock::start(|_| Turn::text("Hello!"));
    let (report, statuses) = check(&mock, &["openai:local"]);
    assert_eq!((statuses, mock.requests().len()), (vec!["unusable".to_owned(); 4], 4));
    assert!(problem(&report, 0).contains("no JSON") && problem(&report, 1).contains("--jinja"), "{report:#}");

    let mock = Mock::start(|seen| capable(seen).thinking_for(1_000));
    let (report, _) = check(&mock, &["openai:gpt-6-luna", "--reply-tokens", "500"]);
    assert!(problem(&report, 0).contains("--reply-tokens"), "{report:#}");
}

#[test]
fn an_empty_balance_is_reported_once() {
    let mock = Mock::start(|_| Raw::anthropic_empty_balance());
    let (report, statuses) = check(&mock, &["anthropic:claude-haiku-5-5"]);
    assert_eq!(statuses, ["failed", "skipped", "skipped", "skipped"]);
    assert!(problem(&report, 0).contains("Add credit"), "{report:#}");
}

#[test]
fn a_cost_limit_that_cannot_bind_is_warned_of() {
    let (home, mock) = (Home::new(), Mock::start(|_| Raw::status(400, "")));
    let warns = |args: &[&str]| {
        let output = home.command().envs(mock.environment()).args(args).output().unwrap();
        stderr(&output).contains("--max-cost cannot limit")
    };
    assert!(warns(&["ask", "Revenue?", "--model", "openai:local", "--max-cost", "0.1"]));
    assert!(warns(&[
        "research",
        "Returns",
        "--sources",
        ".",
        "--model",
        "openai:local",
        "--max-cost",
        "0.1"
    ]));
    assert!(!warns(&["ask", "Revenue?", "--model", "openai:gpt-6-luna", "--max-cost", "0.1"]));
    assert!(!warns(&["ask", "Revenue?", "--model", "openai:local"]));
}
