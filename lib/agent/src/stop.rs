//! The ways in which work ends without an answer.

use serde::{Deserialize, Serialize};

use crate::{Limit, ModelError};

/// Why an agent or a call ended without an answer. Each is an outcome to show as itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "reason", content = "detail", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The agent used all of its own turns.
    #[error("the agent gave no answer within its {0} turns; narrow the task or allow more turns")]
    TurnLimit(u32),
    /// The budget that all agents of the run share does not cover the next step.
    #[error("the run reached its budget of {0}; narrow the task or raise the budget")]
    Budget(Limit),
    /// The agent kept calling this tool with the same arguments.
    #[error("the agent was stopped for making the same call to `{0}` a third time")]
    Repeating(String),
    /// The run was cancelled.
    #[error("the run was cancelled")]
    Cancelled,
    /// The model refused, with its explanation.
    #[error("the model refused: {0}")]
    Refused(String),
    /// The reply was cut off, even with a higher limit.
    #[error(
        "the model's reply was cut off twice at its token limit, which its thinking counts toward; \
         raise the limit with --reply-tokens, or `Agent::max_tokens` in code"
    )]
    Truncated,
    /// The model said nothing, even when asked again.
    #[error("the model gave an empty reply twice; try again or use another model")]
    EmptyReply,
    /// The output was still invalid after the last repair.
    #[error("the model's output was still invalid after every repair: {0}")]
    InvalidOutput(String),
    /// The provider gave a stop reason that this version does not know.
    #[error("the model stopped for an unknown reason, `{0}`, so its reply was not used")]
    UnknownStop(String),
    /// The model could not be reached, or rejected the request.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A resumed or replayed run did something other than what its trace records.
    #[error("the run no longer matches its trace: {0}")]
    Diverged(String),
}
