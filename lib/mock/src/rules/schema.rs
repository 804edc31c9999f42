//! The part of JSON Schema that constrained decoding supports.

use serde_json::Value;

use super::{Verdict, text};
use crate::seen::items;

const KEYWORDS: &str = "type properties required additionalProperties items enum const anyOf allOf $ref $defs \
    definitions default description title pattern minItems format";
const FORMATS: &str = "date-time time date duration email hostname uri ipv4 ipv6 uuid";

#[derive(Default)]
pub(super) struct Totals {
    pub(super) optional: usize,
    pub(super) unions: usize,
}

pub(super) fn check(root: &Value, totals: &mut Totals) -> Verdict {
    walk(root, root, &["#"], totals)
}

fn walk(schema: &Value, root: &Value, open: &[&str], totals: &mut Totals) -> Verdict {
    check_keywords(schema)?;
    if let Some(reference) = schema["$ref"].as_str() {
        require!(!open.contains(&reference), "schema: recursion is not supported");
        let target = reference.strip_prefix('#').and_then(|pointer| root.pointer(pointer));
        let target = target.ok_or("schema: an external $ref is not supported")?;
        walk(target, root, &[open, &[reference]].concat(), totals)?;
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        totals.optional += usize::from(!items(&schema["required"]).iter().any(|required| required == name));
        totals.unions += usize::from(property["type"].is_array() || property["anyOf"].is_array());
        walk(property, root, open, totals)?;
    }
    let mut below = items(&schema["anyOf"]).iter().chain(items(&schema["allOf"])).chain(schema.get("items"));
    below.try_for_each(|child| walk(child, root, open, totals))
}

fn check_keywords(schema: &Value) -> Verdict {
    let has = |keyword: &str| schema.get(keyword).is_some();
    for keyword in schema.as_object().into_iter().flat_map(|node| node.keys()) {
        require!(KEYWORDS.split(' ').any(|known| known == keyword), "schema: `{keyword}` is not supported");
    }
    require!(
        ["type", "anyOf", "allOf", "$ref", "enum", "const"].into_iter().any(has),
        "schema: a type is required"
    );
    require!(
        !has("anyOf") || !(has("type") || has("properties")),
        "schema: `anyOf` beside `type` or `properties`"
    );
    require!(
        !has("format") || FORMATS.split(' ').any(|f| f == text(&schema["format"])),
        "schema: unknown `format`"
    );
    require!(schema["minItems"].as_u64().is_none_or(|least| least <= 1), "schema: `minItems` must be 0 or 1");
    let object = schema["type"] == "object" || has("properties");
    require!(
        !object || schema["additionalProperties"] == false,
        "schema: `additionalProperties` must be false"
    );
    Ok(())
}
