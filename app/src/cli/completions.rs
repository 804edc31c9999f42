//! `till completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::Cli;
use crate::context::Context;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    // Into a buffer, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "till", &mut script);
    let script = String::from_utf8(script)?;
    if context.json {
        terminal::print_json(&json!({ "shell": args.shell.to_string(), "script": script }))?;
    } else {
        terminal::print(script.trim_end());
    }
    Ok(ExitCode::SUCCESS)
}
