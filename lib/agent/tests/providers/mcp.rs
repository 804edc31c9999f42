//! The MCP client, against a server that misbehaves and against one written with the official SDK.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use till_agent::mcp::{McpClient, ServerConfig, load_servers};
use till_agent::{Gate, Proposal, Run, ToolCall, ToolRecord, ToolStatus, Toolbox, Verdict};

use crate::support::eventually;

fn script(name: &str) -> String {
    format!("{}/tests/providers/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn unruly(log: &NamedTempFile) -> ServerConfig {
    ServerConfig::new("sh").with_args([script("unruly_server.sh"), log.path().display().to_string()])
}

async fn call_in(run: &Run, client: &McpClient, tool: &str, arguments: Value) -> ToolRecord {
    run.span().call_tool(&Toolbox::new(client.tools()), ToolCall::new("1", tool, arguments)).await
}

async fn call(client: &McpClient, tool: &str) -> (ToolStatus, String) {
    let record = call_in(&Run::in_memory("test"), client, tool, json!({})).await;
    (record.status, record.output.content)
}

/// True of a process that has exited but has not been reaped, too.
fn exists(pid: &str) -> bool {
    Command::new("sh").args(["-c", "kill -0 $0", pid]).output().unwrap().status.success()
}

#[tokio::test]
async fn names_fit_the_model_apis_and_stay_apart() {
    let log = NamedTempFile::new().unwrap();
    let client = McpClient::connect("s", unruly(&log)).await.unwrap();
    let names: Vec<_> = client.tools().iter().map(|tool| tool.spec().name.clone()).collect();
    assert!(names[0].len() == 64 && names[1].starts_with("s_a_b_") && names[2] == "s_a_b", "{names:?}");
    assert_eq!(call(&client, &names[1]).await.1, "with a dot");
}

#[tokio::test]
async fn junk_is_passed_over_and_errors_reach_the_model() {
    let log = NamedTempFile::new().unwrap();
    let client = McpClient::connect("s", unruly(&log).with_env("TOKEN", "token-123456")).await.unwrap();
    assert_eq!(call(&client, "s_junk").await, (ToolStatus::Ok, "after the junk".into()));
    assert_eq!(call(&client, "s_fail").await, (ToolStatus::Failed, "out of stock, [redacted]".into()));
    assert!(call(&client, "s_refuse").await.1.ends_with("refused the call: bad arguments"));
}

#[tokio::test]
async fn a_child_inherits_only_what_it_is_given() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some(), "cargo sets this for the tests that it runs");
    let log = NamedTempFile::new().unwrap();
    let client = McpClient::connect("s", unruly(&log).with_env("TOKEN", "t")).await.unwrap();
    assert_eq!(call(&client, "s_env").await.1, "given=t inherited=");
}

#[tokio::test]
async fn an_exit_fails_that_call_only() {
    let log = NamedTempFile::new().unwrap();
    let client = McpClient::connect("s", unruly(&log)).await.unwrap();
    let first = call(&client, "s_pid").await.1;
    let (status, message) = call(&client, "s_exit").await;
    assert!(status == ToolStatus::Failed && message.contains("exited during the call"), "{message}");
    let (status, second) = call(&client, "s_pid").await;
    assert!(status == ToolStatus::Ok && second != first, "{second}");
    eventually("the first process is reaped", || !exists(&first)).await;
}

#[tokio::test]
async fn a_call_with_no_answer_is_cancelled() {
    let log = NamedTempFile::new().unwrap();
    let client =
        McpClient::connect("s", unruly(&log).with_timeout(Duration::from_millis(200))).await.unwrap();
    assert!(call(&client, "s_hang").await.1.contains("no result within"));
    let received = || std::fs::read_to_string(log.path()).unwrap();
    eventually("the server hears of it", || received().contains("notifications/cancelled")).await;
}

#[tokio::test]
async fn closing_or_dropping_ends_even_a_stubborn_server() {
    let log = NamedTempFile::new().unwrap();
    let connect = || McpClient::connect("s", unruly(&log).with_args(["stubborn"]));
    let (closed, dropped) = (connect().await.unwrap(), connect().await.unwrap());
    let (closed_pid, dropped_pid) = (call(&closed, "s_pid").await.1, call(&dropped, "s_pid").await.1);
    assert!(exists(&closed_pid) && exists(&dropped_pid));
    drop(dropped);
    closed.close().await;
    assert!(!exists(&closed_pid));
    assert_eq!(call(&closed, "s_pid").await.1, "The server s has stopped.");
    eventually("the dropped server ends", || !exists(&dropped_pid)).await;
}

