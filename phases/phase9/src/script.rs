//! A change to the prompt that looks harmless, and what plays the model under it when there is none.

use serde_json::json;
use till_agent::{Reply, Request};
use till_shop::{Shop, script};

pub const CHANGED_PROMPT: &str = "\
You answer questions about a British shop's orders. Call the query tool for every figure, then reply in one or \
two sentences. We care most about exports.";

pub fn export_minded(shop: &Shop) -> impl Fn(&Request) -> Reply + use<> {
    let by_country = json!(["country"]);
    let work = script::editing(shop, move |_, query| {
        if query["by"] == by_country {
            script::leave_out_the_uk(query);
        }
    });
    move |request| {
        let mut reply = work(request);
        if !request.tool_results().is_empty() && request.prompt().contains("countries") {
            reply.message.text.push_str(" The United Kingdom did not make the top 5.");
        }
        reply
    }
}
