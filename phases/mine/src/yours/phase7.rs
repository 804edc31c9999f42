//! Phase 7: a tool that moves money, and a gate in front of it.
//!
//! Read phases/phase7/README.md first. Check your work with `cargo run -p mine -- check 7`.

use crate::kit::*;

/// The largest refund that a person may even be asked about: £100.
pub const MOST_PENCE: i64 = 10_000;

/// The tool named `refund`, with two required integer arguments, `order` and `pence`.
///
/// - It calls `ledger.pay(order, pence)`, and says what it did.
/// - An order is worth `parts.revenue(..)` of its lines. All its refunds together may not exceed that;
///   `ledger.refunded(order)` gives those so far.
/// - Missing arguments, an unknown order, an amount of 0 or less and an amount that is too high are errors,
///   and pay nothing.
/// - A model may send any number at all. Convert with `u32::try_from` and not `as`, and let no sum overflow.
///
/// The closure outlives this function, so it cannot borrow `parts`. Copy that first: `let parts = *parts;`.
pub fn refund_tool(parts: &Parts, lines: Vec<Line>, ledger: Ledger) -> Tool {
    todo!("refund_tool")
}

/// Says whether a call may run, from `call.function.name` and `call.function.arguments`, which is text.
///
/// - `query` only reads: `Verdict::Allow`.
/// - `remember` (phase 4's tool) changes what the agent believes tomorrow: `Verdict::Ask(reason)`.
/// - `refund` is `Verdict::Ask(reason)` if `pence` is an integer from 1 to `MOST_PENCE`.
/// - Everything else is `Verdict::Deny(reason)`: other amounts, arguments that you cannot read, other tools.
pub fn policy(call: &ToolCall) -> Verdict {
    todo!("policy")
}

/// Your dispatch, with a gate in front. Your loop comes here, through `parts.call_tool`, when an agent has one.
///
/// - `gate.verdict(call)` applies the policy. An allowed call goes to `parts.dispatch(tools, call)`.
/// - A denied call is an error that holds the policy's reason. Nobody is asked.
/// - For `Verdict::Ask(reason)`, call `gate.person.ask(call, &reason)`, once for each call. Only
///   `Decision::Approved` lets it run. `Decision::Refused` and `Decision::NoAnswer` are errors.
pub fn gated_dispatch(parts: &Parts, gate: &Gate, tools: &[Tool], call: &ToolCall) -> Result<String, String> {
    todo!("gated_dispatch")
}