#[tokio::test]
async fn a_tool_is_a_write_unless_the_user_vouches_for_it() {
    let log = NamedTempFile::new().unwrap();
    let client = McpClient::connect("s", unruly(&log).with_read_only(["pid"])).await.unwrap();
    let gate = Gate::default().policy(|proposal: &Proposal| match proposal.effect {
        till_agent::Effect::Write => Verdict::Deny("no writes".into()),
        _ => Verdict::Allow,
    });
    let run = Run::builder("test", "gate").gate(gate).start().unwrap();
    assert_eq!(call_in(&run, &client, "s_exit", json!({})).await.status, ToolStatus::Denied);
    assert_eq!(call_in(&run, &client, "s_pid", json!({})).await.status, ToolStatus::Ok);
    assert!(!std::fs::read_to_string(log.path()).unwrap().contains("exit"));
}

#[tokio::test]
async fn a_server_that_does_not_start_says_why() {
    for (config, expected) in [
        (ServerConfig::new("no-such-program"), "cannot run no-such-program"),
        (ServerConfig::new("sh").with_args(["-c", "echo 'module missing' >&2"]), "module missing"),
    ] {
        let message = McpClient::connect("stock", config).await.err().unwrap().to_string();
        assert!(message.contains("\"stock\" did not start") && message.contains(expected), "{message}");
    }
}

#[tokio::test]
async fn servers_are_read_from_a_file_in_claudes_form() {
    let (file, log) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
    let load = |servers: Value| {
        std::fs::write(file.path(), json!({ "mcpServers": servers }).to_string()).unwrap();
        load_servers(file.path(), |name| (name == "KEY").then(|| "k1".to_owned()))
    };
    let args = json!([script("unruly_server.sh"), log.path()]);
    let entry = json!({ "type": "stdio", "command": "sh", "args": args, "env": { "TOKEN": "<${KEY}>" } });
    let mut servers = load(json!({ "s": entry, "off": { "disabled": true }, "remote": { "type": "http", "url": "https://example.com/mcp" } })).unwrap();
    let client = McpClient::connect("s", servers.remove("s").unwrap()).await.unwrap();
    assert!(servers.is_empty() && call(&client, "s_env").await.1.starts_with("given=<k1> "));

    for (entry, expected) in [
        (json!({ "comand": "sh" }), "only servers on stdio"),
        (json!({ "command": "sh", "env": { "A": "${UNSET}" } }), "needs UNSET"),
        (json!({ "command": "sh", "env": "secret" }), "\"env\" has the wrong type"),
    ] {
        let message = load(json!({ "s": entry })).unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains("secret"), "{message}");
    }
    assert!(
        load_servers(Path::new("missing.json"), |_| None).unwrap_err().to_string().contains("missing.json")
    );
}

#[test]
fn a_file_that_a_windows_editor_saved_is_read() {
    let text = "\u{feff}{\"mcpServers\": {\"café\": {\"command\": \"sh\"}}}";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(file.path(), bytes).unwrap();
        assert!(load_servers(file.path(), |_| None).unwrap().contains_key("café"));
    }
}

#[test]
fn a_file_of_a_newer_format_is_refused() {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(file.path(), r#"{"version": 2, "mcpServers": {}}"#).unwrap();
    let message = load_servers(file.path(), |_| None).unwrap_err().to_string();
    assert!(message.contains("format version 2"), "{message}");
}

#[tokio::test]
#[ignore = "needs Python with the mcp package"]
async fn a_server_written_with_the_python_sdk_is_called() {
    let python = std::env::var_os("TILL_PYTHON").unwrap_or_else(|| "python3".into());
    let config = ServerConfig::new(python).with_args([script("sdk_server.py")]);
    let client = McpClient::connect("stock", config).await.unwrap();
    let spec = client.tools()[0].spec().clone();
    assert_eq!(
        (spec.description.as_str(), &spec.schema["required"]),
        ("Counts a product on the shelves.", &json!(["product"]))
    );

    let run = Run::in_memory("test");
    let record = call_in(&run, &client, &spec.name, json!({ "product": "mug", "shelves": 3 })).await;
    assert_eq!(record.output.data, json!({ "count": 36 }));
    let record = call_in(&run, &client, &spec.name, json!({ "product": "vase" })).await;
    assert!(record.status == ToolStatus::Failed && record.output.content.contains("no vase is stocked"));
    client.close().await;
}
