//! A secret that cannot be printed by accident.

use std::fmt;

/// Shorter keys are placeholders for servers that check none ("x", "ollama"); hiding them garbles text.
const SHORTEST_SECRET: usize = 8;
const HIDDEN: &str = "[redacted]";

/// An API key. It has no `Display` and no `Serialize`, and its `Debug` form hides the value.
#[derive(Clone, PartialEq, Eq)]
pub struct ApiKey(String);

impl ApiKey {
    /// Wraps a key, without the white space that a paste often brings along.
    pub fn new(key: impl AsRef<str>) -> Self {
        Self(key.as_ref().trim().to_owned())
    }

    /// The value, for a request header and nothing else.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// `text` with the key hidden, including where a server has quoted only a part of it.
    pub fn redact(&self, text: &str) -> String {
        let mut clean = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let quoted = self.quoted_at_start(rest);
            if quoted > 0 {
                clean.push_str(HIDDEN);
            } else {
                clean.push(first);
            }
            rest = rest.get(quoted.max(first.len_utf8())..).unwrap_or_default();
        }
        clean
    }

    /// The length of the longest piece of the key that `text` starts with, or 0 if it is too short to matter.
    fn quoted_at_start(&self, text: &str) -> usize {
        let shortest = self.0.len().clamp(SHORTEST_SECRET, 2 * SHORTEST_SECRET);
        let ends = (shortest..=self.0.len()).filter_map(|end| text.get(..end));
        ends.take_while(|piece| self.0.contains(piece)).last().map_or(0, str::len)
    }
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ApiKey({HIDDEN})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_and_partial_echoes_are_hidden() {
        let key = ApiKey::new(" sk-test-0123456789abcdefghij\n");
        assert_eq!(
            key.redact("é sk-test-0123456789abcdefghij, or sk-test-0123456789a… is wrong"),
            "é [redacted], or [redacted]… is wrong"
        );
        assert_eq!(format!("{key:?}"), "ApiKey([redacted])");
    }

    #[test]
    fn a_placeholder_key_leaves_text_alone() {
        assert_eq!(ApiKey::new("x").redact("max_tokens"), "max_tokens");
        assert_eq!(ApiKey::new("").redact("max_tokens"), "max_tokens");
    }
}
