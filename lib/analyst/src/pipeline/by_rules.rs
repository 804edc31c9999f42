//! Answers with no language model: rules read the question, and code writes the sentences.

use till_agent::StageStatus;
use till_retail::{Query, Table};

use super::Inquiry;
use crate::agents::retriever;
use crate::receipts::narrate_after;
use crate::rules::{AnalysisStep, Reading, Step};
use crate::tools::{READER, number_tables};
use crate::{Answer, Offer, Outcome, Stage};

pub(super) async fn answer(inquiry: &Inquiry) -> Answer {
    let span = inquiry.span.agent(READER);
    let planned = |what: &str| Stage::Plan.report(&span, StageStatus::Done, what);
    let answer = match inquiry.rules().read(inquiry.question()) {
        Reading::Steps { steps, notes, offers, unanswered, is_export, .. } => {
            let mut answer = run_steps(inquiry, &steps).await;
            answer.notes.splice(..0, notes);
            answer.answer.extend(unanswered.map(|part| format!(" {part}")));
            if is_export && answer.outcome == Outcome::Answered {
                let queries = answer.tables.iter().map(|result| result.table.query.clone()).collect();
                let saved = inquiry.export(&span, queries).await;
                answer
                    .notes
                    .insert(0, saved.unwrap_or_else(|halt| format!("Nothing was exported. {}", halt.reason)));
            }
            with_offers(answer, offers)
        }
        Reading::Analyze { steps, analysis, notes, .. } => {
            let mut answer = run_analysis(inquiry, &steps, &analysis).await;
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
        Reading::Clarify { question, offers, .. } => {
            planned("ask back");
            with_offers(inquiry.reply(Outcome::Clarify, question), offers)
        }
        Reading::Decline { reason, offers, .. } => {
            planned("decline");
            with_offers(inquiry.reply(Outcome::Declined, reason), offers)
        }
        _ => inquiry.reply(Outcome::Declined, "This version of Till cannot act on that request."),
    };
    skip_reviews(inquiry);
    answer
}

fn with_offers(answer: Answer, offers: Vec<String>) -> Answer {
    Answer { offers: offers.into_iter().map(Offer::from).collect(), ..answer }
}

/// Runs an analysis, after the steps that find its subject or answer the first part of the question.
async fn run_analysis(inquiry: &Inquiry, steps: &[Step], request: &AnalysisStep) -> Answer {
    let first = match steps {
        [] => None,
        steps => Some(run_steps(inquiry, steps).await),
    };
    let tables = first.iter().flat_map(|first| &first.tables).map(|result| &result.table);
    let analysis = request
        .analysis(tables)
        .filter(|_| first.as_ref().is_none_or(|first| first.outcome == Outcome::Answered));
    let Some(analysis) = analysis else {
        return first.unwrap_or_else(|| inquiry.reply(Outcome::NoData, "There is nothing to analyse."));
    };
    let last = inquiry.analyze(&inquiry.span.agent(READER), &analysis).await;
    match first {
        Some(first) => first.followed_by(last),
        None => last,
    }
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
    let opening = match steps.first().zip(tables.first()).and_then(|(step, table)| step.verdict(table)) {
        Some(true) => "Yes, ",
        Some(false) => "No, ",
        None => "",
    };
    let tables = number_tables(tables);
    let text = narrate_after(opening, &tables, inquiry.dataset());
    let answer = Answer { plan, notes, ..inquiry.result(text, tables, &[]) };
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
