//! Reads definitions from Markdown: one per heading, with optional `Field: a, b` lines under it.

use super::Definition;

/// The definitions in `source`. Text before any heading is a definition called `untitled`.
pub(super) fn parse(source: &str, untitled: &str) -> Vec<Definition> {
    let mut definitions = Vec::new();
    let mut current = titled(untitled);
    let mut in_code = false;
    let (source, _) = encoding_rs::UTF_8.decode_with_bom_removal(source.as_bytes());
    for line in source.lines().map(str::trim) {
        in_code ^= line.starts_with("```");
        if let Some(title) = heading(line).filter(|_| !in_code) {
            definitions.push(std::mem::replace(&mut current, titled(title)));
        } else if line.is_empty()
            || line == "---"
            || (current.text.is_empty() && read_field(line, &mut current))
        {
            continue;
        } else {
            if !current.text.is_empty() {
                current.text.push(' ');
            }
            current.text.extend(line.chars().map(|c| if c.is_control() { ' ' } else { c }));
        }
    }
    definitions.push(current);
    // A heading with no text under it only groups other headings.
    definitions.retain(|definition| !definition.text.is_empty() && !definition.id.is_empty());
    definitions
}

fn heading(line: &str) -> Option<&str> {
    line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ').map(str::trim)
}

fn titled(title: &str) -> Definition {
    Definition { id: id_of(title), title: title.replace(char::is_control, " "), ..Definition::default() }
}

/// Applies a line such as `Also: a, b` to `definition`, and says whether it was one.
fn read_field(line: &str, definition: &mut Definition) -> bool {
    let Some((field, value)) = line.split_once(':') else { return false };
    let items = value.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from);
    match field.to_lowercase().as_str() {
        "id" => definition.id = id_of(value),
        "also" | "synonyms" => definition.synonyms.extend(items),
        "keywords" => definition.keywords.extend(items),
        "covers" => definition.covers.extend(items),
        _ => return false,
    }
    true
}

/// `At-Risk` becomes `at_risk`, the form of metric and dimension names.
pub(super) fn id_of(name: &str) -> String {
    let words: Vec<&str> =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}
