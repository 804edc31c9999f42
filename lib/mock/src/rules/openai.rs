//! Chat Completions, at OpenAI, Gemini and Ollama.

use serde_json::Value;

use super::schema::{self, Totals};
use super::{Verdict, text};
use crate::render::Ledger;
use crate::seen::items;
use crate::{Route, Seen};

pub(super) fn check(seen: &Seen, ledger: &Ledger) -> Verdict {
    check_fields(seen)?;
    check_strict_schemas(&seen.body)?;
    let mut waiting: Vec<&str> = Vec::new();
    for message in seen.messages() {
        if message["role"] == "tool" {
            let id = text(&message["tool_call_id"]);
            require!(waiting.contains(&id), "the tool message {id} answers no call");
            waiting.retain(|open| *open != id);
            continue;
        }
        require!(waiting.is_empty(), "the calls {waiting:?} have no tool message");
        for call in items(&message["tool_calls"]) {
            check_call(call, ledger)?;
            waiting.push(text(&call["id"]));
        }
    }
    require!(waiting.is_empty(), "the calls {waiting:?} have no tool message");
    Ok(())
}

fn check_fields(seen: &Seen) -> Verdict {
    let (model, has) = (text(&seen.body["model"]), |field| seen.body.get(field).is_some());
    require!(seen.route != Route::Gemini || !has("store"), "unknown name in the payload");
    let reasons = ["o3", "o4", "gpt-5", "gpt-6"].iter().any(|family| model.starts_with(family));
    require!(!(reasons && has("max_tokens")), "max_tokens is not supported; use max_completion_tokens");
    let is_off = seen.body["reasoning_effort"] == "none";
    require!(!(is_off && always_reasons(model)), "reasoning_effort: this model does not support `none`");
    let reasons_by_default = ["gpt-5.6", "gpt-6", "gpt-7"].iter().any(|family| model.starts_with(family));
    require!(
        !(reasons_by_default && has("tools")) || is_off,
        "Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. \
         Use /v1/responses, or set reasoning_effort to `none`."
    );
    Ok(())
}

pub(super) fn always_reasons(model: &str) -> bool {
    ["astra", "gpt-6.1-sol", "gpt-6.2-sol"].iter().any(|name| model.contains(name))
}

fn check_strict_schemas(body: &Value) -> Verdict {
    let tools = items(&body["tools"]).iter().map(|tool| (&tool["function"], "parameters"));
    let holders = tools.chain([(&body["response_format"]["json_schema"], "schema")]);
    let mut strict = holders.filter(|(holder, _)| holder["strict"] == true);
    strict.try_for_each(|(holder, field)| check_strict_schema(&holder[field]))
}

pub(super) fn check_strict_schema(schema: &Value) -> Verdict {
    let mut totals = Totals::default();
    schema::check(schema, &mut totals)?;
    require!(totals.optional == 0, "schema: every property must be required");
    Ok(())
}

fn check_call(call: &Value, ledger: &Ledger) -> Verdict {
    require!(
        call["type"] == "function" && !text(&call["id"]).is_empty(),
        "a call needs an id and type `function`"
    );
    let arguments = serde_json::from_str::<Value>(text(&call["function"]["arguments"]));
    require!(arguments.is_ok(), "a call's arguments must be a string of JSON");
    if let Some(issued) = ledger.thought_signatures.get(text(&call["id"])) {
        let given = &call["extra_content"]["google"]["thought_signature"];
        require!(given == issued, "the function call is missing its thought_signature");
    }
    Ok(())
}
