use std::io::{self, Cursor};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use till_agent::{
    Agent, Budget, Decision, Effect, EventKind, Gate, Proposal, Reply, Run, RunStatus, StoreError,
    TerminalApprover, Tool, ToolError, ToolOutput, ToolRecord, ToolStatus, Verdict, policy,
};

use crate::support::*;

fn asking() -> Gate {
    Gate::default().policy(policy::ask_before_writes())
}

/// Tries to export `a.csv`, and gives the record and the files written.
async fn export_through(gate: Gate) -> (ToolRecord, Vec<String>) {
    let journal = Journal::default();
    let export = journal.export().validate(|export: &Export| match export.file.ends_with(".csv") {
        true => Ok(()),
        false => Err(ToolError::new("only CSV")),
    });
    let run = Run::builder("test", "t").gate(gate).start().expect("a run in memory");
    (call(&run, export, json!({"file": "a.csv"})).await, journal.entries())
}

fn answering(decision: Decision) -> Gate {
    asking().decide_with(move |_| decision.clone())
}

#[test]
fn the_strictest_policy_wins() {
    let gate =
        asking().policy(policy::ask_above("fetch", "/rows", 100)).policy(policy::deny_empty("fetch", "/ids"));
    let judge = |tool, arguments: Value, effect| gate.judge(&Proposal::new("A", tool, &arguments, effect));

    assert_eq!(judge("fetch", json!({"ids": [1], "rows": 100}), Effect::Read), Verdict::Allow);
    assert_eq!(judge("other", json!({"rows": 101}), Effect::External), Verdict::Allow);
    assert_eq!(
        judge("fetch", json!({"ids": [1], "rows": 101}), Effect::Read),
        Verdict::Ask("`rows` is 101, and the limit is 100".into())
    );
    assert!(matches!(judge("fetch", json!({"ids": [1], "rows": "999"}), Effect::Read), Verdict::Ask(_)));
    assert!(matches!(judge("fetch", json!({"ids": [], "rows": 101}), Effect::Write), Verdict::Deny(_)));
}

#[tokio::test]
async fn the_allow_list_binds_a_sub_agent_even_when_a_person_would_approve() {
    let journal = Journal::default();
    let helper_model = Arc::new(turns([Reply::call("export", json!({"file": "a.csv"}))]));
    let helper = Agent::new("helper", helper_model).tool(journal.export()).into_tool("");
    let lead =
        Agent::new("Lead", Arc::new(turns([Reply::call("helper", json!({"task": "x"}))]))).tool(helper);
    let run = Run::builder("test", "t")
        .gate(answering(Decision::Approve).allow("helper", ["add"]))
        .start()
        .unwrap();

    let answer = lead.run(run.span(), "go").await.outcome.unwrap();

    assert_eq!(answer, "Denied: `export` is not on the allow-list of helper");
    assert!(journal.entries().is_empty());
}

