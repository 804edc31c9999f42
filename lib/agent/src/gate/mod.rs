//! The approval gate. An allow-list says which tools an agent may ever call; policies judge these
//! arguments now. A call needs both.

mod approval;
pub mod policy;
mod terminal;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use approval::{ApprovalRequest, Approver, Decision};
pub use terminal::TerminalApprover;

use crate::Effect;
use crate::util::lock;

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
    /// Present when the call is part of a run.
    pub(crate) audit: Option<&'a Audit<'a>>,
}

/// What the gate needs in order to notice that it has been set up wrongly, and what it has noticed.
#[derive(Debug)]
pub(crate) struct Audit<'a> {
    /// Whether the tool's effect is only the default of `Tool::new`.
    pub is_effect_assumed: bool,
    pub schema: &'a Value,
    pub warnings: Mutex<Vec<String>>,
}

impl<'a> Proposal<'a> {
    /// A proposal to put to [`Gate::judge`].
    pub fn new(agent: &'a str, tool: &'a str, arguments: &'a Value, effect: Effect) -> Self {
        Self { agent, tool, arguments, effect, audit: None }
    }

    /// Reports a likely mistake in the gate's set-up. The verdict stands, since the set-up may be meant.
    pub(crate) fn warn(&self, warning: String) {
        if let Some(audit) = self.audit {
            lock(&audit.warnings).push(warning);
        }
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

/// What becomes of a call by an agent that no allow-list names.
#[derive(Clone, Copy)]
enum Unlisted {
    Warn,
    Allow,
    Deny,
}

/// Stands before every tool call of a run, whichever agent makes it. The default lets all calls pass.
#[derive(Clone)]
pub struct Gate {
    allowed: BTreeMap<String, Vec<String>>,
    unlisted: Unlisted,
    policies: Vec<Policy>,
    pub(crate) approver: Option<Arc<dyn Approver>>,
    pub(crate) timeout: Duration,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            allowed: BTreeMap::new(),
            unlisted: Unlisted::Warn,
            policies: Vec::new(),
            approver: None,
            timeout: DEFAULT_TIMEOUT,
        }
    }
}

impl Gate {
    /// Limits `agent` to these tools.
    ///
    /// An agent that is never named here may call all that it holds. A misspelt name has the same effect, so
    /// the run warns of it unless you choose [`deny_unlisted`](Self::deny_unlisted) or
    /// [`allow_unlisted`](Self::allow_unlisted).
    pub fn allow(
        mut self,
        agent: impl Into<String>,
        tools: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.allowed.entry(agent.into()).or_default().extend(tools.into_iter().map(Into::into));
        self
    }

    /// Denies every call by an agent that [`allow`](Self::allow) does not name. Code outside any agent has the
    /// empty name.
    pub fn deny_unlisted(self) -> Self {
        Self { unlisted: Unlisted::Deny, ..self }
    }

    /// Lets an agent that [`allow`](Self::allow) does not name call all that it holds, with no warning.
    pub fn allow_unlisted(self) -> Self {
        Self { unlisted: Unlisted::Allow, ..self }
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

    /// Sets a closure as the approver. Unlike [`approver`](Self::approver), it needs no type annotation.
    ///
    /// ```
    /// # use till_agent::{Decision, Gate};
    /// let gate = Gate::default().decide_with(|request| match request.tool.as_str() {
    ///     "order" => Decision::Approve,
    ///     _ => Decision::deny("only orders are approved"),
    /// });
    /// ```
    pub fn decide_with(self, decide: impl Fn(&ApprovalRequest) -> Decision + Send + Sync + 'static) -> Self {
        self.approver(decide)
    }

    /// How long to wait for a decision before denying; ten minutes by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The verdict of the allow-list and all policies together.
    pub fn judge(&self, proposal: &Proposal<'_>) -> Verdict {
        if let Some(reason) = self.allow_list_denial(proposal) {
            return Verdict::Deny(reason);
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

    fn allow_list_denial(&self, proposal: &Proposal<'_>) -> Option<String> {
        let Proposal { agent, tool, .. } = *proposal;
        match (self.allowed.get(agent), self.unlisted) {
            (Some(tools), _) if tools.iter().any(|allowed| allowed == tool) => None,
            (Some(_), _) => Some(format!("`{tool}` is not on the allow-list of {agent}")),
            (None, Unlisted::Deny) => Some(format!("{agent:?} has no allow-list, so it may call no tool")),
            (None, Unlisted::Warn) if !agent.is_empty() && !self.allowed.is_empty() => {
                let named: Vec<_> = self.allowed.keys().collect();
                proposal.warn(format!(
                    "The gate has allow-lists for {named:?} but none for {agent:?}, which may therefore call every \
                     tool that it holds. Check the spelling, or choose `deny_unlisted` or `allow_unlisted`."
                ));
                None
            }
            (None, _) => None,
        }
    }
}
