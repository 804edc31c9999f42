//! A run's events as lines of text, each under the agent that it belongs to.

use till_agent::{Decision, Event, EventKind, Reply, StageStatus, Verdict};

use super::excerpt;
use crate::format::duration;

const BRIEF: usize = 140;

/// One entry for each event worth reading. Unless `full`, each is cut to a line and instructions are left out.
pub fn transcript(events: &[Event], full: bool) -> Vec<String> {
    let Some(first) = events.first() else { return Vec::new() };
    let width = events.iter().filter_map(|event| Some(event.agent.as_ref()?.chars().count())).max();
    let width = width.unwrap_or(0).min(24);
    let entry = |event: &Event| {
        let text = describe(&event.kind, full)?;
        let text = if full { text.trim_end().replace('\n', "\n    ") } else { excerpt(&text, BRIEF) };
        let seconds = (event.time - first.time).as_seconds_f64();
        Some(format!("{seconds:>7.2}s  {:<width$}  {text}", event.agent.as_deref().unwrap_or("")))
    };
    events.iter().filter_map(entry).collect()
}

fn describe(kind: &EventKind, full: bool) -> Option<String> {
    Some(match kind {
        EventKind::RunResumed => "resumed".to_owned(),
        EventKind::RunFinished { outcome, .. } => format!("finished: {outcome}"),
        EventKind::AgentStarted { prompt, .. } => format!("task: {prompt}"),
        EventKind::AgentFinished { stop: Some(stop) } | EventKind::Stopped { stop } => {
            format!("stopped: {stop}")
        }
        EventKind::ModelStarted { prompt, .. } if full => {
            format!("instructions: {}", prompt.setup.as_ref()?.system)
        }
        EventKind::ModelRetried { error, wait_ms } => format!("retrying in {}: {error}", duration(*wait_ms)),
        EventKind::ModelFailed { error, .. } => format!("model failed: {error}"),
        EventKind::ModelFinished { reply, elapsed_ms } => describe_reply(reply, *elapsed_ms),
        EventKind::ToolCalled { call } => format!("calls {} {}", call.name, call.arguments),
        EventKind::GateJudged { tool, verdict: Verdict::Deny(reason) } => {
            format!("gate denies {tool}: {reason}")
        }
        EventKind::ApprovalRequested { request } => {
            format!("waits for approval {}: {}", request.id, request.reason)
        }
        EventKind::ApprovalDecided { id, decision } => match decision {
            Decision::Approve => format!("{id} approved"),
            Decision::Deny { reason } => format!("{id} denied: {reason}"),
            Decision::Edit { arguments } => format!("{id} edited to {arguments}"),
        },
        EventKind::ToolFinished { record, .. } => {
            let verb = if record.is_ok() { "gives" } else { "fails" };
            format!("{} {verb}: {}", record.call.name, record.output.content)
        }
        EventKind::Stage { name, status, summary, .. } => match status {
            StageStatus::Started => return None,
            StageStatus::Done => format!("{name}: {summary}"),
            StageStatus::Failed => format!("{name} failed: {summary}"),
            StageStatus::Skipped => format!("{name} skipped: {summary}"),
        },
        EventKind::Note { text } => format!("note: {text}"),
        _ => return None,
    })
}

fn describe_reply(reply: &Reply, elapsed_ms: u64) -> String {
    let after = duration(elapsed_ms);
    match reply.message.text.trim() {
        "" => format!("model replies after {after}"),
        text => format!("model writes, unchecked, after {after}: {text}"),
    }
}
