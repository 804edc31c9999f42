//! The types that you are given. They hold data and do chores; every agent pattern is yours to write.

mod agent;
mod evals;
mod gate;
mod library;
mod memory;
mod message;
mod model;
mod pipe;
mod retrieval;
pub mod shop;
mod team;

pub use agent::{Agent, Event, Log, Tool, Work};
pub use evals::{Case, Expected, Grade};
pub use gate::{Decision, Gate, Ledger, Person, Verdict};
pub use library::{Book, Shelf};
pub use memory::{Memory, Turn};
pub use message::{FunctionCall, Message, Role, ToolCall};
pub use model::{Endpoint, Model, Reply, Stop, tokens};
pub use pipe::{MCP_VERSION, Pipe};
pub use retrieval::{Doc, Hit, words};
pub use serde_json::{Value, json};
pub use shop::{By, Line, Query, Row};
pub use team::{Accept, Attempt, Plan, Review, Step, Team, Worker};

pub use crate::parts::Parts;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex, even if an unfinished task panicked while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
