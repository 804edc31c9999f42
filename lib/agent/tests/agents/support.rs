//! Tools, scripts and waits that the tests share.

use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;
use till_agent::{
    Agent, Effect, Event, EventKind, Reply, Request, Run, ScriptedModel, Tool, ToolCall, ToolOutput,
    ToolRecord, Toolbox, TraceStore,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sum {
    /// The first term.
    pub a: i64,
    pub b: i64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Export {
    pub file: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

pub fn add() -> Tool {
    Tool::new("add", "Adds two numbers.", |sum: Sum, _| async move {
        Ok(ToolOutput::text((sum.a + sum.b).to_string()))
    })
}

pub fn call_add(a: i64, b: i64) -> Reply {
    Reply::call("add", json!({"a": a, "b": b}))
}

pub fn hang() -> Tool {
    Tool::new("hang", "Never returns.", |_: Nothing, _| pending())
}

/// What a tool has done, in order.
#[derive(Clone, Default)]
pub struct Journal(Arc<Mutex<Vec<String>>>);

impl Journal {
    pub fn write(&self, entry: impl Into<String>) {
        self.0.lock().expect("no test panics with the lock").push(entry.into());
    }

    pub fn entries(&self) -> Vec<String> {
        self.0.lock().expect("no test panics with the lock").clone()
    }

    /// A write tool that notes each file here.
    pub fn export(&self) -> Tool {
        let journal = self.clone();
        let export = Tool::new("export", "Writes a file.", move |export: Export, _| {
            journal.write(&export.file);
            async move { Ok(ToolOutput::text(format!("wrote {}", export.file))) }
        });
        export.effect(Effect::Write)
    }
}

pub fn script(replies: impl IntoIterator<Item = Reply>) -> Arc<ScriptedModel> {
    Arc::new(ScriptedModel::new(replies))
}

/// Gives these turns by position, then reports the last results. It can be asked again after a restart.
pub fn turns(replies: impl IntoIterator<Item = Reply>) -> ScriptedModel {
    let replies: Vec<_> = replies.into_iter().collect();
    ScriptedModel::from_fn(move |request| {
        replies.get(request.turn()).cloned().unwrap_or_else(|| report(request))
    })
}

pub fn report(request: &Request) -> Reply {
    let contents: Vec<_> = request.tool_results().iter().map(|result| result.content.as_str()).collect();
    Reply::text(contents.join(" | "))
}

pub fn adder(model: &Arc<ScriptedModel>) -> Agent {
    Agent::new("Adder", model.clone()).tool(add())
}

pub async fn call(run: &Run, tool: Tool, arguments: Value) -> ToolRecord {
    let call = ToolCall::new("", &tool.spec().name, arguments);
    run.span().call_tool(&Toolbox::new([tool]), call).await
}

pub fn temporary_store() -> (TempDir, TraceStore) {
    let folder = TempDir::new().expect("a temporary folder");
    let store = TraceStore::new(folder.path().join("traces"));
    (folder, store)
}

pub fn count(events: &[Event], wanted: impl Fn(&EventKind) -> bool) -> usize {
    events.iter().filter(|event| wanted(&event.kind)).count()
}

/// Waits until `ready` holds. The limit is only there to turn a hang into a failure.
pub async fn until(ready: impl Fn() -> bool) {
    let polling = async {
        while !ready() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), polling).await.expect("the condition never came true");
}

/// Drops `work` as soon as `ready` holds, as the end of a process would.
pub async fn abandon_when(ready: impl Fn() -> bool, work: impl Future) {
    let ended_early = tokio::select! {
        _ = work => true,
        () = until(ready) => false,
    };
    assert!(!ended_early, "the work ended before it could be abandoned");
}
