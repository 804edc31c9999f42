//! `till analyze`.

use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use till_analyses::{Analysis, Direction, Kind};
use till_analyst::{Ask, Settings};
use till_retail::{Dimension, Filter, Metric, Period};

use super::attend::AttendFlags;
use super::csv::CsvFlag;
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    /// Which analysis to run
    #[arg(value_parser = kinds())]
    kind: Kind,
    /// Such as 2011-04, 2011-Q3 or last_month; for customer-value and forecast, the history to fit
    #[arg(long)]
    period: Option<Period>,
    /// The period to compare with; by default the one before
    #[arg(long, value_name = "PERIOD")]
    against: Option<Period>,
    /// Keep only some lines: country=France, country!=UK, customer=14646, or product~mug for words in a name.
    /// Put a semicolon between several values
    #[arg(long = "filter", value_name = "DIMENSION=VALUE", value_parser = filter)]
    filters: Vec<Filter>,
    /// What to measure; by default revenue
    #[arg(long)]
    metric: Option<Metric>,
    /// The imported column that the metric column_total reads
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The groups to study, or the day, week or month of an overview or forecast
    #[arg(long, value_name = "DIMENSION")]
    by: Option<String>,
    /// How many days ahead; for product-review, how many back
    #[arg(long, value_name = "N", group = "length")]
    days: Option<u32>,
    /// The same in months
    #[arg(long, value_name = "N", group = "length")]
    months: Option<u32>,
    /// The period to forecast; by default next month
    #[arg(long, value_name = "PERIOD", group = "length")]
    target: Option<Period>,
    /// How many rows each list shows
    #[arg(long, value_name = "N")]
    top: Option<u32>,
    /// What you believe happened, for explain-change to test
    #[arg(long, value_parser = ["rose", "fell"])]
    premise: Option<String>,
    /// Make the result a turn of this conversation, so that questions can follow it up
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    csv: CsvFlag,
    #[command(flatten)]
    attend: AttendFlags,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    let names = Kind::ALL.iter().map(|kind| PossibleValue::new(kind.name()).help(kind.title()));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Kind>())
}

fn filter(text: &str) -> Result<Filter, &'static str> {
    let at = text.find(['=', '~']).ok_or("write DIMENSION=VALUE, DIMENSION!=VALUE or product~WORDS")?;
    let (name, values) =
        (text[..at].trim(), text[at + 1..].split(';').map(str::trim).filter(|it| !it.is_empty()));
    let op =
        if text[at..].starts_with('~') { till_retail::FilterOp::NameHas } else { till_retail::FilterOp::Is };
    let filter = Filter::new(name.trim_end_matches('!').into(), op, values);
    Ok(if name.ends_with('!') { filter.complement() } else { filter })
}

pub async fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    args.csv.check(context)?;
    let mut analysis = Analysis::new(args.kind);
    (analysis.period, analysis.against, analysis.target) = (args.period, args.against, args.target);
    (analysis.filters, analysis.metric, analysis.column) = (args.filters, args.metric, args.column);
    (analysis.days, analysis.months, analysis.top) = (args.days, args.months, args.top);
    analysis.by = args.by.map(Dimension::from);
    analysis.premise = args.premise.map(|it| if it == "rose" { Direction::Rose } else { Direction::Fell });
    let ask = args.session.into_iter().fold(Ask::analysis(analysis), Ask::session);

    // The row limit guards against an agent's choices, and here the person wrote the request.
    let mut settings = Settings::default();
    settings.limits.row_limit = u32::MAX as usize;
    let analyst = context.analyst().await?.with_settings(settings);
    let answer = args.attend.attend(|controls| analyst.ask(ask.controls(controls))).await;
    args.csv.report(&answer, analyst.dataset(), context).await
}
