//! Run history, and each run's own page.

mod detail;
mod history;
mod timeline;
mod waterfall;

use axum::Router;
use axum::routing::{get, post};
use till_agent::{RunStatus, RunSummary};

pub(super) use self::detail::verdict;
pub(super) use self::history::Filters;
use super::ui::{Badge, Tone, format};
use super::{AppState, Asset, Html, assets, html};

pub const ASSETS: &[Asset] = assets!["css/answer.css", "css/runs.css", "js/answer.js", "js/runs.js"];

pub fn routes() -> Router<AppState> {
    Router::new()
        .route("/runs", get(history::page))
        .route("/runs/{id}", get(detail::page))
        .route("/runs/{id}/replay", post(detail::replay))
}

/// How a run ended, or else where it stands.
fn state_badge(run: &RunSummary) -> Html {
    let state = run.outcome.as_deref().unwrap_or(run.status.as_str());
    let tone = match (run.status, state) {
        (RunStatus::Running, _) | (_, "no_data" | "clarify") => Tone::Info,
        (RunStatus::Waiting | RunStatus::Interrupted, _) | (_, "declined") => Tone::Warn,
        (_, "blocked" | "failed") => Tone::Bad,
        (_, "answered") => Tone::Good,
        _ => Tone::Plain,
    };
    html! { <Badge text=format::title(state) tone /> }
}
