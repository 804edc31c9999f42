//! Phase 9: evals and observability.
//!
//! An eval asks questions whose answers are known from elsewhere. It is only as good as its scorer, and a
//! score only says that something is wrong: the trace says what.

mod exercise;
mod script;

use std::process::ExitCode;

use anyhow::Context;
use till_agent::{Agent, AgentRun, EventKind, Run};
use till_analyst::Home;
use till_analyst::evals::{Case, GoldenSet};
use till_lesson::{Lesson, answer, cost, heading, say, show, trace};
use till_retail::Cell;
use till_shop::{Shop, tables};

const CASES: [&str; 3] = ["top5-countries-2010", "total-orders-2011", "biggest-customers"];

/// A refusal is a nuisance and a wrong figure is a harm, so the two are never added up.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Grade {
    Right,
    Missed,
    Wrong,
}

/// One case, asked in a run of its own so that it has its own trace and cost.
struct Trial<'a> {
    case: &'a Case,
    work: AgentRun<String>,
    run: Run,
}

fn main() -> ExitCode {
    till_lesson::run("Phase 9: evals and observability", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let shop = Shop::open()?;
    let golden = GoldenSet::for_data(&Home::in_memory(), &shop.data)?;
    let find =
        |id: &&str| golden.cases.iter().find(|case| case.id == *id).context("a golden case is missing");
    let cases = CASES.iter().map(find).collect::<anyhow::Result<Vec<_>>>()?;

    heading("Goal");
    say("Tell whether a change made the agent worse, and find out why.");

    heading("Ground truth");
    say(
        "DuckDB computed these rows from SQL. Rows from our own engine would only prove that it agrees with itself.",
    );
    for case in &cases {
        let rows: Vec<_> = expected(case).iter().map(|row| serde_json::json!(row).to_string()).collect();
        show("Case", format!("{}\n{}", case.question(), rows.join(" ")));
    }

    heading("The failure");
    say(
        "Someone has added \"we care most about exports\" to the prompt. The eval looks for a word in each reply.",
    );
    let changed = shop.analyst(lesson.model(script::export_minded(&shop))).system(script::CHANGED_PROMPT);
    let trials = try_all(lesson, &changed, &cases).await?;
    show("Analyst", answer(&trials[0].work.outcome));
    show("Substring", if substring_passes(&trials[0]) { "pass" } else { "fail" });
    let is_fooled = substring_passes(&trials[0]) && grade(&trials[0]) == Grade::Wrong;
    lesson.mistake(is_fooled, "The reply holds the expected words, and says the opposite.");

    heading("The fix");
    say("Score the table that the tool returned, row by row, and read the cost from the events.");
    let after = report("Changed", &trials);
    say("The same cases on the prompt from before the change are the baseline.");
    let original = shop.analyst(lesson.model(till_shop::script::honest(&shop)));
    let before = report("Baseline", &try_all(lesson, &original, &cases).await?);

    let is_worse = |at: &usize| before[*at] == Grade::Right && after[*at] != Grade::Right;
    let regressions: Vec<_> = (0..cases.len()).filter(is_worse).collect();
    for &at in &regressions {
        // The score found the case. The trace shows the cause.
        for event in trials[at].run.events() {
            if let EventKind::ToolCalled { call } = event.kind {
                show("Regression", format!("{} called {}", cases[at].id, call.arguments));
            }
        }
    }

    heading("Check");
    lesson.check("the baseline has every case right", before.iter().all(|&grade| grade == Grade::Right));
    lesson
        .check("what fooled the substring is caught as a regression", !is_fooled || regressions.contains(&0));
    trace(&trials[0].run);

    for question in lesson.own_questions() {
        let run = lesson.start(&format!("Phase 9: {question}"))?;
        show("Analyst", answer(&original.run(run.span(), question).await.outcome));
        say("With no expected rows it cannot be scored, but it can be observed.");
        trace(&run);
    }

    heading("In the library");
    say(
        "lib/analyst/src/evals adds confidence intervals, repeats and baselines: cargo run -- eval. Now write \
         your own: cargo run -p mine -- check 9. Then phases/capstone.md joins the ten phases.",
    );
    Ok(())
}

async fn try_all<'a>(lesson: &Lesson, analyst: &Agent, cases: &[&'a Case]) -> anyhow::Result<Vec<Trial<'a>>> {
    let mut trials = Vec::new();
    for case in cases {
        let run = lesson.start(&format!("Phase 9: {}", case.id))?;
        trials.push(Trial { case, work: analyst.run(run.span(), case.question()).await, run });
    }
    Ok(trials)
}

fn expected(case: &Case) -> &[Vec<Cell>] {
    case.rows.as_deref().unwrap_or_default()
}

/// The naive scorer: does the reply mention the first expected cell?
fn substring_passes(trial: &Trial<'_>) -> bool {
    let first = expected(trial.case).iter().flatten().next();
    first.is_some_and(|cell| answer(&trial.work.outcome).contains(&cell.to_string()))
}

/// Right means the same rows, in the same order, and no others.
fn grade(trial: &Trial<'_>) -> Grade {
    let Some(table) = tables(&trial.work.calls).pop() else { return Grade::Missed };
    let same_cell = |expected: &Cell, actual: &Cell| match (expected.as_f64(), actual.as_f64()) {
        (Some(expected), Some(actual)) => (expected - actual).abs() < 0.005,
        _ => expected == actual,
    };
    // A row may have further columns, such as a product's name.
    let same_row = |(expected, actual): (&Vec<Cell>, &Vec<Cell>)| {
        expected.iter().all(|cell| actual.iter().any(|other| same_cell(cell, other)))
    };
    let expected = expected(trial.case);
    let is_right = expected.len() == table.rows.len() && expected.iter().zip(&table.rows).all(same_row);
    if is_right { Grade::Right } else { Grade::Wrong }
}

fn report(label: &str, trials: &[Trial<'_>]) -> Vec<Grade> {
    for trial in trials {
        let (used, grade) = (trial.run.totals().total, format!("{:?}", grade(trial)));
        show(
            label,
            format!(
                "{grade:<7} {:<22} {:>6} ms  {}",
                trial.case.id,
                used.elapsed_ms,
                cost(&trial.run, &used)
            ),
        );
    }
    trials.iter().map(grade).collect()
}
