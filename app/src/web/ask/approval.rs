//! A call that waits for a person: approve it, deny it, or edit its arguments.

use std::fmt::Display;

use axum::Form;
use axum::extract::{Path, State};
use axum::response::Response;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use till_agent::{ApprovalRequest, Decision, Event, EventKind, RunId};
use till_retail::{Dataset, Query};

use super::turn;
use crate::web::live::FormReply;
use crate::web::runner::Trace;
use crate::web::ui::{Icon, TextArea, format};
use crate::web::{AppState, Html, WebError, WebResult, blocking, html, runner};

pub(super) fn card(run: &RunId, request: &ApprovalRequest, dataset: Option<&Dataset>) -> Html {
    let action = format!("/runs/{run}/approvals/{}", request.id);
    let action = action.as_str();
    html! {
        <section id=element_id(run, &request.id) class="card approval stack tight" data-keep=""
            data-append-to=format!("approvals-{run}")>
            <h3 role="alert"><Icon name="lock" />"Waiting for your approval"</h3>
            <p>{request.agent.as_str()}" wants to call "<code>{request.tool.as_str()}</code>": "{request.reason.trim_end_matches('.')}"."</p>
            <ul class="arguments">{in_words(&request.arguments, dataset)}</ul>
            <div class="row">
                <form method="post" action=action data-patch="">
                    <button class="button primary" name="decision" value="approve"><Icon name="check" />"Approve"</button>
                </form>
                {deny_form(action)}
            </div>
            {edit_form(action, request)}
        </section>
    }
}

/// Queries by their reading, and any other argument by its name and value.
fn in_words(arguments: &Value, dataset: Option<&Dataset>) -> Html {
    let argument = |(name, value): (&String, &Value)| {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        format!("{}: {value}", format::title(name))
    };
    let items: Vec<String> = match (Batch::deserialize(arguments).ok().zip(dataset), arguments.as_object()) {
        (Some((batch, dataset)), _) => {
            batch.queries.iter().map(|query| dataset.reading(query).text).collect()
        }
        (None, Some(fields)) => fields.iter().map(argument).collect(),
        (None, None) => vec![arguments.to_string()],
    };
    items.into_iter().map(|item| html! { <li>{item}</li> }).collect()
}

/// The arguments of the tools that run and export queries.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch {
    queries: Vec<Query>,
}

/// The arguments of the tool that remembers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Memo {
    text: String,
}

/// A decision is final and a call with wrong arguments ends its run, so an edit is checked before it is recorded.
async fn check_edit(state: &AppState, id: &RunId, call: &str, edited: Value) -> WebResult<()> {
    let trace = Trace::load(state, id.as_str()).await?;
    let Some(request) = trace.pending.iter().find(|request| request.id == call) else { return Ok(()) };
    let refuse = |error: &dyn Display| {
        let reason = format::sentence(&format!("These arguments cannot be used: {error}"));
        WebError::bad_request(format!("{reason} The call is still waiting."))
    };
    if Batch::deserialize(&request.arguments).is_ok() {
        let queries = Batch::deserialize(edited).map_err(|error| refuse(&error))?.queries;
        let dataset = runner::dataset_of(state, &trace).await?;
        let invalid = blocking(move || Ok(queries.iter().find_map(|query| dataset.resolve(query).err())));
        invalid.await?.map_or(Ok(()), |error| Err(refuse(&error)))
    } else if request.tool == "remember" {
        let text = Memo::deserialize(edited).map_err(|error| refuse(&error))?.text;
        if text.trim().is_empty() { Err(refuse(&"the text is empty")) } else { Ok(()) }
    } else {
        Ok(())
    }
}

fn deny_form(action: &str) -> Html {
    html! {
        <form class="deny" method="post" action=action data-patch="">
            <button class="button danger" name="decision" value="deny">"Deny"</button>
            <input name="reason" aria-label="Reason for denying" placeholder="Reason, if you deny" autocomplete="off" />
        </form>
    }
}

fn edit_form(action: &str, request: &ApprovalRequest) -> Html {
    html! {
        <details class="disclosure">
            <summary>"Edit the arguments"</summary>
            <form class="stack tight" method="post" action=action data-patch="">
                <TextArea name="arguments" label="Arguments, as JSON" text=format!("{:#}", request.arguments) />
                <div><button class="button" name="decision" value="edit">"Run with these"</button></div>
            </form>
        </details>
    }
}

/// Takes a card's place once its call is decided. The log of stages keeps the decision.
pub(super) fn settled(run: &RunId, call: &str) -> Html {
    html! { <p id=element_id(run, call) class="muted small">"Your decision is recorded."</p> }
}

fn element_id(run: &RunId, call: &str) -> String {
    format!("approval-{run}-{call}")
}

pub(super) fn is_decided(events: &[Event], call: &str) -> bool {
    events.iter().any(|event| matches!(&event.kind, EventKind::ApprovalDecided { id, .. } if id == call))
}

#[derive(Deserialize)]
pub(super) struct Choice {
    decision: String,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    arguments: String,
}

impl Choice {
    fn decision(self) -> WebResult<Decision> {
        match self.decision.as_str() {
            "approve" => Ok(Decision::Approve),
            "deny" => Ok(Decision::deny(self.reason)),
            "edit" => serde_json::from_str(&self.arguments)
                .map(|arguments| Decision::Edit { arguments })
                .map_err(|error| {
                    WebError::bad_request(format!(
                        "The arguments are not JSON: {error}. The call is still waiting."
                    ))
                }),
            _ => Err(WebError::bad_request("The decision must be approve, deny or edit.")),
        }
    }
}

pub(super) async fn decide(
    State(state): State<AppState>,
    reply: FormReply,
    Path((id, call)): Path<(String, String)>,
    Form(choice): Form<Choice>,
) -> WebResult<Response> {
    let id: RunId = id.parse()?;
    let decision = choice.decision()?;
    if let Decision::Edit { arguments } = &decision {
        check_edit(&state, &id, &call, arguments.clone()).await?;
    }
    let resumed = runner::decide(&state, &id, call.clone(), decision).await?;
    // A run that had no process had no stream either, so the whole turn is sent to start one.
    let patch = if resumed { turn::patch(&state, &id).await? } else { settled(&id, &call) };
    Ok(reply.patch_or_open(patch, &format!("/runs/{id}")))
}
