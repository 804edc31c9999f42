//! Copies of the history, in a collector and in PostgreSQL.

mod otlp;
#[cfg(unix)]
mod postgres;

use std::net::TcpListener;
use std::process::Output;
use std::time::{Duration, Instant};

use till_mock::Mock;

use crate::shop;
use crate::support::{Home, json, stderr};

const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
const DATABASE: &str = "TILL_DATABASE_URL";

fn run(home: &Home, variables: &[(&str, &str)], args: &[&str]) -> Output {
    home.command().envs(variables.iter().copied()).args(args).arg("--json").output().expect("till starts")
}

/// Asks the five agents, and waits until the sinks have the run.
fn ask_agents(home: &Home, variables: &[(&str, &str)]) -> serde_json::Value {
    let mock = Mock::start(shop::agents);
    let mut ask = home.command();
    ask.envs(mock.environment()).envs(variables.iter().copied());
    let output =
        ask.args(["ask", shop::QUESTION, "--json", "--model", "anthropic:claude-haiku-5-5"]).output();
    export(home, variables);
    json(&output.expect("till starts"))
}

fn export(home: &Home, variables: &[(&str, &str)]) {
    let output = run(home, variables, &["runs", "export"]);
    assert!(output.status.success(), "{}", stderr(&output));
}

#[test]
fn sinks_that_never_answer_do_not_hold_up_a_question() {
    let (home, silent) = (shop::home(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = silent.local_addr().unwrap();
    let (endpoint, database) = (format!("http://{address}"), format!("postgres://till@{address}/till"));
    let started = Instant::now();

    let output = run(&home, &[(ENDPOINT, &endpoint), (DATABASE, &database)], &["ask", "Revenue in Spain"]);

    assert!(
        output.status.success() && started.elapsed() < Duration::from_secs(15),
        "a sink is given 20 seconds"
    );
    assert_eq!(json(&output)["tables"][0]["rows"][0][0], 115.0);
}

#[test]
fn a_wrong_setting_is_named_without_its_password_and_fails_only_the_export() {
    let home = shop::home();
    let variables = [(ENDPOINT, "user:hunter2@localhost"), (DATABASE, "mysql://user:hunter2@localhost")];

    let (asked, exported) =
        (run(&home, &variables, &["ask", "Revenue"]), run(&home, &variables, &["runs", "export"]));

    assert_eq!((asked.status.code(), exported.status.code()), (Some(0), Some(1)));
    for said in [stderr(&asked), stderr(&exported)] {
        assert!(said.contains(ENDPOINT) && said.contains(DATABASE) && !said.contains("hunter2"), "{said}");
    }
}
