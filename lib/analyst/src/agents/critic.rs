//! The Critic asks of the queries and their rows: is this what the question asked for?

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Span, Stop};

use super::{Case, Team, findings_text, reason};
use crate::Role;
use crate::tools::definitions_text;

const SYSTEM: &str = include_str!("../../prompts/critic.txt");
const SIMPLE: &str = include_str!("../../prompts/simple/critic.txt");

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    approved: bool,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    step: usize,
}

/// Why simple queries go back to the DataAgent.
#[derive(Debug, Clone)]
pub(crate) struct Objection {
    pub reason: String,
    /// The step at fault, from 0; `None` for all of them.
    pub step: Option<usize>,
}

/// Reviews an investigation. `None` is an approval, and anything else the reason for a rejection.
pub(crate) async fn review(team: &Team<'_>, span: &Span, case: Case<'_>) -> Result<Option<String>, Stop> {
    let prompt = case.prompt(team).line("Question", team.question);
    team.verdict(Role::Critic, span, SYSTEM, prompt).await
}

/// Reviews simple queries. `steps` gives the step of each table, from 0.
pub(crate) async fn review_steps(
    team: &Team<'_>,
    span: &Span,
    case: Case<'_>,
    steps: &[usize],
) -> Result<Option<Objection>, Stop> {
    let queries = (steps.iter().zip(&case.findings.tables))
        .map(|(step, table)| format!("Step {} query: {}", step + 1, json!(table.query)));
    let prompt = team
        .background()
        .section("Definitions", &definitions_text(case.definitions))
        .text(findings_text(case.findings))
        .section("Remarks", &case.remarks.join("\n"))
        .text(queries.collect::<Vec<_>>().join("\n"))
        .line("Question", team.question);
    let agent = team.agent(Role::Critic, format!("{}\n\n{}", team.data, SIMPLE.trim_end()));
    let verdict: Verdict = agent.run_typed(span, prompt.build()).await.outcome?;
    let step = verdict.step.checked_sub(1).filter(|step| steps.contains(step));
    Ok((!verdict.approved).then(|| Objection { reason: reason(&verdict.reason), step }))
}
