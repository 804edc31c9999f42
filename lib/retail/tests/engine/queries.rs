//! A query's JSON, schema, reading and errors.

use serde_json::{Value, json};
use till_retail::{Dimension, Lookup, PartKind, Query};

use crate::shop::{Shop, assert_noted, is};

/// Optional properties and unions, counting a definition at each use.
fn count(schema: &Value, root: &Value) -> (usize, usize) {
    if let Some(path) = schema["$ref"].as_str() {
        return count(root.pointer(&path[1..]).expect("a definition"), root);
    }
    let properties: Vec<_> =
        schema["properties"].as_object().into_iter().flat_map(|all| all.values()).collect();
    let optional = properties.len() - schema["required"].as_array().map_or(0, Vec::len);
    let is_union = schema["type"].is_array() || schema.get("anyOf").or(schema.get("oneOf")).is_some();
    let inner = properties.into_iter().chain(schema.get("items")).map(|inner| count(inner, root));
    inner.fold((optional, usize::from(is_union)), |all, one| (all.0 + one.0, all.1 + one.1))
}

#[test]
fn the_schema_is_short_and_has_no_unions() {
    let schema = schemars::schema_for!(Query).to_value();
    assert_eq!(count(&schema, &schema), (33, 0));
    assert!(schema.to_string().len() < 6000, "{schema}");
}

#[test]
fn harmless_slips_are_forgiven() {
    let loose = r#"{"metrics":"Revenue","by":null,"period":2010,"share":null,"filters":{"dimension":"Customer","op":"IS","values":[101]}}"#;
    let tidy = json!({"metrics": ["revenue"], "period": "2010", "filters": [is("customer", "101")]});
    assert_eq!(serde_json::to_value(Query::from_json(loose).unwrap()).unwrap(), tidy);
}

#[test]
fn errors_list_the_choices() {
    let shop = Shop::new();
    for (query, words) in [
        (json!({"metrics": ["footfall"]}), "choose from: revenue, gross_revenue"),
        (json!({"metrics": []}), "at least one metric"),
        (json!({"metrics": ["revenue"], "limit": 5}), "expected one of `metrics`, `by`"),
        (json!({"metrics": ["revenue"], "by": ["city"]}), "day_of_month, category"),
        (json!({"metrics": ["revenue"], "period": "2011..2010"}), "ends before it starts"),
        (json!({"metrics": ["revenue"], "top": 3}), "name them in `by`"),
        (json!({"metrics": ["revenue"], "filters": [is("segment", "Platinum")]}), "VIP"),
        (json!({"metrics": ["revenue"], "filters": [is("country", "Frankfurt")]}), "nearest are: France"),
        (json!({"metrics": ["revenue"], "filters": [is("month", "2010")]}), "no month \"2010\""),
        (json!({"metrics": ["revenue"], "filters": [is("product", "blue clock")]}), "A1 (RED ALARM CLOCK)"),
        (json!({"metrics": ["retention"], "period": "last_30_days"}), "whole months"),
    ] {
        let message = shop.refusal(query);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn names_resolve_but_never_to_a_neighbour() {
    let data = Shop::new().data;
    let country = |text| data.lookup(&Dimension::Country, text);
    for name in ["the U.K.", "britain", "GB", "gbr"] {
        assert_eq!(country(name), Lookup::Found("United Kingdom".into()));
    }
    assert_eq!(country("Ireland"), Lookup::Found("EIRE".into()));
    assert_eq!(country("Frnace"), Lookup::Corrected("France".into()));
    assert_eq!(country("Austria"), Lookup::Absent("Austria".into()));
    assert_eq!(country("Iceland"), Lookup::Absent("Iceland".into()));
    for doubtful in ["Austrlia", "Scotland", ""] {
        assert!(matches!(country(doubtful), Lookup::Unknown { .. }), "{doubtful}");
    }
    assert!(matches!(data.lookup(&Dimension::Customer, "1011"), Lookup::Unknown { .. }));
    assert_eq!(data.lookup(&Dimension::Product, "rabit night lights"), Lookup::Corrected("B1".into()));
}

#[test]
fn a_full_name_picks_one_product_and_fewer_words_pick_all() {
    let shop = Shop::new();
    let codes =
        |words| shop.data.match_products(words).into_iter().map(|product| product.code).collect::<Vec<_>>();
    assert_eq!(codes("red alarm clocks"), ["A1"]);
    assert_eq!(codes("Clocks"), ["A1", "A2"]);
    assert_eq!(codes("lunch boxes"), ["B2"]);
    assert!(codes("postage").is_empty());
    assert_noted(
        &shop.run(json!({"metrics": ["units"], "filters": [is("product", "clocks")]})),
        "matches 2 products",
    );
}

#[test]
fn a_reading_comes_in_removable_parts() {
    let shop = Shop::new();
    let table = shop.run(json!({"metrics": ["revenue"], "by": ["country"], "period": "2010", "top": 1}));
    assert_eq!(table.reading, "Revenue by country, 2010, highest first, top 1");
    let parts = shop.data.reading(&table.query).parts;
    let without = |kind| json!(parts.iter().find(|part| part.kind == kind).unwrap().without);
    assert_eq!(without(PartKind::Metric), Value::Null);
    assert_eq!(without(PartKind::By), json!({"metrics": ["revenue"], "period": "2010"}));
    assert_eq!(without(PartKind::Period), json!({"metrics": ["revenue"], "by": ["country"], "top": 1}));

    let rest = json!({"dimension": "country", "op": "is_not", "values": ["Britain"]});
    let sides = shop.run(
        json!({"metrics": ["orders"], "compare": [{"filters": [is("country", "UK")]}, {"filters": [rest]}]}),
    );
    assert_eq!(sides.reading, "Orders, United Kingdom vs Rest of the world");
}

#[test]
fn the_manuals_examples_give_rows_on_the_sample() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/queries.md")).unwrap();
    let examples: Vec<_> = manual.split('`').filter(|code| code.starts_with(r#"{"metrics""#)).collect();
    assert!(examples.len() > 10);
    for example in examples {
        let table = till_retail::sample::dataset().query(&Query::from_json(example).unwrap()).unwrap();
        assert!(!table.rows.is_empty(), "{example}");
    }
}
