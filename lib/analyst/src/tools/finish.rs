//! The tool with which the DataAgent ends its work.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use till_agent::{Tool, ToolError, ToolOutput};

use super::FINISH;

/// A table's id, alone or at the start of a pointer.
static TABLE_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(q\d+)(\.\w|$)").expect("the pattern is valid"));

// The doc comments of this type are the schema that models read. Nothing in it has been checked yet.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["draft", "tables", "assumptions", "suggestion", "unanswered"]))]
pub(crate) struct Finish {
    /// The answer, with a pointer for each figure. Empty to decline.
    #[serde(default)]
    pub draft: String,
    /// The ids of the tables to show, most useful first.
    #[serde(default)]
    pub tables: Vec<String>,
    /// How you read each vague word, one short sentence each.
    #[serde(default)]
    pub assumptions: Vec<String>,
    /// Your own advice, only if the user asked what to do.
    #[serde(default)]
    pub suggestion: String,
    /// What you could not answer, and why.
    #[serde(default)]
    pub unanswered: String,
}

impl Finish {
    /// A draft that came as plain text.
    pub fn of_draft(draft: String) -> Self {
        Self { draft, ..Self::default() }
    }

    /// Whether it declines the whole question.
    pub fn declines(&self) -> bool {
        self.draft.trim().is_empty() && !self.unanswered.trim().is_empty()
    }

    /// The ids of the tables that it lists, and then of those that it points at.
    pub fn table_ids(&self) -> Vec<&str> {
        let texts = self.tables.iter().chain([&self.draft, &self.suggestion, &self.unanswered]);
        texts
            .chain(&self.assumptions)
            .flat_map(|text| TABLE_ID.captures_iter(text))
            .filter_map(|found| Some(found.get(1)?.as_str()))
            .collect()
    }

    /// Adds another step's finish, whose tables are now known by the ids that `renamed` gives.
    pub fn append(&mut self, other: &Self, renamed: impl Fn(&str) -> String) {
        let rename = |text: &String| {
            TABLE_ID.replace_all(text, |found: &Captures<'_>| renamed(&found[1]) + &found[2]).into_owned()
        };
        let join = |own: &mut String, other| *own = format!("{own}\n\n{}", rename(other)).trim().to_owned();
        join(&mut self.draft, &other.draft);
        join(&mut self.suggestion, &other.suggestion);
        join(&mut self.unanswered, &other.unanswered);
        self.tables.extend(other.tables.iter().map(rename));
        self.assumptions.extend(other.assumptions.iter().map(rename));
    }
}

pub(super) fn tool() -> Tool {
    let description = "Ends your work with the answer, or with why there is none.";
    Tool::new(FINISH, description, |finish: Finish, _| async move {
        Ok(ToolOutput::text("Finished.").with_data(json!(finish)).finish())
    })
    .validate(|finish: &Finish| match finish.draft.trim().is_empty() && !finish.declines() {
        true => Err(ToolError::new("write a `draft`, or say in `unanswered` why there is none")),
        false => Ok(()),
    })
}
