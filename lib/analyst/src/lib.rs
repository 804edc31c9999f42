//! Answers questions about orders, with a receipt for every figure.

pub mod evals;
pub mod glossary;
pub mod guardrails;
pub mod mcp;
pub mod receipts;
pub mod rules;
