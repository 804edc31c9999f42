//! What an [`Analyst`](crate::Analyst) works with, and within which limits.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use till_agent::{Budget, Model, Tool};

use crate::{AnsweredBy, Reader};

/// The default is the rule reader, with every stage on.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The agents' models; `None` selects the rule reader.
    pub models: Option<Models>,
    /// How far a run may go.
    pub limits: Limits,
    /// Which stages run.
    pub stages: Stages,
    /// For small models: the DataAgent writes one query for each step, from only the fields for totals,
    /// rankings and splits. It then has no shares or changes and no other tools, and whatever code suspects of
    /// a query or a draft sends it back.
    pub simple_queries: bool,
    /// Whether models may read customers' names and email addresses. By default they get a stand-in for each.
    pub share_contacts: bool,
    /// Further tools for the DataAgent, such as those of the user's MCP servers. What they return is never
    /// evidence for a figure. One whose name is already taken is left out.
    pub attached_tools: Vec<Tool>,
    /// The tools of a child `till mcp`, for the DataAgent to use in place of the built-in ones.
    /// Their tables are evidence, so this is no place for any other server.
    pub data_tools: Option<Vec<Tool>>,
}

/// How far a run may go.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// A query that asks for more rows needs approval, and an open-ended list is cut to this many.
    pub row_limit: usize,
    /// How often the queries may be sent back, and how often the text.
    pub revisions: u32,
    /// The most tokens in one reply of a model, its thinking included.
    pub reply_tokens: u32,
    /// One budget for all the agents of a run.
    pub budget: Budget,
}

impl Default for Limits {
    fn default() -> Self {
        let budget = Budget::default()
            .turns(60)
            .tokens(400_000)
            .cost_usd(1.0)
            .time(Duration::from_secs(15 * 60))
            .fan_out(40);
        Self { row_limit: 1_000, revisions: 2, reply_tokens: 8_192, budget }
    }
}

/// Switches that leave a stage out, to see what it is worth. All are on by default.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stages {
    /// Without the Planner, the whole question is one step.
    pub planner: bool,
    /// Without the Retriever, no definition is looked up or cited.
    pub retriever: bool,
    /// Without the Critic, no model checks the queries.
    pub critic: bool,
    /// Without the Judge, no model checks the text.
    pub judge: bool,
    /// The deterministic checks of queries and drafts. Off is for evals only: the text may then be false.
    pub checks: bool,
}

impl Default for Stages {
    fn default() -> Self {
        Self { planner: true, retriever: true, critic: true, judge: true, checks: true }
    }
}

/// The agents that use a model. The Retriever is plain code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Splits the question into steps.
    Planner,
    /// Writes the queries and drafts the text.
    DataAgent,
    /// Checks that the queries are the ones asked for.
    Critic,
    /// Checks that the text follows from the tables.
    Judge,
}

impl Role {
    /// The agent's name in traces and in [`AgentUsage`](crate::AgentUsage).
    pub const fn name(self) -> &'static str {
        match self {
            Self::Planner => "Planner",
            Self::DataAgent => "DataAgent",
            Self::Critic => "Critic",
            Self::Judge => "Judge",
        }
    }
}

/// A model for each [`Role`].
#[derive(Clone)]
pub struct Models(pub(crate) [Arc<dyn Model>; 4]);

impl Models {
    /// The same model in every role.
    pub fn all(model: Arc<dyn Model>) -> Self {
        Self(std::array::from_fn(|_| Arc::clone(&model)))
    }

    /// Gives one role a model of its own.
    #[must_use]
    pub fn with(mut self, role: Role, model: Arc<dyn Model>) -> Self {
        self.0[role as usize] = model;
        self
    }

    /// The model of a role.
    pub fn get(&self, role: Role) -> Arc<dyn Model> {
        Arc::clone(&self.0[role as usize])
    }

    pub(crate) fn names(&self) -> [String; 4] {
        self.0.each_ref().map(|model| model.name().to_owned())
    }

    pub(crate) fn answered_by(&self) -> AnsweredBy {
        let mut labels = Vec::new();
        for label in self.0.iter().map(|model| model.label()) {
            if !labels.contains(&label) {
                labels.push(label);
            }
        }
        let is_scripted = self.0.iter().any(|model| model.is_scripted());
        AnsweredBy {
            kind: if is_scripted { Reader::Script } else { Reader::Model },
            label: labels.join(", "),
        }
    }
}

impl fmt::Debug for Models {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Models").field(&self.names()).finish()
    }
}
