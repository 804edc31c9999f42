//! Keeps keys out of events, wherever a user, a tool or a server put them.

use std::ffi::OsString;

use serde_json::Value;

const MASK: &str = "[redacted]";
/// Local servers take placeholders such as `ollama` or `not-needed`; masking those would mangle prose.
const SHORTEST_KEY: usize = 12;

#[derive(Default)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub fn from_variables(variables: impl Iterator<Item = (OsString, OsString)>) -> Self {
        let mut secrets = Self::default();
        for (name, value) in variables {
            let is_key =
                name.to_str().is_some_and(|name| name.ends_with("_API_KEY") || name.ends_with("_TOKEN"));
            if let Some(value) = value.to_str().filter(|_| is_key) {
                secrets.add(value);
            }
        }
        secrets
    }

    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.len() >= SHORTEST_KEY && !self.0.iter().any(|known| known == secret) {
            self.0.push(secret.to_owned());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A quick test of serialised JSON. A key that JSON would escape always gets the closer look.
    pub fn may_occur_in(&self, json: &str) -> bool {
        self.0.iter().any(|secret| json.contains(secret) || secret.contains(['"', '\\', '\n']))
    }

    pub fn mask(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.masked(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask(item)),
            Value::Object(map) => {
                map.values_mut().for_each(|item| self.mask(item));
                *map = std::mem::take(map).into_iter().map(|(key, item)| (self.masked(&key), item)).collect();
            }
            _ => {}
        }
    }

    fn masked(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_keys_but_not_placeholders_from_the_environment() {
        let variables =
            [("A_API_KEY", "sk-0123456789abcdef"), ("B_API_KEY", "ollama"), ("HOME", "/a/long/home/folder")];
        let secrets =
            Secrets::from_variables(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        assert_eq!(
            secrets.masked("ollama in /a/long/home/folder got sk-0123456789abcdef"),
            "ollama in /a/long/home/folder got [redacted]"
        );
    }
}
