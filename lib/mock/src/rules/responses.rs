//! OpenAI's Responses API.

use serde_json::Value;

use super::openai::{always_reasons, check_strict_schema};
use super::{Verdict, text};
use crate::Seen;
use crate::render::Ledger;
use crate::seen::items;

const FIELDS: &str = "model input instructions tools tool_choice text max_output_tokens stream store include \
    reasoning temperature top_p metadata parallel_tool_calls previous_response_id prompt_cache_key";

pub(super) fn check(seen: &Seen, ledger: &Ledger) -> Verdict {
    check_fields(&seen.body)?;
    check_tools(&seen.body)?;
    check_input(seen, ledger)
}

fn check_fields(body: &Value) -> Verdict {
    for name in body.as_object().into_iter().flat_map(|fields| fields.keys()) {
        require!(FIELDS.split(' ').any(|field| field == name), "unknown parameter: {name}");
    }
    require!(
        body["max_output_tokens"].as_u64().is_none_or(|limit| limit >= 16),
        "max_output_tokens: must be at least 16"
    );
    require!(
        !always_reasons(text(&body["model"])) || body["reasoning"]["effort"] != "none",
        "reasoning.effort: this model does not support `none`"
    );
    let format = &body["text"]["format"];
    if format["type"] == "json_schema" {
        require!(format["name"].is_string(), "text.format.name: field required");
        if format["strict"] == true {
            check_strict_schema(&format["schema"])?;
        }
    }
    Ok(())
}

/// Here a function is strict unless it says otherwise.
fn check_tools(body: &Value) -> Verdict {
    for tool in items(&body["tools"]) {
        require!(tool["name"].is_string(), "tools.name: field required");
        if tool["strict"] != false {
            check_strict_schema(&tool["parameters"])?;
        }
    }
    Ok(())
}

fn check_input(seen: &Seen, ledger: &Ledger) -> Verdict {
    let input = seen.messages();
    let mut waiting = Vec::new();
    for (position, item) in input.iter().enumerate() {
        let id = text(&item["call_id"]);
        match text(&item["type"]) {
            "reasoning" => {
                let is_known = seen.body["store"] != false || item["encrypted_content"].is_string();
                require!(
                    is_known,
                    "the reasoning item was not found: items are not kept when `store` is false"
                );
                let next = input.get(position + 1);
                let is_followed = next.is_some_and(|next| next["role"] != "user");
                require!(is_followed, "a reasoning item was provided without its following item");
            }
            "function_call" => {
                let issued = ledger.thinking.get(id).into_iter().flatten();
                let is_kept =
                    |issued: &Value| input[..position].iter().any(|item| item["id"] == issued["id"]);
                require!(
                    item["id"].is_null() || issued.into_iter().all(is_kept),
                    "a function call was provided without its reasoning item"
                );
                require!(item["arguments"].is_string(), "a call's arguments must be a string");
                waiting.push(id);
            }
            "function_call_output" => {
                require!(waiting.contains(&id), "no tool call found for the output {id}");
                waiting.retain(|open| *open != id);
            }
            _ => require!(
                matches!(text(&item["role"]), "user" | "assistant" | "system" | "developer"),
                "input.{position}.role: not known"
            ),
        }
    }
    require!(waiting.is_empty(), "no tool output found for the calls {waiting:?}");
    Ok(())
}
