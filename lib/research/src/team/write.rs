//! Turns the findings into a summary, perspectives and conclusions, each statement checked like a claim.

use std::sync::Mutex;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::StageStatus;

use super::Job;
use super::critic::{Drafts, MOST_REVISIONS};
use super::notebook::Rejected;
use crate::citations::{Fault, Finding, check, tidy};
use crate::crew::Template;
use crate::lock;
use crate::text::{fill, terms};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub(crate) struct Draft {
    #[schemars(length(max = 4))]
    pub summary: Vec<Statement>,
    #[schemars(length(max = 4))]
    pub perspectives: Vec<Statement>,
    #[schemars(length(max = 4))]
    pub conclusions: Vec<Statement>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub(crate) struct Statement {
    /// The numbers of the findings that it rests on.
    #[schemars(length(max = 4))]
    pub findings: Vec<usize>,
    pub text: String,
}

impl Draft {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.summary.iter().chain(&self.perspectives).chain(&self.conclusions)
    }
}

impl Statement {
    pub fn cited<'a>(&self, findings: &[&'a Finding]) -> Vec<&'a Finding> {
        self.findings.iter().filter_map(|number| findings.get(number.checked_sub(1)?)).copied().collect()
    }

    /// The statement as it may be printed, citing only the findings that bear on it.
    fn checked(&self, findings: &[&Finding]) -> Result<Self, Fault> {
        let mut statement = Self { text: tidy(&self.text), findings: self.findings.clone() };
        if self.cited(findings).len() < self.findings.len() {
            return Err(Fault::NoSource);
        }
        check(&statement.text, &statement.cited(findings))?;
        let words = terms(&statement.text);
        statement.findings.sort_unstable();
        statement.findings.dedup();
        statement.findings.retain(|number| !terms(&findings[number - 1].quote).is_disjoint(&words));
        check(&statement.text, &statement.cited(findings)).map(|()| statement)
    }
}

impl Job {
    /// The statements that passed, and those that did not. `author` is the name that the writer works under.
    pub(super) async fn write(
        &self,
        author: &str,
        findings: &[&Finding],
        template: &Template,
        notes: &[String],
    ) -> (Draft, Rejected) {
        let written = Mutex::new((Draft::default(), Rejected::default()));
        if self.is_halted() {
            return lock(&written).clone();
        }
        let span = self.span.agent(author);
        span.stage("write", StageStatus::Started, "Writing from the findings that passed", json!(null));
        let drafts = Drafts::default();
        let review = |draft: &Draft| {
            let (kept, rejected) = &mut *lock(&written);
            let complaints = sift(draft, findings, kept, rejected);
            drafts.review(&span, draft.statements().count(), &complaints)
        };
        let writer =
            self.agent(self.crew.role("writer"), author, &self.desk(&self.topic)).max_repairs(MOST_REVISIONS);
        self.answer(
            writer.run_checked(&self.span, self.writing_prompt(findings, template, notes), review).await,
        );
        lock(&written).clone()
    }

    fn writing_prompt(&self, findings: &[&Finding], template: &Template, notes: &[String]) -> String {
        let entry = |(index, finding): (usize, &&Finding)| match finding.claim == finding.quote {
            true => format!("[{}] {}", index + 1, finding.quote),
            false => format!("[{}] {}\n    Quotation: {}", index + 1, finding.claim, finding.quote),
        };
        let findings: Vec<_> = findings.iter().enumerate().map(entry).collect();
        let notes: String =
            notes.iter().map(|note| format!("\nA reviewer of the first draft noted: {note}")).collect();
        let values = [
            ("topic", &self.topic),
            ("findings", &findings.join("\n")),
            ("guidance", &template.guidance),
            ("notes", &notes),
        ];
        fill(include_str!("../../prompts/write.txt"), &values.map(|(name, value)| (name, value.as_str())))
    }
}

/// Moves what passes into `kept`, and gives the complaints about the rest. A section in which nothing
/// passes keeps what an earlier draft had.
fn sift(draft: &Draft, findings: &[&Finding], kept: &mut Draft, rejected: &mut Rejected) -> Vec<String> {
    let mut complaints = Vec::new();
    let sections = [
        (&draft.summary, &mut kept.summary),
        (&draft.perspectives, &mut kept.perspectives),
        (&draft.conclusions, &mut kept.conclusions),
    ];
    for (offered, kept) in sections {
        let mut passed: Vec<Statement> = Vec::new();
        for statement in offered {
            let verdict = statement.checked(findings);
            complaints.extend(rejected.record(&tidy(&statement.text), verdict.as_ref().err().cloned()));
            passed.extend(verdict.ok().filter(|new| passed.iter().all(|earlier| earlier.text != new.text)));
        }
        if !passed.is_empty() {
            *kept = passed;
        }
    }
    complaints
}
