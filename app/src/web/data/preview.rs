//! An upload's page: its first rows and the import form, then the import's progress.

use axum::Extension;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;
use till_retail::import::{self, PartPreview, Preview};

use super::choices::{Choices, Controls};
use super::upload::{Draft, Refusal, Stage, Upload, Uploads};
use crate::web::live::{self, Update};
use crate::web::ui::{Badge, Notice, PageHead, Tone, format};
use crate::web::{AppState, Html, Section, Shell, WebError, WebResult, blocking, html};

const TITLE: &str = "Import orders";
const AFTER_IMPORT: &str = "/data?imported=1";
/// Sheets and files whose rows are shown.
const MOST_PARTS: usize = 6;

pub async fn page(
    shell: Shell,
    Extension(uploads): Extension<Uploads>,
    Path(id): Path<String>,
) -> WebResult<Response> {
    let upload = uploads.get(&id)?;
    let Draft { choices, stage } = upload.draft.borrow().clone();
    let content = match stage {
        Stage::Imported => return Ok(Redirect::to(AFTER_IMPORT).into_response()),
        Stage::Importing { step, percent } => html! {
            <PageHead title=TITLE about="The earlier data stays in use until this one is complete." />
            <div class="card" data-stream=format!("{}/progress", upload.path())>{bar(&step, percent)}</div>
        },
        Stage::Choosing => blocking(move || form(&upload, &choices, None)).await?,
        Stage::Refused(refusal) => blocking(move || form(&upload, &choices, Some(refusal))).await?,
    };
    Ok(shell.page(Section::Data, TITLE, content).into_response())
}

pub async fn progress(
    State(state): State<AppState>,
    Extension(uploads): Extension<Uploads>,
    Path(id): Path<String>,
) -> WebResult<Response> {
    let upload = uploads.get(&id)?;
    let mut drafts = upload.draft.subscribe();
    drafts.mark_changed();
    let updates = futures::stream::unfold(Some((drafts, upload.path())), |following| async move {
        let (mut drafts, path) = following?;
        drafts.changed().await.ok()?;
        let stage = drafts.borrow_and_update().stage.clone();
        Some(match stage {
            Stage::Importing { step, percent } => (Update::Patch(bar(&step, percent)), Some((drafts, path))),
            _ => (Update::Open(path), None),
        })
    });
    Ok(live::stream(&state, updates))
}

fn bar(step: &str, percent: u8) -> Html {
    html! {
        <div class="stack tight" id="import-progress">
            <p class="row"><span class="spinner"></span>{step}</p>
            <progress max="100" value=percent aria-label="Progress of the import"></progress>
        </div>
    }
}

fn form(upload: &Upload, choices: &Choices, refusal: Option<Refusal>) -> WebResult<Html> {
    let options = choices.options().map_err(WebError::bad_request)?;
    let (preview, refusal) = match import::preview(&upload.files, &options) {
        Ok(preview) => (preview, refusal),
        Err(error) => (Preview::default(), refusal.or(Some(error.into()))),
    };
    let wanted = refusal.as_ref().map_or("", |refusal| &refusal.control);
    let controls = Controls { choices, preview: &preview, wanted }.render();
    let notice = refusal.map(|Refusal { message, control }| {
        let hint = (!control.is_empty()).then(|| html! { <p class="muted small">"The option is marked below."</p> });
        let message = format::sentence(&message);
        html! { <div role="alert"><Notice tone=Tone::Warn title="Nothing was imported"><p class="data-refusal">{message}</p>{hint}</Notice></div> }
    });
    let parts: Html = preview.parts.iter().take(MOST_PARTS).map(rows).collect();
    let more = preview.parts.iter().skip(MOST_PARTS).map(|part| format!("Also read: {}", part.source));
    let skipped = preview
        .skipped
        .iter()
        .map(|skipped| format!("Will be skipped, {}: {}", skipped.source, skipped.reason));
    let remarks: Html = more
        .chain(skipped)
        .map(|remark| html! { <p class="muted small">{format::sentence(&remark)}</p> })
        .collect();
    Ok(html! {
        <PageHead title=TITLE about="Check that each column is read as the right thing, then import." />
        {notice}
        {parts}
        {remarks}
        <form class="stack data-form" method="post" action=upload.path() data-patch="">
            {controls}
            <div class="row">
                <button class="button primary" name="action" value="import">"Import"</button>
                <button class="button" name="action" value="preview">"Update preview"</button>
                <button class="button quiet" name="action" value="discard">"Discard"</button>
                <span class="muted small">"A data set of the same name is replaced."</span>
            </div>
        </form>
    })
}

/// The first rows. Mapped columns come first, since an export may have eighty.
fn rows(part: &PartPreview) -> Html {
    let field = |column: usize| {
        part.mapping
            .iter()
            .find(|(_, name)| part.columns.get(column) == Some(name))
            .map(|(field, _)| field.as_str())
    };
    let mut order: Vec<_> = (0..part.columns.len()).collect();
    order.sort_by_key(|&column| field(column).is_none());
    let heading = |&column: &usize| {
        let badge = field(column).map(|text| html! { <Badge text tone=Tone::Good /> });
        html! { <th scope="col"><div>{badge}</div>{part.columns.get(column).cloned()}</th> }
    };
    let row = |cells: &Vec<String>| {
        let cell = |&column: &usize| html! { <td class=field(column).is_none().then_some("muted")>{cells.get(column).cloned()}</td> };
        html! { <tr>{order.iter().map(cell).collect::<Html>()}</tr> }
    };
    let (headings, rows): (Html, Html) =
        (order.iter().map(heading).collect(), part.rows.iter().map(row).collect());
    html! {
        <section class="card flush data-rows">
            <div class="row spread inset"><h2>{part.source.as_str()}</h2><span class="muted small">{part.format.as_str()}</span></div>
            <div class="table-wrap" role="region" tabindex="0" aria-label=format!("First rows of {}", part.source)>
                <table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>
            </div>
        </section>
    }
}
