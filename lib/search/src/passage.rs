//! The unit of text that a search returns.

use serde::{Deserialize, Serialize};

use crate::tokens;

/// How many times a term of the title or a synonym counts: names say more about a passage than its body.
const NAME_WEIGHT: usize = 2;

/// A piece of text that can be found and cited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Passage {
    /// The caller's name for the passage. It is not searched.
    pub id: String,
    /// The heading, which may be empty.
    pub title: String,
    /// The body.
    pub text: String,
    /// Words and phrases that find this passage although its text may not use them.
    #[serde(default)]
    pub synonyms: Vec<String>,
}

impl Passage {
    /// A passage with no synonyms.
    pub fn new(id: impl Into<String>, title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { id: id.into(), title: title.into(), text: text.into(), synonyms: Vec::new() }
    }

    /// Adds words or phrases that should find this passage.
    #[must_use]
    pub fn with_synonyms(mut self, synonyms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.synonyms.extend(synonyms.into_iter().map(Into::into));
        self
    }

    /// Exactly the terms that an index holds for this passage. Those of the title and synonyms appear twice.
    pub fn tokens(&self) -> Vec<String> {
        let names = tokens(&format!("{} {}", self.title, self.synonyms.join(" ")));
        let mut terms = tokens(&self.text);
        for _ in 0..NAME_WEIGHT {
            terms.extend_from_slice(&names);
        }
        terms
    }
}
