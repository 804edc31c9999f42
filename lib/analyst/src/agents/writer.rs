//! The DataAgent with no tools, which drafts a short answer from finished tables. It writes for a small model,
//! and for a loop that stopped before it finished.

use till_agent::{Span, Stop};

use super::{Team, findings_text};
use crate::Role;
use crate::glossary::Definition;
use crate::receipts::POINTER_GUIDE;
use crate::tools::{Findings, definitions_text};

const SYSTEM: &str = include_str!("../../prompts/writer.txt");

/// An earlier draft, and why it was sent back.
#[derive(Debug, Clone)]
pub(crate) struct Feedback {
    pub attempt: String,
    pub reason: String,
}

/// Drafts the answer. The draft is unchecked, and must not be shown.
pub(crate) async fn draft(
    team: &Team<'_>,
    span: &Span,
    findings: &Findings,
    definitions: &[Definition],
    feedback: Option<&Feedback>,
) -> Result<String, Stop> {
    let mut prompt = team
        .background()
        .section("Definitions", &definitions_text(definitions))
        .text(findings_text(findings))
        .line("Question", team.question);
    if let Some(Feedback { attempt, reason }) = feedback {
        prompt = prompt
            .line("Your last answer", attempt)
            .text(format!("It was sent back. {reason}\nWrite it again."));
    }
    let system = SYSTEM.trim_end().replace("POINTER_GUIDE", POINTER_GUIDE.trim_end());
    let draft = team.agent(Role::DataAgent, system).run(span, prompt.build()).await.outcome?;
    // The examples label their answers, and models copy the label.
    Ok(draft.trim().trim_start_matches("Answer:").trim_start().to_owned())
}
