//! Agents that use tools: models, the loop, approvals, budgets, memory and traces.
