use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use till_agent::{
    Agent, Budget, Effect, Event, Model, Prices, ReplayModel, Reply, Run, ScriptedModel, Stop, Tool,
    ToolOutput, Usage,
};

use crate::support::*;

/// Two steps at once. Each reads its stock, fetches a page and writes a file.
struct Shop {
    stock: [u32; 2],
    /// The step that waits, so that the other finishes first.
    slow_step: usize,
    journal: Journal,
}

impl Shop {
    fn new(stock: [u32; 2], slow_step: usize) -> Self {
        Self { stock, slow_step, journal: Journal::default() }
    }

    async fn step(&self, run: &Run, model: Arc<dyn Model>, step: usize) -> Result<String, Stop> {
        let span = run.span().child(format!("step-{step}"));
        if step == self.slow_step {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        let (units, journal) = (self.stock[step], self.journal.clone());
        let stock = Tool::new("stock", "", move |_: Nothing, _| async move {
            Ok(ToolOutput::text(format!("{units} units")))
        });
        let fetch = Tool::new("fetch", "", move |_: Nothing, _| {
            journal.write("network");
            async { Ok(ToolOutput::text("page")) }
        });
        let tools = [stock, fetch.effect(Effect::External), self.journal.export()];
        Agent::new("Step", model).tools(tools).run(&span, "go").await.outcome
    }

    async fn work(&self, run: &Run, model: Arc<dyn Model>) -> [Result<String, Stop>; 2] {
        let answers = tokio::join!(self.step(run, model.clone(), 0), self.step(run, model, 1));
        run.finish("answered", Value::Null).expect("a writable store");
        answers.into()
    }

    async fn replay(&self, recording: &[Event]) -> (Run, [Result<String, Stop>; 2]) {
        let run = Run::builder("replay", "t").replay(recording).expect("a recording");
        let answers = self.work(&run, Arc::new(ReplayModel::new("scripted"))).await;
        (run, answers)
    }
}

fn paid_model() -> Arc<ScriptedModel> {
    let calls =
        Reply::call("stock", json!({})).and_call("fetch", json!({})).and_call("export", json!({"file": "f"}));
    Arc::new(turns([calls]).usage(Usage::new(100, 10)).prices(Prices::new(1.0, 0.0)))
}

async fn record(budget: Budget) -> (Vec<Event>, [Result<String, Stop>; 2]) {
    let (_folder, store) = temporary_store();
    let run = Run::builder("ask", "t").budget(budget).store(&store).start().expect("a writable store");
    let answers = Shop::new([10, 20], 0).work(&run, paid_model()).await;
    (store.events(run.id()).expect("a readable store"), answers)
}

#[tokio::test]
async fn a_replay_of_parallel_agents_is_free_offline_and_writes_nothing() {
    let (recording, _) = record(Budget::default()).await;
    let shop = Shop::new([10, 20], 1);
    let (run, answers) = shop.replay(&recording).await;

    assert_eq!(answers, [Ok("10 units | page | wrote f".into()), Ok("20 units | page | wrote f".into())]);
    assert_eq!(run.first_difference(), None);
    assert!(shop.journal.entries().is_empty());
    let total = run.totals().total;
    assert_eq!((total.model_calls, total.usage, total.cost_usd), (0, Usage::default(), Some(0.0)));
}

#[tokio::test]
async fn changed_data_points_to_the_first_difference_in_the_recordings_order() {
    let (recording, _) = record(Budget::default()).await;
    let (run, answers) = Shop::new([11, 21], 1).replay(&recording).await;

    let difference = run.first_difference().unwrap();
    assert_eq!(difference.span, "run/step-1/Step/tool:stock");
    assert_eq!(difference.what, "the result of `stock` (/output/content)");
    assert_eq!(
        (difference.recorded.as_str(), difference.replayed.as_str()),
        (r#""20 units""#, r#""21 units""#)
    );
    assert!(
        answers.iter().all(|answer| matches!(answer, Err(Stop::Diverged(_)))),
        "no stale answer is given"
    );
}

#[tokio::test]
async fn a_run_that_its_budget_stopped_replays_the_same() {
    for budget in [Budget::default().turns(3), Budget::default().fan_out(1)] {
        let (recording, recorded) = record(budget).await;
        assert!(matches!(recorded[0], Err(Stop::Budget(_))));
        let (run, answers) = Shop::new([10, 20], 1).replay(&recording).await;
        assert_eq!((answers, run.first_difference()), (recorded, None));
    }
}

#[tokio::test]
async fn calls_left_out_or_added_and_another_outcome_are_differences() {
    let original = Run::in_memory("t");
    call(&original, add(), json!({"a": 1, "b": 1})).await;
    original.finish("answered", Value::Null).unwrap();

    for (calls, outcome, expected) in [
        (0, "answered", "it was made and is now left out"),
        (2, "answered", "it was not made and is now made"),
        (1, "blocked", "it was answered and is now blocked"),
    ] {
        let run = Run::builder("replay", "t").replay(&original.events()).unwrap();
        for _ in 0..calls {
            call(&run, add(), json!({"a": 1, "b": 1})).await;
        }
        run.finish(outcome, Value::Null).unwrap();
        let difference = run.first_difference().unwrap().to_string();
        assert!(difference.ends_with(expected), "{difference}");
    }
}

#[tokio::test]
async fn a_replay_reaches_inside_an_agent_that_is_a_tool() {
    let team =
        |units: u32| {
            let stock = Tool::new("stock", "", move |_: Nothing, _| async move {
                Ok(ToolOutput::text(units.to_string()))
            });
            let helper = Agent::new("helper", Arc::new(turns([Reply::call("stock", json!({}))]))).tool(stock);
            Agent::new("Lead", Arc::new(turns([Reply::call("helper", json!({"task": "count"}))])))
                .tool(helper.into_tool(""))
        };
    let original = Run::in_memory("t");
    team(1).run(original.span(), "go").await;

    for (units, place) in [(1, None), (2, Some("run/Lead/tool:helper/helper/tool:stock".to_owned()))] {
        let run = Run::builder("replay", "t").replay(&original.events()).unwrap();
        team(units).run(run.span(), "go").await;
        assert_eq!(run.first_difference().map(|difference| difference.span), place);
    }
}
