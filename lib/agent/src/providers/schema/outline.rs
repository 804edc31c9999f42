//! A schema as a template to fill in. It is shorter than the schema, which small models tend to recite.

use serde_json::Value;

/// The template on one line, then a line for each field that is optional or described.
pub(super) fn outline(schema: &Value) -> String {
    let mut notes = Vec::new();
    let template = shape(schema, &mut notes);
    [template].into_iter().chain(notes).collect::<Vec<_>>().join("\n")
}

fn shape(schema: &Value, notes: &mut Vec<String>) -> String {
    let choices: Vec<String> = if let Some(only) = schema.get("const") {
        vec![only.to_string()]
    } else if let Some(values) = schema["enum"].as_array() {
        values.iter().map(Value::to_string).collect()
    } else if let Some(branches) = schema["anyOf"].as_array() {
        branches.iter().map(|branch| shape(branch, notes)).collect()
    } else if let Some(kinds) = schema["type"].as_array() {
        kinds.iter().map(|kind| shape_of_kind(kind, schema, notes)).collect()
    } else {
        vec![shape_of_kind(&schema["type"], schema, notes)]
    };
    choices.join(" | ")
}

fn shape_of_kind(kind: &Value, schema: &Value, notes: &mut Vec<String>) -> String {
    match kind.as_str().unwrap_or("any JSON") {
        "object" if schema["properties"].is_object() => format!("{{{}}}", fields(schema, notes).join(", ")),
        "array" => format!("[{}, ...]", shape(&schema["items"], notes)),
        "string" => format!("\"<{}>\"", schema["format"].as_str().unwrap_or("text")),
        "boolean" => "true | false".to_owned(),
        "null" => "null".to_owned(),
        other => format!("<{other}>"),
    }
}

fn fields(schema: &Value, notes: &mut Vec<String>) -> Vec<String> {
    let mut fields = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
        let optional = if required { "" } else { " (optional)" };
        let meaning = property["description"].as_str().map(|text| format!(": {}", text.replace('\n', " ")));
        let note = format!("- {name}{optional}{}", meaning.as_deref().unwrap_or_default());
        if (!required || meaning.is_some()) && !notes.contains(&note) {
            notes.push(note);
        }
        fields.push(format!("{}: {}", Value::from(name.as_str()), shape(property, notes)));
    }
    fields
}
