//! A small shop, and a team of scripted models that does well unless a test says otherwise.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tempfile::TempDir;
use till_agent::{
    ApprovalRequest, Approver, Decision, Event, EventKind, Reply, Request, RunId, ScriptedModel, StageStatus,
};
use till_analyst::{Analyst, Answer, Ask, Controls, Home, Models, Progress, Role, Settings, Stage};
use till_retail::Dataset;
use till_retail::import::{Options, import};

pub const CLEAN: &str = include_str!("clean.csv");

pub static REAL: LazyLock<Dataset> = LazyLock::new(|| {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let folder = std::env::var_os("TILL_SHARED")
        .map_or_else(beside_checkout, PathBuf::from)
        .join("data/online-retail-ii");
    let files = ["year_2009_2010.parquet", "year_2010_2011.parquet"].map(|name| folder.join(name));
    import(&files, &Options::default(), &|_| {}).expect("Online Retail II").dataset
});

pub struct Shop {
    pub folder: TempDir,
    pub dataset: Dataset,
}

impl Shop {
    pub fn new() -> Self {
        Self::of(CLEAN)
    }

    pub fn of(csv: &str) -> Self {
        Self::with(dataset(csv))
    }

    pub fn with(dataset: Dataset) -> Self {
        Self { folder: TempDir::new().expect("a temporary folder"), dataset }
    }

    /// Each call opens the home anew, as another process would.
    pub fn home(&self) -> Home {
        Home::at(self.folder.path())
    }

    pub fn rules(&self) -> Analyst {
        Analyst::new(self.home(), self.dataset.clone())
    }

    pub fn agents(&self, team: &Team) -> Analyst {
        self.agents_with(team, |_| {})
    }

    pub fn agents_with(&self, team: &Team, change: impl FnOnce(&mut Settings)) -> Analyst {
        let mut settings = Settings::default();
        settings.models = Some(team.models());
        // A test that would otherwise hang fails instead.
        settings.limits.budget = settings.limits.budget.time(Duration::from_secs(120));
        change(&mut settings);
        self.rules().with_settings(settings)
    }

    pub fn events(&self, answer: &Answer) -> Vec<Event> {
        self.home().traces().expect("a history").events(&run_id(answer)).expect("a trace")
    }

    /// How each stage ended, in order.
    pub fn stages(&self, answer: &Answer) -> Vec<(Stage, StageStatus)> {
        let progress = self.events(answer).into_iter().filter_map(|event| Progress::of(&event));
        progress
            .filter(|step| step.status != StageStatus::Started)
            .map(|step| (step.stage, step.status))
            .collect()
    }

    pub fn tools_run(&self, answer: &Answer) -> usize {
        self.events(answer).iter().filter(|event| matches!(event.kind, EventKind::ToolStarted { .. })).count()
    }
}

pub fn dataset(csv: &str) -> Dataset {
    let folder = TempDir::new().expect("a temporary folder");
    let file = folder.path().join("shop.csv");
    std::fs::write(&file, csv).expect("a written file");
    let mut options = Options::default();
    options.currency = Some("GBP".into());
    import(&[file], &options, &|_| {}).expect("an importable file").dataset
}

pub fn run_id(answer: &Answer) -> RunId {
    answer.run_id.parse().expect("a run id")
}

pub fn rows(answer: &Answer, table: usize) -> Value {
    json!(answer.tables[table].rows)
}

pub fn has_note(answer: &Answer, words: &str) -> bool {
    answer.notes.iter().any(|note| note.contains(words))
}

pub struct Team {
    pub planner: Arc<ScriptedModel>,
    pub data: Arc<ScriptedModel>,
    pub critic: Arc<ScriptedModel>,
    pub judge: Arc<ScriptedModel>,
}

