//! The five agents, one to a file: what each is told, and what it gives back.
//!
//! A system prompt holds nothing about the question, so that providers can cache it. All that varies goes
//! into a [`Prompt`]. The order in which the agents work is in `pipeline`.

pub(crate) mod critic;
pub(crate) mod data_agent;
pub(crate) mod judge;
pub(crate) mod planner;
pub(crate) mod retriever;

use till_agent::{Agent, Message};

use crate::glossary::Definition;
use crate::receipts::ResultTable;
use crate::{Limits, Models, Role};

/// How many rows of a table an agent reads. The reader of the answer gets them all.
const PREVIEW_ROWS: usize = 30;
const DEFINITION_CHARS: usize = 800;
/// The most of a model's own words that go into a reason or a task.
const REASON_CHARS: usize = 400;

/// What the agents of one run have in common.
pub(crate) struct Team<'a> {
    pub models: &'a Models,
    pub limits: &'a Limits,
    /// Whether the settings ask for simple queries, as they do for a small model.
    pub is_small: bool,
    pub question: &'a str,
    /// The data's dates, metrics and dimensions.
    pub data: String,
    /// The recent turns of the conversation; empty for none.
    pub conversation: String,
    /// What long-term memory holds that bears on the question; empty for nothing.
    pub memories: String,
}

impl Team<'_> {
    fn agent(&self, role: Role, system: impl Into<String>) -> Agent {
        Agent::new(role.name(), self.models.get(role)).system(system).max_tokens(self.limits.reply_tokens)
    }

    /// An agent that learns from `examples`, which are lines in pairs: a prompt, and the JSON to reply with.
    ///
    /// A small model gets them as earlier turns, which it follows far better than a list in its instructions.
    fn taught_agent(&self, role: Role, system: Prompt, examples: &str) -> Agent {
        if !self.is_small {
            return self.agent(role, system.section("Examples", examples.trim_end()).build());
        }
        let turn =
            |line: &str| if line.starts_with('{') { Message::assistant(line) } else { Message::user(line) };
        self.agent(role, system.build()).history(examples.lines().map(turn).collect())
    }

    /// A prompt that opens with what the user said before this question.
    fn background(&self) -> Prompt {
        Prompt::default()
            .section("Remembered", &self.memories)
            .section("Conversation so far", &self.conversation)
    }
}

/// A user message, built from blocks. Empty blocks are left out, since every token costs time.
#[derive(Default)]
struct Prompt(Vec<String>);

impl Prompt {
    fn text(mut self, text: impl Into<String>) -> Self {
        self.0.extend(Some(text.into()).filter(|text| !text.is_empty()));
        self
    }

    fn section(self, title: &str, body: &str) -> Self {
        if body.is_empty() { self } else { self.text(format!("{title}:\n{body}")) }
    }

    fn line(self, label: &str, text: &str) -> Self {
        if text.is_empty() { self } else { self.text(format!("{label}: {text}")) }
    }

    fn build(self) -> String {
        self.0.join("\n\n")
    }
}

fn tables_text(tables: &[ResultTable]) -> String {
    tables.iter().map(|table| table.preview(PREVIEW_ROWS)).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn definitions_text(definitions: &[Definition]) -> String {
    let entry =
        |entry: &Definition| format!("- {}: {}", clip(&entry.title, 80), clip(&entry.text, DEFINITION_CHARS));
    definitions.iter().map(entry).collect::<Vec<_>>().join("\n")
}

/// `text` on one line, cut to `max_chars`.
pub(crate) fn clip(text: &str, max_chars: usize) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(max_chars) {
        line.truncate(end);
        line.push('…');
    }
    line
}

/// A reviewer's reason for a rejection, fit to pass on.
fn reason(text: &str) -> String {
    if text.trim().is_empty() { "It gave no reason.".to_owned() } else { clip(text, REASON_CHARS) }
}
