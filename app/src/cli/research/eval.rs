//! `till research eval`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use serde_json::json;
use till_agent::CancellationToken;
use till_research::golden::{CaseScore, Evaluation};
use till_research::{Mode, demo};

use super::{Flags, status, until_ctrl_c};
use crate::context::Context;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The mode to score
    #[arg(long, default_value = "supervised")]
    mode: Mode,
    /// Save the scores as JSON, to serve as a baseline
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Exit 1 if a score is below this file's
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How far below, as a fraction of the baseline's score
    #[arg(long, default_value_t = 0.05, value_parser = parse_fraction)]
    tolerance: f64,
}

fn parse_fraction(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|fraction| (0.0..=1.0).contains(fraction))
        .ok_or("give a fraction from 0 to 1, such as 0.05")
}

pub async fn run(args: Args, flags: &Flags, context: &Context) -> anyhow::Result<ExitCode> {
    let read = |path: &PathBuf| {
        let text = fs::read_to_string(path).with_context(|| format!("Cannot read {}", path.display()))?;
        let baseline = Evaluation::parse(&text)?;
        let (before, now) = (baseline.mode, args.mode);
        anyhow::ensure!(
            before == now,
            "The baseline is of {before} mode, and this run would be of {now} mode. Add --mode {before}, or save \
             a baseline of {now} mode with --out."
        );
        anyhow::Ok(baseline)
    };
    let baseline = args.baseline.as_ref().map(read).transpose()?;
    let models = if flags.demo { None } else { flags.sources.models(&flags.model, &context.providers()?)? };
    let research = match models {
        Some(models) => demo::with_models(models)?.crew(crate::research::crew(context)?),
        None => demo::research()?,
    };

    let (research, stop) = (flags.limits.apply(research), CancellationToken::new());
    let show = |case: &CaseScore| {
        let scores = case.scores.named().map(|(name, score)| format!("{name} {score:.2}")).join(", ");
        if !flags.quiet && !stop.is_cancelled() {
            terminal::eprint(format!("{:<20} {:<14} {scores}", case.id, case.outcome.label()));
        }
    };
    let evaluation = Evaluation::run(&research, args.mode, |run| run.cancel_token(stop.clone()), show);
    let evaluation = until_ctrl_c(&stop, evaluation).await?;
    anyhow::ensure!(!stop.is_cancelled(), "Stopped before the last question, so there are no scores.");

    let regressions =
        baseline.map(|baseline| evaluation.regressions(&baseline, args.tolerance)).unwrap_or_default();
    if let Some(path) = &args.out {
        let text = serde_json::to_string_pretty(&evaluation)? + "\n";
        fs::write(path, text).with_context(|| format!("Cannot write {}", path.display()))?;
    }
    if context.json {
        let mut document = json!(evaluation);
        document["regressions"] = json!(regressions);
        terminal::print_json(&document)?;
    } else {
        let rows =
            evaluation.scores.named().map(|(name, score)| vec![name.to_owned(), format!("{score:.3}")]);
        terminal::print(terminal::table(&["score", "mean"], &[1], rows));
        terminal::print(format!(
            "{} questions in {} mode, by {}.",
            evaluation.cases.len(),
            evaluation.mode,
            evaluation.author
        ));
        regressions.iter().for_each(|regression| terminal::print(format!("Regression: {regression}")));
    }
    Ok(status(regressions.is_empty()))
}
