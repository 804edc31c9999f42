//! Errors planted in the query rather than the prose, which the rule reader's check must stop.

use serde_json::{Value, json};
use till_analyst::rules::RuleReader;
use till_retail::{Dataset, Query};

use crate::support::{REAL, SAMPLE};

fn is(dimension: &str, value: &str) -> Value {
    json!({"dimension": dimension, "op": "is", "values": [value]})
}

/// Questions with their right query, each of which has a filter and a period.
fn cases() -> Vec<(&'static str, Value)> {
    let not_uk = json!({"dimension": "country", "op": "is_not", "values": ["United Kingdom"]});
    let clocks = json!({"dimension": "product", "op": "name_has", "values": ["alarm clock"]});
    vec![
        (
            "What did France spend in 2010?",
            json!({"metrics": ["revenue"], "period": "2010", "filters": [is("country", "France")]}),
        ),
        (
            "Orders from Holland in March 2011",
            json!({"metrics": ["orders"], "period": "2011-03", "filters": [is("country", "Netherlands")]}),
        ),
        (
            "Top 3 products by revenue outside the UK in 2011",
            json!({"metrics": ["revenue"], "by": ["product"], "top": 3, "period": "2011", "filters": [not_uk]}),
        ),
        (
            "How many units did VIP customers buy in Q2 2010?",
            json!({"metrics": ["units"], "period": "2010-Q2", "filters": [is("segment", "VIP")]}),
        ),
        (
            "Revenue from alarm clocks sold last month",
            json!({"metrics": ["revenue"], "period": "last_month", "filters": [clocks]}),
        ),
        (
            "Monthly refunds in Germany for 2011",
            json!({"metrics": ["returns"], "by": ["month"], "period": "2011", "filters": [is("country", "Germany")]}),
        ),
    ]
}

fn wrong_queries(right: &Value) -> Vec<Value> {
    let with = |field: &str, value: Value| {
        let mut query = right.clone();
        query[field] = value;
        query
    };
    let own = &right["filters"][0];
    let added = if own["dimension"] == "country" { is("segment", "Churned") } else { is("country", "USA") };
    vec![
        with("filters", json!([])),
        with("period", Value::Null),
        with("filters", json!([own, added])),
        with("filters", json!([is("country", "Spain")])),
        with("period", json!("2009")),
    ]
}

fn dropped_and_invented_filters_are_stopped(dataset: &Dataset) {
    let reader = RuleReader::new(dataset);
    let rejections = |question, query: &Value| {
        reader.check(question, &[Query::from_json(&query.to_string()).unwrap()], &[]).rejections
    };
    let (mut planted, mut missed) = (0, Vec::new());
    for (question, right) in cases() {
        assert_eq!(rejections(question, &right), [""; 0], "{question}");
        for wrong in wrong_queries(&right) {
            planted += 1;
            if rejections(question, &wrong).is_empty() {
                missed.push(format!("{question} {wrong}"));
            }
        }
    }
    println!("queries on {}: stopped {} of {planted} planted errors", dataset.name(), planted - missed.len());
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn planted_filters_on_the_sample() {
    dropped_and_invented_filters_are_stopped(&SAMPLE);
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_planted_filters() {
    dropped_and_invented_filters_are_stopped(&REAL);
}
