//! Phase 8: guardrails, receipts and a judge.
//!
//! The tables are right by now, but people read the sentence. Three layers keep the two together: code
//! writes the digits, code checks the words around them, and a model judges what code cannot.

mod cases;
mod exercise;

use std::process::ExitCode;

use schemars::JsonSchema;
use serde::Deserialize;
use till_agent::{Agent, Span};
use till_analyst::guardrails::{Evidence, review};
use till_analyst::receipts::{POINTER_GUIDE, Receipted, ResultTable};
use till_lesson::{Lesson, answer, heading, say, show, trace};
use till_shop::{Shop, numbered, rows};

use cases::Case;

const WRITER: &str =
    "You answer a question about a shop's orders from result tables, in one or two sentences.";
const JUDGE: &str = "\
Approve the answer if it follows from the tables and replies to the question. Reject it if it claims anything \
else, such as a cause, and say why in one sentence.";
const MOST_DRAFTS: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Ruling {
    approved: bool,
    reason: String,
}

struct Desk<'a> {
    span: &'a Span,
    shop: &'a Shop,
    judge: Agent,
}

fn main() -> ExitCode {
    till_lesson::run("Phase 8: guardrails, receipts and a judge", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let (shop, run) = (Shop::open()?, lesson.start("phase 8")?);
    let cases = cases::all(&shop)?;
    let judge = Agent::new("Judge", lesson.model(cases::judge)).system(JUDGE);
    let desk = Desk { span: run.span(), shop: &shop, judge };
    let writer = |case: &Case| Agent::new("Writer", lesson.model(case.script())).system(WRITER);

    heading("Goal");
    say("Let no sentence through that its tables do not support, and give every figure a receipt.");

    heading("Ground truth");
    cases.iter().flat_map(|case| &case.tables).for_each(|table| show("Engine", rows(table)));

    heading("The failure");
    let mut own_drafts = Vec::new();
    for case in &cases {
        let draft = answer(&writer(case).run(run.span(), prompt(&case.tables, case.question)).await.outcome);
        show("Writer", &draft);
        if lesson.is_scripted() {
            lesson.mistake(draft == case.planted, case.fault);
        } else {
            say("Those are the model's own words. Are they true? The checks below will read them too.");
            own_drafts.push((case, draft));
        }
    }
    say(
        "The first guardrail that anyone writes asks whether each number stands somewhere in the tables. Here \
         it is on the script's three drafts:",
    );
    let fooled = cases.iter().filter(|case| numbers_are_in_tables(&case.planted, &case.tables)).count();
    show("Passed", format!("{fooled} of {}. A figure is only right under the right label.", cases.len()));

    heading("The fix");
    say("The library's checks read what each figure is said of. This is what they tell the script's drafts:");
    let mut stopped = 0;
    for case in &cases {
        let violations = review(&case.planted, &Evidence::new(case.question, &case.tables, &shop.data)).err();
        violations.iter().flatten().for_each(|violation| show("Stopped", violation));
        stopped += usize::from(violations.is_some());
    }
    for (case, draft) in &own_drafts {
        show("Writer", draft);
        match review(draft, &Evidence::new(case.question, &case.tables, &shop.data)) {
            Ok(_) => show("Passed", "The checks find no fault in the model's draft."),
            Err(violations) => violations.iter().for_each(|violation| show("Stopped", violation)),
        }
    }
    say("Better still, the Writer types no digits. It points at a cell, and code fills the figure in.");
    let mut published = Vec::new();
    for case in &cases {
        let pointing = writer(case).system(format!("{WRITER}\n{POINTER_GUIDE}"));
        published.extend(desk.publish(&pointing, &case.tables, case.question).await.map(|text| (case, text)));
    }

    heading("Check");
    lesson.check("every planted draft is stopped", stopped == cases.len());
    lesson.check("an answer was published", !published.is_empty());
    let is_backed = |(case, text): &(&Case, Receipted)| {
        let has_cell = |table: &str, row, column: &str| {
            case.tables.iter().any(|result| result.id == table && result.cell(row, column).is_some())
        };
        !text.receipts.is_empty() && text.receipts.iter().all(|it| has_cell(&it.table, it.row, &it.column))
    };
    lesson.check("each published answer has receipts that lead to cells", published.iter().all(is_backed));
    trace(&run);

    if let Some(question) = lesson.own_question() {
        let analyst = shop.analyst(lesson.model(till_shop::script::honest(&shop)));
        let work = analyst.run(run.span(), question).await;
        let tables = numbered(till_shop::tables(&work.calls));
        // The Analyst's own sentence is a draft like any other.
        let draft = answer(&work.outcome);
        show("Draft", &draft);
        desk.vet(&draft, &tables, question)
            .await
            .err()
            .into_iter()
            .for_each(|reason| show("Blocked", reason));
    }

    heading("In the library");
    say(
        "lib/analyst/src/guardrails has the checks and receipts/ the pointers. When only the prose keeps failing, \
         the pipeline shows a sentence written by code instead. Next: cargo run -p phase9",
    );
    Ok(())
}

impl Desk<'_> {
    /// Drafts until one passes. A draft that did not pass is never the answer.
    async fn publish(&self, writer: &Agent, tables: &[ResultTable], question: &str) -> Option<Receipted> {
        let mut feedback = String::new();
        for _ in 0..MOST_DRAFTS {
            let draft =
                writer.run(self.span, format!("{feedback}{}", prompt(tables, question))).await.outcome;
            show("Draft", answer(&draft));
            match self.vet(&draft.ok()?, tables, question).await {
                Ok(text) => return Some(text),
                Err(reason) => {
                    show("Sent back", &reason);
                    feedback = format!("An earlier draft was rejected: {reason}\n");
                }
            }
        }
        show("Blocked", "No draft passed, so there is no answer.");
        None
    }

    /// Code goes first, because it is free and never changes its mind. The Judge reads only what passes.
    async fn vet(&self, draft: &str, tables: &[ResultTable], question: &str) -> Result<Receipted, String> {
        let checked = review(draft, &Evidence::new(question, tables, &self.shop.data))
            .map_err(|violations| violations.into_iter().map(|it| it.reason).collect::<Vec<_>>().join(" "))?;

        let case = format!("{}\nAnswer: {}", prompt(tables, question), checked.text);
        match self.judge.run_typed::<Ruling>(self.span, case).await.outcome {
            Ok(Ruling { approved: true, .. }) => {}
            Ok(Ruling { reason, .. }) => return Err(format!("judge: {reason}")),
            Err(stop) => return Err(format!("the Judge gave no verdict, which is not a pass: {stop}")),
        }
        show("Answer", &checked.text);
        for receipt in &checked.receipts {
            show(
                "Receipt",
                format!("{} is {}, row {}, {}", receipt.text, receipt.table, receipt.row + 1, receipt.column),
            );
        }
        Ok(checked)
    }
}

fn prompt(tables: &[ResultTable], question: &str) -> String {
    let previews: Vec<_> = tables.iter().map(|table| table.preview(10)).collect();
    format!("{}\nQuestion: {question}", previews.join("\n"))
}

/// The naive guardrail.
fn numbers_are_in_tables(draft: &str, tables: &[ResultTable]) -> bool {
    let evidence: String = tables.iter().map(|table| rows(table)).collect();
    let words = draft.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_ascii_digit()));
    words.filter(|number| !number.is_empty()).all(|number| evidence.contains(number))
}
