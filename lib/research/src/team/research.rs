//! One researcher's work on one step.

use std::mem;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use till_agent::{Span, StageStatus, Stop, ToolCall, Toolbox};

use super::Job;
use super::critic::{Drafts, MOST_REVISIONS};
use super::notebook::Notebook;
use super::plan::Step;
use super::tools::{Claims, Desk, ToolName};
use crate::citations::Finding;
use crate::crew::Definition;
use crate::lock;
use crate::mode::Method;
use crate::text::{counted, fill, share, terms};

const MOST_QUERIES: usize = 3;
const PAGES_PER_STEP: usize = 4;
/// About 1,500 tokens, so that a small local model has room to answer and be corrected twice.
const PASSAGE_BYTES: usize = 6_000;

#[derive(Deserialize, JsonSchema)]
struct Searches {
    #[schemars(length(max = 3))]
    queries: Vec<String>,
}

/// One researcher at work.
struct Researcher<'a> {
    job: &'a Job,
    name: String,
    /// The branch of the run, under which the agent's own spans go.
    branch: Span,
    /// Where calls that code makes for the agent are recorded as the agent's.
    span: Span,
    desk: Desk,
    question: &'a str,
    /// Who writes claims without tools.
    reader: &'a Definition,
}

impl Job {
    /// Researches a step under `label`, such as `2`. `known` is what earlier steps have found.
    pub(super) async fn research(
        &self,
        label: &str,
        step: &Step,
        method: Method,
        known: &[&Finding],
    ) -> Notebook {
        let specialist = self.crew.specialists().find(|agent| Some(&agent.name) == step.specialist.as_ref());
        let definition = specialist.unwrap_or_else(|| self.crew.role("researcher"));
        let name = format!("{}-{label}", definition.name);
        let branch = self.span.child(format!("step-{label}"));
        let researcher = Researcher {
            job: self,
            span: branch.agent(&name),
            desk: self.desk(&step.question),
            question: &step.question,
            reader: specialist.unwrap_or_else(|| self.crew.role("reader")),
            name,
            branch,
        };
        researcher.span.stage("research", StageStatus::Started, &step.question, json!(null));
        match method {
            _ if self.is_halted() => {}
            Method::ToolLoop => researcher.use_tools(definition, known).await,
            Method::SearchThenWrite => researcher.search_then_write().await,
        }
        researcher.hand_in()
    }
}

