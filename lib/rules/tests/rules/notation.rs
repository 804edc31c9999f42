//! A short way to write the query that a question means.
//!
//! | written | means |
//! |---|---|
//! | `revenue orders` | metrics |
//! | `by:month`, `per:country`, `top:5`, `bottom:3`, `change:rate`, `summary:mean`, `sort:highest`, `share` | those fields |
//! | `@2010-Q3` | the period |
//! | `country=France,Spain`, `country!=UK`, `name=alarm_clock`, `guests`, `known` | filters |
//! | `revenue>1000`, `orders>=5`, `orders==1` | bounds |
//! | `revenue~over`, `revenue~under` | the change is above or below zero |
//! | `vs[..]`, `of[..]`, `customers_who_did_not[..]` | a side, the part of a share, an `among`; `+` joins its words |
//! | `product=^`, `product=^1` | all the keys of the query before, or its row 1 |

use serde_json::{Value, json};
use till_analyses::Analysis;
use till_retail::{Query, Table};

pub fn query(text: &str, before: Option<&Table>) -> Query {
    let query = object(text.split_whitespace(), before);
    serde_json::from_value(query).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// An analysis: its kind, then the same words.
pub fn analysis(text: &str, before: Option<&Table>) -> Analysis {
    let mut words = text.split_whitespace();
    let kind = words.next();
    let mut analysis = object(words, before);
    analysis["kind"] = kind.into();
    analysis["by"] = analysis["by"].get(0).cloned().into();
    for period in ["against", "target"] {
        analysis[period] =
            analysis[period].as_u64().map_or(analysis[period].clone(), |year| year.to_string().into());
    }
    serde_json::from_value(analysis).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn object<'a>(words: impl Iterator<Item = &'a str>, before: Option<&Table>) -> Value {
    let mut object = json!({});
    for word in words {
        let (field, value) = part(word, before);
        if ["metrics", "filters", "having", "compare", "among"].contains(&field) {
            let mut list = object[field].as_array().cloned().unwrap_or_default();
            list.push(value);
            object[field] = list.into();
        } else {
            object[field] = value;
        }
    }
    object
}

fn part<'a>(word: &'a str, before: Option<&Table>) -> (&'a str, Value) {
    if let Some((metric, op)) = word.split_once('~') {
        return ("having_change", json!([{"metric": metric, "op": op, "value": 0}]));
    }
    if let Some((kind, inner)) = word.trim_end_matches(']').split_once('[') {
        let mut selection = object(inner.split('+'), before);
        return match kind {
            "vs" => ("compare", selection),
            "of" => ("share_of", selection),
            keep => {
                selection["keep"] = keep.into();
                ("among", selection)
            }
        };
    }
    let bounds = [(">=", "at_least"), ("<=", "at_most"), ("==", "exactly"), (">", "over"), ("<", "under")];
    if let Some(((metric, value), op)) =
        bounds.iter().find_map(|(sign, op)| Some((word.split_once(sign)?, op)))
    {
        return ("having", json!({"metric": metric, "op": op, "value": value.parse::<f64>().ok()}));
    }
    if let Some((dimension, values)) = word.split_once('=') {
        return ("filters", filter(dimension, values, before));
    }
    match (word, word.split_once(':')) {
        (_, Some((field @ ("by" | "per"), list))) => (field, list.split(',').collect()),
        (_, Some((field, value))) => (field, value.parse::<u32>().map_or(value.into(), Value::from)),
        ("share" | "like_for_like" | "whole_periods" | "include_empty", _) => (word, true.into()),
        ("guests", _) => ("filters", json!({"dimension": "customer", "op": "is_missing"})),
        ("known", _) => ("filters", json!({"dimension": "customer", "op": "is_known"})),
        _ => word.strip_prefix('@').map_or(("metrics", word.into()), |period| ("period", period.into())),
    }
}

fn filter(dimension: &str, values: &str, before: Option<&Table>) -> Value {
    let keys = || before.into_iter().flat_map(|table| &table.rows).map(|row| row[0].to_string());
    let values: Vec<String> = match values.strip_prefix('^').map(str::parse) {
        Some(Ok(row)) => keys().skip(row).take(1).collect(),
        Some(Err(_)) => keys().collect(),
        None => values.split(',').map(|value| value.replace('_', " ")).collect(),
    };
    let (dimension, op) = match (dimension, dimension.strip_suffix('!')) {
        ("name", _) => ("product", "name_has"),
        ("name!", _) => ("product", "name_lacks"),
        (_, Some(dimension)) => (dimension, "is_not"),
        _ => (dimension, "is"),
    };
    json!({"dimension": dimension, "op": op, "values": values})
}
