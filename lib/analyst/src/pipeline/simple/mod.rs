//! The path for a small model, in which code checks more and the model decides less.
//!
//! ```text
//! one query per step -> query check -> Critic, beside the draft -> guardrails -> Judge
//!        ^                   |            |                ^            |          |
//!        +------ reason -----+------------+                +-- reason --+----------+
//! ```
//!
//! Here the rule reader's check and every guardrail can veto. This file has the left loop, and `prose` the right.

mod prose;
mod steps;

use till_agent::Stop;

use self::prose::Prose;
use self::steps::{Setback, Steps};
use super::{Halt, Inquiry};
use crate::agents::critic::{self, Objection};
use crate::agents::planner::Plan;
use crate::agents::{Case, Team, writer};
use crate::glossary::Definition;
use crate::receipts::narrate;
use crate::{Answer, Role, Stage};

/// Runs the plan's steps and writes up what they found.
pub(super) async fn answer(
    inquiry: &Inquiry,
    team: &Team<'_>,
    plan: &Plan,
    definitions: &[Definition],
) -> Answer {
    let mut steps = Steps::new(inquiry, team, plan, definitions);
    let mut prose = Prose::new(inquiry, team, definitions);
    let mut answer = match settle_queries(inquiry, team, &mut steps, definitions).await {
        Ok(Some(draft)) => prose.settle(steps.findings(), draft).await,
        Ok(None) => {
            inquiry.skip(&[Stage::Guardrails, Stage::Judge], "there are no rows, so code wrote the answer");
            let tables = steps.findings().tables;
            inquiry.result(narrate(&tables, inquiry.dataset()), tables, &[])
        }
        Err(halt) => inquiry.halted_unreviewed(halt, steps.checked_tables()),
    };
    if !answer.tables.is_empty() || answer.outcome.is_result() {
        answer.notes.extend(steps.notes());
    }
    Answer { revisions: steps.revisions() + prose.revisions, judge_passed: prose.judge_passed, ..answer }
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
                let halt = steps.misread();
                steps.send_back(objection, halt)?;
                continue;
            }
        };
        let (findings, owners) = (steps.findings(), steps.owners());
        let case = Case { remarks: &remarks, ..Case::new(&findings, definitions) };
        let has_rows = findings.tables.iter().any(|table| !table.rows.is_empty());
        let (critic_span, draft_span) = (span.child("critic"), span.child("draft"));
        let review = critic::review_steps(team, &critic_span, case, &owners);
        let criticise =
            inquiry.verdict(Role::Critic, &critic_span, review, |objection: &Objection| &objection.reason);
        // Most queries are approved, so drafting beside the Critic saves a round trip and rarely wastes one.
        let (objection, draft) = tokio::join!(criticise, async {
            if has_rows { Some(writer::draft(team, &draft_span, &findings, &[], None).await) } else { None }
        });
        let Some(objection) = objection? else { return Ok(draft) };
        let halt = inquiry.rejected(Role::Critic, &objection.reason);
        steps.send_back(objection, halt)?;
    }
}
