//! Real processes. Each test starts this binary again, running only itself, as the child.

use std::collections::HashSet;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use futures::TryStreamExt;
use serde_json::{Value, json};
use till_agent::{EventKind, Reply, Run, RunFilter, RunId, RunStatus, TraceStore};

use crate::support::*;

const CHILD_STORE: &str = "TILL_TEST_CHILD_STORE";

fn spawn(test: &str, store: &TraceStore) -> Child {
    let binary = std::env::current_exe().expect("the test binary's path");
    let mut command = Command::new(binary);
    command.args(["--exact", &format!("processes::{test}")]).env(CHILD_STORE, store.root());
    command.stdout(Stdio::null()).spawn().expect("a child process")
}

fn store_if_child() -> Option<TraceStore> {
    std::env::var_os(CHILD_STORE).map(TraceStore::new)
}

async fn ask(store: &TraceStore, id: RunId, reply: Reply) {
    let run = Run::builder("ask", "t").id(id).store(store).start().expect("a writable store");
    let answer = adder(&Arc::new(turns([reply]))).tool(hang()).run(run.span(), "go").await;
    run.finish("answered", json!(answer.outcome.ok())).expect("a writable store");
}

#[tokio::test]
async fn twenty_processes_at_once_lose_no_run() {
    if let Some(store) = store_if_child() {
        for _ in 0..5 {
            ask(&store, RunId::generate(), call_add(20, 22)).await;
            store.list(&RunFilter::default()).unwrap();
        }
        return;
    }
    let (_folder, store) = temporary_store();
    let children: Vec<_> = (0..20).map(|_| spawn("twenty_processes_at_once_lose_no_run", &store)).collect();
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }

    let runs = store.list(&RunFilter::newest(1000)).unwrap().runs;
    assert_eq!(runs.iter().map(|run| &run.id).collect::<HashSet<_>>().len(), 100);
    assert!(runs.iter().all(|run| store.output(&run.id).unwrap() == Some(json!("42"))));
    let index = std::fs::read_to_string(store.root().join("traces.jsonl")).unwrap();
    let statuses: Vec<_> =
        index.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["status"].take()).collect();
    assert_eq!(statuses, vec!["finished"; 100]);
}

#[tokio::test]
async fn a_killed_process_keeps_its_finished_run_and_leaves_the_other_interrupted() {
    let (done, doomed): (RunId, RunId) = ("done".parse().unwrap(), "doomed".parse().unwrap());
    if let Some(store) = store_if_child() {
        ask(&store, done, call_add(1, 1)).await;
        return ask(&store, doomed, Reply::call("hang", json!({}))).await;
    }
    let (_folder, store) = temporary_store();
    let mut child = spawn("a_killed_process_keeps_its_finished_run_and_leaves_the_other_interrupted", &store);
    let is_hanging =
        |events: Vec<_>| count(&events, |kind| matches!(kind, EventKind::ToolStarted { .. })) == 1;
    until(|| store.events(&doomed).is_ok_and(is_hanging)).await;
    let status_before = store.summary(&doomed).unwrap().status;

    let (followed, ()) =
        tokio::join!(store.follow(&doomed, 0).try_collect::<Vec<_>>(), async { child.kill().unwrap() });
    child.wait().unwrap();

    assert_eq!(status_before, RunStatus::Running);
    assert!(is_hanging(followed.unwrap()));
    let runs = store.list(&RunFilter::default()).unwrap().runs;
    let statuses: Vec<_> = runs.into_iter().map(|run| (run.id, run.status)).collect();
    assert_eq!(statuses, [(doomed, RunStatus::Interrupted), (done, RunStatus::Finished)]);
}
