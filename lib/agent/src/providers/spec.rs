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
    /// OpenAI's Chat Completions API, or a compatible server such as llama.cpp or vLLM.
    OpenAi,
    /// Google's OpenAI-compatible endpoint.
    Gemini,
    /// An Ollama server.
    Ollama,
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Self] = &[Self::Anthropic, Self::OpenAi, Self::Gemini, Self::Ollama];

    /// The part of a spec before the colon.
    fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }

    /// The environment variable that holds the provider's key.
    pub(super) fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
            Self::Gemini => "GOOGLE_API_KEY",
            Self::Ollama => "OLLAMA_API_KEY",
        }
    }

    /// The environment variable that points the provider at another server.
    pub(super) fn base_url_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::Gemini => "GEMINI_BASE_URL",
            Self::Ollama => "OLLAMA_BASE_URL",
        }
    }

    pub(super) fn default_base_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/openai",
            Self::Ollama => "http://localhost:11434/v1",
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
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
            Provider::ALL.iter().find(|p| p.name().eq_ignore_ascii_case(name)).ok_or_else(invalid)?;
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
