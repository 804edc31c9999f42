//! `till data`: import, fetch, list, select and remove data sets.

mod fetch;
mod flags;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use till_retail::import::{self, Options, Progress, Report};
use till_retail::store::{self, Store};

use self::flags::ImportFlags;
use crate::context::Context;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Import files as one data set, and select it
    ///
    /// Reads CSV, TSV, space-aligned text, xlsx, xls, ods, Parquet and JSON Lines, plain, zipped or gzipped.
    /// The options are needed only where a refusal names them.
    Import {
        /// Files of order lines, oldest first
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        flags: Box<ImportFlags>,
    },
    /// Download and import UCI Online Retail II (45 MB)
    Fetch(fetch::Args),
    /// List the data sets
    List,
    /// Show the report of a data set's import
    Show {
        /// The data set [default: the selected one]
        name: Option<String>,
    },
    /// Select the data set that questions go to
    Use {
        /// Its name, or "sample"
        name: String,
    },
    /// Delete a data set; the files that it came from are untouched
    Remove {
        /// Its name
        name: String,
    },
}

/// A report as `import`, `fetch` and `show` print it.
#[derive(Serialize)]
struct Account {
    #[serde(flatten)]
    report: Report,
    rejects_file: Option<PathBuf>,
}

pub async fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let store = Store::open(context.home.join("data"));
    match args.command {
        Command::Import { files, flags } => {
            import_files(files, flags.into_options(), &store, context).await?
        }
        Command::Fetch(args) => {
            let download = fetch::download(&args).await?;
            let mut options = Options::default();
            options.name = Some(fetch::NAME.to_owned());
            import_files(vec![download.file.clone()], options, &store, context).await?;
            terminal::eprint(fetch::CREDIT);
        }
        Command::List if context.json => {
            let list =
                json!({ "home": context.home, "selected": store.selected()?, "data_sets": store.list()? });
            terminal::print_json(&list)?;
        }
        Command::List => terminal::print(summary::list(&context.home, &store.list()?)),
        Command::Show { name } => {
            show(store.report(&name.map_or_else(|| store.selected(), Ok)?)?, &store, context)?;
        }
        Command::Use { name } => {
            store.select(&name)?;
            confirm(format!("Questions now go to {name}."), &store, context)?;
        }
        Command::Remove { name } => {
            store.remove(&name)?;
            confirm(format!("Removed {name}. Questions go to {}.", store.selected()?), &store, context)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn import_files(
    files: Vec<PathBuf>,
    options: Options,
    store: &Store,
    context: &Context,
) -> anyhow::Result<()> {
    options.name.as_deref().map(store::check_name).transpose()?;
    // A third-party reader may panic on a damaged file. The import reports that as an error, which is enough.
    std::panic::set_hook(Box::new(|panic| tracing::debug!("{panic}")));
    let target = store.clone();
    let work = move || {
        let bar = progress_bar(100, "{spinner} {wide_msg} {bar:24} {elapsed}");
        let imported = import::import(&files, &options, &|progress| advance(&bar, progress))?;
        let replaces = target.contains(&imported.report.name);
        bar.set_message("Saving");
        anyhow::Ok((target.save(imported)?, replaces))
    };
    let (report, replaced) = tokio::task::spawn_blocking(work).await??;
    if !context.json {
        let name = &report.name;
        let instead = if replaced { ", in place of the earlier data set of that name," } else { "" };
        terminal::print(format!("Imported {name}{instead} and selected it.\n"));
    }
    show(report, store, context)
}

fn show(report: Report, store: &Store, context: &Context) -> anyhow::Result<()> {
    let account = Account { rejects_file: store.rejects(&report.name), report };
    if context.json {
        return terminal::print_json(&account);
    }
    terminal::print(summary::report(&account.report, account.rejects_file.as_deref()));
    Ok(())
}

fn confirm(message: String, store: &Store, context: &Context) -> anyhow::Result<()> {
    if context.json {
        return terminal::print_json(&json!({ "selected": store.selected()? }));
    }
    terminal::print(message);
    Ok(())
}

/// A bar on stderr that shows only at a terminal, and clears itself when it is dropped.
fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

fn advance(bar: &ProgressBar, progress: Progress<'_>) {
    bar.set_position(progress.percent().into());
    bar.set_message(progress.to_string().replace(char::is_control, ""));
}
