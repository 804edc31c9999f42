//! `till query`.

use std::process::ExitCode;

use anyhow::Context as _;
use till_analyst::{Ask, Settings};
use till_retail::Query;

use super::attend::AttendFlags;
use super::csv::CsvFlag;
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    /// The Query, such as '{"metrics":["revenue"],"by":["country"],"top":5}'; - reads it from stdin
    #[arg(value_name = "JSON")]
    query: String,
    /// Make the result a turn of this conversation, so that questions can follow it up
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Cut the result to this many rows; by default it is whole
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    row_limit: Option<u32>,
    #[command(flatten)]
    csv: CsvFlag,
    #[command(flatten)]
    attend: AttendFlags,
}

pub async fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    args.csv.check(context)?;
    let text = match args.query.as_str() {
        "-" => std::io::read_to_string(std::io::stdin()).context("Cannot read the Query from stdin")?,
        _ => args.query,
    };
    let mut ask = Ask::query(Query::from_json(&text)?);
    if let Some(session) = args.session {
        ask = ask.session(session);
    }
    // The row limit guards against an agent's choices, and here the person wrote the query.
    let mut settings = Settings::default();
    settings.limits.row_limit = args.row_limit.unwrap_or(u32::MAX) as usize;
    let analyst = context.analyst().await?.with_settings(settings);
    let answer = args.attend.attend(|controls| analyst.ask(ask.controls(controls))).await;
    args.csv.report(&answer, analyst.dataset(), context).await
}
