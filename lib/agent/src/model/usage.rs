//! Tokens and what they cost.

use serde::{Deserialize, Serialize};

/// The tokens of a call. The three prompt counts do not overlap, whatever the provider reports.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// Prompt tokens that were neither read from the cache nor written to it.
    pub input_tokens: u64,
    /// Prompt tokens written to the cache.
    pub cache_write_tokens: u64,
    /// The part of `cache_write_tokens` that is kept for an hour.
    pub cache_write_1h_tokens: u64,
    /// Prompt tokens read from the cache.
    pub cache_read_tokens: u64,
    /// Tokens written, thinking included.
    pub output_tokens: u64,
    /// Searches that the provider ran.
    pub web_searches: u64,
}

impl Usage {
    /// Usage with no caching.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }

    /// Sets the prompt tokens that were written to the cache and read from it.
    #[must_use]
    pub fn with_cache(self, written: u64, read: u64) -> Self {
        Self { cache_write_tokens: written, cache_read_tokens: read, ..self }
    }

    /// The whole prompt, cached or not.
    pub fn prompt_tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.cache_write_tokens).saturating_add(self.cache_read_tokens)
    }

    /// Prompt and output together.
    pub fn total_tokens(&self) -> u64 {
        self.prompt_tokens().saturating_add(self.output_tokens)
    }

    /// The fraction of the prompt that was read from the cache; `None` with no prompt.
    pub fn cache_hit_rate(&self) -> Option<f64> {
        let prompt = self.prompt_tokens();
        (prompt > 0).then(|| self.cache_read_tokens as f64 / prompt as f64)
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
        self.cache_write_1h_tokens = self.cache_write_1h_tokens.saturating_add(other.cache_write_1h_tokens);
        self.cache_read_tokens = self.cache_read_tokens.saturating_add(other.cache_read_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.web_searches = self.web_searches.saturating_add(other.web_searches);
    }
}

/// A model's rates, in US dollars per million tokens. The default is free, as for a local model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Prices {
    /// Uncached prompt tokens.
    pub input: f64,
    /// Prompt tokens cached for five minutes.
    pub cache_write: f64,
    /// Prompt tokens cached for an hour.
    pub cache_write_1h: f64,
    /// Prompt tokens read from the cache.
    pub cache_read: f64,
    /// Output tokens.
    pub output: f64,
    /// Dollars for one search that the provider runs (not per million).
    pub web_search: f64,
}

impl Prices {
    /// The rates of a model with no cache.
    pub fn new(input: f64, output: f64) -> Self {
        Self { input, output, ..Self::default() }
    }

    /// Sets the rates for writing to the five-minute cache and for reading from it.
    #[must_use]
    pub fn with_cache(self, write: f64, read: f64) -> Self {
        Self { cache_write: write, cache_read: read, ..self }
    }

    /// What `usage` costs, in US dollars.
    pub fn cost(&self, usage: &Usage) -> f64 {
        let short_writes = usage.cache_write_tokens.saturating_sub(usage.cache_write_1h_tokens);
        let millionths = usage.input_tokens as f64 * self.input
            + short_writes as f64 * self.cache_write
            + usage.cache_write_1h_tokens as f64 * self.cache_write_1h
            + usage.cache_read_tokens as f64 * self.cache_read
            + usage.output_tokens as f64 * self.output;
        millionths / 1e6 + usage.web_searches as f64 * self.web_search
    }
}
