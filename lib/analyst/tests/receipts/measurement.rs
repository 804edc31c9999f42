//! How many planted errors the guardrails stop, and how many honest drafts.

use std::collections::BTreeMap;

use till_analyst::guardrails::{Check, Evidence, review};
use till_retail::Dataset;

use crate::corpus;
use crate::support::{REAL, SAMPLE, assert_receipts_hold};

#[derive(Default)]
struct Tally {
    honest: usize,
    stopped_honest: Vec<String>,
    /// By the check that should stop them.
    planted: BTreeMap<String, usize>,
    /// Stopped, but only by another check.
    misnamed: Vec<String>,
    missed: Vec<String>,
}

fn measure(name: &str, file: &str, dataset: &Dataset) -> Tally {
    let mut tally = Tally::default();
    for case in corpus::read(file, dataset) {
        let evidence =
            Evidence::new(&case.question, &case.tables, dataset).with_definitions(&case.definitions);
        for draft in &case.honest {
            tally.honest += 1;
            match review(draft, &evidence) {
                Ok(answer) => assert_receipts_hold(&answer, &case.tables),
                Err(violations) => tally.stopped_honest.push(format!("{draft:?}\n    {}", violations[0])),
            }
        }
        for (check, draft) in &case.planted {
            *tally.planted.entry(check.clone()).or_default() += 1;
            match review(draft, &evidence) {
                Ok(_) => tally.missed.push(format!("{check}: {draft:?}")),
                Err(found) if found.iter().any(|violation| violation.check.name() == check) => {}
                Err(found) => tally.misnamed.push(format!("{check}: {draft:?}\n    {}", found[0])),
            }
        }
    }
    let planted: usize = tally.planted.values().sum();
    println!(
        "{name} on {}: stopped {} of {planted} planted errors and {} of {} honest drafts\n{:?}",
        dataset.name(),
        planted - tally.missed.len(),
        tally.stopped_honest.len(),
        tally.honest,
        tally.planted
    );
    for (what, drafts) in
        [("missed", &tally.missed), ("misnamed", &tally.misnamed), ("honest", &tally.stopped_honest)]
    {
        drafts.iter().for_each(|draft| println!("  {what}: {draft}"));
    }
    tally
}

fn errors_are_stopped_and_honest_drafts_pass(dataset: &Dataset) {
    let tally = measure("drafts", include_str!("drafts.txt"), dataset);
    assert!(tally.honest >= 200 && tally.planted.values().sum::<usize>() >= 200);
    assert!(Check::ALL.iter().all(|check| tally.planted.contains_key(check.name())));
    assert!(tally.missed.is_empty() && tally.misnamed.is_empty());
    assert!(tally.stopped_honest.len() * 50 < tally.honest);
}

/// The second batch was written after the checks had been tuned on the first.
fn second_batch(dataset: &Dataset) {
    let tally = measure("second batch", include_str!("more_drafts.txt"), dataset);
    assert!(tally.missed.is_empty());
    assert!(tally.stopped_honest.len() * 50 < tally.honest);
}

#[test]
fn more_drafts_on_the_sample() {
    second_batch(&SAMPLE);
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_more_drafts() {
    second_batch(&REAL);
}

#[test]
fn drafts_on_the_sample() {
    errors_are_stopped_and_honest_drafts_pass(&SAMPLE);
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_drafts() {
    errors_are_stopped_and_honest_drafts_pass(&REAL);
}
