//! The turns of a conversation, in a form that every provider can be given.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json_size;

/// One turn of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    /// Text from the user, or from the code that runs the agent.
    User {
        /// What was said.
        text: String,
    },
    /// A model's reply.
    Assistant(AssistantMessage),
    /// The answers to every tool call of the turn before, in the order of the calls.
    ToolResults {
        /// One result per call.
        results: Vec<ToolResult>,
    },
}

impl Message {
    /// A user's turn.
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into() }
    }

    /// A model's turn of plain text, for rebuilding an earlier conversation.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::Assistant(AssistantMessage { text: text.into(), ..AssistantMessage::default() })
    }

    /// About how many bytes the turn takes in a prompt.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::User { text } => text.len(),
            Self::Assistant(message) => message.size(),
            Self::ToolResults { results } => results.iter().map(|result| result.content.len()).sum(),
        }
    }
}

/// A model's turn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AssistantMessage {
    /// All its text blocks, joined.
    pub text: String,
    /// The tools that it asks the caller to run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// The turn in the provider's own format. It goes back unchanged, because thinking blocks and
    /// thought signatures are signed. Without it a client builds the turn from the other fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw: Option<Value>,
}

impl AssistantMessage {
    pub(crate) fn size(&self) -> usize {
        let calls = self.tool_calls.iter().map(|call| call.name.len() + json_size(&call.arguments));
        self.raw.as_ref().map_or_else(|| self.text.len() + calls.sum::<usize>(), json_size)
    }
}

/// A model's request to run a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The id that the result must carry.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments; `{}` if they were broken.
    pub arguments: Value,
    /// The arguments as written, if they were not JSON. Such a call gets an error and never runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken_arguments: Option<String>,
}

impl ToolCall {
    /// A call with well-formed arguments.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: Value) -> Self {
        Self { id: id.into(), name: name.into(), arguments, broken_arguments: None }
    }
}

/// What a model is told about one of its calls.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// The id of the call.
    pub call_id: String,
    /// The tool's output, or what went wrong.
    pub content: String,
    /// Whether the call failed.
    pub is_error: bool,
}

impl ToolResult {
    /// The answer to the call with this id.
    pub fn new(call_id: impl Into<String>, content: impl Into<String>, is_error: bool) -> Self {
        Self { call_id: call_id.into(), content: content.into(), is_error }
    }
}
