//! The Ask page: a conversation, in which each turn is drawn from its run's events.

mod analysis;
mod answer;
mod approval;
mod chart;
mod chips;
mod downloads;
mod edit;
mod receipt;
mod stages;
mod table;
mod turn;
mod welcome;
mod working;

use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Form, Router};
use leptos::prelude::*;
use serde::Deserialize;
use till_agent::RunFilter;
use till_analyst::Ask;

pub(super) use self::chart::fitting_chart;
pub(super) use self::turn::{Drawer, Turn};
use super::live::FormReply;
use super::runner::{self, Trace};
use super::ui::{Icon, Notice, Tone};
use super::{AppState, Asset, Html, Preferences, Section, Shell, WebResult, address, assets, blocking, html};

pub const ASSETS: &[Asset] = assets!["css/ask.css", "css/answer.css", "js/ask.js", "js/answer.js"];

/// A longer conversation shows its end, and leaves the rest to the history.
const TURNS_SHOWN: usize = 30;

pub fn routes() -> Router<AppState> {
    Router::new()
        .route("/", get(page))
        .route("/ask", post(ask))
        .route("/ask/edit", post(edit::run_edited))
        .route("/ask/analysis", post(analysis::run_edited))
        .route("/definitions/{id}", get(receipt::definition))
        .route("/runs/{id}/live", get(turn::follow))
        .route("/runs/{id}/stop", post(stop))
        .route("/runs/{id}/resume", post(resume))
        .route("/runs/{id}/approvals/{call}", post(approval::decide))
        .route("/runs/{id}/receipt", get(receipt::receipt))
        .route("/runs/{id}/usage", get(receipt::usage))
        .route("/runs/{id}/answer.md", get(downloads::markdown))
        .route("/runs/{id}/tables/{table}", get(downloads::table))
        .route("/runs/{id}/lines.csv", get(downloads::lines))
        .route("/runs/{id}/exports/{file}", get(downloads::saved))
}

#[derive(Deserialize)]
struct Conversation {
    session: Option<String>,
}

async fn page(
    State(state): State<AppState>,
    shell: Shell,
    Query(query): Query<Conversation>,
) -> WebResult<Html> {
    let known = query.session.filter(|session| !session.is_empty());
    let dataset = state.dataset().await;
    blocking(move || {
        let turns = known
            .as_deref()
            .map(|session| earlier_turns(&state, session, dataset.as_deref().ok()))
            .transpose()?;
        let session = known.unwrap_or_else(new_session);
        let welcome = match &dataset {
            Ok(dataset) => welcome::welcome(dataset, &session),
            Err(error) => no_data(error.message()),
        };
        let content = html! {
            {welcome}
            <div id="turns" class="turns">{turns}</div>
            {composer(&session)}
            <Drawer />
            <p id="announcer" class="visually-hidden" role="status"></p>
        };
        Ok(shell.page(Section::Ask, "Ask", content))
    })
    .await
}

fn earlier_turns(state: &AppState, session: &str, dataset: Option<&till_retail::Dataset>) -> WebResult<Html> {
    let filter = RunFilter::newest(TURNS_SHOWN).in_session(session);
    let mut page = state.traces()?.list(&filter)?;
    page.runs.sort_by_key(|run| run.started);
    let earlier = page.next.map(|_| {
        let href = address("/runs", &[("session", session)]);
        html! { <a class="small" href=href>"Earlier questions of this conversation are in the history"</a> }
    });
    // A run that has been pruned or damaged leaves a gap, not a broken page.
    let traces = page.runs.iter().filter_map(|run| Trace::read(state, &run.id).ok());
    let turns = traces.filter_map(|trace| Some(Turn::of(&trace, dataset)?.html()));
    Ok(earlier.into_iter().chain(turns).collect())
}

fn no_data(reason: &str) -> Html {
    html! {
        <section class="welcome">
            <Notice tone=Tone::Bad title="The data set cannot be opened">
                <p>{reason}</p>
                <a href="/data">"Choose or import another"</a>
            </Notice>
        </section>
    }
}

fn composer(session: &str) -> Html {
    html! {
        <form id="composer" class="composer" method="post" action="/ask" data-patch="">
            <input type="hidden" name="session" value=session />
            <div class="box">
                <textarea name="question" rows="1" aria-label="Your question" placeholder="Ask about your orders"
                    enterkeyhint="send" required></textarea>
                <button class="button primary square" aria-label="Ask"><Icon name="send" /></button>
            </div>
            <div class="row">
                <span class="keys">"Enter asks. Press / to come back here."</span>
                <a class="button quiet small again" href="/"><Icon name="plus" />"New conversation"</a>
            </div>
        </form>
    }
}

#[derive(Deserialize)]
struct Question {
    question: String,
    session: String,
}

async fn ask(
    State(state): State<AppState>,
    reply: FormReply,
    preferences: Preferences,
    Form(form): Form<Question>,
) -> WebResult<Response> {
    // Forms send line breaks as CRLF.
    let ask = Ask::question(form.question.replace("\r\n", "\n")).session(&form.session);
    let started = runner::start(&state, &preferences, ask).await?;
    Ok(reply
        .patch_or_open(turn::patch(&state, &started.id).await?, &address("/", &[("session", &form.session)])))
}

async fn stop(
    State(state): State<AppState>,
    reply: FormReply,
    Path(id): Path<String>,
) -> WebResult<Response> {
    let trace = Trace::load(&state, &id).await?;
    if trace.is_live {
        state.active().stop(&trace.id)?;
    }
    Ok(reply.patch_or_open(Html::default(), &format!("/runs/{id}")))
}

async fn resume(
    State(state): State<AppState>,
    reply: FormReply,
    Path(id): Path<String>,
) -> WebResult<Response> {
    let started = runner::resume(&state, id.parse()?).await?;
    Ok(reply.patch_or_open(turn::patch(&state, &started.id).await?, &format!("/runs/{id}")))
}

fn new_session() -> String {
    format!("web-{}", uuid::Uuid::new_v4().simple())
}
