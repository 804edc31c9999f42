//! Plays the three models when there are none.

use serde_json::{Value, json};
use till_agent::{Reply, Request};
use till_shop::{Shop, script};

pub const SELF_REVIEW: &str = "Is your answer right? Begin with yes or no.";

/// Takes "countries" for export markets until it is told otherwise. Its sentence shows no sign of that.
pub fn analyst(shop: &Shop) -> impl Fn(&Request) -> Reply + use<> {
    let work = script::editing(shop, |request, query| {
        if !request.prompt().contains("rejected") {
            script::leave_out_the_uk(query);
        }
    });
    move |request| match (request.prompt(), request.tool_results()) {
        (SELF_REVIEW, _) => {
            Reply::text("Yes. These are five countries, in order, and the figures are the tool's.")
        }
        (_, [result]) if !result.is_error => {
            // The result's first line says how the query was read. The rows follow.
            let rows: Vec<_> =
                result.content.lines().skip(1).map(|row| row.replace(" | ", " with ")).collect();
            Reply::text(format!("The top countries by revenue in 2010 were {}.", rows.join(", ")))
        }
        _ => work(request),
    }
}

/// Knows one fault: a query that leaves something out when the question does not. It can find that only if
/// it is shown the query.
pub fn critic(shop: &Shop) -> impl Fn(&Request) -> Reply + use<> {
    let shop = shop.clone();
    move |request| {
        let leaves_out = |query: &str| query.contains("is_not");
        let fair = script::read(&shop, script::question(request)).unwrap_or(Value::Null);
        if leaves_out(request.prompt()) && !leaves_out(&fair.to_string()) {
            let reason = "The query leaves a country out, and the question does not. Remove that filter.";
            return Reply::json(json!({ "approved": false, "reason": reason }));
        }
        Reply::json(json!({ "approved": true, "reason": "" }))
    }
}

/// Takes the request out of a chatty message, hands it on, and repeats what comes back.
pub fn manager(request: &Request) -> Reply {
    match request.tool_results() {
        [] => Reply::call("Analyst", json!({ "task": request.prompt().rsplit(". ").next() })),
        [result, ..] => Reply::text(format!("For your meeting: {}", result.content)),
    }
}
