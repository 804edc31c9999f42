//! The approval gate. An allow-list says which tools an agent may ever call; policies judge these
//! arguments now. A call needs both.

mod approval;
pub mod policy;
mod terminal;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use approval::{ApprovalRequest, Approver, Decision};
pub use terminal::TerminalApprover;

use crate::Effect;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

type Policy = Arc<dyn Fn(&Proposal<'_>) -> Verdict + Send + Sync>;

/// A valid call that has not run yet.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Proposal<'a> {
    /// The agent that makes it; empty if it comes from outside any agent.
    pub agent: &'a str,
    /// The tool's name.
    pub tool: &'a str,
    /// The arguments.
    pub arguments: &'a Value,
    /// What the tool does to the world.
    pub effect: Effect,
}

impl<'a> Proposal<'a> {
    /// A proposal to put to [`Gate::judge`].
    pub fn new(agent: &'a str, tool: &'a str, arguments: &'a Value, effect: Effect) -> Self {
        Self { agent, tool, arguments, effect }
    }
}

/// What a policy makes of a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", content = "reason", rename_all = "snake_case")]
pub enum Verdict {
    /// It may run.
    Allow,
    /// A person must decide, for this reason.
    Ask(String),
    /// It may not run, for this reason, which the model reads.
    Deny(String),
}

/// Stands before every tool call of a run, whichever agent makes it. The default lets all calls pass.
#[derive(Clone)]
pub struct Gate {
    allowed: HashMap<String, Vec<String>>,
    policies: Vec<Policy>,
    pub(crate) approver: Option<Arc<dyn Approver>>,
    pub(crate) timeout: Duration,
}

impl Default for Gate {
    fn default() -> Self {
        Self { allowed: HashMap::new(), policies: Vec::new(), approver: None, timeout: DEFAULT_TIMEOUT }
    }
}

impl Gate {
    /// Limits `agent` to these tools. An agent that is never named here may call all that it holds.
    pub fn allow(
        mut self,
        agent: impl Into<String>,
        tools: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.allowed.entry(agent.into()).or_default().extend(tools.into_iter().map(Into::into));
        self
    }

    /// Adds a policy. The strictest verdict wins.
    pub fn policy(mut self, policy: impl Fn(&Proposal<'_>) -> Verdict + Send + Sync + 'static) -> Self {
        self.policies.push(Arc::new(policy));
        self
    }

    /// Sets whom to ask. A stored run also takes decisions from [`TraceStore::decide`], and the first
    /// decision counts. With neither an approver nor a store, asking denies.
    ///
    /// [`TraceStore::decide`]: crate::TraceStore::decide
    pub fn approver(self, approver: impl Approver + 'static) -> Self {
        Self { approver: Some(Arc::new(approver)), ..self }
    }

    /// How long to wait for a decision before denying; ten minutes by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The verdict of the allow-list and all policies together.
    pub fn judge(&self, proposal: &Proposal<'_>) -> Verdict {
        let Proposal { agent, tool, .. } = proposal;
        if self.allowed.get(*agent).is_some_and(|tools| !tools.iter().any(|allowed| allowed == tool)) {
            return Verdict::Deny(format!("`{tool}` is not on the allow-list of {agent}"));
        }
        let mut reasons = Vec::new();
        for policy in &self.policies {
            match policy(proposal) {
                Verdict::Allow => {}
                Verdict::Ask(reason) => reasons.push(reason),
                denial @ Verdict::Deny(_) => return denial,
            }
        }
        if reasons.is_empty() { Verdict::Allow } else { Verdict::Ask(reasons.join("; ")) }
    }
}
