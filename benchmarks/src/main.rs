//! Till's side of the benchmarks that run inside one process. `run.py` starts this and reads its JSON.

use std::time::Instant;

use anyhow::{bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use till_agent::providers::{PriceTable, ProviderSettings, Providers};
use till_agent::{Agent, Run, Tool, ToolOutput, ToolSpec, TraceStore};
use till_analyses::{Analysis, analyze};
use till_retail::Query;
use till_retail::store::Store;

#[derive(Deserialize)]
struct Case {
    id: String,
    queries: Vec<Query>,
}

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let result = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["queries", data, cases, repeats] => time_queries(data, cases, repeats.parse()?)?,
        ["analysis", data, request, repeats] => time_analysis(data, request, repeats.parse()?)?,
        ["loop", url, repeats] => time_loop(url, repeats.parse()?)?,
        _ => bail!(
            "give `queries DATA CASES REPEATS`, `analysis DATA JSON REPEATS` or `loop URL REPEATS`, or run benchmarks/run.py"
        ),
    };
    println!("{result}");
    Ok(())
}

/// Each case's times in seconds, and its rows. The engine has no result cache.
fn time_queries(data: &str, cases: &str, repeats: usize) -> anyhow::Result<Value> {
    let data = Store::open(data).load_selected()?;
    let mut results = Map::new();
    for line in std::fs::read_to_string(cases)?.lines() {
        let case: Case = serde_json::from_str(line)?;
        let (mut seconds, mut tables) = (Vec::new(), Vec::new());
        for _ in 0..repeats {
            let started = Instant::now();
            tables = case.queries.iter().map(|query| data.query(query)).collect::<Result<_, _>>()?;
            seconds.push(started.elapsed().as_secs_f64());
        }
        let rows: Vec<_> = tables.into_iter().flat_map(|table| table.rows).collect();
        results.insert(case.id, json!({ "seconds": seconds, "rows": rows }));
    }
    Ok(results.into())
}

/// An analysis's times in seconds, and the rows of its tables.
fn time_analysis(data: &str, request: &str, repeats: usize) -> anyhow::Result<Value> {
    let data = Store::open(data).load_selected()?;
    let request: Analysis = serde_json::from_str(request)?;
    let (mut seconds, mut tables) = (Vec::new(), Vec::new());
    for _ in 0..repeats {
        let started = Instant::now();
        tables = analyze(&data, &request)?.tables;
        seconds.push(started.elapsed().as_secs_f64());
    }
    let rows: Vec<_> = tables.into_iter().flat_map(|table| table.rows).collect();
    Ok(json!({ "seconds": seconds, "rows": rows }))
}

/// The seconds of each whole run against the mock at `url`, with its trace written to disk.
#[tokio::main]
async fn time_loop(url: &str, repeats: usize) -> anyhow::Result<Value> {
    let settings = ProviderSettings::from_lookup(|name| (name == "OPENAI_BASE_URL").then(|| url.to_owned()))?;
    let model = Providers::new(settings, PriceTable::embedded()).model(&"openai:mock".parse()?)?;
    let schema = json!({ "type": "object", "properties": { "n": { "type": "integer" } }, "required": ["n"] });
    let echo = Tool::dynamic(ToolSpec::new("echo", "Gives n back.", schema), |arguments, _| async move {
        ToolOutput::json(&arguments["n"])
    });
    let agent = Agent::new("Echo", model).tool(echo);
    let folder = tempfile::tempdir()?;
    let store = TraceStore::new(folder.path());

    let mut seconds = Vec::new();
    for _ in 0..repeats {
        let started = Instant::now();
        let run = Run::builder("benchmark", "Echo").store(&store).start()?;
        let answer = agent.run(run.span(), "Echo.").await.outcome?;
        run.finish("answered", Value::Null)?;
        seconds.push(started.elapsed().as_secs_f64());
        ensure!(answer == "done", "the mock's last word was {answer:?}");
    }
    Ok(seconds.into())
}
