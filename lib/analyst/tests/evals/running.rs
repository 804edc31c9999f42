use std::sync::Arc;

use serde_json::json;
use till_agent::{Reply, Request, ScriptedModel, Usage};
use till_analyst::evals::{
    Baseline, Eval, EvalError, EvalOptions, EvalReport, EvalStore, GoldenSet, Regression, Verdict,
};
use till_analyst::{Analyst, Home, Models, Role, Settings};

use crate::{analyst, set};

fn options(change: impl FnOnce(&mut EvalOptions)) -> EvalOptions {
    let mut options = EvalOptions::default();
    change(&mut options);
    options
}

fn sample() -> GoldenSet {
    GoldenSet::named(&Home::in_memory(), "sample").expect("a shipped set")
}

async fn run(analyst: &Analyst, golden: &GoldenSet, options: EvalOptions) -> EvalReport {
    Eval::new(analyst, golden, options).expect("a valid eval").run(|_| {}).await
}

/// Twenty right cases that need no reader.
async fn twenty(home: Home) -> EvalReport {
    let case =
        |id: usize| json!({"id": id.to_string(), "turns": [{"metrics": ["orders"]}], "expect": "answer"});
    run(&analyst(home), &set(&(0..20).map(case).collect::<Vec<_>>()).expect("cases"), EvalOptions::default())
        .await
}

#[tokio::test]
async fn filters_pick_the_first_cases_of_each_kind_and_repeats_do_not_narrow_the_interval() {
    let analyst = analyst(Home::in_memory());
    let first_two = |repeats| {
        options(|o| {
            (o.kinds, o.first, o.repeats) = (vec!["ranking".into(), "total".into()], Some(2), repeats)
        })
    };
    let (once, thrice) =
        (run(&analyst, &sample(), first_two(1)).await, run(&analyst, &sample(), first_two(3)).await);
    let ids: Vec<_> = once.cases.iter().map(|case| case.id.as_str()).collect();
    assert_eq!(ids, ["total-revenue", "total-turnover-2010", "top5-countries-2010", "top5-countries-2011"]);
    assert_eq!(
        (thrice.summary.score.total(), thrice.summary.score.interval),
        (12, once.summary.score.interval)
    );

    assert_eq!(Eval::new(&analyst, &sample(), options(|o| o.sample = Some(7))).unwrap().attempts(), 7);
    let unknown = Eval::new(&analyst, &sample(), options(|o| o.kinds = vec!["totals".into()])).err().unwrap();
    assert!(unknown.to_string().contains("choose from: total, ranking"));
    assert!(matches!(
        Eval::new(&analyst, &sample(), options(|o| o.concurrency = 0)),
        Err(EvalError::Options(_))
    ));
}

#[tokio::test]
async fn a_cancelled_eval_keeps_what_had_finished() {
    let options = EvalOptions::default();
    let cancel = options.cancel.clone();
    let report =
        Eval::new(&analyst(Home::in_memory()), &sample(), options).unwrap().run(|_| cancel.cancel()).await;
    assert_eq!((report.summary.cancelled, report.cases.len()), (true, 1));
}

#[tokio::test]
async fn a_scripted_teams_false_text_shows_only_with_the_checks_off() {
    let script = |reply: fn(&Request) -> Reply| {
        let mut usage = Usage::default();
        (usage.input_tokens, usage.cache_read_tokens) = (100, 300);
        Arc::new(ScriptedModel::from_fn(reply).usage(usage))
    };
    let data = script(|request| match request.turn() > 0 || request.prompt().contains("sent back") {
        true => Reply::text("Revenue was {q1.1.revenue}, from 987,654 orders."),
        false => Reply::call("query", json!({"queries": [{"metrics": ["revenue"]}]})),
    });
    let planner = script(|_| {
        Reply::json(json!({"action": "query", "steps": [{"task": "Revenue", "after": []}], "message": ""}))
    });
    let reviewer = script(|_| Reply::json(json!({"approved": true, "reason": ""})));
    let mut settings = Settings::default();
    settings.models = Some(Models::all(reviewer).with(Role::Planner, planner).with(Role::DataAgent, data));
    let twice = || options(|o| (o.ids, o.repeats) = (vec!["total-revenue".into()], 2));

    let checked =
        run(&analyst(Home::in_memory()).with_settings(settings.clone()), &sample(), twice()).await.summary;
    assert_eq!((checked.score.right, checked.metrics.faulty_prose), (2, 0));

    settings.stages.checks = false;
    let metrics =
        run(&analyst(Home::in_memory()).with_settings(settings), &sample(), twice()).await.summary.metrics;
    assert_eq!(
        (metrics.faulty_prose, metrics.judge_pass_rate, metrics.trajectory),
        (2, Some(1.0), Some(1.0))
    );
    assert_eq!((metrics.cache_hit_rate_cold, metrics.cache_hit_rate_warm), (Some(0.75), Some(0.75)));
    // Plan, query, draft, Critic and Judge. The query and the draft are one agent's.
    assert_eq!((metrics.model_calls_per_question, metrics.delegations_per_question), (Some(5.0), Some(4.0)));
}

#[tokio::test]
async fn a_baseline_fails_on_a_drop_beyond_the_tolerance_or_a_new_wrong_answer() {
    let mut report = twenty(Home::in_memory()).await;
    report.cases[0].verdict = Verdict::Wrong;
    let folder = tempfile::tempdir().unwrap();
    Baseline::from(&report).save(&folder.path().join("baseline.json")).unwrap();
    let baseline = Baseline::load(&folder.path().join("baseline.json")).unwrap();

    report.cases[1].verdict = Verdict::Missed;
    assert_eq!(baseline.regressions(&report, 0.05).unwrap(), []);
    report.cases[2].verdict = Verdict::Missed;
    assert_eq!(
        baseline.regressions(&report, 0.05).unwrap(),
        [Regression::Drop { before: 0.95, after: 0.85 }]
    );
    report.cases[2].verdict = Verdict::Wrong;
    assert_eq!(baseline.regressions(&report, 1.0).unwrap(), [Regression::NewlyWrong { id: "2".into() }]);

    report.cases.iter_mut().for_each(|case| case.id.push('x'));
    assert!(matches!(baseline.regressions(&report, 0.05), Err(EvalError::OtherBaseline(_))));
}

#[tokio::test]
async fn reports_are_stored_and_memory_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let store = EvalStore::new(&Home::at(folder.path()));
    let report = twenty(Home::at(folder.path())).await;
    store.save(&report).unwrap();
    std::fs::write(folder.path().join("traces/evals/torn.summary.json"), "{").unwrap();
    assert_eq!(store.load(&report.summary.id).unwrap(), report);
    assert!(matches!(store.load(&format!("../evals/{}", report.summary.id)), Err(EvalError::Unknown { .. })));
    assert_eq!(store.list(), [report.summary]);
    assert!(!folder.path().join("memory").exists());
}
