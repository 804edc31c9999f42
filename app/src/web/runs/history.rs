//! The list of runs, with search, filters, pages and trends.

use axum::extract::{Query, State};
use axum::http::HeaderMap;
use leptos::prelude::*;
use serde::Deserialize;
use till_agent::{RunFilter, RunPage, RunSummary};

use super::state_badge;
use crate::web::ui::{
    Chart, ChartKind, ChartSpec, Empty, Heading, Icon, PageHead, Table, Unit, When, format, options,
};
use crate::web::{AppState, Html, Section, Shell, WebError, WebResult, address, blocking, html, live};

const PAGE_LENGTH: usize = 25;
const LONGEST_PAGE: usize = 500;
/// The trends cover this many runs, so that the page costs the same however long the history is.
const TREND_LENGTH: usize = 100;

const KINDS: [&str; 4] = ["ask", "query", "eval", "research"];
const OUTCOMES: [&str; 6] = ["answered", "no_data", "clarify", "declined", "blocked", "failed"];
const STATUSES: [&str; 4] = ["running", "waiting", "interrupted", "finished"];

/// The query string of `/runs` and `/api/runs`. An empty value filters nothing.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filters {
    search: String,
    kind: String,
    outcome: String,
    status: String,
    model: String,
    session: String,
    cursor: String,
    limit: Option<usize>,
}

impl Filters {
    pub fn parse(&self) -> WebResult<RunFilter> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let mut filter = RunFilter::newest(self.limit.unwrap_or(PAGE_LENGTH).min(LONGEST_PAGE));
        filter.status =
            given(&self.status).map(|status| status.parse()).transpose().map_err(WebError::bad_request)?;
        [filter.search, filter.kind, filter.outcome, filter.model, filter.session, filter.cursor] =
            [&self.search, &self.kind, &self.outcome, &self.model, &self.session, &self.cursor]
                .map(|text| given(text));
        Ok(filter)
    }

    fn page_at(&self, cursor: &str) -> String {
        let Self { search, kind, outcome, status, model, session, .. } = self;
        let limit = self.limit.map(|limit| limit.to_string()).unwrap_or_default();
        let pairs: [(_, &str); 8] = [
            ("search", search),
            ("kind", kind),
            ("outcome", outcome),
            ("status", status),
            ("model", model),
            ("session", session),
            ("limit", &limit),
            ("cursor", cursor),
        ];
        address("/runs", &pairs)
    }

    fn form(&self) -> Html {
        let kept: Html = [("model", &self.model), ("session", &self.session)]
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| html! { <input type="hidden" name=name value=value.as_str() /> })
            .collect();
        html! {
            <form class="filters" action="/runs" role="search" data-patch="" data-autosend="" data-address="">
                <input type="search" name="search" value=self.search.as_str() placeholder="Search questions and run ids"
                    aria-label="Search" />
                {choice("kind", "Any kind", &KINDS, &self.kind)}
                {choice("outcome", "Any outcome", &OUTCOMES, &self.outcome)}
                {choice("status", "Any status", &STATUSES, &self.status)}
                {kept}
                <button class="button"><Icon name="search" />"Search"</button>
            </form>
        }
    }
}

fn choice(name: &str, any: &str, values: &[&str], chosen: &str) -> Html {
    let choices =
        [("", any.to_owned())].into_iter().chain(values.iter().map(|&value| (value, format::title(value))));
    html! { <select name=name aria-label=format::title(name)>{options(choices, chosen)}</select> }
}

pub(super) async fn page(
    State(state): State<AppState>,
    shell: Shell,
    headers: HeaderMap,
    Query(filters): Query<Filters>,
) -> WebResult<Html> {
    blocking(move || {
        let (traces, mut filter) = (state.traces()?, filters.parse()?);
        let page = traces.list(&filter)?;
        filter.limit = TREND_LENGTH;
        let recent = match page.next {
            Some(_) => traces.list(&filter)?.runs,
            None => page.runs.clone(),
        };
        let results = html! { <div id="results" class="stack">{trends(&recent)}{list(&page, &filters)}</div> };
        if live::wants_patch(&headers) {
            return Ok(results);
        }
        let content = html! {
            <PageHead title="Run history" about="Every question, eval and report, from the browser and the terminal." />
            {filters.form()}
            {results}
        };
        Ok(shell.page(Section::Runs, "Run history", content))
    })
    .await
}

