//! Models' opinions of a draft: the reflection, and the faithfulness score. Neither can pass a claim.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Agent, StageStatus};

use super::Job;
use super::plan::Step;
use super::write::Draft;
use crate::citations::Finding;
use crate::report::Faithfulness;
use crate::text::{fill, terms};

const MOST_NOTES: usize = 4;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Reflection {
    /// What is missing, thin or one-sided.
    #[schemars(length(max = 4))]
    pub notes: Vec<String>,
    /// One more question to research, if it is needed.
    pub follow_up: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Verdicts {
    verdicts: Vec<Verdict>,
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    /// The claim's number.
    claim: usize,
    faithful: bool,
}

impl Job {
    pub(super) async fn reflect(
        &self,
        steps: &[Step],
        findings: &[&Finding],
        draft: &Draft,
    ) -> Option<Reflection> {
        if self.is_halted() {
            return None;
        }
        let plan: Vec<_> = steps.iter().map(|step| format!("- {}", step.question)).collect();
        let lines: Vec<_> =
            claims(findings, draft).into_iter().map(|(text, _)| format!("- {text}")).collect();
        let values =
            [("topic", self.topic.as_str()), ("plan", &plan.join("\n")), ("draft", &lines.join("\n"))];
        let prompt = fill(include_str!("../../prompts/reflect.txt"), &values);
        let mut reflection: Reflection =
            self.answer(self.role("reflector").run_typed(&self.span, prompt).await)?;
        reflection.notes.truncate(MOST_NOTES);
        // Models that cannot leave a field out write "none" in it.
        reflection.follow_up.take_if(|question| terms(question).len() < 2);
        let summary = reflection
            .follow_up
            .as_ref()
            .map_or("No gap to fill".to_owned(), |gap| format!("One gap to fill: {gap}"));
        self.span.agent("reflector").stage("reflect", StageStatus::Done, summary, json!(reflection.notes));
        Some(reflection)
    }

    /// `None` if there is no faithfulness model, or it gave no usable verdicts.
    pub(super) async fn judge(&self, findings: &[&Finding], draft: &Draft) -> Option<Faithfulness> {
        let model = self.models.faithfulness.clone().filter(|_| !self.is_halted())?;
        let claims = claims(findings, draft);
        let entry = |(index, (text, cited)): (usize, &(&str, Vec<&Finding>))| {
            let quotations: String =
                cited.iter().map(|finding| format!("\n    Quotation: {}", finding.quote)).collect();
            format!("[{}] {text}{quotations}", index + 1)
        };
        let listed: Vec<_> = claims.iter().enumerate().map(entry).collect();
        let prompt = fill(include_str!("../../prompts/judge.txt"), &[("claims", &listed.join("\n"))]);
        let is_complete = |all: &Verdicts| {
            let missing =
                (1..=claims.len()).find(|number| all.verdicts.iter().all(|verdict| verdict.claim != *number));
            missing.map_or(Ok(()), |number| Err(format!("claim {number} has no verdict")))
        };
        let judge = self.instruct(Agent::new("judge", model.clone()), self.crew.role("judge"));
        let span = self.span.agent("judge");
        // The report is whole without a score, so a failure here is not the run's.
        let verdicts = match judge.run_checked(&self.span, prompt, is_complete).await.outcome {
            Ok(Verdicts { verdicts }) => verdicts,
            Err(stop) => {
                span.stage("judge", StageStatus::Failed, stop.to_string(), json!(null));
                return None;
            }
        };
        let is_doubted = |number| verdicts.iter().any(|verdict| verdict.claim == number && !verdict.faithful);
        let doubted: Vec<_> = (1..)
            .zip(&claims)
            .filter(|(number, _)| is_doubted(*number))
            .map(|(_, (text, _))| (*text).to_owned())
            .collect();
        let score = 1.0 - doubted.len() as f64 / claims.len().max(1) as f64;
        span.stage(
            "judge",
            StageStatus::Done,
            format!("In a model's judgement, {:.0}% faithful", score * 100.0),
            json!(doubted),
        );
        Some(Faithfulness { model: model.label(), score, claims: claims.len(), doubted })
    }
}

/// Every sentence that the report asserts, with the findings behind it.
fn claims<'a>(findings: &[&'a Finding], draft: &'a Draft) -> Vec<(&'a str, Vec<&'a Finding>)> {
    let found = findings.iter().map(|finding| (finding.claim.as_str(), vec![*finding]));
    found
        .chain(draft.statements().map(|statement| (statement.text.as_str(), statement.cited(findings))))
        .collect()
}
