//! What an analysis adds to an answer: the chip that changes its request, and the working behind a derived cell.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use leptos::prelude::*;
use serde::Deserialize;
use till_analyses::{Analysis, Parameter};
use till_analyst::{Answer, Ask};
use till_retail::{Dataset, Period, Table, Unit, Working};

use super::turn;
use crate::web::live::FormReply;
use crate::web::ui::{Leader, TextArea, format};
use crate::web::{AppState, Html, Preferences, WebError, WebResult, address, html, runner};

/// The request in words, with forms that run it again. `None` for an answer that is no analysis.
pub(super) fn chips(answer: &Answer, dataset: Option<&Dataset>) -> Option<Html> {
    let (analysis, id) = (answer.analysis.as_ref()?, format!("analysis-{}", answer.run_id));
    let (reading, json_id) = (analysis.reading(dataset?), format!("{id}-json"));
    let json = serde_json::to_string_pretty(analysis).unwrap_or_default();
    let form = |id: &str, fields: Html| {
        let session =
            answer.session.as_deref().map(|it| html! { <input type="hidden" name="session" value=it /> });
        html! {
            <form id=id class="editor" popover="auto" method="post" action="/ask/analysis" data-patch="">
                {session}{fields}
                <button class="button primary">"Run again"</button>
            </form>
        }
    };
    let periods = [
        (Parameter::Period, "Period", analysis.period),
        (Parameter::Against, "Against", analysis.against),
        (Parameter::Target, "Period to forecast", analysis.target),
    ];
    let field = |(parameter, label, period): (Parameter, &'static str, Option<Period>)| {
        let (name, value) = (parameter.to_string(), period.map(|period| period.to_string()));
        html! { <label class="field"><span>{label}</span><input name=name value=value placeholder="The default" autocomplete="off" /></label> }
    };
    let fields: Html = periods.into_iter().filter(|it| analysis.kind.takes(it.0)).map(field).collect();
    let periods = html! {
        <input type="hidden" name="analysis" value=json.as_str() />
        {fields}
        <small>"Such as 2011, 2011-Q3, 2011-07, 2011-01..2011-06 or last month."</small>
    };
    let (periods, whole) = (
        form(&id, periods),
        form(&json_id, html! { <TextArea name="analysis" label="The whole request" text=json /> }),
    );
    Some(html! {
        <ul class="chips" aria-label="How the question was read">
            <li class="chip"><button popovertarget=id.as_str() title="Change">{reading}</button>{periods}</li>
            <li class="chip extra">
                <button class="mono" popovertarget=json_id.as_str() title="Edit as JSON" aria-label="Edit the analysis as JSON">"{ }"</button>
                {whole}
            </li>
        </ul>
    })
}

/// A request as JSON, and the periods to put in it. An empty one means the default.
#[derive(Deserialize)]
pub(super) struct Edit {
    session: Option<String>,
    analysis: String,
    period: Option<String>,
    against: Option<String>,
    target: Option<String>,
}

pub(super) async fn run_edited(
    State(state): State<AppState>,
    reply: FormReply,
    preferences: Preferences,
    Form(edit): Form<Edit>,
) -> WebResult<Response> {
    let mut analysis: Analysis = serde_json::from_str(&edit.analysis)
        .map_err(|error| WebError::bad_request(format!("This is not an analysis: {error}.")))?;
    let periods = [
        (&mut analysis.period, edit.period),
        (&mut analysis.against, edit.against),
        (&mut analysis.target, edit.target),
    ];
    for (period, text) in periods {
        if let Some(text) = text {
            *period = Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose()?;
        }
    }
    if analysis.target.is_some() {
        (analysis.days, analysis.months) = (None, None);
    }
    let ask = edit.session.iter().fold(Ask::analysis(analysis), |ask, session| ask.session(session));
    let id = runner::start(&state, &preferences, ask).await?.id;
    let page =
        edit.session.map_or_else(|| format!("/runs/{id}"), |session| address("/", &[("session", &session)]));
    Ok(reply.patch_or_open(turn::patch(&state, &id).await?, &page))
}

/// A derived cell has no order lines of its own. Its receipt is its formula, its row, the method and the queries.
pub(super) fn derivation(
    table: &Table,
    working: &Working,
    row: usize,
    column: usize,
    dataset: Option<&Dataset>,
) -> Html {
    let name = table.columns.get(column).map_or("", |column| &column.name);
    let formulas: Html = working.of_cell(row, name).map(|text| html! { <p>{text}</p> }).collect();
    let others =
        table.columns.iter().enumerate().filter(|(index, other)| *index != column && other.unit != Unit::Key);
    let others: Html = others
        .filter(|(index, _)| table.rows.get(row).and_then(|cells| cells.get(*index)?.as_f64()).is_some())
        .map(|(index, other)| html! { <Leader label=format::title(&other.name) value=table.display(row, index).unwrap_or_default() /> })
        .collect();
    let input = |query| {
        let json = serde_json::to_string(query).unwrap_or_default();
        let words = dataset.map_or_else(|| "A query".to_owned(), |dataset| dataset.reading(query).text);
        html! { <details class="disclosure"><summary>{words}</summary><pre>{json}</pre></details> }
    };
    let inputs: Html = working.inputs.iter().map(input).collect();
    html! {
        <section><h3>"Working"</h3>{formulas}{others}</section>
        <hr />
        <section><h3>"Method"</h3><p>{table.reading.as_str()}"."</p><p>{working.method.as_str()}</p></section>
        <hr />
        <section><h3>"Queries behind it"</h3>{inputs}</section>
    }
}
