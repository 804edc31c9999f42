//! Picks the report's template and format.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{StageStatus, ToolError};

use super::Job;
use crate::citations::Finding;
use crate::crew::{Crew, Template};
use crate::report::Format;
use crate::text::{counted, fill, terms};

#[derive(Clone)]
pub(crate) struct Layout {
    pub template: Template,
    pub format: Format,
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    template: String,
    /// The name of a formatting skill; leave it out for plain Markdown.
    format: Option<String>,
}

impl Layout {
    /// The template and format that `style` names in so many words; otherwise a survey in plain Markdown.
    pub fn named_in(style: &str, crew: &Crew) -> Self {
        let wishes = terms(style);
        let is_named = |name: &str| terms(name).is_subset(&wishes);
        let template = crew.templates().iter().find(|(name, _)| is_named(name)).map(|(_, template)| template);
        Self {
            template: template.unwrap_or_else(|| crew.default_template()).clone(),
            format: crew
                .formats()
                .find(|(name, _)| is_named(name))
                .map(|(_, format)| format.clone())
                .unwrap_or_default(),
        }
    }

    fn chosen(Choice { template, format }: &Choice, crew: &Crew) -> Result<Self, String> {
        let templates = crew.templates();
        let template = templates
            .get(template)
            .ok_or_else(|| ToolError::choices("template", template, templates.keys()).to_string())?;
        let format = match format.as_deref().filter(|name| !["", "markdown"].contains(name)) {
            Some(name) => crew
                .formats()
                .find(|(known, _)| *known == name)
                .map(|(_, format)| format.clone())
                .ok_or_else(|| {
                    ToolError::choices(
                        "format",
                        name,
                        crew.formats().map(|(name, _)| name).chain(["markdown"]),
                    )
                    .to_string()
                })?,
            None => Format::default(),
        };
        Ok(Self { template: template.clone(), format })
    }
}

impl Job {
    /// The editor is called only for a reader who has wishes, since it costs model calls.
    pub(super) async fn lay_out(&self, findings: &[&Finding]) -> Layout {
        let chosen =
            if self.style.is_empty() || self.is_halted() { None } else { self.ask_editor(findings).await };
        chosen.unwrap_or_else(|| Layout::named_in(&self.style, &self.crew))
    }

    async fn ask_editor(&self, findings: &[&Finding]) -> Option<Layout> {
        let sources: HashSet<_> = findings.iter().map(|finding| &finding.excerpt.page.address).collect();
        let values = [
            ("topic", self.topic.as_str()),
            ("style", &self.style),
            ("sources", &counted(sources.len(), "source")),
        ];
        let prompt = fill(include_str!("../../prompts/layout.txt"), &values);
        let is_known = |choice: &Choice| Layout::chosen(choice, &self.crew).map(drop);
        let choice = self.answer(self.role("editor").run_checked(&self.span, prompt, is_known).await)?;
        let summary = format!(
            "The {} template, in {}",
            choice.template,
            choice.format.as_deref().unwrap_or("plain Markdown")
        );
        self.span.agent("editor").stage("layout", StageStatus::Done, summary, json!(null));
        Layout::chosen(&choice, &self.crew).ok()
    }
}
