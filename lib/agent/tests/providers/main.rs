//! The model clients, the MCP client and memory, tested from outside the crate.
#![cfg(test)]

mod memory;
