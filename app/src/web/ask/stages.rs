//! The row of stages that lights up as a run goes, and the log under it.

use leptos::prelude::*;
use till_agent::{Event, RunId, StageStatus};
use till_analyst::{Progress, Stage};

use crate::web::ui::Icon;
use crate::web::{Html, html};

const STAGES: [(Stage, &str); 8] = [
    (Stage::Plan, "Plan"),
    (Stage::Definitions, "Definitions"),
    (Stage::Gate, "Gate"),
    (Stage::ToolCall, "Tools"),
    (Stage::Critic, "Critic"),
    (Stage::Revision, "Revision"),
    (Stage::Guardrails, "Guardrails"),
    (Stage::Judge, "Judge"),
];

pub(super) fn progress(id: &RunId, events: &[Event], is_live: bool) -> Html {
    let steps: Vec<Progress> = events.iter().filter_map(Progress::of).collect();
    let stages: Html =
        STAGES.into_iter().filter_map(|(stage, name)| light(stage, name, &steps, is_live)).collect();
    let log: Html = steps.iter().filter(|step| !step.text.is_empty()).map(log_line).collect();
    let doing = is_live.then(|| doing(id, steps.last()));
    html! {
        <div id=format!("progress-{id}") class="progress">
            <details id=format!("log-{id}") hidden=steps.is_empty() && !is_live>
                <summary id=format!("stages-{id}") class="stages">{stages}<Icon name="down" /></summary>
                <dl class="log">{log}</dl>
            </details>
            {doing}
        </div>
    }
}

/// A stage that was never reached has a light only while it still may be.
fn light(stage: Stage, name: &str, steps: &[Progress], is_live: bool) -> Option<Html> {
    let status = steps.iter().rfind(|step| step.stage == stage).map(|step| step.status);
    let dot = || html! { <span class="dot"></span> };
    let (state, mark) = match status {
        None if !is_live || stage == Stage::Revision => return None,
        Some(StageStatus::Started) if is_live => ("started", html! { <span class="spinner"></span> }),
        None | Some(StageStatus::Started) => ("unfinished", dot()),
        Some(StageStatus::Skipped) => ("skipped", dot()),
        Some(StageStatus::Done) => ("done", html! { <Icon name="check" /> }),
        Some(StageStatus::Failed) => ("failed", html! { <Icon name="close" /> }),
    };
    Some(html! {
        <span class=format!("stage {state}") title=state>
            {mark}<span class="name">{name}</span><span class="visually-hidden">" "{state}", "</span>
        </span>
    })
}

fn log_line(step: &Progress) -> Html {
    let name = STAGES.iter().find(|(stage, _)| *stage == step.stage).map_or("Step", |(_, name)| name);
    html! { <dt>{name}</dt><dd>{step.text.as_str()}</dd> }
}

fn doing(id: &RunId, latest: Option<&Progress>) -> Html {
    html! {
        <form class="doing" method="post" action=format!("/runs/{id}/stop") data-patch="">
            <p>{latest.map_or("Starting…", |step| &step.text)}</p>
            <button id=format!("stop-{id}") class="button small"><Icon name="stop" />"Stop"</button>
        </form>
    }
}
