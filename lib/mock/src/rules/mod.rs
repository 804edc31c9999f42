//! What the real services refuse. These rules follow their documentation, and share no code with the clients.

/// Refuses the request, for the given reason, unless the condition holds.
macro_rules! require {
    ($holds:expr, $($reason:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($reason)+));
        }
    }};
}

mod anthropic;
mod openai;
mod responses;
mod schema;

use serde_json::Value;

use crate::render::Ledger;
use crate::{KEY, Route, Seen};

type Verdict = Result<(), String>;

/// The status and the reason, if the request is refused.
pub(crate) fn check(seen: &Seen, ledger: &Ledger) -> Result<(), (u16, String)> {
    check_key(seen).map_err(|reason| match seen.route {
        Route::Gemini => (400, format!("API key not valid. Please pass a valid API key. ({reason})")),
        _ => (401, reason),
    })?;
    let verdict = check_basics(seen).and_then(|()| match seen.route {
        Route::Anthropic => anthropic::check(seen, ledger),
        Route::OpenAi | Route::Gemini | Route::Ollama => openai::check(seen, ledger),
        Route::Responses => responses::check(seen, ledger),
    });
    verdict.map_err(|reason| (400, reason))
}

/// The reason quotes a wrong key, as careless servers do.
fn check_key(seen: &Seen) -> Verdict {
    let key = match seen.header("anthropic-version") {
        Some("2023-06-01") => seen.header("x-api-key"),
        _ => seen.header("authorization").and_then(|value| value.strip_prefix("Bearer ")),
    };
    require!(key == Some(KEY), "invalid API key: {}", key.unwrap_or("none was sent"));
    Ok(())
}

fn check_basics(seen: &Seen) -> Verdict {
    require!(seen.body["model"].is_string(), "model: field required");
    require!(!seen.messages().is_empty(), "messages: at least one is required");
    let has_tools = !seen.tools().is_empty();
    require!(has_tools || seen.body.get("tool_choice").is_none(), "tool_choice needs tools");
    let names = seen.tools();
    for (index, name) in names.iter().enumerate() {
        require!(is_name(name), "tools.{index}.name: must match ^[a-zA-Z0-9_-]{{1,64}}$");
        require!(!names[..index].contains(name), "tools: names must be unique");
    }
    Ok(())
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

fn text(field: &Value) -> &str {
    field.as_str().unwrap_or_default()
}
