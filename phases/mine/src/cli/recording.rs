//! Saves a real model's replies to one question, and plays them again.

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, ensure};
use mine::checks::Progress;
use mine::kit::*;
use serde::{Deserialize, Serialize};

use super::{Models, Session, say};

const VERSION: u32 = 1;
const INCLUDED: &str = include_str!("../../recordings/phase1.json");

#[derive(Serialize, Deserialize)]
struct Recording {
    version: u32,
    model: String,
    phase: u8,
    question: String,
    exchanges: Vec<Exchange>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Exchange {
    messages: Vec<Message>,
    reply: Reply,
}

pub fn record(
    progress: &Progress,
    mut models: Models,
    phase: u8,
    question: &str,
    file: &Path,
) -> anyhow::Result<bool> {
    let (name, model) =
        models.real.take().context("only a real model can be recorded; add `--model SPEC`")?;
    let exchanges = Arc::<Mutex<Vec<Exchange>>>::default();
    let tape = Arc::clone(&exchanges);
    let recorder = Model::new(move |messages, tools| {
        let reply = model.reply(messages, tools)?;
        lock(&tape).push(Exchange { messages: messages.to_vec(), reply: reply.clone() });
        Ok(reply)
    });
    models.real = Some((name.clone(), recorder));
    let was_answered = Session::open(progress, &models, phase, false)?.chat(Some(question.to_owned()))?;
    let exchanges = lock(&exchanges).clone();
    ensure!(!exchanges.is_empty(), "the model never replied, so nothing was saved");
    let recording =
        Recording { version: VERSION, model: name, phase, question: question.to_owned(), exchanges };
    std::fs::write(file, format!("{:#}\n", json!(recording)))
        .with_context(|| format!("cannot write {}", file.display()))?;
    Ok(was_answered)
}

pub fn replay(progress: &Progress, file: Option<&Path>, shows_wire: bool) -> anyhow::Result<bool> {
    let name = file.unwrap_or(Path::new("recordings/phase1.json")).display();
    let text = match file {
        Some(file) => std::fs::read_to_string(file).with_context(|| format!("cannot read {name}"))?,
        None => INCLUDED.to_owned(),
    };
    let Recording { version, model, phase, question, exchanges } = serde_json::from_str(&text)
        .with_context(|| format!("{name} is not a recording; make one with --record"))?;
    ensure!(version == VERSION, "the recording has version {version}, and only {VERSION} can be read");

    // A reply is given only where the conversation is the one that the model really saw. The system prompt is
    // left out of the comparison, so that a learner's own wording does not end the replay.
    let player = Model::new(move |messages, _| {
        let found = exchanges.iter().find(|exchange| exchange.messages.get(1..) == messages.get(1..));
        let missing =
            || Stop::Model("the recording has no reply to this conversation; try --reference".to_owned());
        found.map(|exchange| exchange.reply.clone()).ok_or_else(missing)
    });
    let label = format!("A recording of {model}. No model is running; the loop and the tools are.");
    let models = Models::new(&progress.parts, label, Some((model, player)), shows_wire);
    let session = Session::open(progress, &models, phase, false)?;
    say(format!("\n> {question}"));
    session.chat(Some(question))
}
