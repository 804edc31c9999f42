//! The sentences that code writes.

use std::sync::LazyLock;

use regex::Regex;
use till_analyst::guardrails::{Evidence, review};
use till_analyst::receipts::narrate;
use till_retail::{Dataset, Query};

use crate::support::{REAL, SAMPLE, assert_receipts_hold, checkout, tables};

static ROW_COUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"The table shows [^.]*\.|\b\d+ (\w+ tied for)").unwrap());

/// The golden reference queries that the data can answer, and a query for each further shape of table.
fn query_sets(dataset: &Dataset) -> Vec<Vec<String>> {
    let golden = std::fs::read_to_string(checkout().join("golden/reference-queries.jsonl")).unwrap();
    let queries = |line: &str| -> Vec<String> {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        case["queries"].as_array().unwrap().iter().map(ToString::to_string).collect()
    };
    let resolves = |query: &String| dataset.resolve(&Query::from_json(query).unwrap()).is_ok();
    let golden = golden.lines().map(queries).filter(|queries| queries.iter().all(resolves));
    golden.chain(include_str!("shapes.jsonl").lines().map(|line| vec![line.to_owned()])).collect()
}

/// Narrates every set, and reads the text back through the guardrails as if a model had typed it.
fn narrations_pass_the_guardrails(dataset: &Dataset) -> usize {
    let sets = query_sets(dataset);
    let mut stopped = Vec::new();
    for queries in &sets {
        let tables = tables(dataset, queries);
        let answer = narrate(&tables, dataset);
        println!("{}", answer.text);
        assert_receipts_hold(&answer, &tables);
        assert_eq!(
            answer.receipts.is_empty(),
            tables.iter().all(|table| table.rows.is_empty()),
            "{queries:?}"
        );
        // A number of rows is no cell, so only the narrator may give one.
        let claims = ROW_COUNT.replace_all(&answer.text, "$1");
        match review(&claims, &Evidence::new("", &tables, dataset)) {
            Ok(read_back) => assert_receipts_hold(&read_back, &tables),
            Err(violations) => stopped.push(format!("{}\n  {}", answer.text, violations[0])),
        }
    }
    assert!(stopped.is_empty(), "{}", stopped.join("\n"));
    sets.len()
}

#[test]
fn narrations_of_the_sample_pass_the_guardrails() {
    assert!(narrations_pass_the_guardrails(&SAMPLE) > 140);
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_narrations_pass_the_guardrails() {
    assert_eq!(narrations_pass_the_guardrails(&REAL), 114 + include_str!("shapes.jsonl").lines().count());
}
