//! Tokens, cost and time for each agent.

use till_agent::AgentTotals;
use till_retail::Unit;

use super::table;

pub(super) struct UsageRow<'a> {
    pub agent: &'a str,
    pub model: Option<&'a str>,
    pub model_calls: u64,
    pub tool_calls: u64,
    pub prompt_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
    pub elapsed_ms: u64,
}

pub fn usage_table(agents: &[AgentTotals]) -> String {
    usage_rows(agents.iter().map(|AgentTotals { agent, model, totals, .. }| UsageRow {
        agent,
        model: model.as_deref(),
        model_calls: totals.model_calls,
        tool_calls: totals.tool_calls,
        prompt_tokens: totals.usage.prompt_tokens(),
        cached_tokens: totals.usage.cache_read_tokens,
        output_tokens: totals.usage.output_tokens,
        cost_usd: totals.cost_usd,
        elapsed_ms: totals.elapsed_ms,
    }))
}

pub(super) fn usage_rows<'a>(agents: impl Iterator<Item = UsageRow<'a>>) -> String {
    let count = |number: u64| Unit::Count.format(number as f64, None);
    let rows = agents.map(|row| {
        vec![
            row.agent.to_owned(),
            row.model.unwrap_or("none").to_owned(),
            count(row.model_calls),
            count(row.tool_calls),
            count(row.prompt_tokens),
            count(row.cached_tokens),
            count(row.output_tokens),
            cost(row.cost_usd),
            duration(row.elapsed_ms),
        ]
    });
    let header = ["agent", "model", "calls", "tools", "tokens in", "cached", "out", "cost", "time"];
    table(&header, &[2, 3, 4, 5, 6, 7, 8], rows)
}

/// A model without a price has an unknown cost, which is not the same as none.
pub fn cost(usd: Option<f64>) -> String {
    match usd {
        None => "unknown".to_owned(),
        Some(0.0) => "$0".to_owned(),
        Some(usd) if usd < 0.0001 => "<$0.0001".to_owned(),
        Some(usd) => format!("${usd:.4}"),
    }
}

pub fn duration(ms: u64) -> String {
    if ms < 1_000 { format!("{ms} ms") } else { format!("{:.1} s", ms as f64 / 1e3) }
}
