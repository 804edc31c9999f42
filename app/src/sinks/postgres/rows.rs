//! Runs and evals as the rows of `schema.sql`.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use till_agent::EventKind;
use till_analyst::evals::EvalReport;

use crate::sinks::{EndedRun, ancestors};

/// One row for each run, from its latest ending: a statement cannot update a row twice.
pub(super) fn runs(runs: &[EndedRun]) -> Vec<Value> {
    let latest: BTreeMap<_, _> = runs.iter().map(|run| (&run.summary.id, &run.summary)).collect();
    let rows = latest.into_values().map(|run| {
        let totals = &run.totals;
        json!({
            "run_id": run.id, "kind": run.kind, "title": run.title, "model": run.model, "session": run.session,
            "status": run.status, "outcome": run.outcome, "started": run.started, "revisions": run.revisions,
            "elapsed_ms": totals.elapsed_ms, "model_calls": totals.model_calls, "tool_calls": totals.tool_calls,
            "input_tokens": totals.usage.prompt_tokens(), "cache_read_tokens": totals.usage.cache_read_tokens,
            "output_tokens": totals.usage.output_tokens, "cost_usd": totals.cost_usd,
        })
    });
    rows.collect()
}

pub(super) fn events(run: &EndedRun) -> impl Iterator<Item = Value> {
    run.events.iter().map(|event| {
        let mut data = json!(event.kind);
        let kind = data.as_object_mut().and_then(|fields| fields.remove("type"));
        json!({
            "run_id": event.run, "seq": event.seq, "time": event.time, "span": event.span, "agent": event.agent,
            "type": kind, "data": data,
        })
    })
}

/// One row for each start of an agent. It took over from the agent that called it, or else from the one that
/// finished last.
pub(super) fn handoffs(run: &EndedRun) -> Vec<Value> {
    let (mut rows, mut agents, mut finished_last) = (Vec::new(), HashMap::new(), None);
    for event in &run.events {
        let Some(agent) = event.agent.as_deref() else { continue };
        match &event.kind {
            EventKind::AgentStarted { prompt, .. } => {
                let caller = ancestors(&event.span).find_map(|path| agents.get(path).copied());
                rows.push(json!({
                    "run_id": event.run, "seq": event.seq, "time": event.time,
                    "from_agent": caller.or(finished_last), "to_agent": agent, "task": prompt,
                }));
                agents.insert(event.span.as_str(), agent);
            }
            EventKind::AgentFinished { .. } => finished_last = Some(agent),
            _ => {}
        }
    }
    rows
}

pub(super) fn eval(report: &EvalReport) -> Value {
    let eval = &report.summary;
    json!({
        "eval_id": eval.id, "started": eval.started, "golden": eval.golden, "model": eval.answered_by.label,
        "right_count": eval.score.right, "missed_count": eval.score.missed, "wrong_count": eval.score.wrong,
        "cost_usd": eval.metrics.cost_usd, "summary": eval,
    })
}

pub(super) fn scores(report: &EvalReport) -> Vec<Value> {
    let rows = report.cases.iter().map(|case| {
        json!({
            "eval_id": report.summary.id, "case_id": case.id, "repeat": case.repeat, "kind": case.kind,
            "question": case.question, "verdict": case.verdict, "reason": case.reason,
            "judge_passed": case.judge_passed, "trajectory": case.trajectory, "elapsed_ms": case.elapsed_ms,
            "cost_usd": case.cost_usd, "run_id": case.run_id,
        })
    });
    rows.collect()
}

/// PostgreSQL can store no NUL, which any user or model can send.
pub(super) fn storable(value: Value) -> Value {
    let text = |text: String| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text };
    match value {
        Value::String(string) => text(string).into(),
        Value::Array(items) => items.into_iter().map(storable).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (text(key), storable(value))).collect()
        }
        other => other,
    }
}
