//! A blocking interface to Till, for evcxr notebooks. Every method gives a [`View`] that displays itself.
//!
//! Each cell is compiled into a library of its own, and a runtime or an HTTP client does not survive from one
//! to the next. So [`Till`] holds plain data, and each call makes and drops what it needs.

mod chart;
mod mcp;
mod script;
mod view;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use till_agent::providers::{ModelSpec, ProviderSettings};
use till_agent::{ApprovalRequest, Event};
use till_analyst::evals::{Eval, EvalOptions, GoldenSet};
use till_analyst::guardrails::{Evidence, review};
use till_analyst::receipts::ResultTable;
use till_analyst::{Analyst, Answer, Ask, Controls, Home, Models, Settings};
use till_retail::{Dataset, Query, Table};

pub use script::Script;
pub use till_agent::Decision;
pub use view::View;

/// A data set, a model and a memory that lasts as long as this value. It writes no files.
pub struct Till {
    data: Dataset,
    memory: Home,
    model: Option<ModelSpec>,
    last_run: Arc<Mutex<Vec<Event>>>,
}

impl Till {
    /// Opens the selected data set of `TILL_HOME`, or else of the checkout; with none, the generated sample.
    pub fn open() -> Result<Self> {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let home = Home::at(std::env::var_os("TILL_HOME").map_or(checkout, PathBuf::from));
        let data = Dataset::clone(&*home.dataset()?);
        Ok(Self { data, memory: Home::in_memory(), model: None, last_run: Arc::default() })
    }

    /// Answers with agents on a model such as `anthropic:claude-haiku-5-5`, and not with the rule reader.
    pub fn with_model(self, spec: &str) -> Result<Self> {
        Ok(Self { model: Some(spec.parse()?), ..self })
    }

    /// What the data holds.
    pub fn describe(&self) -> View {
        self.labelled(View::default().code(self.data.describe()))
    }

    /// The table of a `Query`, given as JSON.
    pub fn query(&self, query: &str) -> Result<View> {
        Ok(self.labelled(View::default().table(&self.table(query)?)))
    }

    /// The same as a chart.
    pub fn chart(&self, query: &str) -> Result<View> {
        let table = self.table(query)?;
        Ok(self.labelled(View::default().caption(&table.reading).svg(&chart::of_table(&table)?)))
    }

    /// Customers in `count` k-means clusters.
    pub fn clusters(&self, count: usize) -> Result<View> {
        Ok(self.labelled(View::default().svg(&chart::of_clusters(&self.data.clusters(count)?)?)))
    }

    /// Answers a question that stands alone.
    pub fn ask(&self, question: &str) -> Result<View> {
        self.answer(self.settings()?, Ask::question(question), Controls::default())
    }

    /// Answers the next question of the conversation named `session`.
    pub fn chat(&self, session: &str, question: &str) -> Result<View> {
        self.answer(self.settings()?, Ask::question(question).session(session), Controls::default())
    }

    /// Answers with a row limit, and gives `decision` to whatever call must wait for a person.
    pub fn ask_gated(&self, question: &str, row_limit: usize, decision: Decision) -> Result<View> {
        let mut settings = self.settings()?;
        settings.limits.row_limit = row_limit;
        let controls = Controls::default().approver(move |_: &ApprovalRequest| decision.clone());
        self.answer(settings, Ask::question(question), controls)
    }

    /// Answers with the five agents, whose replies you write. Their tools and checks are the real ones.
    pub fn play(&self, question: &str, script: Script) -> Result<View> {
        let mut settings = Settings::default();
        settings.models = Some(script.into_models()?);
        // A script cannot read its tables, so it takes the path of a small model: one query for each step.
        settings.simple_queries = true;
        self.answer(settings, Ask::question(question), Controls::default())
    }

    /// What happened during the latest answer.
    pub fn trace(&self) -> View {
        View::default().trace(&self.last_run.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Adds a fact or a default to the memory.
    pub fn remember(&self, text: &str) -> Result<View> {
        let fact = self.memory.remember(text, &self.data)?;
        Ok(View::default().text(format!("Remembered as a {}: {}", fact.kind, fact.text)))
    }

    /// The definitions that the Retriever finds for a question, best first.
    pub fn retrieve(&self, question: &str) -> View {
        let glossary = self.memory.glossary();
        let hits = glossary.search(question, 3).into_iter().map(|hit| vec![hit.id.clone(), hit.text.clone()]);
        View::default().grid(&["id", "definition"], hits)
    }

    /// Puts a draft about one query's table, `q1`, through the guardrails.
    pub fn review(&self, query: &str, draft: &str) -> Result<View> {
        let tables = [ResultTable::new("q1", self.table(query)?)];
        Ok(self.labelled(match review(draft, &Evidence::new(&tables[0].reading, &tables, &self.data)) {
            Ok(checked) => View::default().caption("Passed").text(&checked.text).receipts(&checked.receipts),
            Err(violations) => {
                let rows = violations.iter().map(|it| vec![it.check.to_string(), it.reason.clone()]);
                View::default().caption("Stopped").grid(&["check", "reason"], rows)
            }
        }))
    }

    /// Sends one JSON-RPC request to Till's MCP server, which runs in this process, and shows the reply.
    pub fn mcp(&self, method: &str, params: &str) -> Result<View> {
        let reply = block_on(mcp::exchange(self.analyst(Settings::default()), method, params))??;
        Ok(self.labelled(View::default().code(format!("{reply:#}"))))
    }

    /// Scores the golden cases of one kind, such as `ranking`.
    pub fn eval(&self, kind: &str) -> Result<View> {
        let mut options = EvalOptions::default();
        options.kinds = vec![kind.to_owned()];
        let golden = GoldenSet::for_data(&self.memory, &self.data)?;
        let report = block_on(Eval::new(&self.analyst(self.settings()?), &golden, options)?.run(|_| {}))?;
        let rows = report.cases.iter().map(|case| {
            vec![
                case.question.clone(),
                format!("{:?}", case.verdict),
                case.reason.clone().unwrap_or_default(),
            ]
        });
        let view = View::default().caption(format!("Read by {}", report.summary.answered_by.label));
        Ok(self.labelled(view.grid(&["question", "verdict", "why"], rows)))
    }

    fn table(&self, query: &str) -> Result<Table> {
        Ok(self.data.query(&Query::from_json(query)?)?)
    }

    fn labelled(&self, view: View) -> View {
        view.note(match self.data.is_sample() {
            true => "Generated sample data, not a real shop.".to_owned(),
            false => format!("Data: {}", self.data.name()),
        })
    }

    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        if let Some(spec) = &self.model {
            settings.models =
                Some(Models::all(self.memory.providers(ProviderSettings::from_env()?)?.model(spec)?));
        }
        Ok(settings)
    }

    fn analyst(&self, settings: Settings) -> Analyst {
        Analyst::new(self.memory.clone(), self.data.clone()).with_settings(settings)
    }

    fn answer(&self, settings: Settings, ask: Ask, controls: Controls) -> Result<View> {
        let events = Arc::clone(&self.last_run);
        events.lock().unwrap_or_else(PoisonError::into_inner).clear();
        let keep =
            move |event: &Event| events.lock().unwrap_or_else(PoisonError::into_inner).push(event.clone());
        let answer: Answer = block_on(self.analyst(settings).ask(ask.controls(controls.on_event(keep))))?;
        Ok(View::default().answer(&answer))
    }
}

fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    Ok(tokio::runtime::Runtime::new().context("cannot start a runtime")?.block_on(work))
}
