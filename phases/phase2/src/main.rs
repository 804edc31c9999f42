//! Phase 2: sub-agents and a critic.
//!
//! A sub-agent is the loop of phase 1 again, with its own prompt, its own tools and a fresh context. What
//! makes a critic useful is not a sterner prompt: it sees the evidence, and none of the author's reasoning.

mod exercise;
mod script;

use std::process::ExitCode;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Agent, AgentRun, Span, Tool, ToolError, ToolOutput};
use till_lesson::{Lesson, answer, heading, say, show, trace};
use till_shop::{Shop, found, rows, tables};

const QUESTION: &str = "What were the top 5 countries by revenue in 2010?";
const MESSAGE: &str = "I have a board meeting at ten. How many orders were there in 2011?";
const MOST_REVISIONS: usize = 2;

const CRITIC: &str = "\
You check a colleague's query against a question. Approve it if it has the measure, period, grouping and \
length that were asked for, and no other filter. Otherwise say in one sentence what to change.";

const MANAGER: &str = "\
You help a shop's owner, and know no figures yourself. Give the Analyst each question about the orders as a task \
that stands alone, and report what it finds.";

/// A verdict is a type, so "I cannot approve" can never be mistaken for an approval.
#[derive(Deserialize, JsonSchema)]
struct Review {
    approved: bool,
    /// What to change; empty if approved.
    reason: String,
}

fn main() -> ExitCode {
    till_lesson::run("Phase 2: sub-agents and a critic", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let (shop, run) = (Shop::open()?, lesson.start("Phase 2: sub-agents and a critic")?);
    let analyst = shop.analyst(lesson.model(script::analyst(&shop)));
    let critic = Agent::new("Critic", lesson.model(script::critic(&shop))).system(CRITIC);

    heading("Goal");
    say("Catch an agent's mistake with a second agent. The tool is now Till's query engine.");
    show("Question", QUESTION);

    heading("Ground truth");
    let truth =
        shop.table(json!({ "metrics": ["revenue"], "by": ["country"], "period": "2010", "top": 5 }))?;
    show("Engine", rows(&truth));

    heading("The failure");
    let first = analyst.run(run.span(), QUESTION).await;
    show("Analyst", answer(&first.outcome));
    say("We ask the same agent, in the same conversation, whether it is right.");
    let itself = analyst.clone().history(first.messages.clone());
    let opinion = answer(&itself.run(run.span(), script::SELF_REVIEW).await.outcome);
    show("Analyst", &opinion);
    let approves =
        opinion.split(|c: char| !c.is_alphabetic()).take(4).any(|word| word.eq_ignore_ascii_case("yes"));
    lesson.mistake(
        approves && !found(&first.calls, &truth),
        "It approves its own work, which is not the true top 5.",
    );

    say("Nor does a second agent help, if all that it gets is the answer.");
    let sentence = format!("Answer: {}\nQuestion: {QUESTION}", answer(&first.outcome));
    let reader = critic.clone().system("You check a colleague's answer. Approve it, or say what to change.");
    let is_approved =
        reader.run_typed::<Review>(run.span(), sentence).await.outcome.is_ok_and(|it| it.approved);
    show("Critic", if is_approved { "Approved." } else { "Not approved." });
    lesson.mistake(
        is_approved && !found(&first.calls, &truth),
        "Nothing in the sentence shows what is missing.",
    );

    heading("The fix");
    say("The Critic now gets the question, the query and the rows. Its reason goes back to the first.");
    let accepted = review_and_revise(run.span(), &analyst, &critic, QUESTION, first).await;

    heading("Delegation");
    say(
        "There, our code chose who worked next. Make the Analyst a tool, and a Manager's model chooses instead.",
    );
    let honest = shop.analyst(lesson.model(till_shop::script::honest(&shop)));
    let manager = Agent::new("Manager", lesson.model(script::manager)).system(MANAGER).tool(as_tool(&honest));
    show("Owner", MESSAGE);
    let managed = manager.run(run.span(), MESSAGE).await;
    managed.calls.iter().for_each(|record| show("Delegates", &record.call.arguments));
    show("Manager", answer(&managed.outcome));
    say("The Analyst never heard of the meeting, and the Manager never paid for the query tool's schema.");

    heading("Check");
    lesson
        .check("the Manager delegated, and got an answer", managed.calls.iter().any(|record| record.is_ok()));
    lesson.check("the Critic accepted an answer", accepted.is_some());
    lesson.check("no wrong table was accepted", accepted.is_none_or(|work| found(&work.calls, &truth)));
    trace(&run);

    for question in lesson.own_questions() {
        let first = honest.run(run.span(), question).await;
        show("Analyst", answer(&first.outcome));
        // A script that could not read the question will do no better for being sent back.
        if !(lesson.is_scripted() && first.calls.is_empty()) {
            review_and_revise(run.span(), &honest, &critic, question, first).await;
        }
    }

    heading("In the library");
    say(
        "lib/analyst/src/agents has the Critic, and lib/agent/src/agent/subagent.rs turns an agent into another \
         agent's tool. Now write your own: cargo run -p mine -- check 2",
    );
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
struct Delegation {
    /// The whole task. The Analyst sees nothing else of this conversation.
    task: String,
}

/// Each call starts the agent on a new conversation, and only its last words come back.
fn as_tool(agent: &Agent) -> Tool {
    let agent = agent.clone();
    Tool::new("Analyst", "Answers one question about the shop's orders.", move |call: Delegation, span: Span| {
        let agent = agent.clone();
        async move { agent.run(&span, call.task).await.outcome.map(ToolOutput::text).map_err(ToolError::new) }
    })
    .timeout(Duration::from_secs(600))
}

/// Returns the work that the Critic approved, if any.
async fn review_and_revise(
    span: &Span,
    analyst: &Agent,
    critic: &Agent,
    question: &str,
    mut work: AgentRun<String>,
) -> Option<AgentRun<String>> {
    // Two agents can disagree for ever, and each round is billed.
    for revision in 0..=MOST_REVISIONS {
        let reason = match tables(&work.calls).last() {
            // Code can tell this much, so no model is asked.
            None => "No query ran. Call the query tool.".to_owned(),
            Some(table) => {
                let evidence =
                    format!("Query: {}\n{}\nQuestion: {question}", json!(table.query), rows(table));
                // A critic that fails has approved nothing.
                let review = critic.run_typed::<Review>(span, evidence).await.outcome;
                let review = review.inspect_err(|stop| show("Blocked", stop)).ok()?;
                if review.approved {
                    show("Critic", "Approved.");
                    return Some(work);
                }
                review.reason
            }
        };
        show("Sent back", &reason);
        if revision < MOST_REVISIONS {
            work = analyst
                .run(span, format!("A first attempt was rejected: {reason}\nQuestion: {question}"))
                .await;
            show("Analyst", answer(&work.outcome));
        }
    }
    show("Blocked", "No attempt was approved, so there is no answer.");
    None
}
