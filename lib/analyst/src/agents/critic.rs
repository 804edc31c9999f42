//! The Critic asks of the queries and their rows: is this what the question asked for?

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Span, Stop};

use super::data_agent::Findings;
use super::{Team, definitions_text, reason};
use crate::Role;
use crate::glossary::Definition;

const SYSTEM: &str = include_str!("../../prompts/critic.txt");

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    approved: bool,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    step: usize,
}

/// Why queries go back to the DataAgent.
#[derive(Debug, Clone)]
pub(crate) struct Objection {
    pub reason: String,
    /// The step at fault, from 0; `None` for all of them.
    pub step: Option<usize>,
}

/// What the Critic reads.
pub(crate) struct Case<'a> {
    pub findings: &'a Findings,
    /// The step of each table, from 0.
    pub steps: &'a [usize],
    pub definitions: &'a [Definition],
    /// Doubts that the deterministic check could not settle, and defaults that code applied.
    pub remarks: &'a [String],
}

/// Reviews the queries. `None` is an approval.
pub(crate) async fn review(team: &Team<'_>, span: &Span, case: Case<'_>) -> Result<Option<Objection>, Stop> {
    let queries = (case.steps.iter().zip(&case.findings.tables))
        .map(|(step, table)| format!("Step {} query: {}", step + 1, json!(table.query)));
    let prompt = team
        .background()
        .section("Definitions", &definitions_text(case.definitions))
        .text(case.findings.text())
        .section("Remarks", &case.remarks.join("\n"))
        .text(queries.collect::<Vec<_>>().join("\n"))
        .line("Question", team.question);
    let agent = team.agent(Role::Critic, format!("{}\n\n{}", team.data, SYSTEM.trim_end()));
    let verdict: Verdict = agent.run_typed(span, prompt.build()).await.outcome?;
    let step = verdict.step.checked_sub(1).filter(|step| case.steps.contains(step));
    Ok((!verdict.approved).then(|| Objection { reason: reason(&verdict.reason), step }))
}
