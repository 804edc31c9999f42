//! The commands: chat with your agent, check it, and serve its tools.

mod cli;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use mine::checks::{CAPSTONE, Progress};
use mine::kit::Parts;

/// The agent that you build through the workbook. With no command, it chats.
#[derive(Parser)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    chat: Chat,
    /// A real model: ollama:ID, openai:ID, anthropic:ID or gemini:ID. Without one, a script plays its part
    #[arg(long, global = true, env = "TILL_MODEL", value_name = "SPEC")]
    model: Option<String>,
    /// Print every request and reply whole
    #[arg(long, global = true)]
    wire: bool,
    /// Use the reference solutions in the place of your code
    #[arg(long, global = true)]
    reference: bool,
    /// The seed of the checkers' inputs, to repeat a check
    #[arg(long, global = true)]
    seed: Option<u64>,
}

#[derive(Args)]
struct Chat {
    /// One question. Without it, questions are read until the input ends
    question: Option<String>,
    /// Chat with the agent of this phase, and not of the latest that you have worked on
    #[arg(long, value_parser = phase)]
    phase: Option<u8>,
    /// Chat with the capstone's librarian
    #[arg(long, conflicts_with_all = ["phase", "record"])]
    library: bool,
    /// Save a real model's replies to the question, for `replay`
    #[arg(long, value_name = "FILE", requires = "question")]
    record: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Show your progress, why the next task fails, and a hint
    Check {
        /// 0 to 9, or capstone
        #[arg(value_parser = phase)]
        phase: Option<u8>,
    },
    /// Check again whenever you save a file
    Watch {
        /// 0 to 9, or capstone
        #[arg(value_parser = phase)]
        phase: Option<u8>,
    },
    /// Run your agent on a real model's recorded replies, with no key
    Replay {
        /// A file from --record. Without one, the recording that comes with the workbook
        file: Option<PathBuf>,
    },
    /// Serve your query tool over MCP on stdin and stdout (phase 6)
    Mcp,
    /// Grade the analyst on your golden cases (phase 9)
    Eval,
}

fn phase(text: &str) -> Result<u8, String> {
    match (text, text.trim_start_matches("phase").parse()) {
        ("capstone", _) => Ok(CAPSTONE),
        (_, Ok(number @ 0..=9)) => Ok(number),
        _ => Err("give a number from 0 to 9, or capstone".to_owned()),
    }
}

fn main() -> ExitCode {
    // Most learners have no .env, and need none.
    let _ = dotenvy::from_path(".env");
    match run(Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("Error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Gives whether all went well.
fn run(options: Options) -> anyhow::Result<bool> {
    let seed = options.seed.unwrap_or_else(|| fastrand::u64(..100_000));
    let candidate = if options.reference { Parts::REFERENCE } else { Parts::YOURS };
    let progress = |last_phase: Option<u8>| match options.reference {
        true => Progress { parts: candidate, outcomes: Vec::new() },
        false => Progress::of(&candidate, last_phase.unwrap_or(CAPSTONE), seed),
    };
    let models = |parts: &Parts| cli::Models::choose(parts, options.model.as_deref(), options.wire);
    match options.command {
        Some(Command::Check { phase }) => Ok(cli::report(&candidate, phase, seed)),
        Some(Command::Watch { phase }) => cli::watch(phase, seed),
        Some(Command::Replay { file }) => cli::replay(&progress(None), file.as_deref(), options.wire),
        Some(Command::Mcp) => cli::serve_mcp(&progress(Some(6)).parts),
        Some(Command::Eval) => {
            let parts = progress(Some(9)).parts;
            Ok(cli::evaluate(&parts, &models(&parts)?))
        }
        None => {
            let Chat { question, phase, library, record } = options.chat;
            let progress = progress(phase);
            let latest =
                if options.reference { Some(CAPSTONE) } else { progress.passed().map(|it| it.phase).max() };
            let phase = if library { CAPSTONE } else { phase.or(latest).unwrap_or(1).max(1) };
            let models = models(&progress.parts)?;
            match (record, question) {
                (Some(file), Some(question)) => cli::record(&progress, models, phase, &question, &file),
                (_, question) => cli::Session::open(&progress, &models, phase, library)?.chat(question),
            }
        }
    }
}
