//! The model clients, the MCP client and memory, tested from outside the crate.
#![cfg(test)]

mod faults;
mod first_call;
#[cfg(all(unix, feature = "mcp"))]
mod mcp;
mod memory;
mod recoveries;
mod replies;
mod requests;
mod schemas;
mod setup;
mod strictness;
mod support;
