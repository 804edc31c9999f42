//! Folds a run's events into lanes: one for each agent, model call, tool call and stage.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use till_agent::{AssistantMessage, Decision, Event, EventKind, Message, Prompt, StageStatus, Verdict};

use crate::web::ui::format;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LaneKind {
    Agent,
    Model,
    Tool,
    Stage,
}

pub(super) struct Lane {
    pub kind: LaneKind,
    pub name: String,
    /// A few words beside the name.
    pub note: String,
    pub depth: usize,
    pub start: DateTime<Utc>,
    pub end: DateTime<Utc>,
    /// From the request for approval to the decision.
    pub wait: Option<(DateTime<Utc>, DateTime<Utc>)>,
    pub has_failed: bool,
    /// Headings and their texts.
    pub details: Vec<(String, String)>,
    /// Sorts a lane after its parent and among its siblings.
    order: Vec<u64>,
}

/// The lanes in tree order, so that parallel agents do not interleave.
pub(super) fn lanes(events: &[Event]) -> Vec<Lane> {
    let mut timeline = Timeline::default();
    events.iter().for_each(|event| timeline.add(event));
    timeline.lanes.sort_by(|a, b| a.order.cmp(&b.order));
    timeline.lanes
}

#[derive(Default)]
struct Timeline<'a> {
    lanes: Vec<Lane>,
    /// The first event in each span or below it.
    first_seq: HashMap<&'a str, u64>,
    by_span: HashMap<&'a str, usize>,
    open_stages: HashMap<(&'a str, &'a str), usize>,
}

impl<'a> Timeline<'a> {
    fn add(&mut self, event: &'a Event) {
        let agent = event.agent.as_deref().unwrap_or("Agent");
        let index = match &event.kind {
            EventKind::AgentStarted { model, .. } => self.open(event, LaneKind::Agent, agent, model),
            EventKind::ModelStarted { model, .. } => self.open(event, LaneKind::Model, "Model call", model),
            EventKind::ToolCalled { call } => self.open(event, LaneKind::Tool, &call.name, "tool"),
            EventKind::Stage { name, status, .. } => self.stage(event, name, *status),
            EventKind::Note { text } => self.open(event, LaneKind::Stage, "Note", text),
            EventKind::RunResumed => self.open(event, LaneKind::Stage, "Resumed", ""),
            EventKind::Recorded { .. } => return,
            _ => match self.by_span.get(event.span.as_str()) {
                Some(&index) => index,
                None => return,
            },
        };
        if let Some(lane) = self.lanes.get_mut(index) {
            lane.absorb(event);
        }
    }

    fn stage(&mut self, event: &'a Event, name: &'a str, status: StageStatus) -> usize {
        let key = (event.span.as_str(), name);
        let open = self.open_stages.remove(&key);
        let index = open.unwrap_or_else(|| self.open(event, LaneKind::Stage, &format::title(name), ""));
        if status == StageStatus::Started {
            self.open_stages.insert(key, index);
        }
        index
    }

    fn open(&mut self, event: &'a Event, kind: LaneKind, name: &str, note: &str) -> usize {
        let span = event.span.as_str();
        let paths = || span.match_indices('/').filter_map(|(end, _)| span.get(..end)).chain([span]);
        let mut order: Vec<u64> =
            paths().map(|path| *self.first_seq.entry(path).or_insert(event.seq)).collect();
        // A stage happens inside its span; any other lane is its span.
        let is_stage = kind == LaneKind::Stage;
        let depth =
            paths().filter(|&path| self.by_span.contains_key(path) && (is_stage || path != span)).count();
        if is_stage {
            order.push(event.seq);
        } else {
            self.by_span.insert(span, self.lanes.len());
        }
        let (name, note, start, end) = (name.to_owned(), note.to_owned(), event.time, event.time);
        self.lanes.push(Lane {
            kind,
            name,
            note,
            depth,
            start,
            end,
            wait: None,
            has_failed: false,
            details: Vec::new(),
            order,
        });
        self.lanes.len() - 1
    }
}