impl Team {
    /// A one-step plan, and a DataAgent that has one of these queries and drafts for each try, repeating the last.
    pub fn new(queries: &[Value], drafts: &[&str]) -> Self {
        let (count, sent) = (queries.len(), AtomicUsize::new(0));
        let (queries, drafts) =
            (in_turn(queries.to_vec()), in_turn(drafts.iter().map(|draft| draft.to_string())));
        Self::with_data(move |request| match request.tool_results().last() {
            _ if request.output_schema.is_some() => Reply::json(queries()),
            _ if request.tools.is_empty() => Reply::text(drafts()),
            Some(result) if !result.is_error => finish(&drafts()),
            _ if sent.fetch_add(1, Ordering::SeqCst) >= count && request.prompt().contains("sent back") => {
                finish(&drafts())
            }
            _ => call(queries()),
        })
    }

    /// A DataAgent that gives these replies in turn.
    pub fn playing(script: impl IntoIterator<Item = Reply>) -> Self {
        Self { data: replies(script), ..Self::new(&[], &[]) }
    }

    pub fn with_data(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self {
            planner: replies([plan(&[("Answer the question", &[])])]),
            data: Arc::new(ScriptedModel::from_fn(script)),
            critic: replies([approve()]),
            judge: replies([approve()]),
        }
    }

    pub fn models(&self) -> Models {
        Models::all(self.data.clone())
            .with(Role::Planner, self.planner.clone())
            .with(Role::Critic, self.critic.clone())
            .with(Role::Judge, self.judge.clone())
    }

    /// The prompt of each of the DataAgent's loops.
    pub fn query_prompts(&self) -> Vec<String> {
        let requests = self
            .data
            .requests()
            .into_iter()
            .filter(|request| !request.tools.is_empty() && request.turn() == 0);
        requests.map(|request| request.prompt().to_owned()).collect()
    }
}

fn in_turn<T: Clone + Send + Sync + 'static>(
    replies: impl IntoIterator<Item = T>,
) -> Box<dyn Fn() -> T + Send + Sync> {
    let (replies, next): (Vec<_>, _) = (replies.into_iter().collect(), AtomicUsize::new(0));
    Box::new(move || replies[next.fetch_add(1, Ordering::SeqCst).min(replies.len() - 1)].clone())
}

/// A model that gives these replies in turn, repeating the last.
pub fn replies(replies: impl IntoIterator<Item = Reply>) -> Arc<ScriptedModel> {
    let next = in_turn(replies);
    Arc::new(ScriptedModel::from_fn(move |_| next()))
}

pub fn plan(steps: &[(&str, &[usize])]) -> Reply {
    let steps: Vec<_> = steps.iter().map(|(task, after)| json!({"task": task, "after": after})).collect();
    Reply::json(json!({"action": "query", "steps": steps, "message": ""}))
}

pub fn action(action: &str, message: &str) -> Reply {
    Reply::json(json!({"action": action, "steps": [], "message": message}))
}

pub fn call(query: Value) -> Reply {
    Reply::call("query", json!({"queries": [query]}))
}

pub fn finish(draft: &str) -> Reply {
    Reply::call("finish", json!({"draft": draft}))
}

pub fn approve() -> Reply {
    Reply::json(json!({"approved": true, "reason": ""}))
}

pub fn reject(reason: &str) -> Reply {
    Reply::json(json!({"approved": false, "reason": reason}))
}

pub fn revenue_in(period: &str) -> Value {
    json!({"metrics": ["revenue"], "period": period})
}

pub fn country_is(country: &str) -> Value {
    json!([{"dimension": "country", "op": "is", "values": [country]}])
}

/// A person who always decides the same, and notes what they were asked.
#[derive(Clone)]
pub struct Person {
    decision: Decision,
    asked: Arc<Mutex<Vec<ApprovalRequest>>>,
}

impl Person {
    pub fn who(decision: Decision) -> Self {
        Self { decision, asked: Arc::default() }
    }

    pub fn asks(&self, question: &str) -> Ask {
        Ask::question(question).controls(Controls::default().approver(self.clone()))
    }

    pub fn was_asked_about(&self) -> Vec<String> {
        self.asked.lock().expect("no panic").iter().map(|request| request.tool.clone()).collect()
    }
}

#[async_trait]
impl Approver for Person {
    async fn decide(&self, request: &ApprovalRequest) -> Decision {
        self.asked.lock().expect("no panic").push(request.clone());
        self.decision.clone()
    }
}
