//! Documents, and the words by which they are found.

use std::collections::BTreeSet;

/// Words that say nothing about the subject of a question.
const STOP_WORDS: &str =
    "a an and are by define do does for how in is it mean means of on or the to was we what who";

#[derive(Debug, Clone, PartialEq)]
pub struct Doc {
    /// What an answer cites, in square brackets.
    pub id: String,
    pub text: String,
}

/// A document that a search found.
#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    pub doc: Doc,
    /// From 0 to 1.
    pub score: f64,
}

impl Doc {
    pub fn new(id: &str, text: &str) -> Self {
        Self { id: id.to_owned(), text: text.to_owned() }
    }
}

/// The distinct words of a text, in lower case, without stop words and without a plural's final `s`.
pub fn words(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase();
    let all = text.split(|c: char| !c.is_alphanumeric());
    let telling = all.filter(|word| !STOP_WORDS.split(' ').any(|stop| stop == *word));
    telling.map(|word| word.trim_end_matches('s').to_owned()).filter(|word| !word.is_empty()).collect()
}
