//! Why a model gave no reply.

use serde::{Deserialize, Serialize};

use super::Usage;

/// A call that failed, after whatever retries its client makes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ModelError {
    /// The cause, for code to branch on.
    pub kind: ModelErrorKind,
    /// The cause and the next step, for people, with any status and request id. Never a key.
    pub message: String,
    /// The tokens known to be used before the failure; the true count may be higher.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Box<Usage>>,
    /// What those tokens cost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

impl ModelError {
    /// A failure that used no tokens.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), usage: None, cost_usd: None }
    }

    /// Records what a reply used before it broke off.
    pub fn with_usage(self, usage: Usage, cost_usd: Option<f64>) -> Self {
        Self { usage: Some(Box::new(usage)), cost_usd, ..self }
    }
}

/// The kinds of [`ModelError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModelErrorKind {
    /// Too many requests for now.
    RateLimit,
    /// The credit or the spend limit is used up; waiting does not help.
    Quota,
    /// The key is missing, wrong or not permitted.
    Auth,
    /// The server does not know the model or the address.
    NotFound,
    /// The server rejected the request.
    BadRequest,
    /// The prompt does not fit the context window.
    TooLong,
    /// The server is overloaded or failed.
    Server,
    /// The connection failed or broke off.
    Transport,
    /// The server fell silent or took too long.
    Timeout,
    /// The reply did not follow the wire format.
    Protocol,
    /// A script or a recording had no reply to give.
    Script,
}
