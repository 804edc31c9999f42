use std::process::Output;

use serde_json::{Value, json};
use till_mock::{Mock, Seen, Turn};

use super::shop;
use crate::support::{Home, json, stderr};

const QUESTION: &str = "What was the revenue in Spain?";

/// Plays every agent. The DataAgent makes `first_call`, and then the query.
fn team(first_call: Turn) -> Mock {
    Mock::start(move |seen: &Seen| {
        let spain = json!({ "dimension": "country", "op": "is", "values": ["Spain"] });
        match seen.system() {
            role if role.contains("You are the Planner") => {
                Turn::text(json!({ "action": "query", "steps": [{ "task": QUESTION }] }))
            }
            role if role.contains("You are the DataAgent") && seen.turn() == 0 => first_call.clone(),
            role if role.contains("You are the DataAgent") && seen.turn() == 1 => {
                Turn::call("query", json!({ "queries": [{ "metrics": ["revenue"], "filters": [spain] }] }))
            }
            role if role.contains("You are the DataAgent") => {
                Turn::text("Revenue in Spain was {q1.1.revenue}.")
            }
            _ => Turn::text(json!({ "approved": true })),
        }
    })
}

fn ask(home: &Home, mock: &Mock, flags: &[&str]) -> Output {
    let mut command = home.command();
    command.envs(mock.environment()).env("RUST_LOG", "rmcp=debug");
    command
        .args(["ask", QUESTION, "--json", "--model", "anthropic:claude-haiku-5-5"])
        .args(flags)
        .output()
        .unwrap()
}

fn first_result(mock: &Mock) -> String {
    mock.requests().iter().flat_map(Seen::tool_results).next().unwrap()
}

/// A second `till mcp` stands in for any server of the user's.
fn write_config(home: &Home, read_only: Value) {
    let env = json!({ "TILL_HOME": home.path() });
    let other =
        json!({ "command": env!("CARGO_BIN_EXE_till"), "args": ["mcp"], "env": env, "readOnly": read_only });
    std::fs::write(home.path().join("mcp.json"), json!({ "mcpServers": { "other": other } }).to_string())
        .unwrap();
}

#[test]
fn through_a_child_the_models_read_the_same_and_the_receipts_hold() {
    let home = shop();
    let [(_, direct), (output, through_child)] = [&[][..], &["--via-mcp"]].map(|flags| {
        let mock = team(Turn::call("lookup", json!({ "dimension": "country", "text": "spain" })));
        let output = ask(&home, &mock, flags);
        let mut bodies: Vec<_> = mock.requests().into_iter().map(|seen| seen.text).collect();
        bodies.sort();
        (output, bodies)
    });
    let answer = json(&output);
    assert_eq!(answer["answer"], "Revenue in Spain was £14.00.", "{answer}");
    assert_eq!(
        (&answer["receipts"][0]["table"], &answer["tables"][0]["rows"]),
        (&json!("q1"), &json!([[14.0]]))
    );
    assert!(stderr(&output).contains("Child exited gracefully"), "{}", stderr(&output));
    assert_eq!(through_child.len(), direct.len());
    assert!(through_child.iter().filter(|body| !body.contains("toolu_")).all(|body| direct.contains(body)));
    assert!(home.run(&["runs", "replay", answer["run_id"].as_str().unwrap()]).status.success());
}

#[test]
fn the_gate_stands_before_the_child() {
    let every_row = json!({ "queries": [{ "metrics": ["revenue"], "by": ["order"], "top": 5 }] });
    let mock = team(Turn::call("query", every_row));
    let answer = json(&ask(&shop(), &mock, &["--via-mcp", "--row-limit", "2"]));
    assert!(first_result(&mock).starts_with("Denied"), "{}", first_result(&mock));
    assert_eq!(answer["tables"][0]["rows"], json!([[14.0]]), "{answer}");
}

#[test]
fn an_attached_tool_runs_unasked_only_if_the_user_vouches_for_it() {
    let home = shop();
    for (read_only, runs) in [(json!(["describe"]), true), (json!([]), false)] {
        write_config(&home, read_only);
        let mock = team(Turn::call("other_describe", json!({})));
        let answer = json(&ask(&home, &mock, &[]));
        assert_eq!(mock.rejections(), Vec::<String>::new());
        assert_eq!(
            mock.requests().iter().flat_map(Seen::tool_results).any(|r| r.contains("last_day")),
            runs,
            "{answer}"
        );
    }
}

#[test]
fn a_server_can_be_attached_by_a_flag() {
    let home = shop();
    let mock = team(Turn::call("describe", json!({})));
    let server = format!("extra={} mcp --home {}", env!("CARGO_BIN_EXE_till"), home.path().display());
    assert!(ask(&home, &mock, &["--mcp-server", &server]).status.success());
    assert!(mock.requests().iter().any(|seen| seen.tools().contains(&"extra_lookup")));
    assert!(first_result(&mock).contains("2011"));
}

#[test]
fn a_server_that_cannot_start_stops_the_question_before_it_costs_anything() {
    let mock = team(Turn::default());
    let output = ask(&shop(), &mock, &["--mcp-server", "stock=no-such-program"]);
    assert!(output.status.code() == Some(1) && stderr(&output).contains("cannot run no-such-program"));
    assert!(mock.requests().is_empty());
}
