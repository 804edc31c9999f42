//! One request to the analyst, and the caller's ways to watch, approve and stop its run.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use till_agent::{ApprovalRequest, Approver, Decision, Event, EventKind, Gate, RunBuilder};
use till_analyses::Analysis;
use till_retail::Query;
use tokio_util::sync::CancellationToken;

use crate::AnalystError;

/// A longer question is refused before any work is done.
pub const MAX_QUESTION_CHARS: usize = 10_000;

/// A question, or a query or analysis to run as it is. Text converts into one.
#[derive(Clone)]
pub struct Ask {
    pub(crate) task: Task,
    pub(crate) session: Option<String>,
    pub(crate) kind: String,
    pub(crate) controls: Controls,
}

#[derive(Clone)]
pub(crate) enum Task {
    Question(String),
    Query(Box<Query>),
    Analysis(Box<Analysis>),
}

impl Ask {
    /// A question in plain words.
    pub fn question(text: impl Into<String>) -> Self {
        Self::new("ask", Task::Question(text.into()))
    }

    /// A query, such as an edited one from an earlier answer. No model is used, and no remembered default.
    pub fn query(query: Query) -> Self {
        Self::new("query", Task::Query(Box::new(query)))
    }

    /// An analysis, to run as it is. No model is used, and no remembered default.
    pub fn analysis(analysis: Analysis) -> Self {
        Self::new("analysis", Task::Analysis(Box::new(analysis)))
    }

    fn new(kind: &str, task: Task) -> Self {
        Self { task, session: None, kind: kind.to_owned(), controls: Controls::default() }
    }

    /// Makes it the next turn of this conversation.
    #[must_use]
    pub fn session(self, id: impl Into<String>) -> Self {
        Self { session: Some(id.into()), ..self }
    }

    /// Lists the run under another kind in the history than `ask`, `query` or `analysis`.
    #[must_use]
    pub fn kind(self, kind: impl Into<String>) -> Self {
        Self { kind: kind.into(), ..self }
    }

    /// Sets who approves, watches and cancels.
    #[must_use]
    pub fn controls(self, controls: Controls) -> Self {
        Self { controls, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), AnalystError> {
        match &self.task {
            Task::Question(text) if text.chars().nth(MAX_QUESTION_CHARS).is_some() => {
                Err(AnalystError::QuestionTooLong)
            }
            Task::Question(text) if text.trim().is_empty() => Err(AnalystError::EmptyQuestion),
            Task::Question(_) | Task::Query(_) | Task::Analysis(_) => Ok(()),
        }
    }
}

impl From<&str> for Ask {
    fn from(text: &str) -> Self {
        Self::question(text)
    }
}

impl From<String> for Ask {
    fn from(text: String) -> Self {
        Self::question(text)
    }
}

type Observer = Arc<dyn Fn(&Event) + Send + Sync>;

/// Who approves, watches and cancels a run. By default nobody does, so whatever needs approval is denied.
#[derive(Clone)]
pub struct Controls {
    approver: Option<SharedApprover>,
    approval_timeout: Option<Duration>,
    cancel_token: Option<CancellationToken>,
    on_event: Option<Observer>,
}

impl Controls {
    /// Puts calls that need approval to `approver`.
    #[must_use]
    pub fn approver(self, approver: impl Approver + 'static) -> Self {
        Self { approver: Some(SharedApprover(Arc::new(approver))), ..self }
    }

    /// Lists the run as waiting until someone calls `TraceStore::decide`, from this process or another.
    #[must_use]
    pub fn wait_for_decision(self) -> Self {
        Self { approver: None, ..self }
    }

    /// Denies a call that nobody has decided on in this time.
    #[must_use]
    pub fn approval_timeout(self, timeout: Duration) -> Self {
        Self { approval_timeout: Some(timeout), ..self }
    }

    /// Stops the run when `token` is cancelled. Its checked results and its trace are kept.
    #[must_use]
    pub fn cancel_token(self, token: CancellationToken) -> Self {
        Self { cancel_token: Some(token), ..self }
    }

    /// Calls `observer` with each event as it happens, less the text deltas, which are unchecked drafts.
    #[must_use]
    pub fn on_event(self, observer: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        Self { on_event: Some(Arc::new(observer)), ..self }
    }

    pub(crate) fn apply(self, mut run: RunBuilder, mut gate: Gate) -> RunBuilder {
        if let Some(approver) = self.approver {
            gate = gate.approver(approver);
        }
        if let Some(timeout) = self.approval_timeout {
            gate = gate.timeout(timeout);
        }
        if let Some(token) = self.cancel_token {
            run = run.cancel_token(token);
        }
        if let Some(observer) = self.on_event {
            run = run.on_event(move |event| {
                if !matches!(event.kind, EventKind::TextDelta { .. }) {
                    observer(event);
                }
            });
        }
        run.gate(gate)
    }
}

impl Default for Controls {
    fn default() -> Self {
        let approver = Some(SharedApprover(Arc::new(Nobody)));
        Self { approver, approval_timeout: None, cancel_token: None, on_event: None }
    }
}

#[derive(Clone)]
struct SharedApprover(Arc<dyn Approver>);

#[async_trait]
impl Approver for SharedApprover {
    async fn decide(&self, request: &ApprovalRequest) -> Decision {
        self.0.decide(request).await
    }
}

struct Nobody;

#[async_trait]
impl Approver for Nobody {
    async fn decide(&self, _: &ApprovalRequest) -> Decision {
        Decision::deny("nobody is there to approve it; ask in the terminal or the web app")
    }
}
