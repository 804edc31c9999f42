//! The sidebar's controls, and the badges that say what answers and from which data.

use axum::extract::{FromRequestParts, Path, State};
use axum::http::header::SET_COOKIE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Form, Router};
use leptos::prelude::*;
use serde::Deserialize;
use till_agent::memory::Fact;
use till_retail::sample;

use super::live::FormReply;
use super::preferences::{BUDGETS, REVISIONS, ROW_LIMITS, RULES};
use super::ui::{Badge, Icon, Tone, options};
use super::{AppState, Html, Preferences, WebError, WebResult, blocking, html};

pub(super) fn routes() -> Router<AppState> {
    Router::new()
        .route("/settings", post(save_settings))
        .route("/settings/data", post(select_data))
        .route("/memory", post(remember))
        .route("/memory/{id}/forget", post(forget))
}

pub(super) struct Sidebar {
    preferences: Preferences,
    models: Vec<(String, String)>,
    datasets: Vec<String>,
    selected: String,
    memories: Html,
}

impl FromRequestParts<AppState> for Sidebar {
    type Rejection = WebError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> WebResult<Self> {
        let Ok(preferences) = Preferences::from_request_parts(parts, state).await;
        Self::load(state.clone(), preferences).await
    }
}

impl Sidebar {
    /// A damaged store must not take every page down with it: the Data page can mend it.
    async fn load(state: AppState, preferences: Preferences) -> WebResult<Self> {
        blocking(move || {
            let store = state.data_store();
            let selected = store.selected().unwrap_or_else(|_| "unreadable".to_owned());
            let mut datasets: Vec<_> =
                store.list().unwrap_or_default().into_iter().map(|set| set.name).collect();
            for name in [sample::NAME, &selected] {
                if datasets.iter().all(|listed| listed != name) {
                    datasets.push(name.to_owned());
                }
            }
            let models = preferences.model_choices(state.setup());
            Ok(Self { preferences, models, datasets, selected, memories: memories(&state) })
        })
        .await
    }

    pub(super) fn status(&self) -> Html {
        let data = dataset_badge(&self.selected, self.selected == sample::NAME);
        html! { <div id="status" class="status">{data}{reader_badge(&self.preferences.model)}</div> }
    }

    pub(super) fn controls(&self) -> Html {
        let datasets = options(self.datasets.iter().map(|name| (name, name)), &self.selected);
        html! {
            <form method="post" action="/settings/data" data-patch="" data-autosend="" data-reload="">
                <label class="field"><span class="eyebrow">"Data set"</span><select name="name">{datasets}</select></label>
            </form>
            {self.model_form()}
            <hr />
            <Fold id="limits" title="Limits and checks">{self.limits_form()}</Fold>
            <hr />
            <Fold id="memory" title="Memory">{self.memories.clone()}{remember_form()}</Fold>
        }
    }

    fn model_form(&self) -> Html {
        let models = options(self.models.iter().cloned(), &self.preferences.model);
        html! {
            <div id="model" class="stack tight">
                <form method="post" action="/settings" data-patch="" data-autosend="">
                    <label class="field">
                        <span class="eyebrow">"Model"</span>
                        <select id="model-choice" name="model">{models}</select>
                    </label>
                </form>
                <details class="disclosure">
                    <summary>"Name another model…"</summary>
                    <form class="field" method="post" action="/settings" data-patch="">
                        <input name="model" aria-label="Another model" placeholder="ollama:qwen3:8b" required />
                        <small>"anthropic:, openai:, gemini: or ollama:, then its id, and Enter. Keys go in .env."</small>
                    </form>
                </details>
            </div>
        }
    }

    fn limits_form(&self) -> Html {
        let Preferences { row_limit, revisions, budget_usd, retrieval, judge, .. } = self.preferences;
        let (rows, tries) = (*ROW_LIMITS.end() as f64, f64::from(*REVISIONS.end()));
        html! {
            <form class="stack tight" method="post" action="/settings" data-patch="" data-autosend="">
                <Number name="row_limit" label="Gate's row limit" value=row_limit as f64 max=rows step="1"
                    about="The gate asks you before it runs a query with more rows" />
                <Number name="revisions" label="Revisions" value=revisions.into() max=tries step="1"
                    about="How often a rejected query or draft may be sent back" />
                <Number name="budget_usd" label="Budget, $" value=budget_usd max=*BUDGETS.end() step="any"
                    about="The most that one question may cost" />
                <Switch name="retrieval" label="Retrieve definitions" on=retrieval />
                <Switch name="judge" label="Judge the answer" on=judge />
            </form>
        }
    }
}

