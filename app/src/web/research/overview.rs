//! The form that starts research, and the latest reports.

use axum::extract::State;
use leptos::prelude::*;
use till_agent::{RunFilter, RunSummary};
use till_research::{Mode, RUN_KIND};

use crate::settings::ModelChoice;
use crate::web::ui::{Badge, Heading, Icon, Notice, PageHead, Table, Tone, When, format, options};
use crate::web::{AppState, Html, Preferences, Section, Shell, WebResult, blocking, html};

const LATEST_SHOWN: usize = 12;
const STYLES: [(&str, &str); 5] = [
    ("", "Survey"),
    ("technical rundown", "Technical rundown"),
    ("source summary", "Summary of one source"),
    ("survey for Joplin", "Survey, for Joplin"),
    ("auto", "Let the editor choose"),
];

pub(super) async fn page(
    shell: Shell,
    State(state): State<AppState>,
    preferences: Preferences,
) -> WebResult<Html> {
    blocking(move || {
        let filter = RunFilter::newest(LATEST_SHOWN).of_kind(RUN_KIND);
        let runs = state.traces()?.list(&filter)?.runs;
        let content = html! {
            <PageHead title="Research" about="Agents write a report on any topic. Code checks each claim against a page that they read, and builds the source list." />
            {form(&state, &preferences)}
            {demonstration()}
            {(!runs.is_empty()).then(|| latest(&runs))}
        };
        Ok(shell.page(Section::Research, "Research", content))
    })
    .await
}

fn form(state: &AppState, preferences: &Preferences) -> Html {
    let flags = &state.setup().research;
    let has_model = preferences.model.parse::<ModelChoice>() != Ok(ModelChoice::Rules);
    let (is_ready, about) = match (has_model, flags.folder().is_some(), flags.searches_web()) {
        (true, true, _) => (true, format!("{} reads the server's folder of sources.", preferences.model)),
        (true, _, true) => (true, format!("{} searches the web.", preferences.model)),
        (false, true, _) => (true, "With no model you get a brief of passages quoted from the server's folder, whatever the mode.".to_owned()),
        (true, ..) => (false, "There is a model but nothing to search. Start Till with --sources DIR or --search LIST, or set TAVILY_API_KEY or SEARXNG_URL.".to_owned()),
        (false, _, true) => (false, "Searching the web needs a model. Choose one in the sidebar.".to_owned()),
        (false, ..) => (false, "Start Till with --sources DIR for a brief of quoted passages, and choose a model in the sidebar for a written report. The demonstration needs neither.".to_owned()),
    };
    if !is_ready {
        return html! { <Notice tone=Tone::Info title="Research is not set up yet"><p>{about}</p></Notice> };
    }
    let modes = options(
        Mode::ALL.iter().map(|mode| (mode.name(), format!("{mode}: {}", mode.description()))),
        "basic",
    );
    let compare = has_model.then(|| {
        html! { <button class="button" formaction="/research/compare"><Icon name="compare" />"Compare all five modes"</button> }
    });
    let budget = has_model
        .then(|| format!(" Each report may cost up to {}.", format::cost(Some(preferences.budget_usd))));
    html! {
        <form class="card stack" method="post" action="/research/runs" data-patch="">
            <label class="field">
                <span>"Topic"</span>
                <input name="topic" required maxlength="1000" autocomplete="off" placeholder="What do you want to know?" />
            </label>
            <div class="fields">
                <label class="field"><span>"Mode"</span><select name="mode">{modes}</select></label>
                <label class="field"><span>"Layout"</span><select name="style">{options(STYLES, "")}</select></label>
            </div>
            <div class="row">
                <button class="button primary"><Icon name="search" />"Write the report"</button>
                {compare}
                <span class="small muted">{about}{budget}</span>
            </div>
        </form>
    }
}

fn demonstration() -> Html {
    html! {
        <form class="card stack tight" method="post" action="/research/runs" data-patch="">
            <h2>"Demonstration"</h2>
            <p class="muted">"A script, not a language model, plays the supervised team over invented documents. It gets figures wrong on purpose, so that you can watch the critic send them back."</p>
            <input type="hidden" name="demo" value="true" />
            <input type="hidden" name="mode" value="supervised" />
            <input type="hidden" name="style" value="auto" />
            <div class="row">
                <button class="button"><Icon name="play" />"Run the demonstration"</button>
                <button class="button" formaction="/research/compare"><Icon name="compare" />"Compare the modes"</button>
            </div>
        </form>
    }
}

fn latest(runs: &[RunSummary]) -> Html {
    let row = |run: &RunSummary| {
        let comparison = run
            .session
            .as_ref()
            .map(|id| html! { " "<a class="small" href=format!("/research/compare/{id}")>"(compared)"</a> });
        html! {
            <tr>
                <th scope="row" class="report-topic"><a href=format!("/research/runs/{}", run.id)>{run.title.as_str()}</a>{comparison}</th>
                <td><Badge text=format::title(run.outcome.as_deref().unwrap_or(run.status.as_str())) /></td>
                <td class="number">{format::cost(run.totals.cost_usd)}</td>
                <td class="nowrap muted"><When time=run.started /></td>
            </tr>
        }
    };
    let rows: Html = runs.iter().map(row).collect();
    let headings = vec![
        Heading::text("Topic"),
        Heading::text("Outcome"),
        Heading::number("Cost"),
        Heading::text("Started"),
    ];
    html! { <h2>"Latest reports"</h2><div class="card flush"><Table label="Latest reports" headings>{rows}</Table></div> }
}
