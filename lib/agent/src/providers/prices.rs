//! The dated table of prices and model defaults, `prices.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use chrono::{NaiveDate, Utc};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{ModelSpec, Provider, SetupError};
use crate::util::read_text;
use crate::{Prices, Request};

const VERSION: u32 = 1;

/// What models cost, which to suggest, and what each needs in a request.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PriceTable {
    /// `parse` checks it first, so that a newer file is not blamed for its unknown fields.
    #[serde(default, rename = "version")]
    _version: u32,
    /// The day on which the prices were read, for whoever opens the file.
    #[serde(rename = "as_of")]
    _as_of: Option<String>,
    web_search: Option<Dollars>,
    #[serde(default)]
    providers: BTreeMap<Provider, ProviderEntry>,
    #[serde(default)]
    models: BTreeMap<String, ModelEntry>,
}

/// What a suggested model is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tier {
    /// Cheap and quick.
    Fast,
    /// Slower, for the hard steps.
    Strong,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct ProviderEntry {
    fast: Option<String>,
    strong: Option<String>,
    #[serde(default)]
    request: Quirks,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelEntry {
    price: Option<Rates>,
    long_prompt: Option<LongPrompt>,
    later: Option<Later>,
    max_output: Option<u32>,
    #[serde(default)]
    request: Quirks,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct LongPrompt {
    over: u64,
    price: Rates,
}

/// A change of price that has been announced.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Later {
    from: NaiveDate,
    price: Rates,
}

/// A cache rate that is left out is the input rate.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rates {
    input: Dollars,
    cache_write: Option<Dollars>,
    cache_write_1h: Option<Dollars>,
    cache_read: Option<Dollars>,
    output: Dollars,
}

/// A negative or undefined price would switch a budget off.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Dollars(f64);

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (value.is_finite() && value >= 0.0).then_some(Self(value)).ok_or("a price must be zero or more")
    }
}

/// Which of OpenAI's two APIs a model is asked through.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum OpenAiApi {
    Chat,
    Responses,
}

/// Where a server or a model departs from its wire format.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Quirks {
    pub(super) api: Option<OpenAiApi>,
    pub(super) token_limit_field: Option<String>,
    pub(super) stream_usage: Option<bool>,
    extra_body: Map<String, Value>,
    extra_body_with_tools: Map<String, Value>,
    #[serde(skip)]
    max_output: Option<u32>,
}

impl Quirks {
    pub(super) fn max_tokens(&self, request: &Request) -> u32 {
        request.max_tokens.min(self.max_output.unwrap_or(u32::MAX)).max(1)
    }

    /// Adds the extra fields. Objects merge, so that `output_config.effort` keeps the format beside it.
    pub(super) fn extend(&self, body: &mut Map<String, Value>) {
        let with_tools = body.contains_key("tools").then_some(&self.extra_body_with_tools);
        for (name, extra) in self.extra_body.iter().chain(with_tools.into_iter().flatten()) {
            match (body.entry(name).or_insert(Value::Null), extra) {
                (Value::Object(field), Value::Object(extra)) => field.extend(extra.clone()),
                (field, extra) => *field = extra.clone(),
            }
        }
    }
}

impl PriceTable {
    /// The table that ships with the library.
    pub fn embedded() -> Self {
        Self::parse(include_str!("prices.toml")).expect("a test parses the embedded table")
    }

    /// Replaces and adds entries from the TOML file at `path`, if there is one.
    pub fn with_overrides(mut self, path: impl AsRef<Path>) -> Result<Self, SetupError> {
        let path = path.as_ref();
        let parsed = match read_text(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(self),
            read => read.map_err(|error| error.to_string()).and_then(|text| Self::parse(&text)),
        };
        let overrides = parsed.map_err(|reason| SetupError::PriceTable { path: path.to_owned(), reason })?;
        self.web_search = overrides.web_search.or(self.web_search);
        self.providers.extend(overrides.providers);
        self.models.extend(overrides.models);
        Ok(self)
    }

