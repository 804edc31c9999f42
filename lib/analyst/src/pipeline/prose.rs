//! Settles the text over approved tables: guardrails, then the Judge, with a bounded number of rewrites.

use till_agent::{StageStatus, Stop};

use super::{Halt, Inquiry};
use crate::agents::data_agent::{self, Feedback, Findings};
use crate::agents::{Team, judge, retriever};
use crate::glossary::Definition;
use crate::guardrails::{self, Evidence};
use crate::receipts::{Receipted, narrate};
use crate::{Answer, Role, Stage};

const FALLBACK_NOTE: &str =
    "The model's own wording did not pass the checks, so code wrote this answer from the checked tables.";

pub(super) struct Prose<'a> {
    inquiry: &'a Inquiry,
    team: &'a Team<'a>,
    retrieved: &'a [Definition],
    /// How often a draft was sent back.
    pub revisions: u32,
    /// The Judge's last verdict.
    pub judge_passed: Option<bool>,
}

/// Why a text cannot be shown.
enum Fault {
    /// Another wording may pass.
    Rejected(String),
    Halt(Halt),
}

impl<'a> Prose<'a> {
    pub fn new(inquiry: &'a Inquiry, team: &'a Team<'a>, retrieved: &'a [Definition]) -> Self {
        Self { inquiry, team, retrieved, revisions: 0, judge_passed: None }
    }

    /// The answer, in the model's words if some draft passes, and otherwise in words written by code.
    pub async fn settle(&mut self, findings: Findings, mut draft: Result<String, Stop>) -> Answer {
        let inquiry = self.inquiry;
        let last_reason = loop {
            let reason = match self.review(&findings, &draft).await {
                Ok(text) => return inquiry.result(text, findings.tables, self.retrieved),
                Err(Fault::Halt(halt)) => return inquiry.halted(halt, findings.tables),
                Err(Fault::Rejected(reason)) => reason,
            };
            if self.revisions >= self.team.limits.revisions {
                break reason;
            }
            self.revisions += 1;
            Stage::Revision.report(
                &inquiry.span,
                StageStatus::Done,
                &format!("The draft was sent back: {reason}"),
            );
            let feedback = Feedback { attempt: draft.unwrap_or_default(), reason };
            let span = inquiry.span.child(format!("redraft-{}", self.revisions));
            draft = data_agent::draft(self.team, &span, &findings, Some(&feedback)).await;
        };
        if findings.tables.is_empty() {
            return inquiry
                .halted(Halt::blocked(format!("No draft passed the checks: {last_reason}")), Vec::new());
        }
        self.fall_back(findings).await
    }

    /// Sentences written by code are true to their tables. If the Judge rejects even those, the fault is not
    /// in the prose, and nothing is shown.
    async fn fall_back(&mut self, findings: Findings) -> Answer {
        let inquiry = self.inquiry;
        let text = narrate(&findings.tables, inquiry.dataset());
        match self.judge(&findings, &text.text).await {
            Ok(()) => {
                let answer = inquiry.result(text, findings.tables, self.retrieved);
                Answer { notes: vec![FALLBACK_NOTE.to_owned()], ..answer }
            }
            Err(Fault::Halt(halt)) => inquiry.halted(halt, findings.tables),
            Err(Fault::Rejected(reason)) => {
                let reason = format!(
                    "No answer passed the checks. The Judge said: \"{reason}\" Reword the question, or use another model"
                );
                inquiry.halted(Halt::blocked(reason), Vec::new())
            }
        }
    }

    async fn review(
        &mut self,
        findings: &Findings,
        draft: &Result<String, Stop>,
    ) -> Result<Receipted, Fault> {
        let draft = match draft {
            Ok(draft) => draft,
            Err(stop @ (Stop::Truncated | Stop::EmptyReply | Stop::TurnLimit(_) | Stop::Repeating(_))) => {
                return Err(Fault::Rejected(format!(
                    "There was no text ({stop}). Write a few short sentences."
                )));
            }
            Err(stop) => return Err(Fault::Halt(Halt::stopped(Role::DataAgent, stop))),
        };
        let text = self.guard(findings, draft).map_err(Fault::Rejected)?;
        self.judge(findings, &text.text).await?;
        Ok(text)
    }

    /// Fills the draft's pointers and runs the deterministic checks.
    fn guard(&self, findings: &Findings, draft: &str) -> Result<Receipted, String> {
        let (inquiry, tables) = (self.inquiry, &findings.tables);
        if !inquiry.settings().stages.checks {
            inquiry.skip(&[Stage::Guardrails], "switched off");
            return Ok(guardrails::fill(draft, tables));
        }
        let cited = match inquiry.settings().stages.retriever {
            true => retriever::behind(&inquiry.glossary, tables, self.retrieved),
            false => Vec::new(),
        };
        let evidence = Evidence::new(inquiry.question(), tables, inquiry.dataset()).with_definitions(&cited);
        let checked = guardrails::review(draft, &evidence).map_err(|violations| {
            violations.iter().map(|violation| violation.reason.as_str()).collect::<Vec<_>>().join(" ")
        });
        match &checked {
            Ok(_) => Stage::Guardrails.report(&inquiry.span, StageStatus::Done, "passed"),
            Err(reason) => Stage::Guardrails.report(&inquiry.span, StageStatus::Failed, reason),
        }
        checked
    }

    async fn judge(&mut self, findings: &Findings, text: &str) -> Result<(), Fault> {
        let span = &self.inquiry.span;
        if !self.inquiry.settings().stages.judge {
            self.inquiry.skip(&[Stage::Judge], "switched off");
            return Ok(());
        }
        Stage::Judge.report(span, StageStatus::Started, "");
        let verdict = judge::review(self.team, span, findings, text).await;
        self.judge_passed = Some(matches!(verdict, Ok(None)));
        match verdict {
            Ok(None) => {
                Stage::Judge.report(span, StageStatus::Done, "passed");
                Ok(())
            }
            Ok(Some(reason)) => {
                Stage::Judge.report(span, StageStatus::Failed, &reason);
                Err(Fault::Rejected(reason))
            }
            Err(stop) => {
                Stage::Judge.report(span, StageStatus::Failed, &format!("no verdict: {stop}"));
                Err(Fault::Halt(Halt::stopped(Role::Judge, &stop)))
            }
        }
    }
}
