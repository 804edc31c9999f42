//! Answers with no language model: rules read the question, and code writes the sentences.

use till_agent::StageStatus;
use till_retail::{Query, Table};

use super::Inquiry;
use crate::agents::retriever;
use crate::receipts::narrate;
use crate::rules::{Reading, Step};
use crate::tools::{READER, number_tables};
use crate::{Answer, Outcome, Stage};

pub(super) async fn answer(inquiry: &Inquiry) -> Answer {
    let span = inquiry.span.agent(READER);
    let planned = |what: &str| Stage::Plan.report(&span, StageStatus::Done, what);
    let answer = match inquiry.rules().read(inquiry.question()) {
        Reading::Steps { steps, notes, .. } => {
            let mut answer = run_steps(inquiry, &steps).await;
            answer.notes.splice(..0, notes);
            answer
        }
        Reading::Define { term, .. } => {
            planned("look up a definition");
            inquiry.define(&term)
        }
        Reading::Describe => {
            planned("describe the data");
            inquiry.describe()
        }
        Reading::Remember { text, .. } => {
            planned("remember something");
            inquiry.remember(&span, &text).await
        }
        Reading::Export => {
            planned("export the last result");
            inquiry.export_last(&span).await
        }
        Reading::Clarify { question, .. } => {
            planned("ask back");
            inquiry.reply(Outcome::Clarify, question)
        }
        Reading::Decline { reason, .. } => {
            planned("decline");
            inquiry.reply(Outcome::Declined, reason)
        }
        _ => inquiry.reply(Outcome::Declined, "This version of Till cannot act on that request."),
    };
    skip_reviews(inquiry);
    answer
}

/// Runs a query that the user gave. One that is invalid is refused input, not a declined question.
pub(super) async fn run_given(inquiry: &Inquiry, query: Query) -> Answer {
    let mut answer = run_steps(inquiry, &[Step::from(query)]).await;
    if answer.outcome == Outcome::Declined {
        answer.outcome = Outcome::Failed;
    }
    skip_reviews(inquiry);
    answer
}

async fn run_steps(inquiry: &Inquiry, steps: &[Step]) -> Answer {
    let span = inquiry.span.agent(READER);
    let plan: Vec<_> = steps.iter().map(|step| inquiry.dataset().reading(step.draft()).text).collect();
    Stage::Plan.report(&span, StageStatus::Done, &plan.join("; "));

    let mut tables: Vec<Table> = Vec::new();
    let mut notes = Vec::new();
    for step in steps {
        let Some(query) = step.query(&tables) else {
            notes
                .push("The rest of the question is about a row that the first part did not find.".to_owned());
            break;
        };
        match inquiry.query(&span, vec![query]).await {
            Ok(found) => tables.extend(found),
            Err(halt) if halt.outcome == Outcome::Declined => return inquiry.halted(halt, Vec::new()),
            Err(halt) => return Answer { plan, ..inquiry.halted(halt, number_tables(tables)) },
        }
    }
    let tables = number_tables(tables);
    let answer = Answer { plan, notes, ..inquiry.result(narrate(&tables, inquiry.dataset()), tables, &[]) };
    if inquiry.settings().stages.retriever {
        retriever::report(&inquiry.span, answer.citations.iter().map(|citation| citation.title.as_str()));
    } else {
        inquiry.skip(&[Stage::Definitions], "switched off");
    }
    answer
}

/// The rules never play Critic or Judge, and sentences written by code need no guardrails.
fn skip_reviews(inquiry: &Inquiry) {
    inquiry.skip(&[Stage::Critic, Stage::Guardrails, Stage::Judge], "no language model was used");
}
