//! The messages of a conversation. They serialise to exactly the JSON that Chat Completions takes.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

/// Who a message is from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    /// The text. It is often empty in a message that calls tools.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub content: String,
    /// The tools that the model asks for. Only an assistant message has any.
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// The call that a tool message answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
}

/// A model's request that you run a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub function: FunctionCall,
    /// `type`, and whatever else the provider expects to get back, such as a signature.
    #[serde(flatten)]
    other_fields: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FunctionCall {
    pub name: String,
    /// Text that the model wrote. It should be JSON, but may not be.
    pub arguments: String,
}

impl Message {
    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Role::System, text)
    }

    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
    }

    /// The result of the call whose id is `call_id`.
    pub fn tool(call_id: &str, text: impl Into<String>) -> Self {
        Self { tool_call_id: Some(call_id.to_owned()), ..Self::new(Role::Tool, text) }
    }

    /// An assistant message that calls tools, as a script writes it.
    pub fn calling(calls: impl IntoIterator<Item = ToolCall>) -> Self {
        Self { tool_calls: calls.into_iter().collect(), ..Self::assistant("") }
    }

    fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, content: text.into(), tool_calls: Vec::new(), tool_call_id: None }
    }
}

impl ToolCall {
    pub fn new(id: &str, name: &str, arguments: impl ToString) -> Self {
        let function = FunctionCall { name: name.to_owned(), arguments: arguments.to_string() };
        Self {
            id: id.to_owned(),
            function,
            other_fields: Map::from_iter([("type".into(), "function".into())]),
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<10}", format!("{:?}", self.role).to_lowercase())?;
        if let Some(id) = &self.tool_call_id {
            write!(f, "({id}) ")?;
        }
        write!(f, "{}", self.content)?;
        for call in &self.tool_calls {
            write!(f, "[{}: {} {}]", call.id, call.function.name, call.function.arguments)?;
        }
        Ok(())
    }
}

fn null_as_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}
