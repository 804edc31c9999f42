//! Stays with a run at the terminal: shows its stages, asks for approvals and passes Ctrl-C on.

use std::process::ExitCode;
use std::time::Duration;

use till_agent::{CancellationToken, Event, EventKind, StageStatus, TerminalApprover};
use till_analyst::{Answer, Controls, Progress};

use crate::context::Context;
use crate::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "While it runs")]
pub struct AttendFlags {
    /// Do not show the stages on stderr
    #[arg(long, short)]
    quiet: bool,
    /// Do not prompt for approvals; wait for `till runs approve` or the web app
    #[arg(long)]
    wait: bool,
    /// Deny a call that nobody has decided on after this long
    #[arg(long, env = "TILL_APPROVAL_TIMEOUT", value_name = "SECONDS", default_value_t = 600)]
    approval_timeout: u32,
}

impl AttendFlags {
    /// Runs `work` to its answer, with approvals put to stdin.
    pub async fn attend<F: Future>(&self, work: impl FnOnce(Controls) -> F) -> F::Output {
        let (quiet, wait) = (self.quiet, self.wait);
        let stop = CancellationToken::new();
        let controls = Controls::default()
            .cancel_token(stop.clone())
            .approval_timeout(Duration::from_secs(self.approval_timeout.into()))
            .on_event(move |event| show(event, quiet, wait));
        let controls =
            if wait { controls.wait_for_decision() } else { controls.approver(TerminalApprover::stdin()) };
        tokio::select! {
            // First, so that Ctrl-C is already caught when the run begins.
            biased;
            never = stop_on_ctrl_c(stop) => match never {},
            output = work(controls) => output,
        }
    }
}

pub async fn stop_on_ctrl_c(stop: CancellationToken) -> std::convert::Infallible {
    while tokio::signal::ctrl_c().await.is_ok() {
        if stop.is_cancelled() {
            std::process::exit(130);
        }
        terminal::eprint("\nStopping, and keeping what is checked. Ctrl-C again quits at once.");
        stop.cancel();
    }
    std::future::pending().await
}

fn show(event: &Event, quiet: bool, wait: bool) {
    if let Some(progress) = Progress::of(event).filter(|_| !quiet) {
        let mark = match progress.status {
            StageStatus::Started => '…',
            StageStatus::Done => '✓',
            StageStatus::Failed => '✗',
            StageStatus::Skipped => '-',
        };
        let text = terminal::excerpt(&progress.text, 160);
        terminal::eprint(format!("{mark} {:<11} {text}", progress.stage.name()));
    }
    if let (EventKind::ApprovalRequested { request }, true) = (&event.kind, wait) {
        terminal::eprint(super::runs::how_to_settle(&event.run, request));
    }
}

/// Prints an answer in the chosen format, and gives the exit status that belongs to it.
pub fn report(answer: &Answer, context: &Context) -> anyhow::Result<ExitCode> {
    if context.json {
        terminal::print_json(answer)?;
    } else {
        terminal::print_answer(answer);
    }
    Ok(if answer.outcome.is_result() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
