//! Phase 5: TF-IDF retrieval with citations.
//!
//! A model knows what a word usually means, not what it means in this shop. Retrieval puts the shop's own
//! definition in the prompt, and a citation lets code check that the answer used one that was there.

mod exercise;
mod script;
mod tfidf;

use std::process::ExitCode;

use till_agent::{Agent, Span};
use till_analyst::glossary::{Definition, Glossary};
use till_lesson::{Lesson, answer, heading, say, show, trace};

use tfidf::TfIdf;

const QUESTION: &str = "What does lapsed mean?";

const SYSTEM: &str = "\
You explain the terms of a shop's reports in one or two sentences. If you are given definitions, use only \
those, and end with the id of the one you used, in square brackets.";

fn main() -> ExitCode {
    till_lesson::run("Phase 5: TF-IDF retrieval with citations", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    say("Data: Till's built-in glossary, which is the same for every data set.");
    let (run, glossary) = (lesson.start("Phase 5: retrieval with citations")?, Glossary::builtin());
    let explainer = Agent::new("Explainer", lesson.model(script::explainer)).system(SYSTEM);
    let entries = glossary.definitions();

    heading("Goal");
    say("Answer from the shop's own definitions, and prove which one was used.");
    show("Question", QUESTION);

    heading("Ground truth");
    let truth = glossary.get("churned").ok_or_else(|| anyhow::anyhow!("the glossary lacks Churned"))?;
    show(&truth.title, &truth.text);

    heading("The failure");
    let invented = answer(&explainer.run(run.span(), QUESTION).await.outcome);
    show("Explainer", &invented);
    lesson.mistake(!invented.contains("score"), "It sounds right, and is not how this shop counts.");

    say("So we search the glossary. But the entry says \"churned\", and the question says \"lapsed\".");
    let by_text = TfIdf::new(entries.iter().map(|entry| format!("{} {}", entry.title, entry.text)));
    let missed = retrieve(&by_text, entries, QUESTION);
    lesson.mistake(!missed.contains(&truth), "TF-IDF matches words, not meanings.");

    heading("The fix");
    say("Index each entry's other names too. Names count twice, since they say what an entry is about.");
    let index = TfIdf::new(entries.iter().map(|entry| {
        let names = format!("{} {}", entry.title, entry.synonyms.join(" "));
        format!("{names} {names} {}", entry.text)
    }));
    let retrieved = retrieve(&index, entries, QUESTION);
    let cited = explain(run.span(), &explainer, &retrieved, QUESTION).await;
    say("And a question that the glossary does not cover must find nothing, not the least bad entry.");
    let unrelated = ["Who won the football?", "What does football mean?", "What is a football customer?"]
        .map(|question| {
            show("Question", question);
            retrieve(&index, entries, question)
        });

    heading("Check");
    lesson.check("\"lapsed\" finds Churned first", retrieved.first() == Some(&truth));
    lesson.check("the library's tantivy index agrees", glossary.search(QUESTION, 1) == [truth]);
    lesson.check("the answer cites it", cited.contains(&truth.id));
    lesson.check("unrelated questions find nothing", unrelated.iter().all(Vec::is_empty));
    trace(&run);

    for question in lesson.own_questions() {
        explain(run.span(), &explainer, &retrieve(&index, entries, question), question).await;
    }

    heading("In the library");
    say("lib/search computes the same cosine from tantivy's postings, with BM25 beside it, and \
         lib/analyst/src/glossary adds your own definitions. Now write your own: cargo run -p mine -- check 5");
    Ok(())
}

fn retrieve<'a>(index: &TfIdf, entries: &'a [Definition], question: &str) -> Vec<&'a Definition> {
    let hits = index.search(question);
    let listed: Vec<_> =
        hits.iter().map(|&(at, score)| format!("{} ({score:.2})", entries[at].title)).collect();
    show("Retrieved", if hits.is_empty() { "nothing".to_owned() } else { listed.join(", ") });
    hits.iter().map(|&(at, _)| &entries[at]).collect()
}

/// Shows an answer only if it cites, and cites nothing but what was retrieved. Returns the ids.
async fn explain(span: &Span, explainer: &Agent, retrieved: &[&Definition], question: &str) -> Vec<String> {
    if retrieved.is_empty() {
        show("Declined", "The glossary has nothing on that, so no model is asked.");
        return Vec::new();
    }
    let sources: Vec<_> = retrieved.iter().map(|entry| format!("[{}] {}", entry.id, entry.text)).collect();
    let prompt = format!("{}\nQuestion: {question}", sources.join("\n"));
    let text = answer(&explainer.run(span, prompt).await.outcome);

    let cited: Vec<_> =
        text.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0.to_owned())).collect();
    if cited.is_empty() || !cited.iter().all(|id| retrieved.iter().any(|entry| entry.id == *id)) {
        show("Blocked", format!("This draft does not cite what was retrieved: {text}"));
        return Vec::new();
    }
    show("Explainer", text);
    cited
}
