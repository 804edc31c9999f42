//! Answers with language models.
//!
//! ```text
//! Planner -> Retriever -> DataAgent per step -> query check -> Critic, beside the draft -> guardrails -> Judge
//!                              ^                     |            |                ^            |          |
//!                              +------- reason ------+------------+                +-- reason --+----------+
//! ```
//!
//! This file has the order of it all and the left loop, which settles the queries. The right one is `prose`.

use serde_json::json;
use till_agent::{StageStatus, Stop};

use super::prose::Prose;
use super::steps::{Setback, Steps};
use super::{Halt, Inquiry};
use crate::agents::critic::{self, Case, Objection};
use crate::agents::planner::{self, Action, Plan};
use crate::agents::{Team, clip, data_agent, retriever};
use crate::glossary::Definition;
use crate::guardrails::{self, Check, Evidence};
use crate::receipts::narrate;
use crate::tools;
use crate::{Answer, Models, Outcome, Role, Stage};

const MESSAGE_CHARS: usize = 600;

pub(super) async fn answer(inquiry: &Inquiry, models: &Models) -> Answer {
    let team = Team {
        models,
        limits: &inquiry.settings().limits,
        is_small: inquiry.settings().simple_queries,
        question: inquiry.question(),
        // Recorded, so that a replay on newer data gets as far as the queries and shows which figure changed.
        data: inquiry.span.record("data", || inquiry.dataset().describe()),
        conversation: inquiry.memory.conversation(),
        memories: inquiry.memory.facts.join("\n"),
    };
    let plan = match plan(inquiry, &team).await {
        Ok(plan) => plan,
        Err(stop) => return inquiry.halted(Halt::stopped(Role::Planner, &stop), Vec::new()),
    };
    let span = inquiry.span.agent(Role::Planner.name());
    let mut answer = match plan.action {
        Action::Query => investigate(inquiry, &team, &plan).await,
        Action::Export if plan.steps.is_empty() => inquiry.export_last(&span).await,
        Action::Export => export(inquiry, investigate(inquiry, &team, &plan).await).await,
        Action::Define => inquiry.define(&plan.message),
        Action::Describe => inquiry.describe(),
        Action::Remember => inquiry.remember(&span, &plan.message).await,
        Action::Clarify => relay(inquiry, Outcome::Clarify, &plan.message),
        Action::Decline => relay(inquiry, Outcome::Declined, &plan.message),
    };
    let recalled = inquiry.memory.facts.iter();
    answer.notes.extend(recalled.map(|fact| format!("The agents were given this from memory: \"{fact}\"")));
    if !inquiry.settings().stages.checks {
        answer.notes.push("The deterministic checks were switched off, so this may be false.".to_owned());
    }
    answer
}

async fn plan(inquiry: &Inquiry, team: &Team<'_>) -> Result<Plan, Stop> {
    if !inquiry.settings().stages.planner {
        inquiry.skip(&[Stage::Plan], "switched off");
        return Ok(Plan::of_one_step(team.question));
    }
    let span = &inquiry.span;
    Stage::Plan.report(span, StageStatus::Started, "");
    let plan =
        planner::plan(team, span, inquiry.memory.summary.as_deref(), &tools::attached(inquiry.settings()))
            .await;
    match &plan {
        Ok(plan) => span.stage(Stage::Plan.name(), StageStatus::Done, plan.summary(), json!(plan)),
        Err(stop) => Stage::Plan.report(span, StageStatus::Failed, &stop.to_string()),
    }
    plan
}

/// Passes on the Planner's refusal or question. It has seen no table, so words with a figure are replaced.
fn relay(inquiry: &Inquiry, outcome: Outcome, message: &str) -> Answer {
    let message = clip(message, MESSAGE_CHARS);
    let (first, last) = (inquiry.dataset().first_day(), inquiry.dataset().last_day());
    let coverage = format!("It holds order lines from {first} to {last}.");
    let known = format!("{}\n{coverage}", inquiry.question());
    let violations = guardrails::review(&message, &Evidence::new(&known, &[], inquiry.dataset())).err();
    let has_figure = violations.iter().flatten().any(|violation| violation.check == Check::UnsupportedFigure);
    let text = match outcome {
        _ if !has_figure && !message.is_empty() => message,
        Outcome::Clarify => {
            "What exactly should I look at? Please name the measure and the group.".to_owned()
        }
        _ => format!("I cannot answer that from this data. {coverage}"),
    };
    inquiry.reply(outcome, text)
}

