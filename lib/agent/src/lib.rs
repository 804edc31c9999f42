//! Agents that use tools: models, the loop, approvals, budgets, memory and traces.

#[cfg(feature = "mcp")]
pub mod mcp;
pub mod memory;
mod model;
pub mod providers;

pub use model::{
    AssistantMessage, Delta, Message, Model, ModelError, ModelErrorKind, OnDelta, Prices, Reply, Request,
    StopReason, ToolCall, ToolChoice, ToolResult, ToolSpec, Usage,
};
