//! Measures the loop's own time per turn, and the first page of history at two sizes.
//!
//! `cargo run -p till-agent --example overhead`

use std::error::Error;
use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::{Value, json};
use till_agent::{
    Agent, Model, ModelError, OnDelta, Reply, Request, Run, RunFilter, Tool, ToolOutput, ToolSpec, TraceStore,
};

const TURNS: u32 = 10;
const REPEATS: usize = 101;

/// A script that, unlike `ScriptedModel`, keeps no copy of its requests.
struct InstantScript;

#[async_trait]
impl Model for InstantScript {
    fn name(&self) -> &str {
        "instant"
    }

    fn is_scripted(&self) -> bool {
        true
    }

    async fn complete(&self, request: &Request, _on_delta: OnDelta<'_>) -> Result<Reply, ModelError> {
        let turn = request.turn();
        Ok(if turn + 1 < TURNS as usize {
            Reply::call("echo", json!({"n": turn}))
        } else {
            Reply::text("done")
        })
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let store = TraceStore::new(folder.path());
    let spec =
        ToolSpec { name: "echo".into(), description: "Echoes.".into(), schema: json!({"type": "object"}) };
    let echo = Tool::dynamic(spec, |arguments, _| async move { ToolOutput::json(&arguments) });
    let agent = Agent::new("Echo", Arc::new(InstantScript)).tool(echo);

    let mut times = Vec::new();
    for _ in 0..REPEATS {
        let started = Instant::now();
        let run = Run::builder("benchmark", "Echo").store(&store).start()?;
        agent.run(run.span(), "Echo.").await.outcome?;
        run.finish("answered", Value::Null)?;
        times.push(started.elapsed() / TURNS);
    }
    println!("one turn, with its trace on disk: {:.0?}", median(times));

    let index = folder.path().join("traces.jsonl");
    let line = fs::read_to_string(&index)?.split_inclusive('\n').next().unwrap_or_default().to_owned();
    for runs in [1_000, 100_000] {
        fs::write(&index, line.repeat(runs))?;
        let mut times = Vec::new();
        for _ in 0..REPEATS {
            let started = Instant::now();
            store.list(&RunFilter::default())?;
            times.push(started.elapsed());
        }
        println!("the first page of {runs} runs: {:.2?}", median(times));
    }
    Ok(())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
