//! Tokens, cost and time, worked out from events. Nothing keeps a second tally.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::{Event, EventKind, ModelError, Usage};

/// What a run, or one agent in it, used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Totals {
    /// Requests sent to a model. A replay sends none.
    pub model_calls: u64,
    /// Tool calls, whether they ran or not.
    pub tool_calls: u64,
    /// The tokens that servers reported.
    pub usage: Usage,
    /// Whether a call reported no usage or broke off, so that more may have been used.
    pub usage_incomplete: bool,
    /// US dollars; `None` if the cost of any reply is unknown.
    pub cost_usd: Option<f64>,
    /// Time at work. A run's leaves out waits for approval and the gap before a resume.
    pub elapsed_ms: u64,
    /// The known part of the cost, which still counts against the budget of a resumed run.
    #[serde(skip)]
    pub(crate) priced_usd: f64,
}

impl Default for Totals {
    fn default() -> Self {
        Self {
            model_calls: 0,
            tool_calls: 0,
            usage: Usage::default(),
            usage_incomplete: false,
            cost_usd: Some(0.0),
            elapsed_ms: 0,
            priced_usd: 0.0,
        }
    }
}

/// The totals of all agents of one name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentTotals {
    /// The name; `run` for calls made outside any agent.
    pub agent: String,
    /// The label of the model that it called first, if it called one.
    pub model: Option<String>,
    /// What it used itself; a sub-agent's calls count under the sub-agent.
    pub totals: Totals,
}

/// A run's totals, and how they split between its agents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunTotals {
    /// The whole run.
    pub total: Totals,
    /// The agents, in order of appearance. Calls, tokens and cost add up to the total; times overlap.
    pub agents: Vec<AgentTotals>,
}

impl RunTotals {
    /// The totals of one run's events.
    pub fn of(events: &[Event]) -> Self {
        let is_replay = is_replay(events);
        let mut by_agent: Vec<(&str, Vec<&Event>)> = Vec::new();
        for event in events {
            let is_call = is_part_of_call(&event.kind);
            let Some(agent) = event.agent.as_deref().or(is_call.then_some("run")) else { continue };
            match by_agent.iter_mut().find(|(name, _)| *name == agent) {
                Some((_, own)) => own.push(event),
                None => by_agent.push((agent, vec![event])),
            }
        }
        let agents = by_agent.into_iter().map(|(agent, own)| AgentTotals {
            agent: agent.to_owned(),
            model: own.iter().find_map(|event| match &event.kind {
                EventKind::ModelStarted { model, .. } => Some(model.clone()),
                _ => None,
            }),
            totals: Totals { elapsed_ms: busy_ms(&own), ..Totals::count(own.iter().copied(), is_replay) },
        });
        Self { total: Totals::of_run(events), agents: agents.collect() }
    }
}

impl Totals {
    pub(crate) fn of_run(events: &[Event]) -> Self {
        Self { elapsed_ms: working_ms(events), ..Self::count(events.iter(), is_replay(events)) }
    }

    fn count<'a>(events: impl Iterator<Item = &'a Event>, is_replay: bool) -> Self {
        let mut totals = Self::default();
        let mut ended_calls = 0;
        for event in events {
            match &event.kind {
                EventKind::ToolCalled { .. } => totals.tool_calls += 1,
                _ if is_replay => {}
                EventKind::ModelStarted { .. } => totals.model_calls += 1,
                EventKind::ModelRetried { error, .. } => totals.add_failure(error),
                EventKind::ModelFailed { error, .. } => {
                    ended_calls += 1;
                    totals.add_failure(error);
                }
                EventKind::ModelFinished { reply, .. } => {
                    ended_calls += 1;
                    totals.usage_incomplete |= reply.usage.is_none();
                    totals.add(reply.usage.unwrap_or_default(), reply.cost_usd);
                }
                _ => {}
            }
        }
        totals.usage_incomplete |= ended_calls < totals.model_calls;
        totals
    }

    fn add(&mut self, usage: Usage, cost_usd: Option<f64>) {
        self.usage += usage;
        self.priced_usd += cost_usd.unwrap_or_default();
        self.cost_usd = self.cost_usd.and(cost_usd).map(|_| self.priced_usd);
    }

    fn add_failure(&mut self, error: &ModelError) {
        if let Some(usage) = &error.usage {
            self.usage_incomplete = true;
            self.add(**usage, error.cost_usd);
        }
    }
}

fn is_part_of_call(kind: &EventKind) -> bool {
    use EventKind::{ModelFailed, ModelFinished, ModelRetried, ModelStarted, ToolCalled, ToolFinished};
    matches!(kind, ModelStarted { .. } | ModelRetried { .. } | ModelFinished { .. } | ModelFailed { .. })
        || matches!(kind, ToolCalled { .. } | ToolFinished { .. })
}

fn is_replay(events: &[Event]) -> bool {
    matches!(events.first(), Some(Event { kind: EventKind::RunStarted { replay_of: Some(_), .. }, .. }))
}

/// The time between events, except while a person was being waited for or no process ran.
fn working_ms(events: &[Event]) -> u64 {
    let mut waiting = HashSet::new();
    let mut worked = TimeDelta::zero();
    for (event, next) in events.iter().zip(events.iter().skip(1)) {
        match &event.kind {
            EventKind::ApprovalRequested { request } => _ = waiting.insert(&request.id),
            EventKind::ApprovalDecided { id, .. } => _ = waiting.remove(id),
            _ => {}
        }
        if waiting.is_empty() && !matches!(next.kind, EventKind::RunResumed) {
            worked += next.time - event.time;
        }
    }
    worked.num_milliseconds().try_into().unwrap_or_default()
}

/// The time during which at least one of these events' spans was open.
fn busy_ms(events: &[&Event]) -> u64 {
    let mut spans: HashMap<&str, (DateTime<Utc>, DateTime<Utc>)> = HashMap::new();
    for event in events {
        spans.entry(&event.span).or_insert((event.time, event.time)).1 = event.time;
    }
    let mut intervals: Vec<_> = spans.into_values().collect();
    intervals.sort();
    let mut busy = TimeDelta::zero();
    let mut counted_until = DateTime::<Utc>::MIN_UTC;
    for (start, end) in intervals {
        if end > counted_until {
            busy += end - start.max(counted_until);
            counted_until = end;
        }
    }
    busy.num_milliseconds().try_into().unwrap_or_default()
}
