//! The DataAgent for a small model, which fills in whatever a schema shows it. It writes one query as JSON,
//! and code makes the call.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};
use till_agent::{Span, Stop, Tool, ToolCall, ToolRecord, Toolbox};
use till_retail::{Filter, Query};

use super::data_agent::Assignment;
use super::{Prompt, Team, findings_text};
use crate::Role;
use crate::rules::QueryField;
use crate::tools::{self, Batch, definitions_text};

const SYSTEM: &str = include_str!("../../prompts/simple/data_agent.txt");
const EXAMPLES: &str = include_str!("../../prompts/simple/query_examples.txt");
const FIELDS: [&str; 6] = ["metrics", "by", "period", "top", "bottom", "filters"];

/// A query that the query check sent back, and the fields that it found at fault.
pub(crate) struct Faulted {
    pub query: Query,
    pub fields: Vec<QueryField>,
}

impl Faulted {
    /// Takes from `revision` only the fields at fault: a small model fixes one field and loses another.
    fn mended_by(&self, revision: Query) -> Query {
        let mut query = self.query.clone();
        let is_date = |filter: &Filter| filter.dimension.is_calendar();
        for field in &self.fields {
            match field {
                QueryField::Metrics => query.metrics.clone_from(&revision.metrics),
                QueryField::Filters => query.filters.clone_from(&revision.filters),
                QueryField::Limit => (query.top, query.bottom) = (revision.top, revision.bottom),
                QueryField::By => {
                    query.by.clone_from(&revision.by);
                    // One total cannot be ranked.
                    if query.by.is_empty() {
                        (query.top, query.bottom) = (None, None);
                    }
                }
                QueryField::Period => {
                    query.period = revision.period;
                    query.filters.retain(|filter| !is_date(filter));
                    query.filters.extend(revision.filters.iter().filter(|filter| is_date(filter)).cloned());
                }
                _ => return revision,
            }
        }
        query
    }
}

/// Runs one step. The prompt leaves earlier tries out, because small models copy them.
pub(crate) async fn query(
    team: &Team<'_>,
    span: &Span,
    tools: &[Tool],
    assignment: Assignment<'_>,
    faulted: Option<&Faulted>,
) -> Result<ToolRecord, Stop> {
    let prompt = team
        .background()
        .section("Definitions", &definitions_text(assignment.definitions))
        .section("Results of earlier steps", &findings_text(assignment.earlier))
        .line("Question", team.question)
        .line("Your part of it", assignment.task.unwrap_or_default())
        .section("An earlier try was sent back. Follow this", &assignment.objections.join("\n"));
    let system = Prompt::default().text(&team.data).text(SYSTEM.trim_end());
    let agent = team.taught_agent(Role::DataAgent, system, EXAMPLES);
    let SimpleQuery(query) = agent.run_typed(span, prompt.build()).await.outcome?;
    let query = match faulted {
        Some(faulted) => faulted.mended_by(query),
        None => query,
    };
    let call = ToolCall::new("", tools::QUERY, json!(Batch { queries: vec![query] }));
    let record = span.agent(Role::DataAgent.name()).call_tool(&Toolbox::new(tools.to_vec()), call).await;
    span.check().map(|()| record)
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
            fields.retain(|name, _| FIELDS.contains(&name.as_str()));
        }
        schema
    }
}
