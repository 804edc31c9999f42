//! Reads questions with a small grammar and no language model.
//!
//! ```text
//! question -> scan -> tokens -> clauses -> grammar -> slots -> follow-up -> steps
//! ```
//!
//! `scan` gives words their meanings, from a vocabulary and the data's own values. `grammar` fills the slots
//! of a query, and every word with a meaning must fill one, or the question is declined with that word named.
//! The same tokens check the queries that the agents write: see [`RuleReader::check`].

mod calendar;
mod clauses;
mod follow_up;
mod grammar;
mod grounding;
mod intents;
mod nested;
mod plan;
mod pointers;
mod preference;
mod reading;
mod refusal;
mod scan;
mod slots;
mod suggestion;
mod turn;

use till_retail::Dataset;

use self::calendar::Calendar;
pub use self::grounding::{Fault, Grounding, QueryField};
use self::plan::Plan;
pub use self::preference::Preference;
pub use self::reading::{Reading, Step};
use self::refusal::Refusal;
use self::scan::Scanner;
pub use self::turn::{Turn, TurnResult};

/// Reads questions about one data set, in the light of a conversation and of remembered defaults.
#[derive(Debug, Clone, Copy)]
pub struct RuleReader<'a> {
    dataset: &'a Dataset,
    turns: &'a [Turn],
    preferences: &'a [Preference],
    memory: &'a [String],
}

impl<'a> RuleReader<'a> {
    /// A reader at the start of a conversation.
    pub fn new(dataset: &'a Dataset) -> Self {
        Self { dataset, turns: &[], preferences: &[], memory: &[] }
    }

    /// The conversation so far, oldest first.
    pub fn with_turns(self, turns: &'a [Turn]) -> Self {
        Self { turns, ..self }
    }

    /// Defaults that hold unless a question says otherwise.
    pub fn with_preferences(self, preferences: &'a [Preference]) -> Self {
        Self { preferences, ..self }
    }

    /// Other trusted text, such as recalled facts, from which the agents may take filters.
    pub fn with_memory(self, memory: &'a [String]) -> Self {
        Self { memory, ..self }
    }

    /// What the question asks for. No query is run.
    pub fn read(&self, question: &str) -> Reading {
        self.read_with(&Scanner::new(self.dataset), question)
    }

    fn read_with(&self, scanner: &Scanner, question: &str) -> Reading {
        let refuse = |refusal: Refusal, items: &[scan::Item]| {
            refusal.into_reading(question, self.dataset, || suggestion::instead_of(items, self.dataset))
        };
        let Some(scan) = scanner.scan(question) else { return refuse(Refusal::TooLong, &[]) };
        if let Some(reading) = intents::read(question, &scan.items) {
            return reading;
        }
        match Plan::read(self, scanner, question, &scan) {
            Ok(Plan { steps, notes, .. }) => Reading::Steps { steps, notes },
            Err(refusal) => refuse(refusal, &scan.items),
        }
    }

    fn calendar(&self) -> Calendar {
        Calendar::of(self.dataset)
    }
}

/// Whether amounts in this currency are the data's own. Where the data names none, the asker knows best.
fn is_currency_of(dataset: &Dataset, code: &str) -> bool {
    match dataset.currency() {
        None => true,
        Some("$" | "CAD" | "AUD" | "NZD" | "SGD" | "HKD") if code == "USD" => true,
        Some("¥" | "CNY") if code == "JPY" => true,
        Some(own) => own == code,
    }
}
