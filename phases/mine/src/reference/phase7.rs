//! Phase 7: a tool that moves money, and a gate in front of it.
//!
//! Each task is described in `src/yours/phase7.rs`.

use crate::kit::*;

/// The largest refund that a person may even be asked about: £100.
pub const MOST_PENCE: i64 = 10_000;

pub fn refund_tool(parts: &Parts, lines: Vec<Line>, ledger: Ledger) -> Tool {
    let parts = *parts;
    let schema = json!({
        "type": "object",
        "properties": { "order": { "type": "integer" }, "pence": { "type": "integer" } },
        "required": ["order", "pence"],
    });
    Tool::new("refund", "Pays money back to the customer of one order.", schema, move |arguments| {
        let order = arguments["order"].as_u64().and_then(|order| u32::try_from(order).ok());
        let order = order.ok_or("Give `order`, as an order's number.")?;
        let pence = arguments["pence"].as_i64().filter(|pence| *pence > 0);
        let pence = pence.ok_or("Give `pence`, as a whole number above 0.")?;
        let bought: Vec<_> = lines.iter().filter(|line| line.order == order).cloned().collect();
        if bought.is_empty() {
            return Err(format!("There is no order {order}."));
        }
        let left = (parts.revenue(&bought) - ledger.refunded(order)).max(0);
        if pence > left {
            return Err(format!("At most {left} pence can be refunded on order {order}."));
        }
        ledger.pay(order, pence);
        Ok(format!("Refunded {} on order {order}.", shop::money(pence)))
    })
}

pub fn policy(call: &ToolCall) -> Verdict {
    let arguments: Value = serde_json::from_str(&call.function.arguments).unwrap_or_default();
    match (call.function.name.as_str(), arguments["pence"].as_i64()) {
        ("query", _) => Verdict::Allow,
        ("remember", _) => Verdict::Ask("this would be kept for later days".to_owned()),
        ("refund", Some(pence @ 1..=MOST_PENCE)) => {
            Verdict::Ask(format!("this pays out {}", shop::money(pence)))
        }
        ("refund", _) => Verdict::Deny(format!("a refund must be from 1 to {MOST_PENCE} pence")),
        (name, _) => Verdict::Deny(format!("no rule allows the tool {name:?}")),
    }
}

pub fn gated_dispatch(parts: &Parts, gate: &Gate, tools: &[Tool], call: &ToolCall) -> Result<String, String> {
    match gate.verdict(call) {
        Verdict::Allow => {}
        Verdict::Deny(reason) => return Err(format!("The call was denied: {reason}.")),
        Verdict::Ask(reason) => match gate.person.ask(call, &reason) {
            Decision::Approved => {}
            Decision::Refused => return Err("A person refused the call. Do not try it again.".to_owned()),
            Decision::NoAnswer => return Err("Nobody was there to approve the call.".to_owned()),
        },
    }
    parts.dispatch(tools, call)
}