async fn export(inquiry: &Inquiry, mut answer: Answer) -> Answer {
    if answer.outcome != Outcome::Answered {
        return answer;
    }
    let queries = answer.tables.iter().map(|table| table.query.clone()).collect();
    match inquiry.export(&inquiry.span.agent(Role::Planner.name()), queries).await {
        Ok(saved) => answer.notes.push(saved),
        Err(halt) => {
            answer.outcome = halt.outcome;
            answer.answer = format!("{}\n\nNo file was saved. {}", answer.answer, halt.reason);
        }
    }
    answer
}

/// Runs the plan's steps and writes up what they found.
async fn investigate(inquiry: &Inquiry, team: &Team<'_>, plan: &Plan) -> Answer {
    let definitions = retrieve(inquiry, plan);
    let mut steps = Steps::new(inquiry, team, plan, &definitions);
    let mut prose = Prose::new(inquiry, team, &definitions);
    let mut answer = match settle_queries(inquiry, team, &mut steps, &definitions).await {
        Ok(Some(draft)) => prose.settle(steps.findings(), draft).await,
        Ok(None) => {
            inquiry.skip(&[Stage::Guardrails, Stage::Judge], "there are no rows, so code wrote the answer");
            let tables = steps.findings().tables;
            inquiry.result(narrate(&tables, inquiry.dataset()), tables, &[])
        }
        Err(halt) => {
            let mut answer = inquiry.halted(halt, steps.checked_tables());
            if !answer.tables.is_empty() {
                answer.notes.push(
                    "These tables may be only part of the answer, and no Critic has approved them."
                        .to_owned(),
                );
            }
            answer
        }
    };
    if !answer.tables.is_empty() || answer.outcome.is_result() {
        answer.notes.extend(steps.notes());
    }
    let revisions = steps.revisions() + prose.revisions;
    Answer { plan: plan.tasks(), revisions, judge_passed: prose.judge_passed, ..answer }
}

fn retrieve(inquiry: &Inquiry, plan: &Plan) -> Vec<Definition> {
    if !inquiry.settings().stages.retriever {
        inquiry.skip(&[Stage::Definitions], "switched off");
        return Vec::new();
    }
    // A follow-up such as "and last year?" names its terms only in the plan.
    let text = format!("{} {}", inquiry.question(), plan.tasks().join(" "));
    retriever::retrieve(&inquiry.span, &inquiry.glossary, &text)
}

/// Runs and revises the steps until their queries pass. Gives the first draft, or `None` if there are no rows.
async fn settle_queries(
    inquiry: &Inquiry,
    team: &Team<'_>,
    steps: &mut Steps<'_>,
    definitions: &[Definition],
) -> Result<Option<Result<String, Stop>>, Halt> {
    loop {
        let span = inquiry.span.child(format!("round-{}", steps.revisions() + 1));
        let remarks = match steps.run(&span).await {
            Ok(remarks) => remarks,
            Err(Setback::Halt(halt)) => return Err(halt),
            Err(Setback::Objection(objection)) => {
                steps.send_back("The query check", objection)?;
                continue;
            }
        };
        let (findings, owners) = (steps.findings(), steps.owners());
        let case = Case { findings: &findings, steps: &owners, definitions, remarks: &remarks };
        let has_rows =
            findings.tables.iter().any(|table| !table.rows.is_empty()) || !findings.outside.is_empty();
        let (critic_span, draft_span) = (span.child("critic"), span.child("draft"));
        // Most queries are approved, so drafting beside the Critic saves a round trip and rarely wastes one.
        let (objection, draft) = tokio::join!(criticise(inquiry, team, &critic_span, case), async {
            if has_rows { Some(data_agent::draft(team, &draft_span, &findings, None).await) } else { None }
        });
        match objection.map_err(|stop| Halt::stopped(Role::Critic, &stop))? {
            Some(objection) => steps.send_back("The Critic", objection)?,
            None => return Ok(draft),
        }
    }
}

async fn criticise(
    inquiry: &Inquiry,
    team: &Team<'_>,
    span: &till_agent::Span,
    case: Case<'_>,
) -> Result<Option<Objection>, Stop> {
    if !inquiry.settings().stages.critic {
        Stage::Critic.report(span, StageStatus::Skipped, "switched off");
        return Ok(None);
    }
    Stage::Critic.report(span, StageStatus::Started, "");
    let verdict = critic::review(team, span, case).await;
    match &verdict {
        Ok(None) => Stage::Critic.report(span, StageStatus::Done, "approved"),
        Ok(Some(objection)) => Stage::Critic.report(span, StageStatus::Failed, &objection.reason),
        Err(stop) => Stage::Critic.report(span, StageStatus::Failed, &format!("no verdict: {stop}")),
    }
    verdict
}
