//! Tables of model-written questions, each with the reading that was intended before it was first run.
//!
//! A line is `turn | turn => query ; query`, in the [notation](crate::notation), or `=> refuse` and the like.
//! An analysis is its kind and its settings: `=> analyze forecast metric:orders`.
//! A query that starts with `(` only supplies keys. `?=>` marks a question that may also be refused.

use std::path::Path;

use till_analyses::Analysis;
use till_retail::{Cell, Dataset, Metric, Query, Role, Table};
use till_rules::{Reading, RuleReader};

use crate::{SAMPLE, converse, notation, run};

#[derive(Debug, PartialEq)]
enum Verdict {
    Right,
    Missed,
    Wrong,
}

/// The text of each table.
fn batches() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules/questions");
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
}

pub fn lines() -> Vec<String> {
    batches().iter().flat_map(|batch| batch.lines()).map(str::to_owned).collect()
}

#[test]
fn questions_on_the_sample_are_read_as_intended() {
    let faults: Vec<usize> = batches().iter().map(|batch| count_faults(&SAMPLE, batch)).collect();
    assert!(!faults.is_empty() && faults.iter().all(|&count| count == 0), "misread: {faults:?}");
}

#[test]
fn every_refusal_has_offers_that_are_answered() {
    let reader = RuleReader::new(&SAMPLE);
    for line in
        lines().iter().filter_map(|line| line.strip_suffix(" => refuse")).filter(|line| !line.contains(" | "))
    {
        let (Reading::Decline { offers, .. } | Reading::Clarify { offers, .. }) = reader.read(line) else {
            continue;
        };
        assert!((1..=3).contains(&offers.len()), "{line}");
        for offer in offers {
            assert!(
                matches!(reader.read(&offer), Reading::Steps { .. } | Reading::Analyze { .. }),
                "{line}: {offer}"
            );
        }
    }
}

/// Prints each case that is not right, and the tally.
pub fn count_faults(dataset: &Dataset, cases: &str) -> usize {
    let (mut tally, mut faults) = ([0; 3], 0);
    for line in cases.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let (turns, expected) = line.split_once("=> ").unwrap_or_else(|| panic!("no reading in {line}"));
        let may_refuse = turns.ends_with(" ?");
        let mut turns: Vec<&str> = turns.trim_end_matches(" ?").trim().split(" | ").collect();
        let question = turns.pop().unwrap_or_default();
        let reading = RuleReader::new(dataset).with_turns(&converse(dataset, &turns)).read(question);
        let tables = run(dataset, &reading);
        let verdict = judge(dataset, expected, &reading, &tables);
        if verdict == Verdict::Wrong || verdict == Verdict::Missed && !may_refuse {
            let got = tables.iter().map(|table| table.reading.clone()).collect::<Vec<_>>().join(" ; ");
            println!(
                "{verdict:?}: {line}\n    {:.260}",
                if tables.is_empty() { format!("{reading:?}") } else { got }
            );
            faults += 1;
        }
        tally[verdict as usize] += 1;
    }
    println!("{} right, {} missed, {} wrong", tally[0], tally[1], tally[2]);
    faults
}

fn judge(dataset: &Dataset, expected: &str, reading: &Reading, tables: &[Table]) -> Verdict {
    let is_refused = matches!(reading, Reading::Decline { .. } | Reading::Clarify { .. });
    let is_right = match (expected, reading) {
        ("refuse", _) => is_refused,
        ("describe", _) => *reading == Reading::Describe,
        ("export", _) => *reading == Reading::Export,
        (_, Reading::Define { term, .. }) => expected.strip_prefix("define ") == Some(term),
        (_, Reading::Remember { text, .. }) => expected.strip_prefix("remember ") == Some(text),
        (_, Reading::Analyze { analysis, .. }) => {
            let wanted =
                expected.strip_prefix("analyze ").map(|text| notation::analysis(text, tables.last()));
            let scope = |analysis: &Analysis| {
                dataset
                    .resolve(
                        &Query::new(Metric::Revenue)
                            .with(|query| query.filters.clone_from(&analysis.filters)),
                    )
                    .ok()
            };
            let rest = |analysis: &Analysis| analysis.with(|rest| rest.filters.clear());
            analysis
                .analysis(tables)
                .zip(wanted)
                .is_some_and(|(own, wanted)| rest(&own) == rest(&wanted) && scope(&own) == scope(&wanted))
        }
        _ if ["analyze ", "define "].iter().any(|kind| expected.starts_with(kind)) => false,
        (_, Reading::Steps { .. }) if expected == "no_data" => tables.iter().all(|table| table.no_data),
        (_, Reading::Steps { .. }) => has_all(dataset, expected, tables),
        _ => false,
    };
    match (is_right, is_refused) {
        (true, _) => Verdict::Right,
        (false, true) => Verdict::Missed,
        (false, false) => Verdict::Wrong,
    }
}

fn has_all(dataset: &Dataset, expected: &str, tables: &[Table]) -> bool {
    let mut before = None;
    expected.split(" ; ").all(|text| {
        let query = notation::query(text.trim_matches(['(', ')']), before.as_ref());
        // Rows of time are whole in a ranking, and include those with no sales.
        let fair = query.fair();
        let query = query.with(|query| {
            (query.whole_periods, query.include_empty) = (fair.whole_periods, fair.include_empty);
        });
        let wanted = dataset.query(&query).unwrap_or_else(|error| panic!("{text}: {error}"));
        if wanted.rows.is_empty() {
            println!("    no rows, so it proves nothing: {text}");
        }
        let is_found = text.starts_with('(')
            || !wanted.rows.is_empty() && tables.iter().any(|table| holds(table, &wanted));
        before = Some(wanted);
        is_found
    })
}

/// A ranking or a series must be one table with nothing added; a lone figure may be a row of a short one.
fn holds(table: &Table, wanted: &Table) -> bool {
    let is_cell =
        |column: &usize| !matches!(wanted.columns[*column].role, Role::Side | Role::Name | Role::Whole);
    let has_row =
        |row: &[Cell], own: &[Cell]| (0..row.len()).filter(is_cell).all(|column| own.contains(&row[column]));
    let is_ordered = wanted.query.top.or(wanted.query.bottom).is_some()
        && wanted.query.per.is_empty()
        && wanted.query.compare.is_empty()
        || wanted.query.change.is_some();
    let has_rows = || wanted.rows.iter().all(|row| table.rows.iter().any(|own| has_row(row, own)));
    match wanted.rows.len() {
        rows if is_ordered => {
            rows == table.rows.len()
                && wanted.rows.iter().zip(&table.rows).all(|(row, own)| has_row(row, own))
        }
        1 => table.rows.len() <= 11 && has_rows(),
        rows => rows == table.rows.len() && has_rows(),
    }
}