#[tokio::test]
async fn a_person_can_approve_deny_or_edit() {
    let (record, files) = export_through(answering(Decision::Approve)).await;
    assert_eq!((record.status, files), (ToolStatus::Ok, vec!["a.csv".to_owned()]));

    let (record, files) = export_through(answering(Decision::deny("not today"))).await;
    assert_eq!((record.result().content.as_str(), record.result().is_error), ("Denied: not today", true));
    assert!(files.is_empty());

    let (record, files) =
        export_through(answering(Decision::Edit { arguments: json!({"file": "b.csv"}) })).await;
    assert_eq!(files, ["b.csv"]);
    assert!(record.result().content.starts_with(r#"A person changed the arguments to {"file":"b.csv"}"#));
}

#[tokio::test]
async fn edited_arguments_are_validated_and_judged_again() {
    let no_secrets = |call: &Proposal<'_>| match call.arguments["file"] == "secret.csv" {
        true => Verdict::Deny("that file is off limits".into()),
        false => Verdict::Allow,
    };
    for (arguments, status) in [
        (json!({"file": 7}), ToolStatus::Invalid),
        (json!({"file": "a.exe"}), ToolStatus::Invalid),
        (json!({"file": "secret.csv"}), ToolStatus::Denied),
    ] {
        let (record, files) =
            export_through(answering(Decision::Edit { arguments }).policy(no_secrets)).await;
        assert_eq!((record.status, files.len()), (status, 0));
    }
}

#[tokio::test]
async fn the_terminal_takes_each_answer_and_a_closed_input_denies() {
    let cases: [(&str, &[&str], &str); 6] = [
        ("y\n", &["a.csv"], "wrote"),
        ("n too big\n", &[], "too big"),
        ("\n", &[], "declined"),
        ("yes but no\ne {broken\ne {\"file\": \"b.csv\"}\n", &["b.csv"], "wrote"),
        ("what?\n", &[], "input is closed"),
        ("", &[], "input is closed"),
    ];
    for (typed, expected, told) in cases {
        let (record, files) =
            export_through(asking().approver(TerminalApprover::new(Cursor::new(typed), io::sink()))).await;
        assert_eq!(files, expected, "{typed:?}");
        assert!(record.output.content.contains(told), "{record:?}");
    }
}

#[tokio::test]
async fn the_terminal_shows_control_characters_as_text() {
    let screen = tempfile::NamedTempFile::new().unwrap();
    let approver = TerminalApprover::new(Cursor::new("n\n"), screen.reopen().unwrap());
    export_through(Gate::default().policy(|_| Verdict::Ask("\u{1b}[2J\u{202e}".into())).approver(approver))
        .await;
    let shown = std::fs::read_to_string(screen.path()).unwrap();
    assert!(
        shown.contains(r"\u{1b}[2J\u{202e}") && shown.contains(r#"export with {"file":"a.csv"}"#),
        "{shown}"
    );
}

#[tokio::test]
async fn nobody_to_ask_or_a_timeout_denies() {
    assert_eq!(export_through(asking()).await.0.status, ToolStatus::Denied);

    let ((_folder, store), journal) = (temporary_store(), Journal::default());
    let gate = asking().timeout(Duration::from_millis(20));
    let run = Run::builder("test", "t").gate(gate).store(&store).start().unwrap();
    let record = call(&run, journal.export(), json!({"file": "a.csv"})).await;
    assert!(record.output.content.starts_with("Denied: nobody decided"));
    assert!(journal.entries().is_empty());
}

#[tokio::test]
async fn a_live_run_notices_a_stored_decision_which_fits_one_call_only() {
    let ((_folder, store), journal) = (temporary_store(), Journal::default());
    let run = Run::builder("test", "t").gate(asking()).store(&store).start().unwrap();
    let same = || Reply::call("export", json!({"file": "a.csv"}));
    let agent = Agent::new("A", Arc::new(turns([same(), same()]))).tool(journal.export());
    let next_request = async || {
        until(|| store.pending(run.id()).unwrap().len() == 1).await;
        store.pending(run.id()).unwrap().remove(0)
    };
    let person = async {
        let first = next_request().await;
        assert_eq!((first.agent.as_str(), &first.arguments), ("A", &json!({"file": "a.csv"})));
        assert_eq!(store.summary(run.id()).unwrap().status, RunStatus::Waiting);
        let unknown = store.decide(run.id(), "../elsewhere", Decision::Approve).unwrap_err();
        assert!(unknown.to_string().contains(&first.id), "{unknown}");
        store.decide(run.id(), &first.id, Decision::Approve).unwrap();

        let second = next_request().await;
        let again = store.decide(run.id(), &first.id, Decision::Approve);
        assert!(matches!(again, Err(StoreError::AlreadyDecided(_))));
        store.decide(run.id(), &second.id, Decision::deny("once is enough")).unwrap();
    };
    let (result, ()) = tokio::join!(agent.run(run.span(), "go"), person);

    assert_eq!(result.outcome, Ok("Denied: once is enough".into()));
    assert_eq!(journal.entries(), ["a.csv"]);
}

#[tokio::test]
async fn waiting_for_a_person_does_not_use_up_the_time_budget() {
    let ((_folder, store), journal) = (temporary_store(), Journal::default());
    let limit = Duration::from_secs(3);
    let run = Run::builder("test", "t").gate(asking()).budget(Budget::default().time(limit));
    let run = run.store(&store).start().unwrap();
    let person = async {
        tokio::time::sleep(limit).await;
        store.decide(run.id(), &store.pending(run.id()).unwrap()[0].id, Decision::Approve).unwrap();
    };
    let (record, ()) = tokio::join!(call(&run, journal.export(), json!({"file": "a.csv"})), person);
    assert_eq!(record.status, ToolStatus::Ok);
    assert!(run.totals().total.elapsed_ms < 3000);
}

/// Lets the agent "Clerk" add twice, and gives how the first call ended and the run's notes.
async fn add_through(gate: Gate, tool: Tool) -> (ToolStatus, Vec<String>) {
    let run = Run::builder("test", "t").gate(gate).start().expect("a run in memory");
    let clerk = Agent::new("Clerk", Arc::new(turns([call_add(500, 1), call_add(500, 2)]))).tool(tool);
    let status = clerk.run(run.span(), "go").await.calls[0].status;
    let notes = run.events().into_iter().filter_map(|event| match event.kind {
        EventKind::Note { text } => Some(text),
        _ => None,
    });
    (status, notes.collect())
}

#[tokio::test]
async fn each_mistake_that_opens_the_gate_gets_one_warning() {
    for (gate, words) in [
        (asking(), "`add` declares no effect"),
        (Gate::default().allow("clerk", ["stock"]), r#"for ["clerk"] but none for "Clerk""#),
        (
            Gate::default().policy(policy::ask_above("add", "/A", 100)),
            r#"the arguments of `add` are ["a", "b"]"#,
        ),
    ] {
        let (status, notes) = add_through(gate, add()).await;
        assert!(status == ToolStatus::Ok && notes.len() == 1 && notes[0].contains(words), "{notes:?}");
    }
}

#[tokio::test]
async fn a_gate_that_says_what_it_means_gets_no_warning() {
    let misspelt = || Gate::default().allow("clerk", ["stock"]);
    for (gate, tool, expected) in [
        (Gate::default(), add(), ToolStatus::Ok),
        (asking(), add().effect(Effect::Read), ToolStatus::Ok),
        (misspelt().allow_unlisted(), add(), ToolStatus::Ok),
        (misspelt().deny_unlisted(), add(), ToolStatus::Denied),
        (Gate::default().allow("Clerk", ["add"]).deny_unlisted(), add(), ToolStatus::Ok),
        (Gate::default().policy(policy::ask_above("add", "a", 100)), add(), ToolStatus::Denied),
    ] {
        assert_eq!(add_through(gate, tool).await, (expected, Vec::new()));
    }
}

#[tokio::test]
async fn a_tool_with_state_counts_as_a_write() {
    let journal = Journal::default();
    let tool = Tool::with_state("add", "", journal.clone(), |journal, sum: Sum, _| async move {
        journal.write((sum.a + sum.b).to_string());
        Ok(ToolOutput::text("noted"))
    });
    assert_eq!(add_through(asking(), tool.clone()).await.0, ToolStatus::Denied);
    add_through(answering(Decision::Approve), tool).await;
    assert_eq!(journal.entries(), ["501", "502"]);
}
