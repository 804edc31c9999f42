//! A run's trace and its cost, both read from its events.

use till_agent::{EventKind, Run, Totals, Verdict};

use crate::page::{WIDTH, heading, line, say, wrap};

/// The model label of a run that plays a script.
pub(crate) const SCRIPT: &str = "a script, not a language model";
/// Where an event's text begins, after its time and its agent.
const INDENT: usize = 24;

/// Prints what happened in `run`, in order, and what each agent cost.
pub fn trace(run: &Run) {
    heading("Trace");
    let events = run.events();
    let Some(first) = events.first() else { return };
    for event in &events {
        if let Some(text) = describe(&event.kind) {
            let (ms, agent) = ((event.time - first.time).num_milliseconds(), event.agent.as_deref());
            let text = wrap(&text, WIDTH - INDENT).join(&format!("\n{:INDENT$}", ""));
            line(&format!("  {ms:>6} ms  {:<10} {text}", agent.unwrap_or_default()));
        }
    }
    line("");
    let totals = run.totals();
    let agents = totals.agents.iter().map(|agent| (agent.agent.as_str(), &agent.totals));
    for (name, used) in agents.chain([("All", &totals.total)]) {
        let (read, written, cost) = (used.usage.prompt_tokens(), used.usage.output_tokens, cost(run, used));
        line(&format!(
            "  {name:<11} model calls {:>2}   tokens in {read:>6}, out {written:>5}   {cost}",
            used.model_calls
        ));
    }
    if is_scripted(run) {
        say("Nothing was billed. The script's tokens are estimates, priced at $1 and $5 a million.");
    }
}

/// What a part of `run` cost. A script is stored as free, and shown at what a small model might have charged.
pub fn cost(run: &Run, used: &Totals) -> String {
    let imagined = (used.usage.prompt_tokens() + 5 * used.usage.output_tokens) as f64 / 1e6;
    dollars(if is_scripted(run) { Some(imagined) } else { used.cost_usd })
}

fn is_scripted(run: &Run) -> bool {
    run.events()
        .first()
        .is_some_and(|it| matches!(&it.kind, EventKind::RunStarted { model, .. } if model == SCRIPT))
}

/// A cost. Where a model has no price it is unknown, not zero.
pub fn dollars(cost: Option<f64>) -> String {
    cost.map_or("cost unknown".to_owned(), |usd| format!("${usd:.4}"))
}

fn describe(kind: &EventKind) -> Option<String> {
    Some(match kind {
        EventKind::ModelFinished { reply, .. } if reply.message.tool_calls.is_empty() => {
            format!("says {}", reply.message.text)
        }
        // A space between the fields lets a long call wrap.
        EventKind::ToolCalled { call } => {
            format!("calls {} {}", call.name, call.arguments).replace(",\"", ", \"")
        }
        EventKind::ToolFinished { record, .. } => format!("gets {}", record.output.content),
        EventKind::GateJudged { verdict: Verdict::Ask(reason), .. } => format!("must wait: {reason}"),
        EventKind::ApprovalDecided { decision, .. } => format!("is told {decision:?}"),
        EventKind::ModelFailed { error, .. } => format!("fails: {error}"),
        EventKind::Note { text } => text.clone(),
        _ => return None,
    })
}
