//! The DataAgent turns one step into queries, and later drafts the answer from the tables of all steps.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};
use till_agent::{Span, Stop, Tool, ToolCall, ToolRecord, Toolbox};
use till_retail::Query;

use super::{Prompt, Team, definitions_text, tables_text};
use crate::Role;
use crate::glossary::Definition;
use crate::receipts::{POINTER_GUIDE, ResultTable};
use crate::tools::{self, Batch};

const QUERYING: &str = include_str!("../../prompts/data_agent.txt");
const EXAMPLES: &str = include_str!("../../prompts/query_examples.txt");
const WRITING: &str = include_str!("../../prompts/writer.txt");
/// Enough to look up a value or two and mend an invalid query.
const MAX_TURNS: u32 = 6;
const SIMPLE_FIELDS: [&str; 6] = ["metrics", "by", "period", "top", "bottom", "filters"];

/// An earlier draft, and why it was sent back.
#[derive(Debug, Clone)]
pub(crate) struct Feedback {
    pub attempt: String,
    pub reason: String,
}

/// One step's work.
pub(crate) struct Assignment<'a> {
    /// The Planner's wording, if it says more than the question does.
    pub task: Option<&'a str>,
    pub definitions: &'a [Definition],
    /// The results of the steps that this one waited for.
    pub earlier: &'a Findings,
    /// Why earlier tries were sent back. The tries themselves are left out, because small models copy them.
    pub objections: &'a [String],
    pub faulted: Option<&'a Faulted>,
}

/// A query that the query check sent back. Its reason names each field at fault.
pub(crate) struct Faulted {
    pub query: Query,
    pub reason: String,
}

impl Faulted {
    /// Takes from `revision` only the fields at fault: a small model mends one field and loses another.
    fn mended_by(&self, revision: Query) -> Query {
        let is_named = |word| self.reason.contains(word);
        self.query.with(|query| {
            if is_named("metrics") {
                query.metrics = revision.metrics;
            }
            if is_named("\"by\"") {
                query.by = revision.by;
            }
            if is_named("period") {
                query.period = revision.period;
            }
            if is_named("\"top\"") {
                (query.top, query.bottom) = (revision.top, revision.bottom);
            }
            if is_named("filter") {
                query.filters = revision.filters;
            }
        })
    }
}

/// What steps found.
#[derive(Debug, Clone, Default)]
pub(crate) struct Findings {
    pub tables: Vec<ResultTable>,
    /// What attached tools returned. It may inform a query or a sentence, but is no evidence for a figure.
    pub outside: Vec<String>,
}

impl Findings {
    pub(super) fn text(&self) -> String {
        let tables = Prompt::default().text(tables_text(&self.tables));
        tables.section("From other tools (take no figure from this)", &self.outside.join("\n")).build()
    }
}

impl Assignment<'_> {
    /// A revision starts a new conversation from this, which keeps it short and the cached prefix whole.
    fn prompt(&self, team: &Team<'_>) -> String {
        team.background()
            .section("Definitions", &definitions_text(self.definitions))
            .section("Results of earlier steps", &self.earlier.text())
            .line("Question", team.question)
            .line("Your part of it", self.task.unwrap_or_default())
            .section("An earlier try was sent back. Follow this", &self.objections.join("\n"))
            .build()
    }
}

/// Runs one step and gives its calls. It ends with the first queries that succeed, which saves a round trip.
pub(crate) async fn query(
    team: &Team<'_>,
    span: &Span,
    tools: &[Tool],
    assignment: Assignment<'_>,
) -> Result<Vec<ToolRecord>, Stop> {
    let system = Prompt::default()
        .text(&team.data)
        .text(QUERYING.trim_end())
        .section("Call the query tool. Examples of an item of its `queries`", EXAMPLES.trim_end());
    let agent = team.agent(Role::DataAgent, system.build());
    let agent = agent.tools(tools.iter().cloned()).max_turns(MAX_TURNS).finish_after(tools::QUERY);
    let run = agent.run(span, assignment.prompt(team)).await;
    run.outcome.map(|_| run.calls)
}

/// [`query`] for a small model, which fills in whatever a schema shows it. It writes one
/// [`SimpleQuery`] as JSON, and code makes the call.
pub(crate) async fn simple_query(
    team: &Team<'_>,
    span: &Span,
    tools: &[Tool],
    assignment: Assignment<'_>,
) -> Result<Vec<ToolRecord>, Stop> {
    let system = Prompt::default().text(&team.data).text(QUERYING.trim_end());
    let agent = team.taught_agent(Role::DataAgent, system, EXAMPLES);
    let SimpleQuery(query) = agent.run_typed(span, assignment.prompt(team)).await.outcome?;
    let query = match assignment.faulted {
        Some(faulted) => faulted.mended_by(query),
        None => query,
    };
    let call = ToolCall::new("", tools::QUERY, json!(Batch { queries: vec![query] }));
    let record = span.agent(Role::DataAgent.name()).call_tool(&Toolbox::new(tools.to_vec()), call).await;
    span.check().map(|()| vec![record])
}

/// A query whose schema shows only the fields for totals, rankings and splits.
#[derive(Deserialize)]
struct SimpleQuery(Query);

impl JsonSchema for SimpleQuery {
    fn schema_name() -> Cow<'static, str> {
        "SimpleQuery".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Query::json_schema(generator);
        if let Some(Value::Object(fields)) = schema.get_mut("properties") {
            fields.retain(|name, _| SIMPLE_FIELDS.contains(&name.as_str()));
        }
        schema
    }
}

/// Drafts the answer. The draft is unchecked, and must not be shown.
pub(crate) async fn draft(
    team: &Team<'_>,
    span: &Span,
    findings: &Findings,
    feedback: Option<&Feedback>,
) -> Result<String, Stop> {
    let mut prompt = team.background().text(findings.text()).line("Question", team.question);
    if let Some(Feedback { attempt, reason }) = feedback {
        prompt = prompt
            .line("Your last answer", attempt)
            .text(format!("It was sent back. {reason}\nWrite it again."));
    }
    let system = WRITING.trim_end().replace("POINTER_GUIDE", POINTER_GUIDE.trim_end());
    let draft = team.agent(Role::DataAgent, system).run(span, prompt.build()).await.outcome?;
    // The examples label their answers, and models copy the label.
    Ok(draft.trim().trim_start_matches("Answer:").trim_start().to_owned())
}
