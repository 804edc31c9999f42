//! One run's page: its tool log as it grows, then its report.

use axum::extract::{Path, State};
use axum::response::Response;
use axum::{Extension, Form};
use futures::{StreamExt, stream};
use leptos::prelude::*;
use till_agent::{Event, EventKind, StageStatus};
use till_research::{LogLine, RUN_KIND, Report};

use super::jobs::{Jobs, Order};
use super::{back_link, outcome_badge, outcome_tone, preview, seconds, stop_button};
use crate::web::live::{self, FormReply, Update};
use crate::web::runner::Trace;
use crate::web::ui::{Badge, Icon, Notice, Stat, Tone, format};
use crate::web::{AppState, Html, Preferences, Section, Shell, WebError, WebResult, html};

pub(super) async fn start(
    State(state): State<AppState>,
    Extension(jobs): Extension<Jobs>,
    preferences: Preferences,
    reply: FormReply,
    Form(order): Form<Order>,
) -> WebResult<Response> {
    let (id, _) = jobs.start(&state, &preferences, order).await?;
    Ok(reply.open(&format!("/research/runs/{id}")))
}

pub(super) async fn page(
    shell: Shell,
    State(state): State<AppState>,
    Extension(jobs): Extension<Jobs>,
    Path(id): Path<String>,
) -> WebResult<Html> {
    let trace = Trace::load(&state, &id).await?;
    let Some(EventKind::RunStarted { title, model, input, .. }) = trace
        .events
        .first()
        .map(|event| &event.kind)
        .filter(|first| matches!(first, EventKind::RunStarted { kind, .. } if kind == RUN_KIND))
    else {
        return Err(WebError::not_found("This run is not research. Open it from the run history."));
    };
    let report = Report::from_events(&trace.events)?;
    let download = report.as_ref().filter(|report| !report.markdown.is_empty()).map(|_| {
        html! { <a class="button primary" href=format!("/research/runs/{id}/download")><Icon name="download" />"Download"</a> }
    });
    let body = match &report {
        Some(report) => finished(report, &trace.events),
        None => unfinished(&trace),
    };
    let content = html! {
        {back_link()}
        <header class="page-head">
            <div class="stack tight">
                <h1>{title.as_str()}</h1>
                <div class="row">
                    {report.as_ref().map(|report| outcome_badge(report.outcome))}
                    <Badge text=input["mode"].as_str().unwrap_or_default() />
                    <Badge text=model.as_str() icon="model" />
                </div>
            </div>
            <div class="row">
                {(trace.is_live && jobs.holds(&id)).then(|| stop_button(&id))}
                <a class="button" href=format!("/runs/{id}")><Icon name="history" />"Trace"</a>
                {download}
            </div>
        </header>
        {body}
    };
    Ok(shell.page(Section::Research, "Report", content))
}

fn finished(report: &Report, events: &[Event]) -> Html {
    let (tone, title) = (outcome_tone(report.outcome), format::title(report.outcome.label()));
    let message = report.message.as_deref().map(|text| html! { <Notice tone title><p>{text}</p></Notice> });
    html! {
        {message}
        <div class="stats">
            <Stat label="Words" value=format::count(report.words as u64) />
            <Stat label="Sources" value=report.sources.len().to_string() />
            <Stat label="Turns" value=format::count(report.turns) />
            <Stat label="Cost" value=format::cost(report.cost_usd) />
            <Stat label="Time" value=seconds(report.elapsed_seconds) />
        </div>
        <div class="report-layout">{(!report.sources.is_empty()).then(|| preview::preview(report))}{log(events)}</div>
    }
}

fn unfinished(trace: &Trace) -> Html {
    let status = if trace.is_live {
        html! { <p class="row muted" role="status" data-stream=format!("/research/runs/{}/updates", trace.id)><span class="spinner"></span>"The agents are at work."</p> }
    } else {
        html! { <Notice tone=Tone::Warn title="Interrupted"><p>"The process ended before this report was written. Start the topic again."</p></Notice> }
    };
    html! { {status}{log(&trace.events)} }
}

fn log(events: &[Event]) -> Html {
    let lines: Html = events.iter().filter_map(log_line).collect();
    html! { <section class="card stack tight tool-log" aria-label="Tool log"><h2>"Tool log"</h2><ol id="log" tabindex="0">{lines}</ol></section> }
}

fn log_line(event: &Event) -> Option<Html> {
    let line = LogLine::of(event)?;
    let (tone, icon) = match line.status {
        StageStatus::Done => (Tone::Good, "check"),
        StageStatus::Failed => (Tone::Bad, "close"),
        StageStatus::Started => (Tone::Info, "right"),
        StageStatus::Skipped => (Tone::Plain, "info"),
    };
    Some(html! {
        <li id=format!("event-{}", event.seq) class=tone.class() data-append-to="log">
            <Icon name=icon />
            <span class="mono"><b>{line.agent}</b>" "{line.action}</span>
            <span>{line.text}</span>
        </li>
    })
}

pub(super) async fn updates(State(state): State<AppState>, Path(id): Path<String>) -> WebResult<Response> {
    let id = Trace::load(&state, &id).await?.id;
    let lines =
        state.traces()?.follow(&id, 0).filter_map(async |event| log_line(&event.ok()?).map(Update::Patch));
    Ok(live::stream(&state, lines.chain(stream::iter([Update::Open(format!("/research/runs/{id}"))]))))
}

pub(super) async fn download(State(state): State<AppState>, Path(id): Path<String>) -> WebResult<Response> {
    let report = Report::from_events(&Trace::load(&state, &id).await?.events)?
        .filter(|report| !report.markdown.is_empty());
    let report = report.ok_or_else(|| WebError::not_found("This run has no report."))?;
    Ok(live::download(&report.file_name(), "text/markdown", report.markdown))
}
