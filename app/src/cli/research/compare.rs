//! `till research compare`.

use std::process::ExitCode;

use serde_json::json;
use till_agent::CancellationToken;
use till_research::{Mode, Report};

use super::{Flags, announce, status, until_ctrl_c, with_path};
use crate::context::Context;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// What the reports are about
    topic: Vec<String>,
    /// The modes to run, one after another, each with the whole budget [default: all five]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    modes: Vec<Mode>,
}

pub async fn run(args: Args, flags: &Flags, context: &Context) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(flags.demo || !args.topic.is_empty(), "Give a topic to compare the modes on, or --demo.");
    anyhow::ensure!(
        flags.demo || flags.model != crate::settings::ModelChoice::Rules,
        "The modes differ only in how models work, so a comparison needs --model SPEC, or --demo."
    );
    let modes = if args.modes.is_empty() { Mode::ALL } else { &args.modes };
    let (research, stop, id) =
        (flags.research(context)?, CancellationToken::new(), crate::research::comparison_id());
    let (mut reports, mut documents, mut are_saved) = (Vec::new(), Vec::new(), true);
    for &mode in modes.iter().take_while(|_| !stop.is_cancelled()) {
        let assignment = flags.assignment(&args.topic, mode)?;
        terminal::eprint(format!("\nMode {mode}"));
        let running = research.start(assignment, |run| flags.attend(run, &stop, context).session(&id))?;
        let report = until_ctrl_c(&stop, running.report()).await;
        let saved = flags.save(&report, context);
        are_saved &= announce(&saved);
        documents.push(with_path(&report, saved.ok().flatten().as_ref()));
        report.message.iter().for_each(terminal::eprint);
        reports.push(report);
    }

    if context.json {
        terminal::print_json(&json!({ "comparison": id, "reports": documents }))?;
    } else {
        let header = ["mode", "outcome", "words", "sources", "turns", "cost", "time"];
        terminal::print(format!("\n{}", terminal::table(&header, &[2, 3, 4, 5, 6], reports.iter().map(row))));
        terminal::print(format!(
            "Run by {}. The web app charts it at /research/compare/{id}",
            research.author()
        ));
    }
    Ok(status(
        are_saved && reports.len() == modes.len() && reports.iter().all(|report| report.outcome.is_result()),
    ))
}

fn row(report: &Report) -> Vec<String> {
    vec![
        report.mode.to_string(),
        report.outcome.label().to_owned(),
        report.words.to_string(),
        report.sources.len().to_string(),
        report.turns.to_string(),
        crate::format::cost(report.cost_usd),
        crate::format::duration((report.elapsed_seconds * 1e3) as u64),
    ]
}
