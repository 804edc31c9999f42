//! Phase 4: short- and long-term memory.
//!
//! A model remembers nothing. "Memory" is whatever our code chooses to send again, and we pay for all of
//! it on every turn. So the work is in choosing.

mod exercise;
mod script;

use std::collections::VecDeque;
use std::process::ExitCode;

use serde_json::json;
use till_agent::memory::{FactKind, FactStore};
use till_agent::{Agent, AgentRun, Message, Run};
use till_lesson::{Lesson, answer, heading, say, show, trace};
use till_shop::{Shop, found, rows, tables};

const OPENER: &str = "What was revenue in France in 2010?";
const FOLLOW_UP: &str = "And in 2011?";
const MONTHS: &str = "January February March April May June July August September October November December";
const EXACT_TURNS: usize = 2;
const SUMMARY_LINES: usize = 2;

/// Short-term memory whose size does not grow with the conversation.
#[derive(Default)]
struct Window {
    /// The latest questions, each with its exact query, since a follow-up is an edit to one.
    exact: VecDeque<(String, String)>,
    /// Older turns shrink to their question, and then go.
    summary: VecDeque<String>,
}

impl Window {
    async fn ask(&mut self, run: &Run, analyst: &Agent, question: &str) -> AgentRun<String> {
        // Each turn is a new conversation that opens with the notes. Editing an old conversation instead
        // would break the provider's cache, and its signatures on the model's thinking.
        let mut notes: Vec<_> = self.summary.iter().map(|asked| format!("Earlier: {asked}")).collect();
        notes.extend(self.exact.iter().map(|(asked, query)| format!("Asked: {asked}\nQuery: {query}")));
        let work = analyst.run(run.span(), format!("{}\nQuestion: {question}", notes.join("\n"))).await;

        let query = tables(&work.calls).last().map(|table| json!(table.query).to_string());
        self.exact.push_back((question.to_owned(), query.unwrap_or_default()));
        if self.exact.len() > EXACT_TURNS {
            self.summary.extend(self.exact.pop_front().map(|(asked, _)| asked));
        }
        if self.summary.len() > SUMMARY_LINES {
            self.summary.pop_front();
        }
        work
    }
}

fn main() -> ExitCode {
    till_lesson::run("Phase 4: short- and long-term memory", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let (shop, run) = (Shop::open()?, lesson.start("Phase 4: short- and long-term memory")?);
    let analyst = shop.analyst(lesson.model(script::analyst(&shop)));

    heading("Goal");
    say("Make follow-ups work, at a price that does not grow, and keep a preference for another day.");
    show("Questions", format!("{OPENER}\n{FOLLOW_UP}"));

    heading("Ground truth");
    let france = json!([{ "dimension": "country", "op": "is", "values": ["France"] }]);
    let truth = shop.table(json!({ "metrics": ["revenue"], "period": "2011", "filters": france }))?;
    show("Engine", rows(&truth));

    heading("The failure");
    show("Analyst", answer(&analyst.run(run.span(), OPENER).await.outcome));
    let amnesiac = analyst.run(run.span(), FOLLOW_UP).await;
    show("Analyst", answer(&amnesiac.outcome));
    lesson.mistake(!found(&amnesiac.calls, &truth), "The follow-up arrived with no context.");

    // The whole chat would use up a real model's budget, which is rather the point.
    let long_chat = || monthly_questions().take(if lesson.is_scripted() { 24 } else { 8 });
    say(format!(
        "The obvious cure is to send the whole conversation each time. These are the tokens read for each of {} \
         questions about the best products of a month:",
        long_chat().count()
    ));
    let (resending, mut history, mut growing) =
        (lesson.start("Phase 4: sending everything again")?, Vec::<Message>::new(), Vec::new());
    for question in long_chat() {
        history = analyst.clone().history(history).run(resending.span(), question).await.messages;
        growing.push(tokens_read(&resending) - growing.iter().sum::<u64>());
    }
    show("Everything", format!("{growing:?}"));
    lesson.mistake(growth(&growing) > 0, "Every earlier turn is billed again on every later one.");

    heading("The fix");
    say("Keep the last queries exact, shrink older turns to a line, and drop the oldest.");
    let (windowed, mut window, mut level) =
        (lesson.start("Phase 4: with a window")?, Window::default(), Vec::new());
    for question in long_chat() {
        window.ask(&windowed, &analyst, &question).await;
        level.push(tokens_read(&windowed) - level.iter().sum::<u64>());
    }
    show("Window", format!("{level:?}"));
    let (everything, kept) = (tokens_read(&resending), tokens_read(&windowed));
    let saved = 100 * everything.saturating_sub(kept) / everything.max(1);
    show(
        "In all",
        format!(
            "{everything} tokens against {kept}: the window saves {saved}%, and more as the chat goes on."
        ),
    );
    window.ask(&run, &analyst, OPENER).await;
    let follow_up = window.ask(&run, &analyst, FOLLOW_UP).await;
    show("Analyst", answer(&follow_up.outcome));

    say("What must outlast the conversation goes in a file. A second store on the same folder stands for \
         tomorrow's process, and sends only the memories that bear on the question.");
    let folder = tempfile::tempdir()?;
    let today = FactStore::at(folder.path());
    today.add(FactKind::Fact, "In a ranking of countries, leave out the United Kingdom.")?;
    today.add(FactKind::Fact, "The warehouse closes at five.")?;
    let question = "What were the top 3 countries by revenue in 2010?";
    let recalled = FactStore::at(folder.path()).recall(question, 3)?;
    let notes: Vec<_> = recalled.iter().map(|fact| format!("Remembered: {}", fact.text)).collect();
    show("Recalled", notes.join("\n"));
    let tomorrow = analyst.run(run.span(), format!("{}\nQuestion: {question}", notes.join("\n"))).await;
    show("Analyst", answer(&tomorrow.outcome));

    heading("Check");
    lesson.check("the follow-up has the true table", found(&follow_up.calls, &truth));
    lesson.check("a full window grows less than a tenth as fast", growth(&level) * 10 < growth(&growing));
    if lesson.is_scripted() {
        lesson.check("over the whole chat it saves a third or more", saved >= 33);
    }
    lesson.check("only the memory that matters was recalled", recalled.len() == 1);
    let ranking = tables(&tomorrow.calls).pop().map(|table| json!(table.rows).to_string());
    lesson.check("it changed the answer", ranking.is_some_and(|rows| !rows.contains("United Kingdom")));
    trace(&run);

    // Each of these is a follow-up to the one before.
    for question in lesson.own_questions() {
        show("Analyst", answer(&window.ask(&run, &analyst, question).await.outcome));
    }

    heading("In the library");
    say("lib/agent/src/memory has SessionStore and FactStore, with atomic writes. Now write your own: \
         cargo run -p mine -- check 4");
    Ok(())
}

fn monthly_questions() -> impl Iterator<Item = String> {
    let ask =
        |year| MONTHS.split(' ').map(move |month| format!("Top 10 products by revenue in {month} {year}"));
    [2010, 2011].into_iter().flat_map(ask)
}

fn tokens_read(run: &Run) -> u64 {
    run.totals().total.usage.prompt_tokens()
}

/// How much dearer the last turn is than the first one that has a full window behind it.
fn growth(tokens: &[u64]) -> u64 {
    tokens[tokens.len() - 1].saturating_sub(tokens[EXACT_TURNS + SUMMARY_LINES])
}
