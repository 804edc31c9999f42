//! Queries and drafts that a capable model wrote for Online Retail II, and labelled itself.
//!
//! The scripted reviewers approve anything, so whatever is sent back was sent back by code. A false draft with
//! `judge_reads` is one that code cannot be certain of, and those are the facts that show it false.

use serde::Deserialize;
use serde_json::{Value, json};
use till_agent::Reply;
use till_analyst::{Answer, Outcome};
use till_retail::Dataset;

use crate::support::*;

#[derive(Deserialize)]
struct Case {
    kind: String,
    question: String,
    queries: Value,
    draft: Option<String>,
    #[serde(default)]
    judge_reads: Vec<String>,
}

fn cases(kind: &str) -> Vec<Case> {
    let all = include_str!("model-written.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Case>(line).expect("a case"));
    all.filter(|case| case.kind == kind).collect()
}

async fn play(case: &Case, dataset: &Dataset) -> (Answer, Team) {
    let draft = case.draft.as_deref().unwrap_or("The tables show it.");
    let team = Team::playing([Reply::call("query", json!({"queries": case.queries})), finish(draft)]);
    (Shop::with(dataset.clone()).agents(&team).ask(case.question.as_str()).await, team)
}

async fn get_through(cases: &[Case], dataset: &Dataset) {
    let mut stopped = Vec::new();
    for case in cases {
        let (answer, team) = play(case, dataset).await;
        if answer.revisions > 0 || !matches!(answer.outcome, Outcome::Answered | Outcome::NoData) {
            let last = team.data.requests().pop().expect("a request");
            stopped.push(format!(
                "{}: {:?} {:?}",
                case.question,
                last.prompt().lines().last(),
                last.tool_results()
            ));
        }
    }
    assert!(stopped.is_empty(), "{stopped:#?}");
}

#[tokio::test]
async fn sound_queries_get_through_on_the_sample() {
    // The sample's products have other codes.
    let mut sound = cases("sound_query");
    sound.retain(|case| !case.queries.to_string().contains("85123A") && !case.question.contains("EU"));
    assert_eq!(sound.len(), 6);
    get_through(&sound, &till_retail::sample::dataset()).await;
}

#[tokio::test]
#[ignore = "needs Online Retail II"]
async fn real_data_sound_queries_and_true_drafts_get_through() {
    let (sound, drafts) = (cases("sound_query"), cases("true_draft"));
    assert_eq!((sound.len(), drafts.len()), (9, 8));
    get_through(&sound, &REAL).await;
    get_through(&drafts, &REAL).await;
}

#[tokio::test]
#[ignore = "needs Online Retail II"]
async fn real_data_false_drafts_are_stopped_or_reach_the_judge_with_the_facts() {
    let drafts = cases("false_draft");
    assert_eq!(drafts.len(), 8);
    for case in drafts {
        let (answer, team) = play(&case, &REAL).await;
        assert_eq!(answer.revisions > 0, case.judge_reads.is_empty(), "{:?}", case.draft);
        let request = team.judge.requests().remove(0);
        let read = format!("{} {}", request.system, request.prompt());
        assert!(case.judge_reads.iter().all(|fact| read.contains(fact)), "{:?} in {read}", case.judge_reads);
    }
}
