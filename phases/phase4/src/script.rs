//! Plays the model when there is none. Like a model, it knows only what is in the request.

use serde_json::json;
use till_agent::{Reply, Request};
use till_analyst::rules::{Reading, RuleReader, Turn};
use till_shop::{Shop, script};

pub fn analyst(shop: &Shop) -> impl Fn(&Request) -> Reply + use<> {
    let work = script::editing(shop, |request, query| {
        if request.prompt().contains("Remembered: In a ranking of countries") {
            script::leave_out_the_uk(query);
        }
    });
    let shop = shop.clone();
    move |request| follow_up(&shop, request).unwrap_or_else(|| work(request))
}

/// Reads the question in the light of the last query in its notes, if it has any.
fn follow_up(shop: &Shop, request: &Request) -> Option<Reply> {
    let noted = |label| request.prompt().lines().rev().find_map(|line| line.strip_prefix(label));
    let query = noted("Query: ").filter(|_| request.tool_results().is_empty())?;
    let table = shop.table(serde_json::from_str(query).ok()?).ok()?;
    let turns = [Turn::answered(noted("Asked: ")?, [&table])];
    match RuleReader::new(&shop.data).with_turns(&turns).read(script::question(request)) {
        Reading::Steps { steps, .. } if steps.len() == 1 => {
            Some(Reply::call("query", json!(steps[0].draft())))
        }
        _ => None,
    }
}