fn trends(runs: &[RunSummary]) -> Option<Html> {
    let mut runs: Vec<_> = runs.iter().filter(|run| run.outcome.is_some()).collect();
    runs.sort_by_key(|run| run.started);
    if runs.len() < 2 {
        return None;
    }
    let chart = |name: &str, unit, value: fn(&RunSummary) -> Option<f64>| {
        let values = runs.iter().map(|run| (run.started.to_rfc3339(), value(run))).collect();
        let mut spec = ChartSpec::single(ChartKind::Columns, name, unit, values);
        spec.x.unit = Unit::Moment;
        spec.y.title.clear();
        html! { <Chart spec label=format!("{name} of each run, oldest first") /> }
    };
    let mut times: Vec<_> = runs.iter().map(|run| run.totals.elapsed_ms).collect();
    times.sort_unstable();
    let median = format!(
        "median {} over {}",
        format::duration(*times.get(times.len() / 2)?),
        format::counted(runs.len(), "run")
    );
    let latency = chart("Time", Unit::Milliseconds, |run| Some(run.totals.elapsed_ms as f64));

    let spent: f64 = runs.iter().filter_map(|run| run.totals.cost_usd).sum();
    let (total, nothing) = match runs.iter().filter(|run| run.totals.cost_usd.is_none()).count() {
        0 => (format!("{} in all", format::cost(Some(spent))), "These runs cost nothing."),
        unknown => (
            format!("{}, and {unknown} unknown", format::cost(Some(spent))),
            "No price is known for the models used.",
        ),
    };
    let cost = if spent > 0.0 {
        chart("Cost", Unit::Money { currency: Some("USD".to_owned()) }, |run| run.totals.cost_usd)
    } else {
        html! { <p class="nothing">{nothing}</p> }
    };
    Some(
        html! { <div class="columns trends">{trend("Latency", &median, latency)}{trend("Cost", &total, cost)}</div> },
    )
}

fn trend(title: &str, note: &str, chart: Html) -> Html {
    html! {
        <section class="card stack tight">
            <div class="row spread"><h2 class="eyebrow">{title}</h2><span class="small muted">{note}</span></div>
            {chart}
        </section>
    }
}

fn list(page: &RunPage, filters: &Filters) -> Html {
    if page.runs.is_empty() {
        return nothing(filters.page_at(&filters.cursor) != "/runs");
    }
    let mut headings = Vec::from(["Question", "Outcome", "Kind", "By"].map(Heading::text));
    headings.extend(["Time", "Cost", "Revisions", "Started"].map(Heading::number));
    let rows: Html = page.runs.iter().map(row).collect();
    let newest = (!filters.cursor.is_empty())
        .then(|| html! { <a class="button" href=filters.page_at("")><Icon name="left" />"Newest"</a> });
    let older = page.next.as_ref().map(|cursor| {
        html! { <a class="button" rel="next" href=filters.page_at(cursor)>"Older"<Icon name="right" /></a> }
    });
    html! {
        <div class="card flush runs"><Table label="Runs" headings>{rows}</Table></div>
        <nav class="row spread" aria-label="Pages"><span>{newest}</span>{older}</nav>
    }
}

fn row(run: &RunSummary) -> Html {
    html! {
        <tr>
            <th scope="row"><a href=format!("/runs/{}", run.id) title=run.title.as_str()>{run.title.as_str()}</a></th>
            <td>{state_badge(run)}</td>
            <td class="muted">{run.kind.as_str()}</td>
            <td class="muted reader">{run.model.as_str()}</td>
            <td class="number">{format::duration(run.totals.elapsed_ms)}</td>
            <td class="number">{format::cost(run.totals.cost_usd)}</td>
            <td class="number">{run.revisions}</td>
            <td class="muted started"><When time=run.started /></td>
        </tr>
    }
}

fn nothing(is_filtered: bool) -> Html {
    let (title, text, href, action) = if is_filtered {
        ("No run matches", "Try fewer words, or another filter.", "/runs", "Show all runs")
    } else {
        (
            "No runs yet",
            "Each question leaves a trace here, with its steps, time and cost.",
            "/",
            "Ask a question",
        )
    };
    html! { <Empty icon="history" title><p>{text}</p><a class="button" href=href>{action}</a></Empty> }
}
