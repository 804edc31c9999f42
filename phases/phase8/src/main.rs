//! Phase 8: guardrails, receipts and a judge.
//!
//! The tables are right by now, but people read the sentence. Three layers keep the two together: code
//! writes the digits, code checks the words around them, and a model judges what code cannot.

mod cases;
mod exercise;
mod guardrails;

use std::process::ExitCode;

use schemars::JsonSchema;
use serde::Deserialize;
use till_agent::{Agent, Span};
use till_lesson::{Lesson, answer, heading, say, show, trace};
use till_shop::{Shop, tables};

use cases::Case;
use guardrails::{Draft, Fact, listed, numbers};

const WRITER: &str =
    "You answer a question about a shop's orders from a list of facts, in one or two sentences.";
const POINTING: &str = "\
Each fact is a pointer, a label, a figure and its source. Never type a figure. Name the label and then write the \
pointer, as in \"Peru had {1}.\"";
const JUDGE: &str = "\
Approve the answer if it follows from the facts and replies to the question. Reject it if it claims anything \
else, such as a cause, and say why in one sentence.";
const MOST_DRAFTS: usize = 3;
const MOST_FACTS: usize = 12;

#[derive(Deserialize, JsonSchema)]
struct Ruling {
    approved: bool,
    reason: String,
}

fn main() -> ExitCode {
    till_lesson::run("Phase 8: guardrails, receipts and a judge", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let (shop, run) = (Shop::open()?, lesson.start("Phase 8: guardrails, receipts and a judge")?);
    let cases = cases::all(&shop)?;
    let judge = Agent::new("Judge", lesson.model(cases::judge)).system(JUDGE);
    let writer = |case: &Case| Agent::new("Writer", lesson.model(case.script())).system(WRITER);
    let pointing = |writer: Agent| writer.system(format!("{WRITER}\n{POINTING}"));

    heading("Goal");
    say("Let no sentence through that its tables do not support, and give every figure a receipt.");

    heading("Ground truth");
    for fact in cases.iter().flat_map(|case| &case.facts) {
        show("Engine", format!("{}: {}", fact.source, fact.figure));
    }

    heading("The failure");
    for case in &cases {
        let draft = answer(&writer(case).run(run.span(), prompt(&case.facts, case.question)).await.outcome);
        show("Writer", &draft);
        lesson.mistake(draft == case.typed, case.fault);
    }
    say(
        "The first guardrail that anyone writes asks whether each number stands somewhere in the tables. Here \
         it is on the script's three drafts:",
    );
    let is_in_tables = |case: &&Case| numbers(&case.typed).all(|number| listed(&case.facts).contains(number));
    let fooled = cases.iter().filter(is_in_tables).count();
    show("Passed", format!("{fooled} of {}. A figure is only right under the right label.", cases.len()));

    heading("The fix");
    say(
        "The Writer types no digits. It points at a fact, so code knows which figure it means and can check the \
         label beside it. src/guardrails.rs has the checks.",
    );
    let mut published = 0;
    for case in &cases {
        say("");
        published += usize::from(
            publish(run.span(), &pointing(writer(case)), &judge, &case.facts, case.question).await,
        );
    }

    heading("Check");
    let is_stopped = |case: &Case, draft: &str| guard(draft, &case.facts, case.question).is_err();
    lesson.check("every typed figure is stopped", cases.iter().all(|case| is_stopped(case, &case.typed)));
    lesson.check(
        "every pointer under a wrong label is stopped",
        cases.iter().all(|case| is_stopped(case, case.wrong)),
    );
    lesson.check("every question still got an answer", published == cases.len());
    trace(&run);

    for question in lesson.own_questions() {
        let work =
            shop.analyst(lesson.model(till_shop::script::honest(&shop))).run(run.span(), question).await;
        let mut facts: Vec<_> =
            tables(&work.calls).iter().filter(|it| !it.no_data).flat_map(cases::facts_of).collect();
        if facts.is_empty() {
            show("No figures", answer(&work.outcome));
            continue;
        }
        if facts.len() > MOST_FACTS {
            show("Note", format!("The Writer gets only the first {MOST_FACTS} of {} figures.", facts.len()));
            facts.truncate(MOST_FACTS);
        }
        let writer = pointing(Agent::new("Writer", lesson.model(cases::plain_writer)));
        publish(run.span(), &writer, &judge, &facts, question).await;
    }

    heading("In the library");
    say(
        "lib/analyst/src/guardrails reads labels in any word order, and checks ranks and directions too. Now write \
         your own: cargo run -p mine -- check 8",
    );
    Ok(())
}

/// Drafts until one passes, and says whether one did. A draft that did not pass is never the answer.
async fn publish(span: &Span, writer: &Agent, judge: &Agent, facts: &[Fact], question: &str) -> bool {
    let mut feedback = String::new();
    for _ in 0..MOST_DRAFTS {
        let written = writer.run(span, format!("{feedback}{}", prompt(facts, question))).await.outcome;
        show("Draft", answer(&written));
        let Ok(text) = written else { break };
        // Code goes first, because it is free and never changes its mind. The Judge reads only what passes.
        let reason = match guard(&text, facts, question) {
            Err(reason) => reason,
            Ok(draft) => {
                let case = format!("{}\nAnswer: {}", prompt(facts, question), draft.fill());
                match judge.run_typed::<Ruling>(span, case).await.outcome {
                    Ok(Ruling { approved: true, .. }) => {
                        show("Answer", draft.fill());
                        draft.receipts().iter().for_each(|receipt| show("Receipt", receipt));
                        return true;
                    }
                    Ok(Ruling { reason, .. }) => format!("The Judge says: {reason}"),
                    Err(stop) => format!("The Judge gave no verdict, which is not a pass: {stop}"),
                }
            }
        };
        show("Sent back", &reason);
        feedback += &format!("An earlier draft was rejected: {reason}\n");
    }
    show("Blocked", "No draft passed, so there is no answer.");
    false
}

fn guard<'a>(text: &'a str, facts: &'a [Fact], question: &str) -> Result<Draft<'a>, String> {
    let draft = Draft::parse(text, facts)?;
    draft.check_figures(&facts.iter().fold(question.to_owned(), |known, fact| known + " " + &fact.label))?;
    draft.check_labels()?;
    Ok(draft)
}

fn prompt(facts: &[Fact], question: &str) -> String {
    format!("{}Question: {question}", listed(facts))
}
