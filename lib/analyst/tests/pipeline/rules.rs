//! The path with no model.

use futures::future::join_all;
use serde_json::json;
use till_agent::StageStatus::{Done, Skipped};
use till_analyst::{Analyst, Answer, Ask, Asked, Home, Outcome, Reader, Settings, Stage};
use till_retail::Query;

use crate::support::{Shop, has_note, rows};

#[tokio::test]
async fn an_answer_has_the_shape_of_the_contract() {
    let answer = Shop::new().rules().ask("Which country had the most revenue in 2010?").await;
    let reply = json!(answer);

    assert_eq!(reply["outcome"], "answered");
    assert_eq!(reply["tables"][0]["id"], "q1");
    assert_eq!(reply["tables"][0]["columns"], json!(["country", "revenue"]));
    assert_eq!(reply["tables"][0]["rows"], json!([["United Kingdom", 1055.0]]));
    let receipt = &answer.receipts[0];
    assert_eq!(
        (&*receipt.text, &*receipt.table, receipt.row, &*receipt.column),
        ("£1,055.00", "q1", 0, "revenue")
    );
    assert_eq!(&answer.answer[receipt.start..receipt.end], "£1,055.00");
    assert_eq!(reply["citations"][0], json!({"id": "revenue", "title": "Revenue"}));
    assert_eq!((&reply["usage"]["model_calls"], &reply["usage"]["cost_usd"]), (&json!(0), &json!(0.0)));
    assert_eq!(answer.answered_by.kind, Reader::Rules);
    assert!(has_note(&answer, "No language model was used") && !has_note(&answer, "sample"));
}

#[tokio::test]
async fn the_trace_holds_the_answer_and_shows_the_reviews_as_skipped() {
    let shop = Shop::new();
    let answer = shop.rules().ask(Ask::question("Revenue in 2011").session("s")).await;

    let events = shop.events(&answer);
    assert_eq!(Answer::from_events(&events), Some(answer.clone()));
    assert_eq!(Asked::from_events(&events[..1]).unwrap().session.as_deref(), Some("s"));
    let stages = shop.stages(&answer);
    for stage in [(Stage::Plan, Done), (Stage::Gate, Done), (Stage::Critic, Skipped), (Stage::Judge, Skipped)]
    {
        assert!(stages.contains(&stage), "{stage:?} is not in {stages:?}");
    }
}

#[tokio::test]
async fn every_answer_on_the_sample_says_so() {
    let home = Home::in_memory();
    let analyst = Analyst::new(home.clone(), home.dataset().unwrap());
    for question in ["Revenue in 2010", "What is a VIP?", "What is the weather like?"] {
        let answer = analyst.ask(question).await;
        assert!(
            answer.dataset.is_sample
                && has_note(&answer, "sample data")
                && has_note(&answer, "till data fetch")
        );
    }
}

#[tokio::test]
async fn a_definition_comes_from_the_glossary_alone() {
    let shop = Shop::new();
    let answer = shop.rules().ask("What is a VIP?").await;

    assert_eq!((answer.outcome, &*answer.citations[0].id), (Outcome::Answered, "vip"));
    assert_eq!((answer.tables.len(), shop.tools_run(&answer)), (0, 0));
}

#[tokio::test]
async fn no_data_is_never_zero() {
    let answer = Shop::new().rules().ask("Revenue in Mexico").await;
    assert_eq!((answer.outcome, rows(&answer, 0)), (Outcome::NoData, json!([])));
    assert!(answer.answer.contains("Mexico") && answer.receipts.is_empty());
}

#[tokio::test]
async fn a_given_query_is_a_turn_that_follow_ups_build_on() {
    let shop = Shop::new();
    let analyst = shop.rules();
    let query = Query::from_json(r#"{"metrics": ["revenue"], "period": "2010"}"#).unwrap();

    let given = analyst.ask(Ask::query(query).session("s")).await;
    let follow_up = analyst.ask(Ask::question("And in 2011?").session("s")).await;

    assert_eq!((given.answered_by.kind, rows(&given, 0)), (Reader::Query, json!([[1097.5]])));
    assert_eq!(rows(&follow_up, 0), json!([[165.0]]));
}

#[tokio::test]
async fn an_invalid_query_fails_with_the_choices() {
    let query = Query::from_json(r#"{"metrics": ["revenue"], "by": ["colour"]}"#).unwrap();
    let answer = Shop::new().rules().ask(Ask::query(query)).await;
    assert_eq!(answer.outcome, Outcome::Failed);
    assert!(answer.answer.contains("colour") && answer.answer.contains("country"), "{}", answer.answer);
}

#[tokio::test]
async fn an_open_list_is_cut_to_the_row_limit_and_says_so() {
    let mut settings = Settings::default();
    settings.limits.row_limit = 2;
    let answer = Shop::new().rules().with_settings(settings).ask("Revenue by country").await;

    assert_eq!(rows(&answer, 0), json!([["United Kingdom", 1120.0], ["EIRE", 102.5]]));
    assert!(has_note(&answer, "has 4 rows, over the row limit of 2"), "{:?}", answer.notes);
}

#[tokio::test]
async fn bad_input_is_refused_before_a_run_starts() {
    let shop = Shop::new();
    for (ask, words) in [
        (Ask::question("é".repeat(10_001)), "10,000 characters"),
        (Ask::question(" \n"), "empty"),
        (Ask::question("Revenue").session(""), "session id"),
    ] {
        let answer = shop.rules().ask(ask).await;
        assert!(!answer.outcome.is_result() && answer.run_id.is_empty());
        assert!(answer.answer.contains(words), "{}", answer.answer);
    }
    assert!(!shop.folder.path().join("traces").exists());
    assert!(!shop.rules().ask("é".repeat(10_000)).await.run_id.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_questions_at_once_each_get_their_own_answer() {
    let shop = Shop::new();
    let analyst = shop.rules();
    let cases = || [(2010, 1097.5), (2011, 165.0)].into_iter().cycle().take(50);

    let answers = join_all(cases().map(|(year, _)| analyst.ask(format!("Revenue in {year}")))).await;

    for (answer, (_, revenue)) in answers.iter().zip(cases()) {
        assert_eq!(rows(answer, 0), json!([[revenue]]));
        assert_eq!(Answer::from_events(&shop.events(answer)).as_ref(), Some(answer));
    }
}
