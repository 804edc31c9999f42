//! Evals: start one, watch it, read its report, and set two side by side.

mod compare;
mod jobs;
mod overview;
mod report;

use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Router};
use leptos::prelude::*;
use till_analyst::evals::{EvalStore, EvalSummary, Score, Verdict, save_case};

use self::jobs::Jobs;
use super::live::FormReply;
use super::ui::{Badge, Icon, Notice, Tone};
use super::{
    AppState, Asset, Html, Section, Shell, WebError, WebResult, address, assets, blocking, html, runs,
};

pub const ASSETS: &[Asset] = assets!["css/evals.css"];

pub fn routes() -> Router<AppState> {
    Router::new()
        .route("/evals", get(overview::page).post(jobs::start))
        .route("/evals/compare", get(compare::page))
        .route("/evals/{id}", get(page))
        .route("/evals/{id}/live", get(jobs::follow))
        .route("/evals/{id}/stop", post(jobs::stop))
        .route("/runs/{id}/golden", post(save_as_case))
        .layer(Extension(Jobs::default()))
}

/// An eval's progress while it runs, and its report after that.
async fn page(
    State(state): State<AppState>,
    Extension(jobs): Extension<Jobs>,
    shell: Shell,
    Path(id): Path<String>,
) -> WebResult<Html> {
    blocking(move || {
        let content = match jobs.get(&id) {
            Some(job) => job.page(),
            None => report::report(&EvalStore::new(state.home()).load(&id)?),
        };
        Ok(subpage(&shell, "Eval", content))
    })
    .await
}

fn subpage(shell: &Shell, title: &str, content: Html) -> Html {
    shell.page(
        Section::Evals,
        title,
        html! { <a class="back" href="/evals"><Icon name="left" />"Evals"</a>{content} },
    )
}

async fn save_as_case(
    State(state): State<AppState>,
    reply: FormReply,
    Path(id): Path<String>,
) -> WebResult<Response> {
    blocking(move || {
        let saved = save_case(state.home(), &id, None, None).map_err(WebError::bad_request)?;
        let (set, href) = (saved.set.as_str(), address("/evals", &[("set", &saved.set)]));
        let notice = html! {
            <Notice tone=Tone::Good title="Saved as a golden case">
                <p>"Evals of "<a href=href>{set}</a>" now expect this result, so check that it is right."</p>
            </Notice>
        };
        Ok(reply.patch_or_open(runs::verdict(notice), "/evals"))
    })
    .await
}

fn verdict_tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Right => Tone::Good,
        Verdict::Missed => Tone::Warn,
        _ => Tone::Bad,
    }
}

fn verdict_badge(verdict: Verdict) -> Html {
    html! { <Badge text=verdict.to_string() tone=verdict_tone(verdict) /> }
}

/// One bar in three colours: right, missed and wrong.
fn score_bar(score: &Score) -> Html {
    let percent = |count: usize| format!("{:.2}%", 100.0 * count as f64 / score.total().max(1) as f64);
    let parts = [
        ("good", 0, score.right),
        ("warn", score.right, score.missed),
        ("bad", score.right + score.missed, score.wrong),
    ];
    let parts: Html = parts
        .into_iter()
        .map(|(tone, before, count)| html! { <rect class=tone x=percent(before) width=percent(count) height="100%" /> })
        .collect();
    html! { <svg class="score" aria-hidden="true">{parts}</svg> }
}

/// What sets an eval apart from a plain, whole one.
fn remarks(eval: &EvalSummary) -> Vec<String> {
    let stages = &eval.stages;
    let switches = [
        (stages.planner, "no Planner"),
        (stages.retriever, "no Retriever"),
        (stages.critic, "no Critic"),
        (stages.judge, "no Judge"),
        (stages.checks, "no checks"),
        (!eval.cancelled, "stopped early"),
    ];
    let off = switches.into_iter().filter(|(is_on, _)| !is_on).map(|(_, remark)| remark.to_owned());
    off.chain((eval.repeats > 1).then(|| format!("{} repeats", eval.repeats))).collect()
}
