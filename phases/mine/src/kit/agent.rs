//! Tools, agents and the record of what they did.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::Value;

use super::{Gate, Model, Parts, Row, Stop, ToolCall, lock, shop};

type Function = dyn Fn(Value) -> Result<String, String> + Send + Sync;

/// A function that a model may ask for. It serialises to its name, description and parameters, which are
/// all that the model knows of it.
#[derive(Clone, Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema of the arguments.
    pub parameters: Value,
    #[serde(skip)]
    function: Arc<Function>,
}

impl Tool {
    pub fn new(
        name: &str,
        description: &str,
        parameters: Value,
        function: impl Fn(Value) -> Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), description: description.into(), parameters, function: Arc::new(function) }
    }

    /// Runs the function. Both the result and the error are text for the model to read.
    pub fn run(&self, arguments: Value) -> Result<String, String> {
        (self.function)(arguments)
    }
}

/// What the loop needs to know. The loop itself is phase 1's `run`.
#[derive(Clone)]
pub struct Agent {
    pub name: String,
    /// The system prompt.
    pub system: String,
    pub model: Model,
    pub tools: Vec<Tool>,
    /// The most model calls that one question may take.
    pub max_turns: usize,
    /// From phase 7 on, what stands between the model and the tools.
    pub gate: Option<Gate>,
    pub log: Log,
}

impl Agent {
    /// An agent with six turns and no gate.
    pub fn new(name: &str, system: &str, model: Model, tools: Vec<Tool>) -> Self {
        let (name, system) = (name.to_owned(), system.to_owned());
        Self { name, system, model, tools, max_turns: 6, gate: None, log: Log::default() }
    }
}

/// One thing that happened in the loop.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    ModelReplied { tokens: Option<u64> },
    ToolCalled { name: String, arguments: String },
    ToolReturned { name: String, result: Result<String, String> },
}

/// Events in the order in which they happened. Clones share one list.
#[derive(Clone, Default)]
pub struct Log {
    events: Arc<Mutex<Vec<Event>>>,
    listener: Option<Arc<Listener>>,
}

type Listener = dyn Fn(&Event) + Send + Sync;

impl Log {
    /// A log that also tells `listener` of each event as it happens.
    pub fn telling(listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        Self { events: Arc::default(), listener: Some(Arc::new(listener)) }
    }

    pub fn record(&self, event: Event) {
        self.listener.iter().for_each(|listener| listener(&event));
        lock(&self.events).push(event);
    }

    /// Gives the events so far, and empties the list.
    pub fn take(&self) -> Vec<Event> {
        std::mem::take(&mut lock(&self.events))
    }
}

/// An agent's answer, with what it rests on.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Work {
    pub answer: String,
    /// Each tool call and its result, as text.
    pub evidence: String,
    /// The rows of the last query that succeeded.
    pub rows: Vec<Row>,
}

impl Parts {
    /// Runs a call with phase 1's `dispatch` or, if the agent has a gate, with phase 7's `gated_dispatch`.
    pub fn call_tool(&self, agent: &Agent, call: &ToolCall) -> Result<String, String> {
        match &agent.gate {
            Some(gate) => self.gated_dispatch(gate, &agent.tools, call),
            None => self.dispatch(&agent.tools, call),
        }
    }

    /// Runs phase 1's loop, and reads the evidence from its events.
    pub fn work(&self, agent: &Agent, prompt: &str) -> Result<Work, Stop> {
        // A log of its own keeps this run apart from others that the agent is making at the same time.
        let shared = agent.log.clone();
        let alone = Agent { log: Log::telling(move |event| shared.record(event.clone())), ..agent.clone() };
        let (answer, mut work) = (self.run(&alone, prompt), Work::default());
        for event in alone.log.take() {
            match &event {
                Event::ModelReplied { .. } => {}
                Event::ToolCalled { name, arguments } => work.evidence += &format!("{name} {arguments}\n"),
                Event::ToolReturned { result: Err(error), .. } => {
                    work.evidence += &format!("Error: {error}\n")
                }
                Event::ToolReturned { name, result: Ok(text) } => {
                    work.evidence += &format!("{text}\n");
                    if name == "query" {
                        work.rows = shop::read_rows(text);
                    }
                }
            }
        }
        Ok(Work { answer: answer?, ..work })
    }
}
