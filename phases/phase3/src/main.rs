//! Phase 3: planning and parallel steps.
//!
//! A plan turns "did the agent do everything?" from a hope into a list. The model writes the list; code
//! runs every item on it, so no item can be forgotten.

mod exercise;
mod script;

use std::process::ExitCode;

use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Agent, EventKind, Run, Span, ToolRecord};
use till_lesson::{Lesson, answer, heading, say, show, trace};
use till_shop::{Shop, found, rows, tables};

const QUESTION: &str =
    "Which country had the highest revenue in 2010, and how many orders were there in 2011?";
const MOST_STEPS: usize = 4;

const PLANNER: &str = "\
Split the user's question about a shop's orders into as few steps as it needs. Each step is a question that \
stands alone and keeps the user's measures and periods. Do not answer it.";

const WRITER: &str =
    "Answer the question in a few sentences, from the findings alone. Copy their figures exactly.";

struct Team {
    planner: Agent,
    analyst: Agent,
    writer: Agent,
}

#[derive(Deserialize, JsonSchema)]
struct Plan {
    steps: Vec<String>,
}

fn main() -> ExitCode {
    till_lesson::run("Phase 3: planning and parallel steps", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let (shop, run) = (Shop::open()?, lesson.start("Phase 3: planning and parallel steps")?);
    let analyst = shop.analyst(lesson.model(script::analyst(&shop)));
    let team = Team {
        planner: Agent::new("Planner", lesson.model(script::planner)).system(PLANNER),
        analyst: shop.analyst(lesson.model(till_shop::script::honest(&shop))),
        writer: Agent::new("Writer", lesson.model(script::writer)).system(WRITER),
    };

    heading("Goal");
    say("Answer every part of a question, and work on the parts at once.");
    show("Question", QUESTION);

    heading("Ground truth");
    let truths = [
        shop.table(json!({ "metrics": ["revenue"], "by": ["country"], "period": "2010", "top": 1 }))?,
        shop.table(json!({ "metrics": ["orders"], "period": "2011" }))?,
    ];
    truths.iter().for_each(|truth| show("Engine", rows(truth)));
    let covers_both = |calls: &[ToolRecord]| truths.iter().all(|truth| found(calls, truth));

    heading("The failure");
    let alone = analyst.run(run.span(), QUESTION).await;
    show("Analyst", answer(&alone.outcome));
    lesson.mistake(
        !covers_both(&alone.calls),
        "A part of the question has no table, and the answer hides that.",
    );

    heading("The fix");
    let (merged, calls) = plan_and_run(run.span(), &team, QUESTION).await;

    heading("Check");
    lesson.check("both parts have their true table", covers_both(&calls));
    let is_stated = |figure: Option<String>| figure.is_some_and(|figure| merged.contains(&figure));
    lesson.check("one answer states both", truths.iter().all(|truth| is_stated(truth.display(0, 0))));
    lesson.check("the steps ran at the same time", most_agents_at_once(&run) > 1);
    trace(&run);

    for question in lesson.own_questions() {
        plan_and_run(run.span(), &team, question).await;
    }

    heading("In the library");
    say(
        "lib/analyst/src/agents has the Planner, whose steps may also wait for earlier ones: that is this phase's \
         warm-up. lib/agent/src/budget.rs bounds a whole tree of agents. Now write your own: cargo run -p mine -- check 3",
    );
    Ok(())
}

/// Returns the merged answer, and the tool calls of all the steps.
async fn plan_and_run(span: &Span, team: &Team, question: &str) -> (String, Vec<ToolRecord>) {
    let Team { planner, analyst, writer } = team;
    // Each step is a paid agent, so the plan is checked before any of them starts. What is wrong with it
    // goes back to the Planner, just like JSON that does not parse.
    let is_affordable = |plan: &Plan| match plan.steps.len() {
        1..=MOST_STEPS => Ok(()),
        steps => Err(format!("the plan has {steps} steps; give 1 to {MOST_STEPS}")),
    };
    let plan = match planner.run_checked(span, question, is_affordable).await.outcome {
        Ok(plan) => plan,
        Err(stop) => {
            show("No plan", stop);
            return Default::default();
        }
    };

    // An agent spends its time waiting for a model, so the steps need no threads: `join_all` polls them
    // all on this task. A span for each keeps them apart in the trace.
    let steps = (1..).zip(&plan.steps).map(|(number, step)| {
        let span = span.child(format!("step-{number}"));
        async move { (number, step, analyst.run(&span, step).await) }
    });
    let (mut calls, mut findings, mut missing) = (Vec::new(), String::new(), String::new());
    for (number, step, work) in join_all(steps).await {
        let said = answer(&work.outcome);
        show(&format!("Step {number}"), format!("{step}\n{said}"));
        if work.outcome.is_ok() && !tables(&work.calls).is_empty() {
            findings += &format!("Finding: {}\n", said.replace('\n', " "));
        } else {
            missing += &format!("\nNot answered: {step}");
        }
        calls.extend(work.calls);
    }

    // One question gets one answer. A model writes smoothly about whatever it is given, so it is code that
    // adds what is missing.
    let mut merged = String::new();
    if !findings.is_empty() {
        merged = answer(&writer.run(span, format!("{findings}Question: {question}")).await.outcome);
    }
    merged += &missing;
    show("Merged", merged.trim());
    (merged, calls)
}

/// Read from the order of the events, because a stopwatch would depend on the machine.
fn most_agents_at_once(run: &Run) -> i32 {
    let (mut at_work, mut most) = (0, 0);
    for event in run.events() {
        match event.kind {
            EventKind::AgentStarted { .. } => at_work += 1,
            EventKind::AgentFinished { .. } => at_work -= 1,
            _ => {}
        }
        most = most.max(at_work);
    }
    most
}
