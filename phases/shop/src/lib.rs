//! The order data of the phases, and phase 1's agent with the real query engine as its tool.

pub mod script;

use std::sync::Arc;

use serde_json::{Value, json};
use till_agent::{Agent, Model, Tool, ToolError, ToolOutput, ToolRecord};
use till_analyst::receipts::ResultTable;
use till_retail::import::Report;
use till_retail::store::Store;
use till_retail::{Dataset, Query, Table, sample};

/// How many rows of a table a model gets to read.
const PREVIEW_ROWS: usize = 12;

/// An import also recognises extracts of the data set, which lack the lessons' years.
const ONLINE_RETAIL_II_LINES: u64 = 1_044_848;

/// The Analyst's system prompt.
pub const ANALYST: &str = "\
You answer questions about a shop's orders. Call the query tool for every figure, then reply in one or two \
sentences. Set only the fields that the question needs, for example \
{\"metrics\":[\"orders\"],\"period\":\"2019\"} for a total, or \
{\"metrics\":[\"units\"],\"by\":[\"product\"],\"period\":\"2019\",\"top\":3} for a ranking.";

/// Online Retail II if it has been imported, and otherwise the generated sample.
#[derive(Clone)]
pub struct Shop {
    /// The cleaned order lines.
    pub data: Dataset,
    /// What the import did to the raw lines.
    pub report: Arc<Report>,
}

impl Shop {
    /// Loads the data and says which it is.
    pub fn open() -> anyhow::Result<Self> {
        let shop = Self::load()?;
        till_lesson::say(if shop.data.is_sample() {
            "Data: the generated sample, not a real shop. `cargo run -- data fetch` gets Online Retail II."
        } else {
            "Data: Online Retail II (Daqing Chen, CC BY 4.0)."
        });
        Ok(shop)
    }

    /// Loads the data and prints nothing.
    pub fn load() -> anyhow::Result<Self> {
        let store = Store::open(till_lesson::home().join("data"));
        // The lessons ask about this one data set's years and countries, whichever set is selected.
        let real = store.list()?.into_iter().filter(|entry| !entry.is_sample).find_map(|entry| {
            let report = entry
                .report
                .filter(|report| report.recognised.is_some() && report.kept == ONLINE_RETAIL_II_LINES)?;
            Some((entry.name, report))
        });
        Ok(match real {
            Some((name, report)) => Self { data: store.load(&name)?, report: Arc::new(report) },
            None => Self { data: sample::dataset(), report: Arc::new(sample::report()) },
        })
    }

    /// Runs a query with no agent in between, as a lesson does for its ground truth.
    pub fn table(&self, query: Value) -> anyhow::Result<Table> {
        Ok(self.data.query(&serde_json::from_value(query)?)?)
    }

    /// The tool `query`. The type [`Query`] gives both its schema and its parser.
    pub fn query_tool(&self) -> Tool {
        let data = self.data.clone();
        Tool::new("query", "Computes figures from the shop's order lines.", move |query: Query, _| {
            let data = data.clone();
            async move {
                let work = tokio::task::spawn_blocking(move || data.query(&query));
                let table = work.await.map_err(ToolError::new)?.map_err(ToolError::new)?;
                // The model reads the text. Code that checks the model reads the data.
                Ok(ToolOutput::text(rows(&table)).with_data(json!(table)))
            }
        })
    }

    /// An agent named Analyst, with that one tool.
    pub fn analyst(&self, model: Arc<dyn Model>) -> Agent {
        analyst_with(model, [self.query_tool()])
    }
}

/// The Analyst with tools from elsewhere.
pub fn analyst_with(model: Arc<dyn Model>, tools: impl IntoIterator<Item = Tool>) -> Agent {
    Agent::new("Analyst", model).system(ANALYST).tools(tools).max_turns(4).max_tokens(2_048)
}

/// The tables that an agent's calls gave, in order.
pub fn tables(calls: &[ToolRecord]) -> Vec<Table> {
    calls.iter().filter_map(|record| serde_json::from_value(record.output.data.clone()).ok()).collect()
}

/// Whether one of an agent's calls gave the rows of `truth`, in order. Columns besides do no harm.
pub fn found(calls: &[ToolRecord], truth: &Table) -> bool {
    tables(calls).iter().any(|table| {
        let mut pairs = table.rows.iter().zip(&truth.rows);
        table.rows.len() == truth.rows.len()
            && pairs.all(|(row, wanted)| wanted.iter().all(|cell| row.contains(cell)))
    })
}

/// A table's reading and its first rows, as text.
pub fn rows(table: &Table) -> String {
    let row = |row| {
        let cells = (0..table.columns.len()).filter_map(|column| table.display(row, column));
        cells.collect::<Vec<_>>().join(" | ")
    };
    let mut lines = vec![table.reading.clone()];
    lines.extend((0..table.rows.len().min(PREVIEW_ROWS)).map(row));
    match table.rows.len() {
        0 => lines.push("No rows.".to_owned()),
        count if count > PREVIEW_ROWS => lines.push(format!("... of {count} rows")),
        _ => {}
    }
    lines.join("\n")
}

/// Names tables `q1`, `q2` and so on, so that text can point at their cells.
pub fn numbered(tables: impl IntoIterator<Item = Table>) -> Vec<ResultTable> {
    (1..).zip(tables).map(|(number, table)| ResultTable::new(format!("q{number}"), table)).collect()
}
