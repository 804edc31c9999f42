//! Tokens, cost and time for each agent.

use till_analyst::AgentUsage;

use super::table;
use crate::format::{cost, count, duration};

pub fn usage_table(agents: &[AgentUsage]) -> String {
    let rows = agents.iter().map(|agent| {
        vec![
            agent.agent.clone(),
            agent.model.as_deref().unwrap_or("none").to_owned(),
            count(agent.model_calls),
            count(agent.tool_calls),
            count(agent.prompt_tokens()),
            count(agent.cache_read_tokens),
            count(agent.output_tokens),
            cost(agent.cost_usd),
            duration(agent.elapsed_ms),
        ]
    });
    let header = ["agent", "model", "calls", "tools", "tokens in", "cached", "out", "cost", "time"];
    table(&header, &[2, 3, 4, 5, 6, 7, 8], rows)
}
