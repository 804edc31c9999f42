//! The tools that an agent's file can name. None starts an agent, and none reaches order data.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use till_agent::{Effect, Span, Tool, ToolError, ToolOutput};

use super::notebook::Notebook;
use super::{critic, summarize};
use crate::citations::Claim;
use crate::crew::Skill;
use crate::lock;
use crate::sources::{Excerpt, Found, Library};
use crate::text::{counted, shorten};
use crate::workspace::Workspace;

const PASSAGES_PER_PAGE: usize = 6;
const LONGEST_FILE: usize = 12_000;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolName {
    WebSearch,
    FetchPage,
    SummarizeText,
    SaveToReport,
    ListFiles,
    ReadFile,
    WriteFile,
}

/// What one agent's tools work on.
#[derive(Clone)]
pub(super) struct Desk {
    pub library: Arc<Library>,
    pub workspace: Option<Workspace>,
    pub notebook: Arc<Mutex<Notebook>>,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// A few keywords.
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct Fetch {
    /// An address from a search.
    url: String,
    /// What to look for in a long page; the question by default.
    focus: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Summarize {
    /// The text, or the address of a page that you have read.
    text: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Claims {
    #[schemars(length(max = 5))]
    pub claims: Vec<Claim>,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    /// As list_files gives it.
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct WriteFile {
    /// Such as notes/outline.md.
    path: String,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct LoadSkill {
    name: String,
    /// One of the skill's files, if its instructions name one that you need.
    file: Option<String>,
}

type Output = Result<ToolOutput, ToolError>;

impl Desk {
    pub fn tool(&self, name: ToolName) -> Tool {
        match name {
            ToolName::WebSearch => {
                self.bind("web_search", "Searches the sources.", Self::search).effect(Effect::External)
            }
            ToolName::FetchPage => self
                .bind(
                    "fetch_page",
                    "Reads a page, and gives its most relevant passages, numbered.",
                    Self::fetch,
                )
                .effect(Effect::External),
            ToolName::SummarizeText => {
                self.bind("summarize_text", "Picks the main points of a text or a page.", Self::summarize)
            }
            ToolName::SaveToReport => {
                self.bind("save_to_report", "Checks claims and saves those that pass.", Self::save)
            }
            ToolName::ListFiles => {
                self.bind("list_files", "Lists this run's notes and stored pages.", Self::list_files)
            }
            ToolName::ReadFile => self.bind("read_file", "Reads a file of this run.", Self::read_file),
            ToolName::WriteFile => self
                .bind("write_file", "Writes a file in this run's notes/.", Self::write_file)
                .effect(Effect::Write),
        }
    }

    fn bind<A, F>(&self, name: &str, description: &str, run: fn(Self, A, Span) -> F) -> Tool
    where
        A: DeserializeOwned + JsonSchema + 'static,
        F: Future<Output = Output> + Send + 'static,
    {
        let desk = self.clone();
        Tool::new(name, description, move |arguments, span| run(desk.clone(), arguments, span))
    }

    /// The output's data holds the links, for code that fetches them itself.
    async fn search(self, Search { query }: Search, span: Span) -> Output {
        let found = self.library.search(&span, &query).await.map_err(|reason| {
            ToolError::new(format!(
                "Search is unavailable ({reason}). This does not mean that there are no results."
            ))
        })?;
        Ok(match found {
            Found::Passages(excerpts) if !excerpts.is_empty() => self.show(&excerpts),
            Found::Links(hits) if !hits.is_empty() => {
                let lines: Vec<_> = hits
                    .iter()
                    .map(|hit| format!("- {}\n  {}\n  {}", hit.title, hit.url, hit.snippet))
                    .collect();
                let text = format!(
                    "Found {}. Fetch one to cite it.\n{}",
                    counted(hits.len(), "page"),
                    lines.join("\n")
                );
                ToolOutput::text(text).with_data(hits.into_iter().map(|hit| json!(hit.url)).collect())
            }
            _ => ToolOutput::text("No results. Try other words."),
        })
    }

    async fn fetch(self, Fetch { url, focus }: Fetch, _: Span) -> Output {
        let page = self.library.page(&url).await;
        let page =
            page.map_err(|reason| ToolError::new(format!("Cannot read {}: {reason}.", shorten(&url, 200))))?;
        let focus = focus.unwrap_or_else(|| lock(&self.notebook).question.clone());
        Ok(self.show(&page.best_excerpts(&focus, PASSAGES_PER_PAGE)))
    }

    fn show(&self, excerpts: &[Excerpt]) -> ToolOutput {
        if let Some(workspace) = &self.workspace {
            excerpts.iter().for_each(|excerpt| workspace.keep_page(&excerpt.page));
        }
        let passages = lock(&self.notebook).show(excerpts);
        ToolOutput::text(format!("Found {}.\n{passages}", counted(excerpts.len(), "passage")))
    }

    async fn summarize(self, Summarize { text }: Summarize, _: Span) -> Output {
        let page = lock(&self.notebook)
            .shown
            .iter()
            .find(|shown| shown.page.address == text.trim())
            .map(|shown| Arc::clone(&shown.page));
        Ok(match page {
            Some(page) => self.show(&summarize::page(&page)),
            None => ToolOutput::text(format!(
                "Main points, which have no number to cite:\n{}",
                summarize::text(&text)
            )),
        })
    }

    async fn save(self, Claims { claims }: Claims, span: Span) -> Output {
        let complaints = lock(&self.notebook).file(&claims);
        let saved = format!("Saved {}.", counted(claims.len() - complaints.len(), "claim"));
        match critic::review(&span, claims.len(), &complaints, true) {
            Ok(()) => Ok(ToolOutput::text(saved)),
            Err(problems) => Err(ToolError::new(format!("{saved}\n{problems}"))),
        }
    }

    fn files(&self) -> Result<&Workspace, ToolError> {
        self.workspace.as_ref().ok_or_else(|| ToolError::new("This run has no folder. Go on without files."))
    }

    async fn list_files(self, _: Nothing, _: Span) -> Output {
        ToolOutput::json(&self.files()?.list())
    }

    async fn read_file(self, ReadFile { path }: ReadFile, _: Span) -> Output {
        let text = self.files()?.read(&path)?;
        Ok(ToolOutput::text(match text.char_indices().nth(LONGEST_FILE) {
            Some((end, _)) => format!("{}\n[The rest was cut off.]", &text[..end]),
            None => text,
        }))
    }

    async fn write_file(self, WriteFile { path, text }: WriteFile, _: Span) -> Output {
        self.files()?.write(&path, &text).map(|()| ToolOutput::text("Written."))
    }
}

/// Gives the text of `skills`, and of no other.
pub(super) fn load_skill(skills: BTreeMap<String, Skill>) -> Tool {
    let load = move |LoadSkill { name, file }: LoadSkill| {
        let skill = skills.get(&name).ok_or_else(|| ToolError::choices("skill", &name, skills.keys()))?;
        let text = match file.filter(|file| !file.is_empty() && file != "SKILL.md") {
            Some(file) => {
                skill.files.get(&file).ok_or_else(|| ToolError::choices("file", &file, skill.files.keys()))?
            }
            None => &skill.instructions,
        };
        Ok(ToolOutput::text(text))
    };
    Tool::new("load_skill", "Gives a skill's instructions.", move |arguments, _| {
        std::future::ready(load(arguments))
    })
}
