//! The Messages API.

use serde_json::{Value, json};

use super::schema::{self, Totals};
use super::{Verdict, is_name, text};
use crate::Seen;
use crate::render::{Ledger, is_thinking, signature};
use crate::seen::items;

const FIELDS: &str = "model max_tokens messages system tools tool_choice stream thinking output_config \
    cache_control metadata stop_sequences service_tier";

pub(super) fn check(seen: &Seen, ledger: &Ledger) -> Verdict {
    let version = seen.header("anthropic-version");
    require!(
        matches!(version, Some("2026-10-21" | "2023-06-01")),
        "anthropic-version: a known one is required"
    );
    check_fields(&seen.body)?;
    check_schemas(&seen.body)?;
    check_cache_marks(seen)?;
    check_tool_results(seen)?;
    check_content(seen, ledger)?;
    check_thinking(seen, ledger)
}

fn check_fields(body: &Value) -> Verdict {
    for name in body.as_object().into_iter().flat_map(|fields| fields.keys()) {
        require!(
            !["temperature", "top_p", "top_k"].contains(&name.as_str()),
            "{name}: sampling parameters were removed"
        );
        require!(FIELDS.split(' ').any(|field| field == name), "{name}: extra inputs are not permitted");
    }
    require!(body["max_tokens"].as_u64().is_some_and(|limit| limit > 0), "max_tokens: field required");
    require!(body["thinking"]["type"] != "enabled", "thinking.type: `enabled` is not supported");
    let unforced =
        body.get("tool_choice").is_none_or(|choice| matches!(text(&choice["type"]), "auto" | "none"));
    require!(unforced, "tool_choice: a forced choice is not supported");
    Ok(())
}

fn check_schemas(body: &Value) -> Verdict {
    let mut totals = Totals::default();
    let (server_tools, tools): (Vec<_>, Vec<_>) =
        items(&body["tools"]).iter().partition(|tool| tool["type"].is_string());
    for tool in &tools {
        let input = &tool["input_schema"];
        let union = ["oneOf", "anyOf", "allOf"].iter().any(|keyword| input.get(keyword).is_some());
        require!(!union, "input_schema: oneOf, anyOf and allOf are not supported at the top level");
        require!(input["type"] == "object", "input_schema.type: must be `object`");
        if tool["strict"] == true {
            schema::check(input, &mut totals)?;
        }
    }
    if let Some(format) = body["output_config"].get("format") {
        require!(server_tools.is_empty(), "output_config.format cannot be used with citations");
        schema::check(&format["schema"], &mut totals)?;
    }
    require!(tools.iter().filter(|tool| tool["strict"] == true).count() <= 20, "more than 20 strict tools");
    require!(totals.optional <= 24, "more than 24 optional properties");
    require!(totals.unions <= 16, "more than 16 union-typed properties");
    // These limits are not published. They are the sizes at which users have met the error.
    require!(totals.optional < 18 && totals.unions < 14, "Schema is too complex for compilation.");
    Ok(())
}

fn check_cache_marks(seen: &Seen) -> Verdict {
    let in_messages = seen.messages().iter().flat_map(|message| items(&message["content"]));
    let places = items(&seen.body["tools"]).iter().chain(items(&seen.body["system"])).chain(in_messages);
    let marks: Vec<_> = places.chain([&seen.body]).filter_map(|place| place.get("cache_control")).collect();
    require!(marks.len() <= 4, "at most 4 cache_control marks are allowed");
    require!(marks.is_sorted_by_key(|mark| mark["ttl"] != "1h"), "a 1h cache mark must precede 5m marks");
    Ok(())
}

fn check_content(seen: &Seen, ledger: &Ledger) -> Verdict {
    for (index, message) in seen.messages().iter().enumerate() {
        require!(matches!(text(&message["role"]), "user" | "assistant"), "messages.{index}.role: not known");
        require!(!blocks(message).is_empty(), "messages.{index}: content must not be empty");
    }
    for block in seen.messages().iter().flat_map(blocks).chain(items(&seen.body["system"]).to_vec()) {
        require!(
            block["type"] != "text" || !text(&block["text"]).trim().is_empty(),
            "text must not be blank"
        );
        require!(
            block["type"] != "tool_use" || block["input"].is_object(),
            "tool_use.input: must be an object"
        );
    }
    if let Some(last) = seen.messages().last().filter(|last| last["role"] == "assistant") {
        require!(
            ledger.paused_turns.contains(&last["content"]),
            "assistant message prefill is not supported"
        );
    }
    Ok(())
}

fn check_tool_results(seen: &Seen) -> Verdict {
    let (mut used, mut waiting) = (Vec::new(), Vec::new());
    for message in seen.messages() {
        let blocks = blocks(message);
        let ids = |kind: &str, field: &str| -> Vec<String> {
            blocks
                .iter()
                .filter(|block| block["type"] == kind)
                .map(|block| text(&block[field]).to_owned())
                .collect()
        };
        require!(
            blocks.is_sorted_by_key(|block| block["type"] != "tool_result"),
            "tool results must come before text"
        );
        for id in ids("tool_result", "tool_use_id") {
            require!(waiting.contains(&id), "tool_result {id} answers no tool_use of the previous message");
            waiting.retain(|open| *open != id);
        }
        require!(waiting.is_empty(), "tool_use {waiting:?} has no tool_result in the next message");
        waiting = ids("tool_use", "id");
        for id in &waiting {
            require!(is_name(id) && !used.contains(id), "tool_use ids must be unique and not empty");
            used.push(id.clone());
        }
    }
    require!(waiting.is_empty(), "tool_use {waiting:?} has no tool_result in the next message");
    Ok(())
}

fn check_thinking(seen: &Seen, ledger: &Ledger) -> Verdict {
    for (position, message) in seen.messages().iter().enumerate() {
        let blocks = items(&message["content"]);
        if let Some(issued) = blocks.iter().find_map(|block| ledger.thinking.get(text(&block["id"]))) {
            let unchanged = blocks.iter().filter(|block| is_thinking(block)).eq(issued);
            require!(unchanged, "messages.{position}: thinking blocks cannot be modified");
        }
        for (index, block) in blocks.iter().enumerate().filter(|(_, block)| is_thinking(block)) {
            let expected = signature(&seen.body, &seen.messages()[..position], index, block);
            let given = block.get("signature").unwrap_or(&block["data"]);
            require!(
                *given == expected,
                "messages.{position}: thinking is bound to a different conversation"
            );
        }
    }
    Ok(())
}

fn blocks(message: &Value) -> Vec<Value> {
    match &message["content"] {
        Value::String(text) => vec![json!({ "type": "text", "text": text })],
        content => items(content).to_vec(),
    }
}
