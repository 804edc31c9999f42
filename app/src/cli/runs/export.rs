//! `till runs export`.

use std::process::ExitCode;

use futures::future::join_all;
use serde_json::json;

use crate::context::Context;
use crate::format::counted;
use crate::sinks::{Sink, SinkError};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Send the whole history again, such as after the database was emptied
    #[arg(long)]
    all: bool,
}

pub async fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let sinks = Sink::all_from_env(context);
    anyhow::ensure!(
        !sinks.is_empty(),
        "There is nowhere to export to. Set OTEL_EXPORTER_OTLP_ENDPOINT or TILL_DATABASE_URL."
    );
    let exports = sinks.into_iter().map(|sink| async move {
        let sink = sink?;
        let sent = if args.all { sink.send_all().await } else { sink.catch_up().await }?;
        Ok::<_, SinkError>((sink.to_string(), sent))
    });

    let (mut done, mut errors) = (Vec::new(), Vec::new());
    for export in join_all(exports).await {
        match export {
            Ok((sink, sent)) => {
                if !context.json {
                    let evals = (sent.evals > 0).then(|| format!(" and {}", counted(sent.evals, "eval")));
                    let runs = counted(sent.runs, "run");
                    terminal::print(format!("Sent {runs}{} to {sink}.", evals.unwrap_or_default()));
                }
                errors.extend(sent.skipped);
                done.push(json!({ "sink": sink, "runs": sent.runs, "evals": sent.evals }));
            }
            Err(error) => errors.push(error.to_string()),
        }
    }
    errors.iter().for_each(terminal::eprint);
    if context.json {
        terminal::print_json(&json!({ "sent": done, "errors": errors }))?;
    }
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