impl Researcher<'_> {
    fn prompt(&self, template: &str, extra: (&str, &str)) -> String {
        fill(template, &[("topic", &self.job.topic), ("question", self.question), extra])
    }

    async fn use_tools(&self, definition: &Definition, known: &[&Finding]) {
        let claims: Vec<_> = known.iter().map(|finding| format!("- {}", finding.claim)).collect();
        let known = (!claims.is_empty())
            .then(|| fill(include_str!("../../prompts/known.txt"), &[("claims", &claims.join("\n"))]));
        let prompt =
            self.prompt(include_str!("../../prompts/research.txt"), ("known", &known.unwrap_or_default()));
        let stop =
            self.job.agent(definition, &self.name, &self.desk).run(&self.branch, prompt).await.outcome.err();
        let (was_cut_short, model_failed) = (stop.is_some(), matches!(stop, Some(Stop::Model(_))));
        self.job.note_stop(stop);
        if self.job.is_halted() || model_failed {
            return;
        }
        // Small models often answer from memory, or stop at the search results.
        if lock(&self.desk.notebook).shown.is_empty() {
            self.span.note("It read nothing, so its question is searched as it stands.");
            self.gather(&[self.question.to_owned()]).await;
        }
        if was_cut_short || lock(&self.desk.notebook).findings.is_empty() {
            self.span.note("A last pass writes from the evidence gathered.");
            self.write_claims().await;
        }
    }

    async fn search_then_write(&self) {
        let prompt = self.prompt(include_str!("../../prompts/searches.txt"), ("", ""));
        let planner = self.job.bare_agent(self.reader, &self.name).max_repairs(0);
        let planned = self.job.answer(planner.run_typed::<Searches>(&self.branch, prompt).await);
        let mut queries = planned.map(|planned| planned.queries).unwrap_or_default();
        queries.retain(|query| !terms(query).is_empty());
        queries.dedup();
        queries.truncate(MOST_QUERIES);
        if queries.is_empty() {
            queries.push(self.question.to_owned());
        }
        self.gather(&queries).await;
        self.write_claims().await;
    }

    /// Runs the searches and reads the best pages, through the same tools that a model would call.
    async fn gather(&self, queries: &[String]) {
        let tools = Toolbox::new([ToolName::WebSearch, ToolName::FetchPage].map(|name| self.desk.tool(name)));
        let searches: Vec<_> =
            queries.iter().map(|query| ToolCall::new("", "web_search", json!({ "query": query }))).collect();
        let results = self.span.call_tools(&tools, &searches).await;
        let mut links: Vec<&Value> = Vec::new();
        // Every search's best link comes before any search's second.
        for link in (0..PAGES_PER_STEP)
            .flat_map(|rank| results.iter().filter_map(move |result| result.output.data.get(rank)))
        {
            if links.len() < PAGES_PER_STEP && !links.contains(&link) {
                links.push(link);
            }
        }
        let fetches: Vec<_> =
            links.iter().map(|url| ToolCall::new("", "fetch_page", json!({ "url": url }))).collect();
        self.span.call_tools(&tools, &fetches).await;
        self.job.note_stop(self.span.check().err());
    }

    /// Has the claims written in one go, and sends back those that fail.
    async fn write_claims(&self) {
        let passages = self.best_passages();
        if passages.is_empty() || self.job.is_halted() {
            return;
        }
        let prompt = self.prompt(include_str!("../../prompts/claims.txt"), ("passages", &passages));
        let drafts = Drafts::default();
        let check = |Claims { claims }: &Claims| {
            let complaints = lock(&self.desk.notebook).file(claims);
            drafts.review(&self.span, claims.len(), &complaints)
        };
        let reader = self.job.bare_agent(self.reader, &self.name).max_repairs(MOST_REVISIONS);
        self.job.answer(reader.run_checked(&self.branch, prompt, check).await);
    }

    /// The passages read that bear most on the question and fit in a prompt, in the order of their numbers.
    fn best_passages(&self) -> String {
        let (mut notebook, wanted) = (lock(&self.desk.notebook), terms(self.question));
        let mut ranked: Vec<_> = notebook.shown.iter().cloned().enumerate().collect();
        ranked.sort_by_cached_key(|(_, excerpt)| (-1e3 * share(&wanted, &terms(excerpt.text()))) as i32);
        let mut bytes = 0;
        ranked.retain(|(_, excerpt)| {
            bytes += excerpt.text().len();
            bytes <= PASSAGE_BYTES
        });
        ranked.sort_by_key(|(number, _)| *number);
        notebook.show(&ranked.into_iter().map(|(_, excerpt)| excerpt).collect::<Vec<_>>())
    }

    fn hand_in(self) -> Notebook {
        let notebook = mem::take(&mut *lock(&self.desk.notebook));
        if let Some(workspace) = &self.desk.workspace {
            let note =
                |f: &Finding| format!("\n- {}\n  > {}\n  {}\n", f.claim, f.quote, f.excerpt.page.address);
            let notes: String = notebook.findings.iter().map(note).collect();
            workspace.keep_notes(&self.name, &format!("# {}\n{notes}", self.question));
        }
        let summary = format!(
            "{} from {}",
            counted(notebook.findings.len(), "finding"),
            counted(notebook.shown.len(), "passage")
        );
        self.span.stage("research", StageStatus::Done, summary, json!(null));
        notebook
    }
}
