//! What the parts of one run share, and how an agent is made from its file.

use std::sync::{Arc, Mutex};

use till_agent::{Agent, AgentRun, ModelErrorKind, Span, Stop};

use super::notebook::Notebook;
use super::tools::{Desk, load_skill};
use crate::crew::{Crew, Definition};
use crate::sources::Library;
use crate::text::fill;
use crate::workspace::Workspace;
use crate::{Models, lock};

const DEFAULT_TURNS: u32 = 8;

pub(crate) struct Job {
    pub topic: String,
    /// The reader's wishes for the layout, or nothing.
    pub style: String,
    pub span: Span,
    pub crew: Arc<Crew>,
    pub models: Models,
    pub library: Arc<Library>,
    pub workspace: Option<Workspace>,
    pub reply_tokens: u32,
    /// The gravest reason why some agent gave no answer.
    pub stop: Mutex<Option<Stop>>,
}

/// What one agent's stop means for the run, mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gravity {
    /// A model's poor work, for which each part has a fallback.
    Recoverable,
    /// The run goes on, but a part of it is missing.
    LeavesGap,
    EndsRun,
}

pub(crate) fn gravity(stop: &Stop) -> Gravity {
    match stop {
        Stop::Budget(_) | Stop::Cancelled => Gravity::EndsRun,
        Stop::Model(error) if error.kind != ModelErrorKind::TooLong => Gravity::EndsRun,
        Stop::Model(_) | Stop::Refused(_) => Gravity::LeavesGap,
        _ => Gravity::Recoverable,
    }
}

impl Job {
    /// The agent of a built-in role.
    pub(super) fn role(&self, name: &'static str) -> Agent {
        self.agent(self.crew.role(name), name, &self.desk(&self.topic))
    }

    /// An agent with the tools and skills of its file.
    pub(super) fn agent(&self, definition: &Definition, name: &str, desk: &Desk) -> Agent {
        let agent =
            self.bare_agent(definition, name).tools(definition.tools.iter().map(|&tool| desk.tool(tool)));
        let skills = self.crew.skills_of(definition);
        if skills.is_empty() {
            return agent;
        }
        let list: Vec<_> =
            skills.iter().map(|(name, skill)| format!("- {name}: {}", skill.description)).collect();
        let offer = fill(include_str!("../../prompts/skills.txt"), &[("list", &list.join("\n"))]);
        agent.system(format!("{}\n\n{offer}", definition.instructions)).tool(load_skill(skills))
    }

    /// An agent with no tools. Local servers enforce an output schema only then.
    pub(super) fn bare_agent(&self, definition: &Definition, name: &str) -> Agent {
        self.instruct(Agent::new(name, self.models.pick(&definition.model)), definition)
    }

    pub(super) fn instruct(&self, agent: Agent, definition: &Definition) -> Agent {
        let turns = definition.max_turns.unwrap_or(DEFAULT_TURNS).max(1);
        agent.system(&definition.instructions).max_turns(turns).max_tokens(self.reply_tokens)
    }

    pub(super) fn desk(&self, question: &str) -> Desk {
        let notebook = Notebook { question: question.to_owned(), ..Notebook::default() };
        Desk {
            library: Arc::clone(&self.library),
            workspace: self.workspace.clone(),
            notebook: Arc::new(notebook.into()),
        }
    }

    /// An agent's answer. If it has none, the reason is kept for the outcome.
    pub(super) fn answer<T>(&self, run: AgentRun<T>) -> Option<T> {
        run.outcome.map_err(|stop| self.note_stop(Some(stop))).ok()
    }

    pub(super) fn note_stop(&self, stop: Option<Stop>) {
        let mut kept = lock(&self.stop);
        if stop.as_ref().map(gravity) > kept.as_ref().map(gravity) {
            *kept = stop;
        }
    }

    /// Whether to start no more agents. A client has already retried before it reports a model's failure.
    pub(super) fn is_halted(&self) -> bool {
        lock(&self.stop).as_ref().map(gravity) == Some(Gravity::EndsRun)
    }
}
