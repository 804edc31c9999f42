//! One question and what became of it, as it stands and as it goes on.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::response::Response;
use futures::{StreamExt, stream};
use leptos::prelude::*;
use till_agent::{Event, EventKind, RunId};
use till_analyst::{Answer, Asked, Reader};
use till_retail::Dataset;

use super::{answer, approval, stages};
use crate::web::live::{self, Update};
use crate::web::runner::Trace;
use crate::web::ui::{Badge, Icon, Notice, Tone};
use crate::web::{AppState, Html, WebError, WebResult, blocking, html, sidebar};

/// A longer question is set in smaller type.
const HEADLINE_LENGTH: usize = 160;

pub struct Turn<'a> {
    trace: &'a Trace,
    asked: Asked,
    /// The run's own data set, if it is the one selected now.
    dataset: Option<&'a Dataset>,
}

impl<'a> Turn<'a> {
    /// `None` for a run that is not a question.
    pub fn of(trace: &'a Trace, selected: Option<&'a Dataset>) -> Option<Self> {
        let asked = Asked::from_events(&trace.events)?;
        let dataset = selected.filter(|dataset| dataset.name() == asked.dataset.name);
        Some(Self { trace, asked, dataset })
    }

    /// This may run the engine, for a chart.
    pub fn html(&self) -> Html {
        let Trace { id, events, is_live, pending } = self.trace;
        let approvals: Html =
            pending.iter().map(|request| approval::card(id, request, self.dataset)).collect();
        let outcome = match Answer::from_events(events) {
            Some(answer) => answer::answer(&answer, events, self.dataset),
            None if *is_live || !pending.is_empty() => Html::default(),
            None => interrupted(id),
        };
        let live_address = is_live.then(|| format!("/runs/{id}/live"));
        html! {
            <article id=format!("turn-{id}") class="turn" data-append-to="turns" data-stream=live_address>
                {self.question()}
                {stages::progress(id, events, *is_live)}
                <div id=format!("approvals-{id}") class="stack">{approvals}</div>
                {outcome}
            </article>
        }
    }

    fn question(&self) -> Html {
        let text = self.asked.question.as_str();
        let class = if text.len() > HEADLINE_LENGTH { "question long" } else { "question" };
        let edited = (self.asked.answered_by.kind == Reader::Query)
            .then(|| html! { <Badge text="Edited" icon="edit" /> });
        html! { <h2 class=class>{edited}{text}</h2> }
    }
}

/// Where receipts open. A page with turns has one.
#[component]
pub fn Drawer(#[prop(optional)] children: Html) -> Html {
    html! {
        <dialog id="drawer" class="drawer" aria-label="Receipt" tabindex="-1">
            <div class="close"><button class="button quiet square" aria-label="Close"><Icon name="close" /></button></div>
            <div class="slip-shadow"><div class="slip">{children}</div></div>
        </dialog>
    }
}

fn interrupted(id: &RunId) -> Html {
    html! {
        <Notice tone=Tone::Warn title="Interrupted">
            <p>"Till stopped before this run ended. It can go on without repeating what it had finished."</p>
            <form method="post" action=format!("/runs/{id}/resume") data-patch="">
                <button class="button small"><Icon name="play" />"Resume"</button>
            </form>
        </Notice>
    }
}

/// The turn as it stands now, with the sidebar's memories, which it may have changed.
pub(super) async fn patch(state: &AppState, id: &RunId) -> WebResult<Html> {
    let (state, id) = (state.clone(), id.clone());
    let dataset = state.dataset().await.ok();
    blocking(move || {
        let trace = Trace::read(&state, &id)?;
        let turn = Turn::of(&trace, dataset.as_deref())
            .ok_or_else(|| WebError::not_found("This run is not a question."))?;
        Ok([turn.html(), sidebar::memories(&state)].into_iter().collect())
    })
    .await
}

/// Streams the stages and approvals of a run, and then its whole turn. No draft is ever among them.
pub(super) async fn follow(State(state): State<AppState>, Path(id): Path<String>) -> WebResult<Response> {
    let Trace { id, events, .. } = Trace::load(&state, &id).await?;
    let later = state.traces()?.follow(&id, events.last().map_or(0, |event| event.seq));
    let later = later.filter_map(async |event| event.ok()).ready_chunks(64);

    let name = Asked::from_events(&events).map(|asked| asked.dataset.name);
    let dataset = state.dataset().await.ok().filter(|dataset| name.as_deref() == Some(dataset.name()));
    let mut watcher = Watcher { id: id.clone(), dataset, events: Vec::new(), waiting: HashMap::new() };
    let progress =
        stream::iter([events]).chain(later).map(move |events| Update::Patch(watcher.patch(events)));
    let server = state.clone();
    let end = stream::once(async move {
        match patch(&server, &id).await {
            Ok(turn) => Update::Patch(turn),
            Err(_) => Update::Open(format!("/runs/{id}")),
        }
    });
    Ok(live::stream(&state, progress.chain(end).chain(stream::iter([Update::Done]))))
}

struct Watcher {
    id: RunId,
    dataset: Option<Arc<Dataset>>,
    events: Vec<Event>,
    /// Whether each call was waiting when it was last sent.
    waiting: HashMap<String, bool>,
}

impl Watcher {
    fn patch(&mut self, new: Vec<Event>) -> Html {
        self.events.extend(new);
        let mut patch = vec![stages::progress(&self.id, &self.events, true)];
        for event in &self.events {
            let EventKind::ApprovalRequested { request } = &event.kind else { continue };
            let is_waiting = !approval::is_decided(&self.events, &request.id);
            if self.waiting.insert(request.id.clone(), is_waiting) != Some(is_waiting) {
                let id = &self.id;
                patch.push(if is_waiting {
                    approval::card(id, request, self.dataset.as_deref())
                } else {
                    approval::settled(id, &request.id)
                });
            }
        }
        patch.into_iter().collect()
    }
}