pub(super) fn dataset_badge(name: &str, is_sample: bool) -> Html {
    let (text, tone) = if is_sample { ("Sample data", Tone::Warn) } else { (name, Tone::Plain) };
    html! { <Badge text tone icon="data" /> }
}

/// `label` is `rules`, `query` or the names of models.
pub(super) fn reader_badge(label: &str) -> Html {
    let (text, tone, icon) = match label {
        RULES => ("Rules, no model", Tone::Plain, "rules"),
        "query" => ("Your query, no model", Tone::Plain, "edit"),
        _ => (label, Tone::Info, "model"),
    };
    html! { <Badge text tone icon /> }
}

#[component]
fn Fold(id: &'static str, title: &'static str, children: Html) -> Html {
    html! {
        <details id=id open=true>
            <summary class="eyebrow">{title}<Icon name="down" /></summary>
            <div class="stack tight">{children}</div>
        </details>
    }
}

#[component]
fn Number(
    name: &'static str,
    label: &'static str,
    about: &'static str,
    value: f64,
    max: f64,
    step: &'static str,
) -> Html {
    html! {
        <label class="setting" title=about>
            {label}
            <input type="number" name=name value=value min="0" max=max step=step required />
        </label>
    }
}

/// An unticked box sends nothing, so a hidden field before it says "false".
#[component]
fn Switch(name: &'static str, label: &'static str, on: bool) -> Html {
    html! {
        <input type="hidden" name=name value="false" />
        <label class="setting">{label}<input type="checkbox" role="switch" name=name value="true" checked=on /></label>
    }
}

/// The list of memories, as part of the sidebar and as a patch to it. This reads a file.
pub(super) fn memories(state: &AppState) -> Html {
    let items = match state.home().facts().list() {
        Ok(facts) if facts.is_empty() => html! { <li class="muted small">"Nothing remembered yet."</li> },
        Ok(facts) => facts.iter().rev().map(memory).collect(),
        Err(error) => html! { <li class="muted small" role="alert">{error.to_string()}</li> },
    };
    html! { <ul id="memories" class="memories">{items}</ul> }
}

fn memory(fact: &Fact) -> Html {
    let label = format!("Forget: {}", fact.text);
    html! {
        <li>
            <form method="post" action=format!("/memory/{}/forget", fact.id) data-patch="">
                <span>{fact.text.as_str()}</span>
                <button class="button quiet small square" title="Forget" aria-label=label><Icon name="close" /></button>
            </form>
        </li>
    }
}

fn remember_form() -> Html {
    html! {
        <form method="post" action="/memory" data-patch="" data-reset="">
            <input name="text" aria-label="Something to remember" placeholder="Remember that…" autocomplete="off" required />
        </form>
    }
}

async fn save_settings(
    State(state): State<AppState>,
    reply: FormReply,
    mut preferences: Preferences,
    Form(fields): Form<Vec<(String, String)>>,
) -> WebResult<Response> {
    for (name, value) in &fields {
        preferences.set(name, value, state.setup())?;
    }
    let cookie = preferences.cookie(state.setup());
    let sidebar = Sidebar::load(state, preferences).await?;
    let patch = [sidebar.status(), sidebar.model_form()].into_iter().collect();
    Ok(([(SET_COOKIE, cookie)], reply.patch_or_open(patch, "/")).into_response())
}

#[derive(Deserialize)]
struct Selection {
    name: String,
}

async fn select_data(
    State(state): State<AppState>,
    reply: FormReply,
    Form(Selection { name }): Form<Selection>,
) -> WebResult<Response> {
    blocking(move || state.data_store().select(&name).map_err(WebError::bad_request)).await?;
    Ok(reply.patch_or_open(Html::default(), "/"))
}

#[derive(Deserialize)]
struct NewMemory {
    text: String,
}

async fn remember(
    State(state): State<AppState>,
    reply: FormReply,
    Form(NewMemory { text }): Form<NewMemory>,
) -> WebResult<Response> {
    let dataset = state.dataset().await?;
    blocking(move || {
        state.home().remember(&text, &dataset)?;
        Ok(reply.patch_or_open(memories(&state), "/"))
    })
    .await
}

async fn forget(
    State(state): State<AppState>,
    reply: FormReply,
    Path(id): Path<String>,
) -> WebResult<Response> {
    blocking(move || {
        state.home().facts().forget(&id).map_err(WebError::bad_request)?;
        Ok(reply.patch_or_open(memories(&state), "/"))
    })
    .await
}
