//! Rewrites a JSON Schema into the subset that model APIs accept.
//!
//! A rewritten schema may allow more than the original, so replies are still validated locally. Limits
//! that a keyword can no longer carry move into the description, where the model still reads them.

mod clean;
mod outline;

use serde_json::{Map, Value, json};

use clean::{clean, merge_branches};

type Object = Map<String, Value>;

/// These bound the work and the stack on a schema whose references multiply or chain.
const MAX_EXPANSIONS: usize = 500;
const MAX_DEPTH: usize = 40;

/// A schema that holds only keywords which every provider knows.
#[derive(Debug, Clone)]
pub(super) struct Schema(Value);

/// What a schema uses up of a request's allowance for constrained decoding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Complexity {
    pub(super) optional: usize,
    pub(super) unions: usize,
}

impl Schema {
    pub(super) fn new(original: &Value) -> Self {
        Self(clean(original))
    }

    /// A tool's input must be one object, so alternatives at the top merge into a single, looser one.
    pub(super) fn for_tool(original: &Value) -> Self {
        let mut root = clean(original).as_object().cloned().unwrap_or_default();
        if ["anyOf", "allOf", "$ref"].iter().any(|keyword| root.contains_key(*keyword)) {
            root = Self(root.into()).inlined().as_object().cloned().unwrap_or_default();
            merge_branches(&mut root);
        }
        root.insert("type".into(), "object".into());
        root.entry("properties").or_insert_with(|| json!({}));
        Self(root.into())
    }

    pub(super) fn into_value(self) -> Value {
        self.0
    }

    /// The schema without references, for servers that do not follow them. A recursive one ends in `{}`.
    pub(super) fn inlined(&self) -> Value {
        self.expand().0
    }

    /// The schema with every object closed, if constrained decoding can enforce it.
    pub(super) fn strict(&self) -> Option<(Value, Complexity)> {
        let (expanded, complete) = self.expand();
        let mut complexity = Complexity::default();
        if !complete || !measure(&expanded, &mut complexity) {
            return None;
        }
        let mut closed = self.0.clone();
        edit(&mut closed, &mut |node| {
            if has_type(node, "object") {
                node.insert("additionalProperties".into(), false.into());
            }
        });
        Some((closed, complexity))
    }

    /// OpenAI's strict form, which knows no optional properties and allows nothing beside a reference.
    pub(super) fn strict_with_all_required(&self) -> Option<Value> {
        let (closed, complexity) = self.strict()?;
        let mut schema = Self(closed).inlined();
        let mut fits = complexity.optional == 0 && schema["type"] == "object";
        edit(&mut schema, &mut |node| {
            fits &= !node.contains_key("allOf");
            node.shift_remove("default");
            if has_type(node, "object") {
                node.entry("required").or_insert_with(|| json!([]));
            }
        });
        fits.then_some(schema)
    }

    /// `system`, followed by the shape of the answer, for a model that is not shown the schema otherwise.
    pub(super) fn explained_in(&self, system: &str) -> String {
        let instruction = include_str!("../../../prompts/output_shape.txt").trim();
        format!("{}\n\n{instruction}\n{}", system.trim_end(), outline::outline(&self.inlined()))
            .trim()
            .to_owned()
    }

    /// The schema with its references written out, and whether all of them could be.
    fn expand(&self) -> (Value, bool) {
        let mut expansion = Expansion { root: &self.0, open: vec!["#".into()], done: 0, complete: true };
        let mut schema = self.0.clone();
        expansion.replace_references(&mut schema, 0);
        (schema, expansion.complete)
    }
}

struct Expansion<'a> {
    root: &'a Value,
    /// The references being expanded, outermost first.
    open: Vec<String>,
    done: usize,
    complete: bool,
}

impl Expansion<'_> {
    fn replace_references(&mut self, schema: &mut Value, depth: usize) {
        let Value::Object(node) = schema else { return };
        node.shift_remove("$defs");
        node.shift_remove("definitions");
        for child in children(node) {
            self.replace_references(child, depth + 1);
        }
        let Some(Value::String(reference)) = node.shift_remove("$ref") else { return };
        let allowed = self.done < MAX_EXPANSIONS && depth < MAX_DEPTH && !self.open.contains(&reference);
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        let Some(mut target) = target.filter(|_| allowed).cloned() else {
            self.complete = false;
            return;
        };
        self.done += 1;
        self.open.push(reference);
        self.replace_references(&mut target, depth + 1);
        self.open.pop();
        if let Value::Object(target) = target {
            add_missing(node, target);
        }
    }
}

/// Adds up what `schema` uses. False if it allows something that a closed schema cannot describe.
fn measure(schema: &Value, total: &mut Complexity) -> bool {
    let Value::Object(node) = schema else { return false };
    let has = |keyword: &str| node.contains_key(keyword);
    let listed = node.get("enum").and_then(Value::as_array).into_iter().flatten().chain(node.get("const"));
    let open_ended =
        node.get("additionalProperties").is_some_and(|extra| extra != false) || !has("properties");
    let unfit = !(has("type") || has("anyOf") || has("enum") || has("const"))
        || has("allOf")
        || (has("anyOf") && (has("type") || has("properties")))
        || (has_type(node, "object") && open_ended)
        || (has_type(node, "array") && !has("items"))
        || listed.into_iter().any(|value| value.is_object() || value.is_array());
    let required = required(node);
    let properties = schema["properties"].as_object().into_iter().flatten();
    total.optional += properties.clone().filter(|(name, _)| !required.contains(name)).count();
    total.unions += usize::from(has("anyOf") || schema["type"].is_array());
    let branches = schema["anyOf"].as_array().into_iter().flatten();
    let mut below = properties.map(|(_, property)| property).chain(branches).chain(node.get("items"));
    !unfit && below.all(|child| measure(child, total))
}

fn add_missing(node: &mut Object, from: Object) {
    for (keyword, value) in from {
        node.entry(keyword).or_insert(value);
    }
}

fn required(node: &Object) -> Vec<String> {
    let names = node.get("required").and_then(Value::as_array).into_iter().flatten();
    names.filter_map(Value::as_str).map(str::to_owned).collect()
}

fn has_type(node: &Object, wanted: &str) -> bool {
    match node.get("type") {
        Some(Value::Array(kinds)) => kinds.iter().any(|kind| kind == wanted),
        kind => kind.is_some_and(|kind| kind == wanted),
    }
}

fn children(node: &mut Object) -> Vec<&mut Value> {
    let below = node.iter_mut().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties" | "$defs" | "definitions", Value::Object(named)) => named.values_mut().collect(),
        ("anyOf" | "allOf", Value::Array(branches)) => branches.iter_mut().collect(),
        ("items" | "additionalProperties", schema) => vec![schema],
        _ => Vec::new(),
    });
    below.collect()
}

fn edit(schema: &mut Value, change: &mut impl FnMut(&mut Object)) {
    let Value::Object(node) = schema else { return };
    change(node);
    for child in children(node) {
        edit(child, change);
    }
}
