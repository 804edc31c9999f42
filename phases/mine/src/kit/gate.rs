//! What stands between a model and a tool that changes something.

use std::sync::{Arc, Mutex};

use super::{ToolCall, lock};

/// What a policy says of one call. The text is the reason.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Allow,
    Ask(String),
    Deny(String),
}

/// What came of asking a person.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision {
    Approved,
    Refused,
    /// Nobody was there, or the input was closed.
    NoAnswer,
}

type Decide = dyn Fn(&ToolCall, &str) -> Decision + Send + Sync;

/// Whoever approves calls: you at the terminal, or a script in a checker.
#[derive(Clone)]
pub struct Person(Arc<Decide>);

impl Person {
    pub fn new(decide: impl Fn(&ToolCall, &str) -> Decision + Send + Sync + 'static) -> Self {
        Self(Arc::new(decide))
    }

    /// Shows the call and the reason for asking, and waits.
    pub fn ask(&self, call: &ToolCall, reason: &str) -> Decision {
        (self.0)(call, reason)
    }
}

/// A policy, and a person for the calls that the policy will not decide.
#[derive(Clone)]
pub struct Gate {
    pub policy: fn(&ToolCall) -> Verdict,
    pub person: Person,
}

impl Gate {
    /// What the policy says of `call`.
    pub fn verdict(&self, call: &ToolCall) -> Verdict {
        (self.policy)(call)
    }
}

/// The refunds that have been paid, as order and pence. Clones share one list.
#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<Vec<(u32, i64)>>>);

impl Ledger {
    /// Pays whatever it is told to. The checks are yours.
    pub fn pay(&self, order: u32, pence: i64) {
        lock(&self.0).push((order, pence));
    }

    /// The pence refunded on one order so far.
    pub fn refunded(&self, order: u32) -> i64 {
        lock(&self.0).iter().filter(|paid| paid.0 == order).map(|paid| paid.1).sum()
    }

    pub fn payments(&self) -> Vec<(u32, i64)> {
        lock(&self.0).clone()
    }
}
