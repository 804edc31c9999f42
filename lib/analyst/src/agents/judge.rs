//! The Judge asks of the text, as the user would read it: does it follow from the tables?

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Span, Stop};

use super::data_agent::Findings;
use super::{Team, reason};
use crate::Role;

const SYSTEM: &str = include_str!("../../prompts/judge.txt");

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    approved: bool,
    #[serde(default)]
    reason: String,
}

/// Judges a text whose pointers are filled. `None` is a pass, and anything else the reason for a rejection.
pub(crate) async fn review(
    team: &Team<'_>,
    span: &Span,
    findings: &Findings,
    text: &str,
) -> Result<Option<String>, Stop> {
    let queries =
        findings.tables.iter().map(|table| format!("Query of {}: {}", table.id, json!(table.query)));
    let prompt = team
        .background()
        .text(queries.collect::<Vec<_>>().join("\n"))
        .text(findings.text())
        .text(format!("Question: {}\nAnswer: {text}", team.question));
    let agent = team.agent(Role::Judge, format!("{}\n\n{}", team.data, SYSTEM.trim_end()));
    let verdict: Verdict = agent.run_typed(span, prompt.build()).await.outcome?;
    Ok((!verdict.approved).then(|| reason(&verdict.reason)))
}
