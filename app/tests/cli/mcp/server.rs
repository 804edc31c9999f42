use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{ORDERS, import, shop};
use crate::support::{Home, checkout, python, stderr};

/// A client of the older protocol. It fails on any line of stdout that is not the reply it waits for.
struct Session {
    child: Child,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

impl Session {
    fn open(command: &mut Command) -> Self {
        let mut child = command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut session = Self { child, replies, last_id: 0 };
        let client = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        assert_eq!(session.request("initialize", hello)["result"]["serverInfo"]["name"], "till");
        session.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        session
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not protocol: {line:?}"));
        assert_eq!((&reply["jsonrpc"], &reply["id"]), (&json!("2.0"), &json!(self.last_id)));
        reply
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))["result"].take()
    }

    fn revenue(&mut self) -> Value {
        let result = self.call("query", json!({ "queries": [{ "metrics": ["revenue"] }] }));
        result["structuredContent"]["tables"][0]["rows"][0][0].clone()
    }

    fn close(mut self) {
        drop(self.child.stdin.take());
        assert_eq!(std::io::read_to_string(self.replies).unwrap(), "");
        assert!(self.child.wait().unwrap().success());
    }
}

#[test]
fn stdout_holds_only_protocol_under_full_logging() {
    let home = shop();
    let log = home.path().join("stderr.log");
    let mut session =
        Session::open(home.command().env("RUST_LOG", "trace").stderr(File::create(&log).unwrap()));

    let listed = session.request("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    let names: Vec<_> = tools.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["query", "analyze", "describe", "lookup", "glossary", "ask"]);
    assert!(tools.iter().all(|tool| tool["outputSchema"]["type"] == "object"));

    let result = session.call("ask", json!({ "question": "What was the revenue in Spain?" }));
    assert_eq!(result["structuredContent"]["receipts"][0]["text"], "£14.00");
    let repeated: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(repeated, result["structuredContent"]);
    session.close();
    assert!(std::fs::read_to_string(log).unwrap().contains("TRACE"));
}

#[test]
fn an_analysis_keeps_its_receipts_and_hides_email_addresses() {
    let home = Home::new();
    let orders = "Order,Date,Amount,Customer\n1,2024-01-15,30.00,annabel@example.com\n2,2024-01-16,10.00,bo@example.com\n";
    crate::shop::import(&home, orders);
    let mut session = Session::open(home.command().stderr(Stdio::null()));
    let result = session.call("analyze", json!({ "kind": "concentration" }));
    let (findings, receipt) =
        (&result["structuredContent"]["findings"], &result["structuredContent"]["receipts"][1]);
    let [start, end] = ["start", "end"].map(|end| receipt[end].as_u64().unwrap() as usize);
    assert_eq!(&findings.as_str().unwrap()[start..end], "75.0%");
    assert!(findings.to_string().contains("person_") && !result.to_string().contains("annabel"), "{result}");
    session.close();
}

#[test]
fn a_bad_call_does_not_end_the_server() {
    let home = shop();
    let mut session = Session::open(home.command().stderr(Stdio::null()));
    session.send("this is not JSON");
    assert_eq!(session.request("tools/call", json!({ "name": "drop_table" }))["error"]["code"], -32602);
    assert!(session.request("tools/call", json!({ "name": 7 }))["error"].is_object());
    assert_eq!(session.request("no/such/method", json!({}))["error"]["code"], -32601);
    let every_row = json!({ "metrics": ["revenue"], "by": ["order"], "top": 5_000 });
    for (tool, arguments, expected) in [
        ("query", json!({ "queries": [{ "metrics": ["happiness"] }] }), "revenue"),
        ("query", json!({ "queries": [] }), "no query"),
        ("query", json!({ "queries": [every_row] }), "row limit"),
        ("lookup", json!({ "dimension": "planet", "text": "Mars" }), "country"),
        ("analyze", json!({ "kind": "profile" }), "needs a subject"),
        ("ask", json!({}), "question"),
        ("ask", json!({ "question": "why ".repeat(3_000) }), "10,000"),
    ] {
        let result = session.call(tool, arguments);
        assert!(
            result["isError"] == true && result["content"][0]["text"].to_string().contains(expected),
            "{result}"
        );
    }
    assert_eq!(session.revenue(), 41.0);
    session.close();
}

#[test]
fn a_running_server_follows_the_selected_data_set() {
    let home = shop();
    let mut session = Session::open(&mut home.command());
    assert_eq!(session.revenue(), 41.0);
    import(&home, "dearer", &ORDERS.replace("20.00", "120.00"));
    assert_eq!(session.revenue(), 141.0);
    session.close();
}

#[test]
fn a_query_on_the_sample_says_that_it_is_one() {
    let home = Home::new();
    let mut session = Session::open(&mut home.command());
    let result = session.call("query", json!({ "queries": [{ "metrics": ["orders"] }] }));
    assert!(result["structuredContent"].to_string().contains("sample data"), "{result}");
    session.close();
}

#[test]
fn a_child_refuses_to_serve_other_data_than_its_parents() {
    let output = shop().run(&["mcp", "--for-parent", "another"]);
    assert!(output.status.code() == Some(1) && stderr(&output).contains("Another data set"));
}

#[test]
#[ignore = "needs Python with the mcp package"]
fn the_python_sdk_lists_and_calls_every_tool_in_both_modes() {
    let home = shop();
    for (mode, version) in [("legacy", "2025-11-25"), ("auto", "2026-07-28"), ("2026-07-28", "2026-07-28")] {
        let mut client = Command::new(python());
        client.arg(checkout().join("app/tests/cli/mcp/sdk_client.py")).arg(env!("CARGO_BIN_EXE_till"));
        let output = client.arg(home.path()).arg(mode).output().unwrap();
        assert!(output.status.success(), "{mode}: {}", stderr(&output));
        let seen = crate::support::json(&output);
        assert_eq!(seen["version"], version);
        assert_eq!(seen["tools"], json!(["query", "analyze", "describe", "lookup", "glossary", "ask"]));
        assert_eq!(seen["query"]["tables"][0]["rows"], json!([["France", 27.0], ["Spain", 14.0]]));
        assert_eq!(seen["describe"]["last_day"], "2011-03-20");
        assert_eq!(seen["lookup"]["matches"][0]["value"], "B2");
        assert_eq!(seen["glossary"]["definitions"][0]["id"], "revenue");
        assert_eq!(seen["ask"]["receipts"][0]["text"], "£14.00");
        assert_eq!(seen["bad_call_is_error"], true);
    }
}
