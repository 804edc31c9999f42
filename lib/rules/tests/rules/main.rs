//! The rule reader and the grounding check.
#![allow(clippy::unwrap_used, clippy::panic, reason = "clippy does not see the helpers of tests as tests")]

mod cases;
mod golden;
mod grounding;
mod imported;
mod notation;
mod notes;
mod robustness;

use std::sync::LazyLock;

use till_retail::{Dataset, Table, sample};
use till_rules::{Reading, RuleReader, Turn};

static SAMPLE: LazyLock<Dataset> = LazyLock::new(sample::dataset);

/// Runs a reading's steps, as far as their rows exist.
fn run(dataset: &Dataset, reading: &Reading) -> Vec<Table> {
    let (Reading::Steps { steps, .. } | Reading::Analyze { steps, .. }) = reading else { return Vec::new() };
    let mut tables = Vec::new();
    for step in steps {
        let Some(query) = step.query(&tables) else { break };
        tables.push(dataset.query(&query).unwrap_or_else(|error| panic!("{query:?}: {error}")));
    }
    tables
}

/// The turns that these questions leave behind.
fn converse(dataset: &Dataset, questions: &[&str]) -> Vec<Turn> {
    let mut turns = Vec::new();
    for &question in questions {
        let reading = RuleReader::new(dataset).with_turns(&turns).read(question);
        turns.push(match reading {
            Reading::Decline { .. } | Reading::Clarify { .. } => Turn::declined(question),
            Reading::Analyze { ref analysis, .. } => {
                let tables = run(dataset, &reading);
                let mut turn = Turn::answered(question, &tables);
                turn.analysis = analysis.analysis(&tables);
                turn
            }
            _ => Turn::answered(question, &run(dataset, &reading)),
        });
    }
    turns
}
