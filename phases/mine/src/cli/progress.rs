//! The `check` and `watch` commands.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use mine::checks::{CAPSTONE, Outcome, Progress, Task, phase_name};
use mine::kit::Parts;

use super::say;

/// The end of a long conversation is where it went wrong.
const MOST_LINES: usize = 40;

/// Checks one phase or all of them, and explains the next task. Gives whether every task passed.
pub fn report(candidate: &Parts, only: Option<u8>, seed: u64) -> bool {
    let mut outcomes = Progress::of(candidate, only.unwrap_or(CAPSTONE), seed).outcomes;
    outcomes.retain(|(task, _)| only.is_none_or(|phase| task.phase == phase));
    for phase in outcomes.chunk_by(|one, other| one.0.phase == other.0.phase) {
        let marked = phase.iter().map(|(task, outcome)| match outcome {
            Outcome::Passed => format!("✓ {}", task.name),
            Outcome::NotStarted => format!("· {}", task.name),
            Outcome::Failed { .. } => format!("✗ {}", task.name),
        });
        say(format!("{:<9} {}", phase_name(phase[0].0.phase), marked.collect::<Vec<_>>().join("  ")));
    }
    let open: Vec<_> = outcomes.iter().filter(|(_, outcome)| *outcome != Outcome::Passed).collect();
    say(format!(
        "\n{} of {} tasks pass. To repeat these inputs, add `--seed {seed}`.",
        outcomes.len() - open.len(),
        outcomes.len()
    ));

    // A task under way comes first, then the phase last worked on and those after it. Phase 0 is optional.
    let started = outcomes.iter().filter(|(_, outcome)| *outcome != Outcome::NotStarted);
    let current = started.map(|(task, _)| task.phase).max().unwrap_or(1);
    match open.iter().min_by_key(|(task, outcome)| (*outcome == Outcome::NotStarted, task.phase < current)) {
        Some((task, outcome)) => explain(task, outcome),
        None => say(format!(
            "Try it: cargo run -p mine{}",
            only.map_or(String::new(), |it| format!(" -- --phase {}", argument(it)))
        )),
    }
    open.is_empty()
}

fn explain(task: &Task, outcome: &Outcome) {
    let phase = phase_name(task.phase);
    let place = format!("`{}` in phases/mine/src/yours/{phase}.rs", task.name);
    if let Outcome::Failed { scene, reason, conversation } = outcome {
        say(format!("\n{place} fails.\nScene: {scene}\n"));
        let skipped = conversation.len().saturating_sub(MOST_LINES);
        if skipped > 0 {
            say(format!("    ({skipped} earlier lines are left out)"));
        }
        conversation[skipped..]
            .iter()
            .flat_map(|entry| entry.lines())
            .for_each(|line| say(format!("    {line}")));
        say(format!("{}{reason}", if conversation.is_empty() { "" } else { "\n" }));
    } else {
        let chapter =
            if task.phase == CAPSTONE { "capstone.md".to_owned() } else { format!("{phase}/README.md") };
        say(format!("\nNext: write {place}. Its chapter is phases/{chapter}."));
    }
    say(format!("\nHint: {}", task.hint));
}

fn argument(phase: u8) -> String {
    phase_name(phase).trim_start_matches("phase").to_owned()
}

/// Has cargo build and run `check` after every change, always with the same seed, until it is interrupted.
pub fn watch(only: Option<u8>, seed: u64) -> anyhow::Result<bool> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut checked = None;
    loop {
        let changed = last_change(&package.join("src/yours"));
        if checked != Some(changed) {
            checked = Some(changed);
            if std::io::stdout().is_terminal() {
                let _ = write!(std::io::stdout(), "\x1b[2J\x1b[H");
            }
            say("Building...");
            cargo()
                .current_dir(package.join("../.."))
                .args(["run", "--quiet", "-p", "mine", "--", "check", "--seed", &seed.to_string()])
                .args(only.map(argument))
                .status()
                .context("cargo cannot be started")?;
            say("\nWatching phases/mine/src/yours. Press Ctrl-C to stop.");
        }
        std::thread::sleep(Duration::from_millis(300));
    }
}

/// Cargo without the variables that `cargo run` set for this program, which would make it rebuild dependencies.
fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    cargo
}

fn last_change(folder: &Path) -> Option<SystemTime> {
    let sources =
        folder.read_dir().ok()?.flatten().filter(|entry| entry.path().extension() == Some("rs".as_ref()));
    sources.filter_map(|entry| entry.metadata().ok()?.modified().ok()).max()
}
