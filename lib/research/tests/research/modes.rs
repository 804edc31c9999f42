//! Each mode from topic to report, over loopback search and pages.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use serde_json::json;
use till_agent::{
    Budget, CancellationToken, Event, EventKind, ModelError, ModelErrorKind, Reply, RunTotals, ScriptedModel,
};
use till_research::{Assignment, Mode, Models, Outcome, SearchEngine};
use tokio::sync::Barrier;

use crate::support::*;

const PARTS: [&str; 4] = ["Executive summary", "Key findings", "Different perspectives", "Conclusions"];

fn model_users(events: &[Event]) -> BTreeSet<String> {
    RunTotals::of(events)
        .agents
        .into_iter()
        .filter(|agent| agent.totals.model_calls > 0)
        .map(|agent| agent.agent)
        .collect()
}

#[tokio::test]
async fn every_mode_writes_a_cited_report_with_its_own_agents() {
    let (research, site) = research_with(scripted(honest)).await;
    let three = "researcher-1 researcher-2 researcher-3";
    for (mode, facts, agents) in [
        (Mode::Basic, 1, "researcher-1".to_owned()),
        (Mode::Team, 3, format!("lead {three} writer")),
        (Mode::PlanReflect, 4, format!("planner {three} writer reflector researcher-correction")),
        (Mode::TeamPlanReflect, 4, format!("planner {three} writer reflector researcher-correction")),
        (Mode::Supervised, 3, format!("planner {three} writer")),
    ] {
        let (report, events) = run(&research, TOPIC, mode).await;
        assert_eq!(report.outcome, Outcome::Reported, "{mode}: {:?}", report.message);
        assert_eq!(model_users(&events), agents.split(' ').map(str::to_owned).collect(), "{mode}");
        let process: &[&str] = if facts == 4 { &["Plan", "Reflection notes", "Run figures"] } else { &[] };
        assert_eq!(headings(&report), [&PARTS[..], process, &["Sources"]].concat(), "{mode}");
        assert_eq!(report.sources.len(), facts, "{mode}");
        for (number, (name, fact)) in (1..).zip(&FACTS[..facts]) {
            assert!(report.markdown.contains(&format!("\n{fact} [{number}]\n")), "{}", report.markdown);
            assert!(report.markdown.contains(&format!("\n{number}. [All about {name}]({site}/{name})\n")));
        }
        assert!(report.markdown.contains("a script, not a language model"));
        assert!(!report.markdown.contains("30%"), "a reflection's own figure was printed");
        assert_eq!(
            report.turns,
            events.iter().filter(|event| matches!(event.kind, EventKind::ModelFinished { .. })).count()
                as u64
        );
    }
}

/// No page is served until three researchers wait for one, so researchers who took turns would get none.
#[tokio::test]
async fn parallel_researchers_overlap_in_time() {
    for mode in [Mode::Team, Mode::TeamPlanReflect, Mode::Supervised] {
        let barrier = Arc::new(Barrier::new(3));
        let meet = from_fn(move |request: Request, next: Next| {
            let barrier = Arc::clone(&barrier);
            async move {
                if request.uri().path() != "/refunds" {
                    barrier.wait().await;
                }
                next.run(request).await
            }
        });
        let (search, _) = searxng_for(pages().layer(meet)).await;
        let research = on_web(vec![SearchEngine::searxng(&search).unwrap()], scripted(honest));
        let (report, _) = run(&research, TOPIC, mode).await;
        assert!(FACTS[..3].iter().all(|(_, fact)| report.markdown.contains(fact)), "{mode}: {report:?}");
    }
}

#[tokio::test]
async fn plan_reflect_plans_cheaply_and_researches_step_by_step() {
    let [strong, cheap] = [(); 2].map(|()| Arc::new(ScriptedModel::from_fn(honest)));
    let (research, _) = research_with(Models::new(strong.clone()).cheap(cheap.clone())).await;
    let (_, events) = run(&research, TOPIC, Mode::PlanReflect).await;
    let cheap = cheap.requests();
    assert!(cheap.len() == 2 && wants(&cheap[0], "steps") && wants(&cheap[1], "notes"));
    let second = strong
        .requests()
        .into_iter()
        .find(|request| task(request).contains("Question: What about delivery"))
        .unwrap();
    assert!(task(&second).contains(FACTS[0].1), "a step starts from what the one before found");
    assert_eq!(stages(&events, "reflect").len(), 1);
}

