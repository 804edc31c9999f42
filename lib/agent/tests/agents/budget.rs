use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::{Value, json};
use till_agent::{
    Agent, Budget, Effect, EventKind, Limit, Model, ModelError, ModelErrorKind, OnDelta, Prices, Reply,
    Request, Run, ScriptedModel, Stop, Tool, ToolOutput, ToolStatus, Usage, run_parallel,
};

use crate::support::*;

fn run_on(budget: Budget) -> Run {
    Run::builder("test", "t").budget(budget).start().expect("a run in memory")
}

/// Each reply takes 1,000 tokens at $10 a million: one cent.
fn one_cent_a_call() -> Arc<ScriptedModel> {
    let model = ScriptedModel::from_fn(|_| Reply::text("done"))
        .usage(Usage::new(0, 1000))
        .prices(Prices::new(0.0, 10.0));
    Arc::new(model.delay(Duration::from_millis(2)))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hundred_parallel_steps_cannot_overspend() {
    let limits = [
        (Budget::default().cost_usd(0.051), Limit::CostUsd(0.051)),
        (Budget::default().tokens(5100), Limit::Tokens(5100)),
        (Budget::default().turns(5), Limit::Turns(5)),
        (Budget::default().fan_out(5), Limit::FanOut(5)),
    ];
    for (budget, limit) in limits {
        let (run, model) = (run_on(budget), one_cent_a_call());
        let steps = (0..100).map(|step| {
            let (agent, span) =
                (Agent::new("Step", model.clone()).max_tokens(1000), run.span().child(step.to_string()));
            tokio::spawn(async move { agent.run(&span, "go").await.outcome })
        });
        let outcomes = futures::future::try_join_all(steps).await.unwrap();

        assert_eq!(model.requests().len(), 5, "{limit}");
        assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 5);
        assert_eq!(outcomes.iter().filter(|outcome| **outcome == Err(Stop::Budget(limit))).count(), 95);
        assert!((run.totals().total.cost_usd.unwrap() - 0.05).abs() < 1e-9);
    }
}

#[tokio::test]
async fn a_small_budget_shortens_the_reply_instead_of_refusing_the_call() {
    let model = one_cent_a_call();
    let result =
        Agent::new("A", model.clone()).run(run_on(Budget::default().cost_usd(0.02)).span(), "go").await;
    assert!(result.outcome.is_ok());
    assert_eq!(model.requests()[0].max_tokens, 2000);
}

#[tokio::test]
async fn a_prompt_that_the_budget_cannot_cover_is_never_sent() {
    let model = one_cent_a_call();
    let run = run_on(Budget::default().tokens(1000));
    let result = Agent::new("A", model.clone()).run(run.span(), "word ".repeat(2000)).await;
    assert_eq!((result.outcome, model.requests().len()), (Err(Stop::Budget(Limit::Tokens(1000))), 0));
}

#[tokio::test]
async fn parallel_calls_wait_their_turn() {
    let (run, agent) = (run_on(Budget::default().parallel_calls(2)), Agent::new("A", one_cent_a_call()));
    let results = run_parallel(run.span(), [(&agent, "go"); 7]).await;
    assert!(results.iter().all(|result| result.outcome.is_ok()));
    let in_flight = run.events().into_iter().scan(0, |open, event| {
        *open += i32::from(matches!(event.kind, EventKind::ModelStarted { .. }));
        *open -= i32::from(matches!(event.kind, EventKind::ModelFinished { .. }));
        Some(*open)
    });
    assert_eq!(in_flight.max(), Some(2));
}

/// Reports neither usage nor a price.
struct Secretive;

#[async_trait]
impl Model for Secretive {
    fn name(&self) -> &str {
        "secretive"
    }

    async fn complete(&self, _: &Request, _: OnDelta<'_>) -> Result<Reply, ModelError> {
        Ok(Reply::text("word ".repeat(600)))
    }
}

#[tokio::test]
async fn unknown_usage_and_prices_are_not_zero() {
    let run = run_on(Budget::default().cost_usd(1.0).tokens(2100));
    let agent = Agent::new("A", Arc::new(Secretive));
    let results = run_parallel(run.span(), [(&agent, "go"); 3]).await;

    assert_eq!(results[2].outcome, Err(Stop::Budget(Limit::Tokens(2100))), "estimates are charged");
    let total = run.totals().total;
    assert_eq!((total.cost_usd, total.usage_incomplete), (None, true));
    let warnings =
        count(&run.events(), |kind| matches!(kind, EventKind::Note { text } if text.contains("price")));
    assert_eq!(warnings, 1);
}

#[tokio::test]
async fn time_runs_out_in_the_middle_of_a_call() {
    let model = Arc::new(turns([]).delay(Duration::from_secs(3600)));
    let run = run_on(Budget::default().time(Duration::from_millis(30)));
    assert_eq!(adder(&model).run(run.span(), "go").await.outcome, Err(Stop::Budget(Limit::TimeMs(30))));
}

/// Gives up at the request's deadline, as the real clients do.
struct Punctual;

#[async_trait]
impl Model for Punctual {
    fn name(&self) -> &str {
        "punctual"
    }

    async fn complete(&self, request: &Request, _: OnDelta<'_>) -> Result<Reply, ModelError> {
        let deadline = request.deadline.expect("the run has a time limit");
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        Err(ModelError::new(ModelErrorKind::Timeout, "too slow"))
    }
}

#[tokio::test]
async fn a_client_that_meets_the_runs_deadline_ends_on_the_budget() {
    let run = run_on(Budget::default().time(Duration::from_millis(30)));
    let result = Agent::new("A", Arc::new(Punctual)).run(run.span(), "go").await;
    assert_eq!(result.outcome, Err(Stop::Budget(Limit::TimeMs(30))));
}

#[tokio::test]
async fn cancelling_keeps_the_results_so_far_and_the_trace() {
    let (_folder, store) = temporary_store();
    let run = Run::builder("test", "t").store(&store).start().unwrap();
    let agent = adder(&Arc::new(turns([call_add(1, 1), Reply::call("hang", json!({}))]))).tool(hang());
    let cancel = async {
        until(|| count(&run.events(), |kind| matches!(kind, EventKind::ToolStarted { .. })) == 2).await;
        run.cancel();
    };
    let (result, ()) = tokio::join!(agent.run(run.span(), "go"), cancel);
    run.finish("cancelled", Value::Null).unwrap();

    assert_eq!(result.outcome, Err(Stop::Cancelled));
    assert_eq!((result.calls[0].output.content.as_str(), result.calls[1].status), ("2", ToolStatus::Stopped));
    assert_eq!(store.summary(run.id()).unwrap().totals.model_calls, 2);
}

#[tokio::test]
async fn a_write_under_way_is_not_cut_off_by_a_cancellation() {
    let run = Run::in_memory("t");
    let handle = run.clone();
    let write = Tool::new("write", "", move |_: Nothing, _| {
        handle.cancel();
        async {
            tokio::time::sleep(Duration::from_millis(5)).await;
            Ok(ToolOutput::text("whole"))
        }
    });
    let write = write.effect(Effect::Write);
    assert_eq!(call(&run, write.clone(), json!({})).await.output.content, "whole");
    assert_eq!(call(&run, write, json!({})).await.status, ToolStatus::Stopped);
}
