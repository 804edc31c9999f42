//! Plays the model when there is none. It passes on the question's own words, as a model would.

use serde_json::json;
use till_agent::{Reply, Request};

const FILLER: &str = "did how in many much of sales sell sold the units was we were what";

pub fn play(request: &Request) -> Reply {
    let (product, month) = match read(request.prompt()) {
        Ok(read) => read,
        Err(part) => {
            return Reply::text(format!(
                "This script cannot read {part}. It knows the units of one of tea, coffee and cocoa, in either \
                 February or March."
            ));
        }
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

/// The product and the month, or the part of the question that is in the way. No word is ignored.
fn read(question: &str) -> Result<(&'static str, &'static str), String> {
    let (mut product, mut month) = (None, None);
    for word in question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let is_word = |known: &&str| known.eq_ignore_ascii_case(word);
        match (
            ["tea", "coffee", "cocoa"].into_iter().find(is_word),
            ["February", "March"].into_iter().find(is_word),
        ) {
            (Some(named), _) if product.is_none() => product = Some(named),
            (_, Some(named)) if month.is_none() => month = Some(named),
            _ if FILLER.split(' ').any(|filler| is_word(&filler)) => {}
            _ => return Err(format!("\"{word}\" here")),
        }
    }
    product.zip(month).ok_or_else(|| "a question without a product and a month".to_owned())
}
