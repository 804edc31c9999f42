//! Chooses who plays the model: the scripts, or a server that speaks Chat Completions.

use std::sync::{Arc, Mutex};

use anyhow::{Context, bail};
use mine::checks::over_http;
use mine::kit::*;

use super::say;

/// Each provider's name, key variable, address variable and usual address.
const PROVIDERS: [(&str, &str, &str, &str); 4] = [
    ("openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    ("ollama", "OLLAMA_API_KEY", "OLLAMA_BASE_URL", "http://localhost:11434/v1"),
    ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    (
        "gemini",
        "GOOGLE_API_KEY",
        "GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com/v1beta/openai",
    ),
];

/// The role and the tokens of each call since the list was last emptied.
pub type Usage = Arc<Mutex<Vec<(&'static str, Option<u64>)>>>;

pub struct Models {
    /// Says truthfully what is answering.
    pub label: String,
    /// The one model that takes every role, with its name. Without it, each role has its script.
    pub real: Option<(String, Model)>,
    pub usage: Usage,
    parts: Parts,
    shows_wire: bool,
}

impl Models {
    pub fn choose(parts: &Parts, spec: Option<&str>, shows_wire: bool) -> anyhow::Result<Self> {
        Ok(match spec.filter(|spec| !["", "rules"].contains(spec)) {
            Some(spec) => {
                let real = (spec.to_owned(), Model::at(parts, endpoint(spec)?));
                Self::new(parts, format!("Model: {spec}."), Some(real), shows_wire)
            }
            None => {
                let label = "No language model is used: a script plays its part, and its token counts are \
                             estimates. Add `--model SPEC` for a real one.";
                Self::new(parts, label.to_owned(), None, shows_wire)
            }
        })
    }

    pub fn new(parts: &Parts, label: String, real: Option<(String, Model)>, shows_wire: bool) -> Self {
        Self { label, real, usage: Arc::default(), parts: *parts, shows_wire }
    }

    /// The model for one role. A script is reached over HTTP too, so that phase 1's `call_model` is at work.
    pub fn playing(&self, role: &'static str, script: Model) -> Model {
        let (name, model) =
            self.real.clone().unwrap_or_else(|| ("script".into(), over_http(&self.parts, script)));
        let (usage, shows_wire) = (Arc::clone(&self.usage), self.shows_wire);
        let id = name.split_once(':').map_or(&*name, |(_, id)| id).to_owned();
        Model::new(move |messages, tools| {
            let reply = model.reply(messages, tools);
            lock(&usage).extend(reply.as_ref().map(|reply| (role, reply.tokens)));
            if shows_wire {
                let mut request = json!({ "model": id, "messages": messages });
                if !tools.is_empty() {
                    request["tools"] =
                        tools.iter().map(|it| json!({ "type": "function", "function": it })).collect();
                }
                let shown = reply.as_ref().map_or_else(Stop::to_string, |Reply { message, tokens }| {
                    format!(
                        "{:#}",
                        json!({ "choices": [{ "message": message }], "usage": { "total_tokens": tokens } })
                    )
                });
                say(format!(
                    "──> the {role}'s request\n{request:#}\n<── the reply, in the fields that your code reads\n{shown}"
                ));
            } else if let (Ok(reply), []) = (&reply, tools) {
                // An agent with tools is reported through its own events.
                say(format!("  {role} says {}", reply.message.content));
            }
            reply
        })
    }
}

fn endpoint(spec: &str) -> anyhow::Result<Endpoint> {
    let named = spec.split_once(':').filter(|(_, model)| !model.is_empty());
    let known = named.and_then(|(name, model)| Some((PROVIDERS.iter().find(|it| it.0 == name)?, model)));
    let Some((&(provider, key_variable, url_variable, usual_url), model)) = known else {
        bail!("{spec:?} is not a model. Write ollama:ID, openai:ID, anthropic:ID or gemini:ID.");
    };
    let variable = |name| std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
    let own_url = variable(url_variable);
    // A server of your own usually needs no key.
    let keyless = (own_url.is_some() || provider == "ollama").then(|| "none".to_owned());
    let key = variable(key_variable)
        .or(keyless)
        .with_context(|| format!("set {key_variable}, or put it in .env"))?;
    let mut base_url = own_url.as_deref().unwrap_or(usual_url).trim_end_matches('/').to_owned();
    if provider == "anthropic" {
        // Anthropic's address is given without the version, under which it also serves Chat Completions.
        base_url += "/v1";
    }
    Ok(Endpoint { base_url, key, model: model.to_owned() })
}
