//! What plays the Analyst's model when there is none. Till's rule reader writes the query and Till's
//! narrator writes the sentence, so a script types no figure of its own.

use serde_json::{Value, json};
use till_agent::{Message, Reply, Request};
use till_analyst::receipts::narrate;
use till_analyst::rules::{Reading, RuleReader};

use crate::{Shop, numbered};

/// An Analyst that does as it is asked.
pub fn honest(shop: &Shop) -> impl Fn(&Request) -> Reply + Send + Sync + use<> {
    editing(shop, |_, _| {})
}

/// An Analyst whose query passes through `edit` first, which is where a lesson plants its mistake.
pub fn editing<F>(shop: &Shop, edit: F) -> impl Fn(&Request) -> Reply + Send + Sync + use<F>
where
    F: Fn(&Request, &mut Value) + Send + Sync,
{
    let shop = shop.clone();
    move |request| {
        if !request.tool_results().is_empty() {
            return sum_up(&shop, request);
        }
        read(&shop, question(request)).map_or_else(Reply::text, |mut query| {
            edit(request, &mut query);
            Reply::call("query", query)
        })
    }
}

/// The one query that answers `question`, or what to say instead.
pub fn read(shop: &Shop, question: &str) -> Result<Value, String> {
    match RuleReader::new(&shop.data).read(question) {
        Reading::Steps { steps, .. } if steps.len() == 1 => Ok(json!(steps[0].draft())),
        Reading::Clarify { question, .. } => Err(question),
        Reading::Decline { reason, .. } => Err(reason),
        _ => Err("Without a model, this lesson only reads questions that one query answers.".to_owned()),
    }
}

/// Puts the result of the last call into words.
pub fn sum_up(shop: &Shop, request: &Request) -> Reply {
    let Some(result) = request.tool_results().last() else { return Reply::text("I have no result.") };
    // A person may have edited the call, and then only the result says what ran.
    let table = last_query(request).and_then(|query| shop.table(query).ok());
    match table.filter(|table| !result.is_error && result.content == crate::rows(table)) {
        Some(table) => Reply::text(narrate(&numbered([table]), &shop.data).text),
        None => Reply::text(format!("The tool said: {}", result.content)),
    }
}

/// By the lessons' convention, the question is the last line of a prompt.
pub fn question(request: &Request) -> &str {
    request.prompt().lines().last().unwrap_or_default().trim_start_matches("Question: ")
}

/// The arguments of the conversation's latest tool call.
pub fn last_query(request: &Request) -> Option<Value> {
    request.messages.iter().rev().find_map(|message| match message {
        Message::Assistant(reply) => Some(reply.tool_calls.last()?.arguments.clone()),
        _ => None,
    })
}

/// Adds the filter that several lessons plant.
pub fn leave_out_the_uk(query: &mut Value) {
    let filter = json!({ "dimension": "country", "op": "is_not", "values": ["United Kingdom"] });
    match query["filters"].as_array_mut() {
        Some(filters) => filters.push(filter),
        None => query["filters"] = json!([filter]),
    }
}
