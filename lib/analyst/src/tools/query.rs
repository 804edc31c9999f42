//! The one tool that yields figures.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Value, json};
use till_agent::{Tool, ToolError, ToolOutput, ToolRecord, Verdict};
use till_retail::{Dataset, Query, QueryError, QueryLimits, Sort, Table, Unit};

use super::{ANALYZE, DERIVE, QUERY};
use crate::receipts::ResultTable;

const MAX_BATCH: usize = 24;
/// How many rows of a table a model reads at first. The data holds them all.
pub(crate) const PREVIEW_ROWS: usize = 30;

/// What the `query` tool found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct QueryResult {
    /// One table for each query, in order.
    pub tables: Vec<ResultTable>,
}

// Not a doc comment, which would become part of the schema.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Batch {
    pub queries: Vec<Query>,
}

impl<'de> Deserialize<'de> for Batch {
    /// Also takes a lone query with no wrapper, a slip that small models often make.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let arguments = Value::deserialize(deserializer)?;
        let wrapped = arguments.get("queries").or(arguments.get("query"));
        // A period written beside the list would otherwise be dropped without a word.
        if wrapped.is_some() && arguments.as_object().is_some_and(|fields| fields.len() > 1) {
            return Err(de::Error::custom("put every field inside an item of `queries`, and none beside it"));
        }
        let queries = match wrapped.unwrap_or(&arguments) {
            Value::Array(queries) => queries.iter().map(Query::deserialize).collect(),
            query => Query::deserialize(query).map(|query| vec![query]),
        };
        queries.map(|queries| Self { queries }).map_err(de::Error::custom)
    }
}

impl Batch {
    pub(super) fn validate(&self, dataset: &Dataset) -> Result<(), ToolError> {
        if self.queries.len() > MAX_BATCH {
            return Err(ToolError::new(format!("send at most {MAX_BATCH} queries in one call")));
        }
        let invalid = self.queries.iter().find_map(|query| dataset.resolve(query).err());
        invalid.map_or(Ok(()), |error| Err(ToolError::new(error.to_string())))
    }
}

pub(super) fn tool(dataset: Dataset, row_limit: usize) -> Tool {
    let description = "Computes figures from the order lines. Returns one table for each query.";
    let checked = dataset.clone();
    Tool::new(QUERY, description, move |batch: Batch, _| {
        let dataset = dataset.clone();
        async move {
            let guard = StopOnDrop::default();
            let stop = Arc::clone(&guard.0);
            let run =
                move || batch.queries.iter().map(|query| run(&dataset, query, row_limit, &stop)).collect();
            let tables: Vec<Table> = blocking(run).await?;
            let tables = number_tables(tables);
            let previews: Vec<_> = tables.iter().map(|table| table.preview(PREVIEW_ROWS)).collect();
            Ok(ToolOutput::text(previews.join("\n\n")).with_data(json!(QueryResult { tables })))
        }
    })
    .validate(move |batch: &Batch| batch.validate(&checked))
}

/// A cancelled call is dropped, and this then ends the queries on its blocking thread.
#[derive(Default)]
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs work that would hold up other runs, or that polars refuses to do on an async thread.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| ToolError::new(format!("the tool failed: {error}")))?
}

/// The tables that a call gave; none for a tool that yields no figures.
pub(crate) fn tables_of(record: &ToolRecord) -> Vec<Table> {
    let has_tables = record.is_ok() && [QUERY, ANALYZE, DERIVE].contains(&record.call.name.as_str());
    let result = QueryResult::deserialize(&record.output.data).ok().filter(|_| has_tables);
    result.into_iter().flat_map(|result| result.tables).map(|result| result.table).collect()
}

/// A table's own query, or else those that it was worked out from.
pub(super) fn queries_behind(table: &Table) -> &[Query] {
    table.working.as_ref().map_or(std::slice::from_ref(&table.query), |working| &working.inputs)
}

/// Names tables `q1`, `q2` and so on.
pub(crate) fn number_tables(tables: impl IntoIterator<Item = Table>) -> Vec<ResultTable> {
    (1..).zip(tables).map(|(number, table)| ResultTable::new(format!("q{number}"), table)).collect()
}

/// Runs a query, and cuts a list that names no length down to the row limit.
///
/// The cut is a ranking that the table's own query states, so that its reading stays true and no sentence
/// can mistake the first rows for all of them.
fn run(
    dataset: &Dataset,
    query: &Query,
    row_limit: usize,
    stop: &Arc<AtomicBool>,
) -> Result<Table, ToolError> {
    let mut limits = QueryLimits::default();
    (limits.rows, limits.stop) = (Some(row_limit.max(rows_asked(query))), Some(Arc::clone(stop)));
    let rows = match dataset.query_within(query, &limits) {
        Err(QueryError::TooManyRows { rows }) => rows,
        result => return result.map_err(ToolError::new),
    };
    limits.rows = None;
    let run = |query: &Query| dataset.query_within(query, &limits).map_err(ToolError::new);
    let over = format!("has {} rows, over the row limit of {}", count(rows), count(row_limit));
    if !query.per.is_empty() || rows_asked(query) > 0 || row_limit == 0 {
        return Err(ToolError::new(format!("the result {over}; narrow the question or raise the limit")));
    }
    let length = Some(u32::try_from(row_limit).unwrap_or(u32::MAX));
    let mut table = match query.sort {
        Some(Sort::Lowest) => run(&query.with(|cut| (cut.bottom, cut.shortened) = (length, true))),
        _ => run(&query.with(|cut| (cut.top, cut.shortened) = (length, true))),
    }?;
    table.notes.push(format!("The full list {over}, so it was cut. Raise the limit to see it all."));
    Ok(table)
}

/// The length of the list that a query asks for. The groups that go into one figure are no list.
fn rows_asked(query: &Query) -> usize {
    let is_reduced = query.per.is_empty() && (query.summary.is_some() || query.percentile.is_some());
    query.top.max(query.bottom).filter(|_| !is_reduced).map_or(0, |rows| rows as usize)
}

/// Lowers a `top` or `bottom` to the row limit if that loses no row, so that nobody is asked to approve it.
pub(crate) fn fit_to_limit(query: &mut Query, dataset: &Dataset, row_limit: usize) {
    if rows_asked(query) <= row_limit {
        return;
    }
    // The caller cannot await, and the engine may not run on an async thread.
    let table = std::thread::scope(|scope| scope.spawn(|| dataset.query(query)).join());
    if matches!(table, Ok(Ok(table)) if table.rows.len() <= row_limit) {
        let limit = u32::try_from(row_limit).ok();
        (query.top, query.bottom) = (query.top.and(limit), query.bottom.and(limit));
    }
}

fn count(number: usize) -> String {
    Unit::Count.format(number as f64, None)
}

/// Denies an empty batch, and asks before a query that wants more rows than the limit.
pub(crate) fn judge_batch(tool: &str, arguments: &Value, row_limit: usize) -> Verdict {
    if tool != QUERY {
        return Verdict::Allow;
    }
    let batch = match Batch::deserialize(arguments) {
        Ok(batch) => batch,
        Err(error) => return Verdict::Deny(format!("its arguments are not queries: {error}")),
    };
    match batch.queries.iter().map(rows_asked).max() {
        None => Verdict::Deny("the batch holds no query".to_owned()),
        Some(rows) if rows > row_limit => Verdict::Ask(format!(
            "it asks for {} rows, over the row limit of {}",
            count(rows),
            count(row_limit)
        )),
        Some(_) => Verdict::Allow,
    }
}
