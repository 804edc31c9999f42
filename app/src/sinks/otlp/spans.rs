//! A run's events as spans, by the OpenTelemetry GenAI conventions.
//!
//! Ids are hashes of the run's id and the span's path, so a run that is sent twice is the same trace.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use opentelemetry_proto::tonic::trace::v1::span::{self, SpanKind};
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{Span, Status};
use sha2::{Digest, Sha256};
use till_agent::{Event, EventKind, Reply, RunSummary};

use super::attributes::Attributes;
use super::content::Content;
use crate::sinks::{EndedRun, ancestors, variant_name};

/// A span that events are still being added to.
#[derive(Default)]
struct Draft {
    name: String,
    kind: SpanKind,
    start: u64,
    /// `None` for work that its process never finished.
    end: Option<u64>,
    attributes: Attributes,
    events: Vec<span::Event>,
    error: Option<String>,
}

/// Each process that worked on the run has a root span of its own, which a later resume leaves as it was.
pub(super) fn of(run: &EndedRun, with_content: bool) -> Vec<Span> {
    let is_replay = matches!(
        run.events.first().map(|event| &event.kind),
        Some(EventKind::RunStarted { replay_of: Some(_), .. })
    );
    let mut content = with_content.then(Content::default);
    let mut spans = Vec::new();
    // The first event of each span that has not ended.
    let mut unfinished: BTreeMap<&str, &Event> = BTreeMap::new();
    for sitting in run.events.chunk_by(|_, next| !matches!(next.kind, EventKind::RunResumed)) {
        // A resume does not repeat the start of the work that it carries on with.
        let carried_on = unfinished.iter().filter_map(|(path, opening)| {
            Some((
                *path,
                Draft { start: nanos(sitting.first()?.time), ..Draft::opened_by(opening, &run.summary)? },
            ))
        });
        let mut drafts: BTreeMap<_, _> = carried_on.collect();
        for event in sitting {
            if let Some(draft) = Draft::opened_by(event, &run.summary) {
                drafts.insert(event.span.as_str(), draft);
                unfinished.insert(&event.span, event);
            }
            let is_own = drafts.contains_key(event.span.as_str());
            let Some(path) =
                nearest(&drafts, [event.span.as_str()].into_iter().chain(ancestors(&event.span)))
            else {
                continue;
            };
            let Some(draft) = drafts.get_mut(path) else { continue };
            draft.note(event);
            if is_own {
                draft.close(event, is_replay);
                content.iter_mut().for_each(|content| content.add(event, &mut draft.attributes));
            }
        }
        unfinished.retain(|path, _| drafts.get(path).is_some_and(|draft| draft.end.is_none()));
        spans.extend(finish(drafts, sitting, &run.summary));
    }
    spans
}

/// Steps and rounds have no span, so what happens in them belongs to the one that encloses them.
fn nearest<'a>(drafts: &BTreeMap<&str, Draft>, mut paths: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    paths.find(|path| drafts.contains_key(path))
}

fn finish(drafts: BTreeMap<&str, Draft>, sitting: &[Event], run: &RunSummary) -> Vec<Span> {
    let Some((first, last)) = sitting.first().zip(sitting.last()) else { return Vec::new() };
    let span_id = |path: &str| Sha256::digest(format!("{} {} {path}", run.id, first.seq))[..8].to_vec();
    let parents: Vec<_> = drafts.keys().map(|path| nearest(&drafts, ancestors(path)).map(span_id)).collect();
    let span = |((path, mut draft), parent): ((&str, Draft), Option<Vec<u8>>)| {
        let error = draft.error.or(draft.end.is_none().then(|| "interrupted".to_owned()));
        draft.attributes.set("error.type", &error).set("gen_ai.conversation.id", &run.session);
        draft.attributes.set("till.run.id", &run.id).set("till.span", path);
        Span {
            trace_id: Sha256::digest(run.id.as_str())[..16].to_vec(),
            span_id: span_id(path),
            parent_span_id: parent.unwrap_or_default(),
            name: draft.name,
            kind: draft.kind.into(),
            start_time_unix_nano: draft.start,
            end_time_unix_nano: draft.end.unwrap_or(nanos(last.time)),
            attributes: draft.attributes.into(),
            events: draft.events,
            status: error.map(|message| Status { message, code: StatusCode::Error.into() }),
            ..Default::default()
        }
    };
    drafts.into_iter().zip(parents).map(span).collect()
}

