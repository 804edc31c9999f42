//! The JSON routes, as `docs/api.md` describes them.

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response, sse};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use till_agent::{Decision, Event, RunId, RunPage, StoreError};
use till_analyses::Analysis;
use till_analyst::Ask;

use super::runner::{self, Trace};
use super::runs::Filters;
use super::{AppState, Preferences, WebError, WebResult, blocking, live};

pub(super) fn routes() -> Router<AppState> {
    Router::new()
        .route("/api/ask", post(ask))
        .route("/api/analyze", post(analyze))
        .route("/api/runs", get(list))
        .route("/api/runs/{id}", get(show))
        .route("/api/runs/{id}/events", get(events))
        .route("/api/runs/{id}/approvals/{call}", post(decide))
        .route("/api/runs/{id}/stop", post(stop))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    question: String,
    session: Option<String>,
    wait: Option<bool>,
}

async fn ask(
    State(state): State<AppState>,
    preferences: Preferences,
    Json(body): Json<Question>,
) -> WebResult<Response> {
    reply(&state, &preferences, Ask::question(body.question), body.session, body.wait).await
}

/// The fields of an analysis, and those that say how to run it.
#[derive(Deserialize)]
struct AnalysisRequest {
    session: Option<String>,
    wait: Option<bool>,
    // Parsed in a second step, because a flattened struct cannot refuse unknown fields.
    #[serde(flatten)]
    analysis: Value,
}

async fn analyze(
    State(state): State<AppState>,
    preferences: Preferences,
    Json(body): Json<AnalysisRequest>,
) -> WebResult<Response> {
    let analysis = Analysis::deserialize(body.analysis).map_err(|error| {
        WebError::new(StatusCode::UNPROCESSABLE_ENTITY, format!("This is not an analysis: {error}."))
    })?;
    reply(&state, &preferences, Ask::analysis(analysis), body.session, body.wait).await
}

async fn reply(
    state: &AppState,
    preferences: &Preferences,
    ask: Ask,
    session: Option<String>,
    wait: Option<bool>,
) -> WebResult<Response> {
    let started = runner::start(state, preferences, session.into_iter().fold(ask, Ask::session)).await?;
    if wait == Some(false) {
        return Ok((StatusCode::ACCEPTED, Json(json!({ "run_id": started.id }))).into_response());
    }
    let answer = started.answer.await?.ok_or_else(|| {
        let message = format!("Till is shutting down. Run {} still waits for a decision.", started.id);
        WebError::new(StatusCode::SERVICE_UNAVAILABLE, message)
    })?;
    Ok(Json(answer).into_response())
}

async fn list(State(state): State<AppState>, Query(filters): Query<Filters>) -> WebResult<Json<RunPage>> {
    blocking(move || Ok(Json(state.traces()?.list(&filters.parse()?)?))).await
}

async fn show(State(state): State<AppState>, Path(id): Path<String>) -> WebResult<Json<Value>> {
    let id: RunId = id.parse()?;
    blocking(move || {
        let mut run = json!(state.traces()?.summary(&id)?);
        let trace = Trace::read(&state, &id)?;
        run["answer"] = json!(trace.answer().ok());
        run["pending"] = json!(trace.pending);
        run["events"] = json!(trace.events);
        Ok(Json(run))
    })
    .await
}

async fn events(
    State(state): State<AppState>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> WebResult<Response> {
    let trace = Trace::load(&state, &id).await?;
    let seen = headers.get("last-event-id").and_then(|seq| seq.to_str().ok()?.parse().ok()).unwrap_or(0);
    // This status tells an EventSource to stop reconnecting.
    if !trace.is_live && trace.events.last().is_some_and(|last| last.seq <= seen) {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(live::stream(&state, state.traces()?.follow(&trace.id, seen).map(sent_event)))
}

fn sent_event(event: Result<Event, StoreError>) -> sse::Event {
    match event {
        Ok(event) => sse::Event::default().id(event.seq.to_string()).data(json!(event).to_string()),
        Err(error) => {
            sse::Event::default().event("error").data(json!({ "error": error.to_string() }).to_string())
        }
    }
}

async fn decide(
    State(state): State<AppState>,
    Path((id, call)): Path<(String, String)>,
    Json(decision): Json<Decision>,
) -> WebResult<Json<Value>> {
    let resumed = runner::decide(&state, &id.parse()?, call.clone(), decision).await?;
    Ok(Json(json!({ "run_id": id, "call": call, "resumed": resumed })))
}

async fn stop(State(state): State<AppState>, Path(id): Path<String>) -> WebResult<(StatusCode, Json<Value>)> {
    state.active().stop(&Trace::load(&state, &id).await?.id)?;
    Ok((StatusCode::ACCEPTED, Json(json!({ "run_id": id }))))
}
