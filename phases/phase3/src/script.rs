//! Plays the two models when there are none.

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

pub fn planner(request: &Request) -> Reply {
    Reply::json(json!({ "steps": request.prompt().split(JOINT).collect::<Vec<_>>() }))
}
