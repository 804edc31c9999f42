//! Plays the model when there is none. It passes on the question's own words, as a model would.

use serde_json::json;
use till_agent::{Reply, Request};

pub fn play(request: &Request) -> Reply {
    let question = request.prompt().to_lowercase();
    let named =
        |words: &[&'static str]| words.iter().copied().find(|word| question.contains(&word.to_lowercase()));
    let (Some(product), Some(month)) = (named(&["tea", "coffee", "cocoa"]), named(&["February", "March"]))
    else {
        return Reply::text("This script only knows units of tea, coffee or cocoa in February or March.");
    };
    match request.tool_results() {
        [result, ..] => {
            let units = result.content.split(' ').next().unwrap_or_default();
            Reply::text(format!("We sold {units} units of {product} in {month}."))
        }
        [] if request.tools.iter().any(|tool| tool.name == "data") => {
            Reply::call("data", json!({ "what": product, "when": month }))
        }
        [] => Reply::call("units_sold", json!({ "product": product, "month": month })),
    }
}