impl Lane {
    fn absorb(&mut self, event: &Event) {
        self.end = event.time;
        match &event.kind {
            EventKind::AgentStarted { prompt, .. } => self.show("Task", prompt),
            EventKind::ModelStarted { prompt, .. } => self.show_prompt(prompt),
            EventKind::ModelRetried { error, .. } => self.show("Tried again after", error),
            EventKind::ModelFinished { reply, .. } => {
                self.show("Reply, before any check", spoken(&reply.message));
                let tokens = reply
                    .usage
                    .as_ref()
                    .map_or("unknown".to_owned(), |usage| format::count(usage.total_tokens()));
                self.note = format!("{tokens} tokens · {}", format::cost(reply.cost_usd));
            }
            EventKind::ModelFailed { error, .. } => self.fail("Error", error),
            EventKind::AgentFinished { stop: Some(stop) } | EventKind::Stopped { stop } => {
                self.fail("Stopped", stop)
            }
            EventKind::Stage { status, summary, detail, .. } => {
                self.has_failed = *status == StageStatus::Failed;
                self.note =
                    if *status == StageStatus::Skipped { "skipped".to_owned() } else { summary.clone() };
                self.details.clear();
                self.show("Summary", summary);
                if !detail.is_null() {
                    self.show("Detail", format!("{detail:#}"));
                }
            }
            EventKind::Note { text } => self.show("Note", text),
            _ => self.absorb_tool_event(event),
        }
    }

    fn absorb_tool_event(&mut self, event: &Event) {
        match &event.kind {
            EventKind::ToolCalled { call } => {
                self.show(
                    "Arguments",
                    call.broken_arguments.clone().unwrap_or_else(|| format!("{:#}", call.arguments)),
                );
            }
            EventKind::GateJudged { verdict: Verdict::Allow, .. } => self.show("Gate", "Allowed"),
            EventKind::GateJudged { verdict: Verdict::Ask(reason) | Verdict::Deny(reason), .. } => {
                self.show("Gate", reason)
            }
            EventKind::ApprovalRequested { .. } => self.wait = Some((event.time, event.time)),
            EventKind::ApprovalDecided { decision, .. } => {
                self.wait = self.wait.map(|(asked, _)| (asked, event.time));
                match decision {
                    Decision::Deny { reason } => self.show("Decision", format!("Denied. {reason}")),
                    Decision::Edit { arguments } => {
                        self.show("Arguments, as a person edited them", format!("{arguments:#}"))
                    }
                    _ => self.show("Decision", "Approved"),
                }
            }
            EventKind::ToolFinished { record, .. } if record.is_ok() => {
                self.show("Result", &record.output.content)
            }
            EventKind::ToolFinished { record, .. } => self.fail("Not done", &record.output.content),
            _ => {}
        }
    }

    /// A trace holds only what each request adds to the one before it.
    fn show_prompt(&mut self, prompt: &Prompt) {
        if let Some(setup) = &prompt.setup {
            self.show("Instructions", &setup.system);
            self.show(
                "Tools on offer",
                setup.tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", "),
            );
        }
        for message in &prompt.messages {
            match message {
                Message::User { text } => self.show("Prompt", text),
                Message::Assistant(said) => self.show("Earlier reply", spoken(said)),
                Message::ToolResults { results } => {
                    results.iter().for_each(|result| self.show("Tool result", &result.content))
                }
            }
        }
    }

    fn show(&mut self, heading: &str, text: impl ToString) {
        let text = text.to_string();
        if !text.trim().is_empty() {
            self.details.push((heading.to_owned(), text));
        }
    }

    fn fail(&mut self, heading: &str, reason: impl ToString) {
        self.has_failed = true;
        self.show(heading, reason);
    }
}

fn spoken(message: &AssistantMessage) -> String {
    let calls = message.tool_calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
    [message.text.clone()]
        .into_iter()
        .chain(calls)
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
