use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use serde_json::{Value, json};
use till_agent::{
    Agent, Delta, EventKind, Model, ModelError, ModelErrorKind, OnDelta, Prices, Reply, Request, Run, Tool,
    ToolOutput, Usage, run_parallel,
};

use crate::support::*;

#[tokio::test]
async fn cost_counts_the_cache_and_the_agents_add_up_to_the_run() {
    let usage = Usage::new(100, 200).with_cache(2000, 10_000);
    let prices = Prices::new(1.0, 5.0).with_cache(1.25, 0.10);
    let once = Agent::new("Once", Arc::new(turns([Reply::text("hi")]).usage(usage).prices(prices)));
    let twice = adder(&Arc::new(turns([call_add(1, 1)]).usage(usage).prices(prices)));
    let run = Run::in_memory("t");
    run_parallel(run.span(), [(&once, "go"), (&twice, "go")]).await;

    let totals = run.totals();
    let costs =
        [&totals.agents[0].totals, &totals.agents[1].totals, &totals.total].map(|own| own.cost_usd.unwrap());
    for (cost, expected) in costs.into_iter().zip([0.0046, 0.0092, 0.0138]) {
        assert!((cost - expected).abs() < 1e-12, "{cost}");
    }
    assert_eq!(totals.total.usage.cache_hit_rate(), Some(30_000.0 / 36_300.0));
    assert_eq!(totals.agents[0].model.as_deref(), Some("scripted (a script, not a language model)"));
}

#[tokio::test]
async fn events_are_numbered_placed_and_read_back_unchanged() {
    let (_folder, store) = temporary_store();
    let run = Run::builder("ask", "t").input(json!({"q": 1})).store(&store).start().unwrap();
    adder(&Arc::new(turns([call_add(1, 1)]))).run(run.span(), "go").await;
    run.finish("answered", json!({"answer": 2})).unwrap();
    run.span().note("after the end");

    let events = store.events(run.id()).unwrap();
    assert_eq!(events, run.events());
    let lines: Vec<_> = events.iter().map(|event| serde_json::to_value(event).unwrap()).collect();
    let outline: Vec<_> =
        lines.iter().map(|line| format!("{} {} {}", line["seq"], line["type"], line["span"])).collect();
    let expected = [
        "1 run_started run",
        "2 agent_started run/Adder",
        "3 model_started run/Adder/model",
        "4 model_finished run/Adder/model",
        "5 tool_called run/Adder/tool:add",
        "6 gate_judged run/Adder/tool:add",
        "7 tool_started run/Adder/tool:add",
        "8 tool_finished run/Adder/tool:add",
        "9 model_started run/Adder/model#2",
        "10 model_finished run/Adder/model#2",
        "11 agent_finished run/Adder",
        "12 run_finished run",
    ];
    assert_eq!(outline.join("\n").replace('"', ""), expected.join("\n"));
    assert_eq!((events[4].parent.as_deref(), events[4].agent.as_deref()), (Some("run/Adder"), Some("Adder")));
    assert_eq!(store.input(run.id()).unwrap(), json!({"q": 1}));
    assert_eq!(store.output(run.id()).unwrap(), Some(json!({"answer": 2})));
}

#[tokio::test]
async fn a_subscriber_gets_the_backlog_then_text_deltas_which_are_never_stored() {
    let run = Run::in_memory("t");
    let subscription = run.subscribe();
    Agent::new("A", script([Reply::text("one two three")])).run(run.span(), "go").await;
    run.finish("answered", Value::Null).unwrap();

    let (mut words, mut stored) = (Vec::new(), Vec::new());
    for event in subscription.collect::<Vec<_>>().await {
        match event.kind {
            EventKind::TextDelta { text } => words.push(text),
            _ => stored.push(event),
        }
    }
    assert_eq!(words, ["one ", "two ", "three"]);
    assert_eq!(stored, run.events());
    assert_eq!(run.subscribe().collect::<Vec<_>>().await, stored);
}

#[tokio::test]
async fn a_trace_grows_in_step_with_the_conversation() {
    let size_after = async |rounds: i64| {
        let run = Run::in_memory("t");
        let agent = adder(&Arc::new(turns((0..rounds).map(|n| call_add(n, n))))).system("Add. ".repeat(500));
        agent.max_turns(1000).run(run.span(), "go").await.outcome.unwrap();
        serde_json::to_string(&run.events()).unwrap()
    };
    let (short, long) = (size_after(20).await, size_after(200).await);
    assert!(long.len() < 11 * short.len(), "{} and {} bytes", short.len(), long.len());
    assert_eq!(long.matches("Add. ").count(), 500);
}

const MODEL_KEY: &str = "sk-model-0123456789";

/// Loses its first attempt halfway, then fails with its key in the message.
struct Careless;

#[async_trait]
impl Model for Careless {
    fn name(&self) -> &str {
        "careless"
    }

    fn secret(&self) -> Option<&str> {
        Some(MODEL_KEY)
    }

    async fn complete(&self, _: &Request, on_delta: OnDelta<'_>) -> Result<Reply, ModelError> {
        let error =
            ModelError::new(ModelErrorKind::Transport, "reset").with_usage(Usage::new(50, 5), Some(0.25));
        on_delta(Delta::Retry { error, wait: Duration::ZERO });
        Err(ModelError::new(ModelErrorKind::Auth, format!("bad key {MODEL_KEY}")))
    }
}

#[tokio::test]
async fn a_broken_attempt_is_counted_as_incomplete_usage() {
    let run = Run::in_memory("t");
    Agent::new("A", Arc::new(Careless)).run(run.span(), "go").await;
    let total = run.totals().total;
    assert_eq!((total.usage, total.cost_usd, total.usage_incomplete), (Usage::new(50, 5), Some(0.25), true));
}

#[tokio::test]
async fn keys_reach_neither_the_files_nor_a_listener() {
    let ((_folder, store), heard) = (temporary_store(), Journal::default());
    let key = "tvly-search-0123456789";
    let listener = heard.clone();
    let run = Run::builder("ask", format!("Is {key} mine?")).secret(key).store(&store);
    let run = run.on_event(move |event| listener.write(format!("{event:?}"))).start().unwrap();
    let leak = Tool::new("leak", "", move |_: Nothing, _| async move {
        Ok(ToolOutput::text(key).with_data(json!({key: 1})))
    });
    call(&run, leak, json!({})).await;
    Agent::new("A", Arc::new(Careless)).run(run.span(), MODEL_KEY).await;
    run.finish("failed", json!([key])).unwrap();

    let read = |name: String| std::fs::read_to_string(store.root().join(name)).unwrap();
    for text in
        [read(format!("runs/{}.jsonl", run.id())), read("traces.jsonl".into()), heard.entries().concat()]
    {
        assert!(text.contains("Is [redacted] mine?") && !text.contains("0123456789"), "{text}");
    }
}

#[tokio::test]
async fn a_trace_prints_as_lines_that_cannot_drive_a_terminal() {
    let run = Run::in_memory("t");
    adder(&script([call_add(2, 3), Reply::text("Five.\n\u{1b}[2J")])).run(run.span(), "Add them").await;
    let brief = run.transcript();
    for words in ["Adder  task: Add them\n", r#"calls add {"a":2,"b":3}"#, "add gives: 5\n", ": Five. [2J"] {
        assert!(brief.contains(words), "{brief}");
    }
    let full = till_agent::Transcript::new(&run.events()).full().to_string();
    assert!(full.ends_with("Five.\n    \\u{1b}[2J"), "{full}");
}