    /// The rates of the model with this id for a prompt of this size. `None` is unknown, not free.
    pub fn prices(&self, model_id: &str, prompt_tokens: u64) -> Option<Prices> {
        self.prices_on(Utc::now().date_naive(), model_id, prompt_tokens)
    }

    fn prices_on(&self, day: NaiveDate, model_id: &str, prompt_tokens: u64) -> Option<Prices> {
        let rates = self.entries(model_id).into_iter().rev().find_map(|entry| {
            let long = entry.long_prompt.filter(|tier| prompt_tokens > tier.over).map(|tier| tier.price);
            long.or(entry.later.filter(|later| day >= later.from).map(|later| later.price)).or(entry.price)
        })?;
        let cache_write = rates.cache_write.unwrap_or(rates.input);
        Some(Prices {
            input: rates.input.0,
            cache_write: cache_write.0,
            cache_write_1h: rates.cache_write_1h.unwrap_or(cache_write).0,
            cache_read: rates.cache_read.unwrap_or(rates.input).0,
            output: rates.output.0,
            web_search: self.web_search.map_or(0.0, |price| price.0),
        })
    }

    /// A model to suggest for a provider. Nothing is ever chosen without the user's word.
    pub fn default_model(&self, provider: Provider, tier: Tier) -> Option<ModelSpec> {
        let entry = self.providers.get(&provider)?;
        let id = match tier {
            Tier::Fast => entry.fast.as_ref(),
            Tier::Strong => entry.strong.as_ref(),
        };
        format!("{provider}:{}", id?).parse().ok()
    }

    /// The provider's quirks, with those of each entry that matches the model on top.
    pub(super) fn quirks(&self, spec: &ModelSpec) -> Quirks {
        let mut quirks = self.providers.get(&spec.provider()).map(|p| p.request.clone()).unwrap_or_default();
        for ModelEntry { request, max_output, .. } in self.entries(spec.id()).into_iter().cloned() {
            quirks.api = request.api.or(quirks.api);
            quirks.token_limit_field = request.token_limit_field.or(quirks.token_limit_field);
            quirks.stream_usage = request.stream_usage.or(quirks.stream_usage);
            quirks.extra_body.extend(request.extra_body);
            quirks.extra_body_with_tools.extend(request.extra_body_with_tools);
            quirks.max_output = max_output.or(quirks.max_output);
        }
        quirks
    }

    /// The entries that match `id`, from the most general to the exact one.
    fn entries(&self, id: &str) -> Vec<&ModelEntry> {
        let id = id.strip_prefix("models/").unwrap_or(id);
        let matches = |name: &str| name.strip_suffix('*').is_some_and(|start| id.starts_with(start));
        let mut patterns: Vec<_> = self.models.iter().filter(|(name, _)| matches(name)).collect();
        patterns.sort_by_key(|(name, _)| name.len());
        let named = without_date(id).into_iter().chain([id]).filter_map(|name| self.models.get(name));
        patterns.into_iter().map(|(_, entry)| entry).chain(named).collect()
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<u32>,
        }
        let explain = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.matches('\n').count() + 1, error.message())
        };
        match toml::from_str::<Header>(text).map_err(explain)?.version {
            Some(found) if found > VERSION => {
                Err(format!("it has format version {found}, and this program reads up to {VERSION}"))
            }
            _ => toml::from_str(text).map_err(explain),
        }
    }
}

/// The id before a final `-20251001` or `-2025-10-01`.
fn without_date(id: &str) -> Option<&str> {
    ["-00000000", "-0000-00-00"].into_iter().find_map(|pattern| {
        let (name, date) = id.split_at_checked(id.len().checked_sub(pattern.len())?)?;
        (date.replace(|c: char| c.is_ascii_digit(), "0") == pattern).then_some(name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_announced_price_applies_from_its_day() {
        let table = PriceTable::embedded();
        let output = |day: &str| table.prices_on(day.parse().unwrap(), "gemini-3.8-flash", 1).unwrap().output;
        assert_eq!((output("2026-12-31"), output("2027-01-01")), (3.75, 7.5));
    }
}
