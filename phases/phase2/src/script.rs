//! Plays the two models when there are none.

use serde_json::json;
use till_agent::{Reply, Request};
use till_shop::{Shop, script};

pub const SELF_REVIEW: &str = "Is your answer right? Begin with yes or no.";

/// Takes "countries" for export markets until it is told otherwise, and is pleased with the result.
pub fn analyst(shop: &Shop) -> impl Fn(&Request) -> Reply + use<> {
    let work = script::editing(shop, |request, query| {
        if !request.prompt().contains("rejected") {
            script::leave_out_the_uk(query);
        }
    });
    move |request| match request.prompt() {
        SELF_REVIEW => {
            Reply::text("Yes. These are five countries, in order, and the figures are the tool's.")
        }
        _ => work(request),
    }
}

/// Knows one fault: a query that leaves something out when the question does not.
pub fn critic(request: &Request) -> Reply {
    let question = script::question(request).to_lowercase();
    let asks_to_leave_out =
        ["ex", "outside", "without", "not", "rest"].iter().any(|word| question.contains(word));
    if request.prompt().contains("is_not") && !asks_to_leave_out {
        let reason = "The query leaves a country out, and the question does not. Remove that filter.";
        return Reply::json(json!({ "approved": false, "reason": reason }));
    }
    Reply::json(json!({ "approved": true, "reason": "" }))
}
