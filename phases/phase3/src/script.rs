//! Plays the three models when there are none.

use serde_json::json;
use till_agent::{Reply, Request};
use till_shop::{Shop, script};

const JOINT: &str = ", and ";

/// Stops as soon as it has one result, however many parts the question has.
pub fn analyst(shop: &Shop) -> impl Fn(&Request) -> Reply + use<> {
    let shop = shop.clone();
    move |request| {
        if !request.tool_results().is_empty() {
            return script::sum_up(&shop, request);
        }
        let first_part = script::question(request).split(JOINT).next().unwrap_or_default();
        script::read(&shop, first_part).map_or_else(Reply::text, |query| Reply::call("query", query))
    }
}

/// Splits only where the next part opens like a question, since ", and in Spain" cannot stand alone.
pub fn planner(request: &Request) -> Reply {
    let mut steps: Vec<String> = Vec::new();
    for part in request.prompt().split(JOINT) {
        let stands_alone = ["what ", "which ", "who ", "how ", "top "]
            .iter()
            .any(|word| part.to_lowercase().starts_with(word));
        match steps.last_mut() {
            Some(step) if !stands_alone => *step += &format!("{JOINT}{part}"),
            _ => steps.push(part.to_owned()),
        }
    }
    Reply::json(json!({ "steps": steps }))
}

/// Puts the findings one after another.
pub fn writer(request: &Request) -> Reply {
    let findings: Vec<_> =
        request.prompt().lines().filter_map(|line| line.strip_prefix("Finding: ")).collect();
    Reply::text(findings.join(" "))
}
