//! Agents that use tools: models, the loop, approvals, budgets, memory and traces.

#[cfg(feature = "mcp")]
pub mod mcp;
pub mod memory;
pub mod providers;
