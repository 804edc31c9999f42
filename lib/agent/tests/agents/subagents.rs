use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use till_agent::{Agent, EventKind, Reply, Run, ScriptedModel, Stop, ToolStatus, run_parallel};

use crate::support::*;

#[tokio::test]
async fn parallel_agents_overlap_and_keep_their_own_prompts_and_outcomes() {
    let echo =
        ScriptedModel::from_fn(|request| Reply::text(format!("{} {}", request.system, request.prompt())));
    let echo = Arc::new(echo.delay(Duration::from_millis(20)));
    let (north, south) =
        (Agent::new("N", echo.clone()).system("north"), Agent::new("S", echo).system("south"));
    let broken = Agent::new("Broken", script([]));
    let run = Run::in_memory("t");
    let span = run.span().clone();

    let work = async move {
        run_parallel(&span, [(&north, "1"), (&south, "2"), (&north, "3"), (&broken, "4")]).await
    };
    let results = tokio::spawn(work).await.unwrap();

    let answers: Vec<_> = results.iter().filter_map(|result| result.outcome.as_deref().ok()).collect();
    assert_eq!(answers, ["north 1", "south 2", "north 3"]);
    assert!(matches!(results[3].outcome, Err(Stop::Model(_))));
    let before_any_reply: Vec<_> = run
        .events()
        .into_iter()
        .take_while(|event| !matches!(event.kind, EventKind::ModelFinished { .. }))
        .filter(|event| matches!(event.kind, EventKind::ModelStarted { .. }))
        .map(|event| event.span)
        .collect();
    assert_eq!(before_any_reply, ["run/N/model", "run/S/model", "run/N#2/model", "run/Broken/model"]);
}

#[tokio::test]
async fn an_agent_as_a_tool_works_alone_and_cannot_spawn_another() {
    let deeper_model = script([Reply::text("never asked")]);
    let deeper = Agent::new("deeper", deeper_model.clone()).into_tool("");
    let helper_model = Arc::new(turns([Reply::call("deeper", json!({"task": "x"})), call_add(2, 2)]));
    let helper = Agent::new("sum helper", helper_model.clone()).tools([add(), deeper]).into_tool("Adds.");
    let lead_model = Arc::new(turns([Reply::call("sum_helper", json!({"task": "2 + 2"}))]));
    let run = Run::in_memory("t");

    let result = Agent::new("Lead", lead_model).tool(helper).run(run.span(), "private context").await;

    assert_eq!((result.outcome, result.calls[0].status), (Ok("4".into()), ToolStatus::Ok));
    assert!(deeper_model.requests().is_empty());
    let first = &helper_model.requests()[0];
    assert_eq!((first.messages.len(), first.prompt(), first.tools.len()), (1, "2 + 2", 1));
    let calls: Vec<_> =
        run.totals().agents.into_iter().map(|own| (own.agent, own.totals.model_calls)).collect();
    assert_eq!(calls, [("Lead".into(), 2), ("sum helper".into(), 3)]);
}
