//! What a run's first event holds, so that it can be resumed or replayed as it was set up.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use till_agent::{RunId, Tool, ToolSpec, TraceStore};
use till_analyses::Analysis;
use till_retail::{Dataset, Query};

use crate::ask::Task;
use crate::{AnalystError, AnsweredBy, Ask, Asked, Limits, MAX_QUESTION_CHARS, Reader, Settings, Stages};

const VERSION: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Setup {
    version: u64,
    #[serde(flatten)]
    pub asked: Asked,
    /// Given in place of a question.
    pub query: Option<Query>,
    /// Likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
    /// Tells whether a data set of the same name still has the same lines.
    pub fingerprint: String,
    /// The models' names, in the order of the roles.
    pub models: Option<[String; 4]>,
    pub limits: Limits,
    pub stages: Stages,
    #[serde(default)]
    pub simple_queries: bool,
    pub attached_tools: Vec<ToolSpec>,
}

impl Setup {
    pub fn new(ask: &Ask, dataset: &Dataset, settings: &Settings) -> Self {
        let without_model = |kind, label: &str| AnsweredBy { kind, label: label.to_owned() };
        let (question, query, analysis) = match &ask.task {
            Task::Question(text) => (text.trim().to_owned(), None, None),
            Task::Query(query) => (dataset.reading(query).text, Some(Query::clone(query)), None),
            Task::Analysis(analysis) => (analysis.reading(dataset), None, Some(Analysis::clone(analysis))),
        };
        let models = settings.models.as_ref().filter(|_| matches!(ask.task, Task::Question(_)));
        let answered_by = match (models, &ask.task) {
            (Some(models), _) => models.answered_by(),
            (None, Task::Query(_)) => without_model(Reader::Query, "query"),
            (None, Task::Analysis(_)) => without_model(Reader::Analysis, "analysis"),
            (None, Task::Question(_)) => without_model(Reader::Rules, "rules"),
        };
        let question = question.chars().take(MAX_QUESTION_CHARS).collect();
        Self {
            version: VERSION,
            asked: Asked { question, session: ask.session.clone(), answered_by, dataset: dataset.into() },
            query,
            analysis,
            fingerprint: dataset.info().fingerprint.clone(),
            models: models.map(|models| models.names()),
            limits: settings.limits,
            stages: settings.stages,
            simple_queries: settings.simple_queries,
            attached_tools: settings.attached_tools.iter().map(Tool::spec).cloned().collect(),
        }
    }

    pub fn of_run(store: &TraceStore, id: &RunId) -> Result<Self, AnalystError> {
        let input = store.input(id)?;
        let not_a_question = || AnalystError::NotAQuestion(id.to_string());
        Asked::deserialize(&input).map_err(|_| not_a_question())?;
        match input.get("version").and_then(Value::as_u64) {
            Some(found) if found > VERSION => Err(AnalystError::NewerRun { run: id.to_string(), found }),
            _ => Self::deserialize(&input).map_err(|_| not_a_question()),
        }
    }
}