#[tokio::test]
async fn the_supervised_planner_keeps_the_plan_that_covers_the_topic() {
    let (research, _) = research_with(scripted(honest)).await;
    let (report, _) = run(&research, TOPIC, Mode::Supervised).await;
    assert_eq!(report.plan, ["What about returns?", "What about delivery?", "What about packaging?"]);
}

#[tokio::test]
async fn at_its_turn_limit_a_last_pass_writes_from_what_was_read() {
    let restless = |request: &till_agent::Request| match request.turn() {
        2 if !request.tools.is_empty() => Reply::call("summarize_text", json!({ "text": "One. Two." })),
        turn @ 3.. => Reply::call("web_search", json!({ "query": format!("more {turn}") })),
        _ => honest(request),
    };
    let (research, _) = research_with(scripted(restless)).await;
    let (report, events) = run(&research, "returns", Mode::Basic).await;
    assert!(outputs(&events, "save_to_report").is_empty());
    assert!(outputs(&events, "summarize_text")[0].ends_with("One. Two."));
    assert_eq!(report.outcome, Outcome::Reported);
    assert_eq!(report.citations[0].quote, FACTS[0].1);
}

#[tokio::test]
async fn a_model_that_answers_from_memory_is_made_to_read() {
    let lazy = |request: &till_agent::Request| {
        if request.tools.is_empty() { honest(request) } else { Reply::text("Returns fell 50%.") }
    };
    let (research, _) = research_with(scripted(lazy)).await;
    let (report, _) = run(&research, "returns", Mode::Basic).await;
    assert!(report.markdown.contains(FACTS[0].1) && !report.markdown.contains("50%"));
}

#[tokio::test]
async fn a_spent_budget_keeps_what_has_passed() {
    let (research, _) = research_with(scripted(honest)).await;
    let (report, _) = run(&research.clone().budget(Budget::default().turns(3)), "returns", Mode::Basic).await;
    assert_eq!((report.outcome, report.turns), (Outcome::Partial, 3));
    assert!(report.markdown.contains("This report is incomplete") && report.markdown.contains(FACTS[0].1));

    let (report, _) = run(&research.budget(Budget::default().turns(1)), "returns", Mode::Basic).await;
    assert_eq!((report.outcome, report.markdown.as_str()), (Outcome::Stopped, ""));
}

#[tokio::test]
async fn a_cancelled_run_and_a_failed_model_each_say_so() {
    let (research, _) = research_with(scripted(honest)).await;
    let stop = CancellationToken::new();
    stop.cancel();
    let report = research
        .start(Assignment::new(TOPIC, Mode::Team).unwrap(), |run| run.cancel_token(stop))
        .unwrap()
        .report()
        .await;
    assert_eq!((report.outcome, report.turns), (Outcome::Stopped, 0));

    let broken =
        Arc::new(ScriptedModel::try_from_fn(|_| Err(ModelError::new(ModelErrorKind::Quota, "no credit"))));
    let (research, _) = research_with(Models::new(broken.clone())).await;
    let (report, _) = run(&research, TOPIC, Mode::Supervised).await;
    assert_eq!(
        (report.outcome, report.message.as_deref()),
        (Outcome::Failed, Some("There is no report: no credit."))
    );
    assert_eq!(broken.requests().len(), 1);
}

#[tokio::test]
async fn faithfulness_is_labelled_as_a_models_judgement() {
    let verdicts = json!({ "verdicts": (1..=3).map(|claim| json!({ "claim": claim, "faithful": claim != 3 })).collect::<Vec<_>>() });
    let judge = Arc::new(ScriptedModel::new([Reply::json(json!({ "verdicts": [] })), Reply::json(verdicts)]));
    let (research, _) = research_with(scripted(honest).faithfulness(judge)).await;
    let (report, _) = run(&research, "returns", Mode::Basic).await;
    assert!(
        report.markdown.contains("This is a model's judgement, not a check")
            && report.markdown.contains("2 of 3 claims")
    );
    assert_eq!(report.faithfulness.unwrap().doubted, [FACTS[0].1]);
}
