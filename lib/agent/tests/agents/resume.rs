use std::future::pending;
use std::sync::Arc;

use serde_json::{Value, json};
use till_agent::{
    Agent, Budget, Decision, Effect, EventKind, Gate, Limit, Reply, Run, RunBuilder, RunFilter, RunId,
    RunStatus, ScriptedModel, StageStatus, Stop, StoreError, Tool, ToolOutput, TraceStore, policy,
};

use crate::support::*;

/// An agent that looks something up, then wants two files written.
struct Clerk {
    store: TraceStore,
    journal: Journal,
    model: Arc<ScriptedModel>,
}

impl Clerk {
    fn new(store: &TraceStore) -> Self {
        let exports =
            Reply::call("export", json!({"file": "first"})).and_call("export", json!({"file": "second"}));
        let model = Arc::new(turns([Reply::call("look", json!({})), exports]));
        Self { store: store.clone(), journal: Journal::default(), model }
    }

    fn builder(&self) -> RunBuilder {
        Run::builder("ask", "Export")
            .gate(Gate::default().policy(policy::ask_before_writes()))
            .store(&self.store)
    }

    async fn work(&self, run: &Run, prompt: &str) -> till_agent::AgentRun<String> {
        let journal = self.journal.clone();
        let look = Tool::new("look", "", move |_: Nothing, _| {
            journal.write("look");
            async { Ok(ToolOutput::text("seen").with_data(json!([1.1, 2.2]))) }
        });
        run.span().stage("plan", StageStatus::Done, "two files", Value::Null);
        let stamp = run.span().record("stamp", RunId::generate);
        let agent = Agent::new("Clerk", self.model.clone()).tools([look, self.journal.export()]);
        agent.run(run.span(), format!("{prompt} {stamp}")).await
    }

    /// Works until both calls wait, then goes away. Gives the ids of the run and of the calls.
    async fn wait_and_die(&self) -> (RunId, Vec<String>) {
        let run = self.builder().start().expect("a writable store");
        let waiting = || self.store.pending(run.id()).expect("a readable store");
        abandon_when(|| waiting().len() == 2, self.work(&run, "go")).await;
        (run.id().clone(), waiting().into_iter().map(|request| request.id).collect())
    }
}

#[tokio::test]
async fn of_two_waiting_calls_only_the_approved_one_runs_once_after_a_restart() {
    let (_folder, store) = temporary_store();
    let clerk = Clerk::new(&store);
    let (id, calls) = clerk.wait_and_die().await;
    assert_eq!(store.list(&RunFilter::default()).unwrap().runs[0].status, RunStatus::Waiting);
    assert!(!store.is_live(&id).unwrap());

    store.decide(&id, &calls[1], Decision::Approve).unwrap();
    assert!(matches!(store.decide(&id, &calls[1], Decision::Approve), Err(StoreError::AlreadyDecided(_))));
    store.decide(&id, &calls[0], Decision::deny("no")).unwrap();
    let run = clerk.builder().resume(&id).unwrap();
    assert!(matches!(clerk.builder().resume(&id), Err(StoreError::StillRunning(_))));
    let result = clerk.work(&run, "go").await;
    let summary = run.finish("answered", Value::Null).unwrap();

    assert_eq!(result.outcome, Ok("Denied: no | wrote second".into()));
    assert_eq!(clerk.journal.entries(), ["look", "second"]);
    assert_eq!(result.calls[0].output.data, json!([1.1, 2.2]));
    assert_eq!(
        (clerk.model.requests().len(), summary.totals.model_calls, summary.totals.tool_calls),
        (3, 3, 3)
    );
    let events = store.events(&id).unwrap();
    assert_eq!(events, run.events());
    assert_eq!(count(&events, |kind| matches!(kind, EventKind::Stage { .. })), 1);
    assert!(matches!(clerk.builder().resume(&id), Err(StoreError::AlreadyFinished(_))));
    assert_eq!(store.list(&RunFilter::default()).unwrap().runs.len(), 1);

    let replay = Run::builder("replay", "").replay(&events).unwrap();
    assert_eq!(clerk.work(&replay, "go").await.outcome, result.outcome);
    replay.finish("answered", Value::Null).unwrap();
    assert_eq!(replay.first_difference(), None);
    assert_eq!(clerk.journal.entries(), ["look", "second", "look"]);
}

#[tokio::test]
async fn a_second_restart_does_not_repeat_the_call_that_ran_in_between() {
    let (_folder, store) = temporary_store();
    let clerk = Clerk::new(&store);
    let (id, calls) = clerk.wait_and_die().await;
    store.decide(&id, &calls[1], Decision::Approve).unwrap();
    let run = clerk.builder().resume(&id).unwrap();
    abandon_when(|| clerk.journal.entries().len() == 2, clerk.work(&run, "go")).await;
    drop(run);

    store.decide(&id, &calls[0], Decision::deny("no")).unwrap();
    // An open gate now would let the first call through, had a person not been asked.
    let run = clerk.builder().gate(Gate::default()).resume(&id).unwrap();
    assert_eq!(clerk.work(&run, "go").await.outcome, Ok("Denied: no | wrote second".into()));
    assert_eq!(clerk.journal.entries(), ["look", "second"]);
}

#[tokio::test]
async fn a_resume_that_leaves_its_trace_stops_before_doing_anything() {
    let (_folder, store) = temporary_store();
    let clerk = Clerk::new(&store);
    let (id, calls) = clerk.wait_and_die().await;
    store.decide(&id, &calls[0], Decision::Approve).unwrap();
    let run = clerk.builder().resume(&id).unwrap();
    assert!(matches!(clerk.work(&run, "another task").await.outcome, Err(Stop::Diverged(_))));
    assert_eq!((clerk.journal.entries().len(), clerk.model.requests().len()), (1, 2));
}

#[tokio::test]
async fn the_budget_remembers_what_was_spent_before_the_restart() {
    let (_folder, store) = temporary_store();
    let clerk = Clerk::new(&store);
    let (id, calls) = clerk.wait_and_die().await;
    calls.iter().for_each(|call| store.decide(&id, call, Decision::deny("")).unwrap());
    let run = clerk.builder().budget(Budget::default().turns(2)).resume(&id).unwrap();
    assert_eq!(clerk.work(&run, "go").await.outcome, Err(Stop::Budget(Limit::Turns(2))));
}

#[tokio::test]
async fn an_interrupted_read_runs_again_and_an_interrupted_write_does_not() {
    for (effect, runs) in [(Effect::Read, 2), (Effect::Write, 1)] {
        let ((_folder, store), journal) = (temporary_store(), Journal::default());
        let attempts = journal.clone();
        let tool = Tool::new("slow", "", move |_: Nothing, _| {
            attempts.write("attempt");
            let is_first = attempts.entries().len() == 1;
            async move { if is_first { pending().await } else { Ok(ToolOutput::text("done")) } }
        });
        let tool = tool.effect(effect);
        let builder = || Run::builder("test", "t").store(&store);
        let run = builder().start().unwrap();
        let id = run.id().clone();
        abandon_when(|| journal.entries().len() == 1, call(&run, tool.clone(), json!({}))).await;
        drop(run);

        let record = call(&builder().resume(&id).unwrap(), tool, json!({})).await;
        assert_eq!(journal.entries().len(), runs);
        assert_eq!(record.output.content.contains("may or may not"), effect == Effect::Write);
    }
}
