//! Plays the model when there is none. Like a model, it knows only what is in the request.

use serde_json::{Value, json};
use till_agent::{Reply, Request};
use till_shop::{Shop, script};

pub fn analyst(shop: &Shop) -> impl Fn(&Request) -> Reply + use<> {
    let work = script::editing(shop, |request, query| {
        if request.prompt().contains("Remembered: In a ranking of countries") {
            script::leave_out_the_uk(query);
        }
    });
    move |request| match script::question(request).strip_prefix("And in ") {
        Some(period) if request.tool_results().is_empty() => follow_up(request, period.trim_end_matches('?')),
        _ => work(request),
    }
}

fn follow_up(request: &Request, period: &str) -> Reply {
    let noted = request.prompt().lines().rev().find_map(|line| line.strip_prefix("Query: "));
    match noted.and_then(|query| serde_json::from_str::<Value>(query).ok()) {
        Some(mut query) => {
            query["period"] = json!(period);
            Reply::call("query", query)
        }
        None => Reply::text(format!("What would you like to know about {period}?")),
    }
}