impl Draft {
    fn opened_by(event: &Event, run: &RunSummary) -> Option<Self> {
        let mut attributes = Attributes::default();
        let (operation, subject) = match &event.kind {
            EventKind::RunStarted { .. } => {
                attributes.set("gen_ai.workflow.name", &run.kind).set("till.answered_by", &run.model);
                ("invoke_workflow", run.kind.as_str())
            }
            EventKind::AgentStarted { model, .. } => {
                describe_model(model, &mut attributes);
                ("invoke_agent", event.agent.as_deref().unwrap_or_default())
            }
            EventKind::ModelStarted { model, max_tokens, .. } => {
                attributes.set("gen_ai.request.max_tokens", max_tokens);
                ("chat", describe_model(model, &mut attributes))
            }
            EventKind::ToolCalled { call } => {
                attributes.set("gen_ai.tool.name", &call.name).set("gen_ai.tool.type", "function");
                attributes.set("gen_ai.tool.call.id", Some(&call.id).filter(|id| !id.is_empty()));
                ("execute_tool", call.name.as_str())
            }
            _ => return None,
        };
        attributes.set("gen_ai.operation.name", operation).set("gen_ai.agent.name", &event.agent);
        let kind = if operation == "chat" { SpanKind::Client } else { SpanKind::Internal };
        let (name, start) = (format!("{operation} {subject}"), nanos(event.time));
        Some(Self { name, kind, start, attributes, ..Self::default() })
    }

    /// Keeps a stage, retry or approval as an event of the span: what happened, and none of its words.
    fn note(&mut self, event: &Event) {
        let (name, status) = match &event.kind {
            EventKind::Stage { name, status, .. } => (name.as_str(), variant_name(status)),
            EventKind::ModelRetried { error, .. } => ("retry", variant_name(&error.kind)),
            EventKind::ApprovalRequested { .. } => ("approval", "requested".to_owned()),
            EventKind::ApprovalDecided { decision, .. } => ("approval", variant_name(decision)),
            _ => return,
        };
        let mut attributes = Attributes::default();
        attributes.set("till.status", status);
        let (name, time_unix_nano) = (format!("till.{name}"), nanos(event.time));
        self.events.push(span::Event {
            name,
            time_unix_nano,
            attributes: attributes.into(),
            ..Default::default()
        });
    }

    fn close(&mut self, event: &Event, is_replay: bool) {
        self.error = match &event.kind {
            EventKind::RunFinished { outcome, .. } => {
                self.attributes.set("till.outcome", outcome).set("till.replay", is_replay);
                (outcome == "failed").then(|| outcome.clone())
            }
            EventKind::AgentFinished { stop } => stop.as_ref().map(variant_name),
            EventKind::Stopped { stop } if self.kind == SpanKind::Client => Some(variant_name(stop)),
            EventKind::ModelFinished { reply, .. } => {
                describe_reply(reply, is_replay, &mut self.attributes);
                None
            }
            EventKind::ModelFailed { error, .. } => Some(variant_name(&error.kind)),
            EventKind::ToolFinished { record, .. } => (!record.is_ok()).then(|| variant_name(&record.status)),
            _ => return,
        };
        self.end = Some(nanos(event.time));
    }
}

/// Gives the model's own id. A script has no provider, and is named as what it is.
fn describe_model<'a>(label: &'a str, attributes: &mut Attributes) -> &'a str {
    let (provider, model) = label.split_once(':').unwrap_or(("till", label));
    let provider = if provider == "gemini" { "gcp.gemini" } else { provider };
    attributes.set("gen_ai.provider.name", provider).set("gen_ai.request.model", model);
    model
}

fn describe_reply(reply: &Reply, is_replay: bool, attributes: &mut Attributes) {
    attributes
        .set("gen_ai.response.model", Some(&reply.model).filter(|model| !model.is_empty()))
        .set("gen_ai.response.id", &reply.id)
        .set("gen_ai.response.finish_reasons", [variant_name(&reply.stop)]);
    // A replay's tokens were counted when they were spent.
    if let Some(usage) = reply.usage.filter(|_| !is_replay) {
        attributes
            .set("gen_ai.usage.input_tokens", usage.prompt_tokens())
            .set("gen_ai.usage.output_tokens", usage.output_tokens)
            .set("gen_ai.usage.cache_read.input_tokens", usage.cache_read_tokens)
            // Backends read one spelling or the other.
            .set("gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens)
            .set("gen_ai.usage.cache_write.input_tokens", usage.cache_write_tokens)
            .set("till.cost_usd", reply.cost_usd);
    }
}

fn nanos(time: DateTime<Utc>) -> u64 {
    time.timestamp_nanos_opt().and_then(|nanos| nanos.try_into().ok()).unwrap_or_default()
}
