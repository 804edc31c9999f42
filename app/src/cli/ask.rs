//! `till ask`.

use std::process::ExitCode;

use serde_json::json;
use till_analyst::{AnswerUsage, Ask, Outcome};

use super::attend::AttendFlags;
use super::csv::CsvFlag;
use crate::context::Context;
use crate::settings::AgentFlags;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The question, such as "Top 5 countries by revenue in 2010"
    #[arg(required = true)]
    question: Vec<String>,
    /// Continue the conversation of this name, so that follow-ups work
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    csv: CsvFlag,
    #[command(flatten)]
    agents: AgentFlags,
    #[command(flatten)]
    attend: AttendFlags,
}

pub async fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    args.csv.check(context)?;
    let analyst = match args.agents.analyst(context).await {
        Ok(analyst) => analyst,
        Err(error) if context.json => return report_setup_failure(&error),
        Err(error) => return Err(error),
    };
    let mut ask = Ask::question(args.question.join(" "));
    if let Some(session) = args.session {
        ask = ask.session(session);
    }
    let answer = args.attend.attend(|controls| analyst.ask(ask.controls(controls))).await;
    args.csv.report(&answer, analyst.dataset(), context).await
}

/// Scripts get the shape of an answer even where a missing key or a damaged data set left no run.
fn report_setup_failure(error: &anyhow::Error) -> anyhow::Result<ExitCode> {
    terminal::print_error(error, false);
    terminal::print_json(&json!({
        "run_id": "", "outcome": Outcome::Failed, "answer": terminal::explain(error),
        "notes": [], "tables": [], "receipts": [], "citations": [], "usage": AnswerUsage::default(),
    }))?;
    Ok(ExitCode::FAILURE)
}
