use serde_json::{Value, json};
use till_analyst::evals::Verdict::{self, Missed, Right, Wrong};
use till_analyst::{Answer, Ask, Home, Outcome};
use till_retail::Query;

use crate::{analyst, set};

async fn answer(query: &str) -> Answer {
    analyst(Home::in_memory()).ask(Ask::query(Query::from_json(query).expect("a query"))).await
}

fn grade(answer: &Answer, mut case: Value) -> Verdict {
    (case["id"], case["turns"]) = (json!("a"), json!(["?"]));
    set(&[case]).expect("a case").cases[0].grade(answer).0
}

#[tokio::test]
async fn rows_must_match_in_value_order_and_label() {
    let mut answer = answer(r#"{"metrics":["revenue"],"by":["year"],"period":"2010..2011"}"#).await;
    let [a, b] = [0, 1].map(|row| answer.tables[0].rows[row][1].as_f64().unwrap());
    for (case, verdict) in [
        (json!({"expect": "answer", "ordered": true, "rows": [["2010", a + 0.004], ["2011", b]]}), Right),
        (json!({"expect": "answer", "rows": [["2010", a + 0.01]]}), Wrong),
        (json!({"expect": "answer", "rows": [["2010", b]]}), Wrong),
        (json!({"expect": "answer", "rows": [[b], [a]]}), Right),
        (json!({"expect": "answer", "ordered": true, "rows": [[b], [a]]}), Wrong),
        (json!({"expect": "answer", "ordered": true, "rows": [[a]]}), Wrong),
        (json!({"expect": "answer", "labels": ["2010", "2011"], "rows": [[a], [b]]}), Right),
        (json!({"expect": "answer", "labels": ["2011", "2010"], "rows": [[a], [b]]}), Wrong),
        (json!({"expect": "answer", "says": ["profit"], "rows": [[a]]}), Wrong),
    ] {
        assert_eq!(grade(&answer, case.clone()), verdict, "{case}");
    }
    answer.tables.clear();
    answer.answer = format!("It was {a}.");
    assert_eq!(grade(&answer, json!({"expect": "answer", "rows": [[a]]})), Wrong, "text alone earns nothing");
}

#[tokio::test]
async fn a_long_table_that_happens_to_hold_the_figure_is_wrong() {
    let answer = answer(r#"{"metrics":["revenue"],"by":["country"]}"#).await;
    assert_eq!(grade(&answer, json!({"expect": "answer", "rows": [answer.tables[0].rows[3]]})), Wrong);
}

#[tokio::test]
async fn a_refusal_is_a_miss_and_a_failure_is_wrong() {
    let mut answer = answer(r#"{"metrics":["orders"]}"#).await;
    for (outcome, verdicts) in [
        (Outcome::Answered, [Right, Wrong, Wrong]),
        (Outcome::NoData, [Wrong, Right, Missed]),
        (Outcome::Clarify, [Missed, Missed, Right]),
        (Outcome::Declined, [Missed, Missed, Right]),
        (Outcome::Blocked, [Missed, Missed, Missed]),
        (Outcome::Failed, [Wrong, Wrong, Wrong]),
    ] {
        answer.outcome = outcome;
        assert_eq!(
            ["answer", "no_data", "decline"].map(|expect| grade(&answer, json!({"expect": expect}))),
            verdicts,
            "{outcome}"
        );
    }
}
