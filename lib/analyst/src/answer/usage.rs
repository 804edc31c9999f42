//! What an answer cost, derived from its run's events.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use till_agent::{AgentTotals, Event, RunTotals};

/// Tokens, cost and time of a whole run. The three prompt counts do not overlap.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AnswerUsage {
    /// Requests to a model.
    pub model_calls: u64,
    /// Prompt tokens that were neither read from the cache nor written to it.
    pub input_tokens: u64,
    /// Tokens that models wrote.
    pub output_tokens: u64,
    /// Prompt tokens read from the cache.
    pub cache_read_tokens: u64,
    /// Prompt tokens written to the cache.
    pub cache_write_tokens: u64,
    /// US dollars; `None` where a price is unknown.
    pub cost_usd: Option<f64>,
    /// From the start of the run to its end.
    pub elapsed_ms: u64,
    /// The same for each agent. Their costs add up to the run's; their times may overlap.
    pub agents: Vec<AgentUsage>,
}

/// One agent's part of an [`AnswerUsage`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AgentUsage {
    /// The agent's name, such as `Planner`.
    pub agent: String,
    /// Its model; `None` for an agent that is plain code.
    pub model: Option<String>,
    /// Requests to its model.
    pub model_calls: u64,
    /// Tools that it called.
    pub tool_calls: u64,
    /// Prompt tokens that were neither read from the cache nor written to it.
    pub input_tokens: u64,
    /// Tokens that its model wrote.
    pub output_tokens: u64,
    /// Prompt tokens read from the cache.
    pub cache_read_tokens: u64,
    /// Prompt tokens written to the cache.
    pub cache_write_tokens: u64,
    /// US dollars; `None` where the price is unknown.
    pub cost_usd: Option<f64>,
    /// How long it worked.
    pub elapsed_ms: u64,
}

impl AnswerUsage {
    pub(crate) fn of(events: &[Event]) -> Self {
        let RunTotals { total, agents, .. } = RunTotals::of(events);
        Self {
            model_calls: total.model_calls,
            input_tokens: total.usage.input_tokens,
            output_tokens: total.usage.output_tokens,
            cache_read_tokens: total.usage.cache_read_tokens,
            cache_write_tokens: total.usage.cache_write_tokens,
            cost_usd: total.cost_usd,
            elapsed_ms: total.elapsed_ms,
            agents: agents.into_iter().map(AgentUsage::from).collect(),
        }
    }

    /// All prompt tokens, cached or not.
    pub fn prompt_tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.cache_read_tokens).saturating_add(self.cache_write_tokens)
    }

    /// The fraction of the prompt tokens that came from the cache; `None` if there were none.
    pub fn cache_hit_rate(&self) -> Option<f64> {
        let prompt = self.prompt_tokens();
        (prompt > 0).then(|| self.cache_read_tokens as f64 / prompt as f64)
    }
}

impl Default for AnswerUsage {
    /// Nothing used, which is known to cost nothing.
    fn default() -> Self {
        Self {
            model_calls: 0,
            input_tokens: 0,
            output_tokens: 0,
            cache_read_tokens: 0,
            cache_write_tokens: 0,
            cost_usd: Some(0.0),
            elapsed_ms: 0,
            agents: Vec::new(),
        }
    }
}

impl AgentUsage {
    /// All its prompt tokens, cached or not.
    pub fn prompt_tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.cache_read_tokens).saturating_add(self.cache_write_tokens)
    }
}

impl From<AgentTotals> for AgentUsage {
    fn from(AgentTotals { agent, model, totals, .. }: AgentTotals) -> Self {
        Self {
            agent,
            model,
            model_calls: totals.model_calls,
            tool_calls: totals.tool_calls,
            input_tokens: totals.usage.input_tokens,
            output_tokens: totals.usage.output_tokens,
            cache_read_tokens: totals.usage.cache_read_tokens,
            cache_write_tokens: totals.usage.cache_write_tokens,
            cost_usd: totals.cost_usd,
            elapsed_ms: totals.elapsed_ms,
        }
    }
}
