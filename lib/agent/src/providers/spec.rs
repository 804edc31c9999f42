//! Which model to use, as a user writes it: `provider:id`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::SetupError;

/// A service that runs models.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    /// The Anthropic Messages API, or a server that speaks it.
    Anthropic,
    /// OpenAI's Chat Completions and Responses APIs, or a compatible server such as llama.cpp or vLLM.
    OpenAi,
    /// Google's OpenAI-compatible endpoint.
    Gemini,
    /// An Ollama server.
    Ollama,
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Self] = &[Self::Anthropic, Self::OpenAi, Self::Gemini, Self::Ollama];
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.profile().name)
    }
}

/// A provider and one of its models, written `anthropic:claude-haiku-5-5` or `ollama:qwen3:8b`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ModelSpec {
    provider: Provider,
    id: String,
}

impl ModelSpec {
    /// Who runs the model.
    pub fn provider(&self) -> Provider {
        self.provider
    }

    /// The provider's name for the model.
    pub fn id(&self) -> &str {
        &self.id
    }
}

impl FromStr for ModelSpec {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Self, SetupError> {
        let invalid = || SetupError::Spec(text.to_owned());
        let (name, id) = text.trim().split_once(':').ok_or_else(invalid)?;
        let provider =
            Provider::ALL.iter().find(|p| p.profile().name.eq_ignore_ascii_case(name)).ok_or_else(invalid)?;
        if id.is_empty() || id.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(invalid());
        }
        Ok(Self { provider: *provider, id: id.to_owned() })
    }
}

impl TryFrom<String> for ModelSpec {
    type Error = SetupError;

    fn try_from(text: String) -> Result<Self, SetupError> {
        text.parse()
    }
}

impl From<ModelSpec> for String {
    fn from(spec: ModelSpec) -> Self {
        spec.to_string()
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.provider, self.id)
    }
}
