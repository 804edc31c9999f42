//! Why research cannot begin, or its result cannot be kept.

use std::path::PathBuf;

use till_agent::StoreError;
use till_agent::providers::SetupError;

/// A fault in the request or the setup. What goes wrong during a run is an [`Outcome`](crate::Outcome).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResearchError {
    /// The topic has no words.
    #[error("The topic is empty. Say what the report should be about.")]
    EmptyTopic,
    /// The topic or the style is longer than this many characters.
    #[error("The topic and the style may have at most {0} characters each. Shorten them.")]
    TooLong(usize),
    /// There is no such mode.
    #[error("There is no mode called {0:?}. Use basic, team, plan-reflect, team-plan-reflect or supervised.")]
    UnknownMode(String),
    /// There is no model, and no folder to quote from.
    #[error(
        "Research needs a model or a folder, and has neither. Add --model SPEC for a written report, or \
         --sources DIR for a brief of quoted passages. `till research --demo` needs neither."
    )]
    NoModelOrFolder,
    /// There is a model, but nothing for it to search.
    #[error(
        "Research has a model but nothing to search. Add --sources DIR, set TAVILY_API_KEY or SEARXNG_URL, \
         or choose --search duckduckgo or --search anthropic."
    )]
    NoSources,
    /// A setting has a value that cannot be used.
    #[error("{0}")]
    Setting(String),
    /// A folder of sources, or the file of an agent or a skill, cannot be used.
    #[error("Cannot use {}: {reason}.", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong, and what to do.
        reason: String,
    },
    /// A stored report or a baseline is damaged or from a later version.
    #[error("Cannot read the {what}: {reason}.")]
    Stored {
        /// What was being read.
        what: &'static str,
        /// What is wrong, and what to do.
        reason: String,
    },
    /// A model cannot be set up.
    #[error(transparent)]
    Model(#[from] SetupError),
    /// The run cannot be recorded.
    #[error(transparent)]
    Traces(#[from] StoreError),
}

impl ResearchError {
    pub(crate) fn file(path: impl Into<PathBuf>, reason: impl ToString) -> Self {
        Self::File { path: path.into(), reason: reason.to_string() }
    }
}

/// Reads a stored document, unless its `v` is later than `version`.
pub(crate) fn read_versioned<T: serde::de::DeserializeOwned>(
    what: &'static str,
    version: u32,
    stored: &serde_json::Value,
) -> Result<T, ResearchError> {
    if stored["v"].as_u64().is_some_and(|v| v > version.into()) {
        return Err(ResearchError::Stored {
            what,
            reason: "a later version of Till wrote it; upgrade".into(),
        });
    }
    T::deserialize(stored).map_err(|error| ResearchError::Stored { what, reason: error.to_string() })
}
