//! An upload's page: its first rows and the import form, then the import's progress.

use axum::Extension;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;
use till_retail::import::{self, Options, PartPreview, Preview};
use till_retail::store::Store;

use super::choices::{Choices, Controls};
use super::upload::{Draft, Refusal, Stage, Upload, Uploads};
use crate::web::live::{self, Update};
use crate::web::ui::{Badge, Notice, PageHead, Tone, format, options};
use crate::web::{AppState, Html, Section, Shell, WebResult, blocking, html};

const TITLE: &str = "Import orders";
const AFTER_IMPORT: &str = "/data?imported=1";
/// Sheets and files whose rows are shown.
const MOST_PARTS: usize = 6;

pub async fn page(
    shell: Shell,
    State(state): State<AppState>,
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
        Stage::Choosing => blocking(move || Ok(form(&upload, &choices, None, &state.data_store()))).await?,
        Stage::Refused(refusal) => {
            blocking(move || Ok(form(&upload, &choices, Some(refusal), &state.data_store()))).await?
        }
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

fn preview(upload: &Upload, choices: &Choices, store: &Store) -> Result<Preview, Refusal> {
    Ok(match &upload.corrects {
        Some(name) => store.preview(name, &choices.correcting(store.options(name)?)?)?,
        None => import::preview(&upload.files, &choices.options()?)?,
    })
}

fn form(upload: &Upload, choices: &Choices, refusal: Option<Refusal>, store: &Store) -> Html {
    let (preview, refusal) = match preview(upload, choices, store) {
        Ok(preview) => (Ok(preview), refusal),
        // With one option wrong, the columns must still be there to choose from.
        Err(error) => (preview(upload, &Choices::of(&Options::default()), store), refusal.or(Some(error))),
    };
    let title =
        upload.corrects.as_ref().map_or(TITLE.to_owned(), |name| format!("Correct the mapping of {name}"));
    if let (Err(Refusal { message, .. }), Some(_)) = (&preview, &upload.corrects) {
        let message = format::sentence(message);
        return html! {
            <PageHead title about="Its mapping cannot be corrected here." />
            <Notice tone=Tone::Warn><p>{message}</p><p><a href="/data">"Back to the data"</a></p></Notice>
        };
    }
    let preview = preview.unwrap_or_default();
    let wanted = refusal.as_ref().map_or("", |refusal| &refusal.control);
    let controls =
        Controls { choices, preview: &preview, wanted, has_files: upload.corrects.is_none() }.render();
    let actions = match upload.files.first() {
        Some(file) => {
            let named =
                refusal.as_ref().and_then(|refusal| refusal.existing.as_deref()).or(choices.get("name"));
            destinations(&named.map_or_else(|| store.name_for_file(file), str::to_owned), choices, store)
        }
        None => {
            html! { <div class="row"><button class="button primary" name="action" value="import">"Apply"</button></div> }
        }
    };
    let notice = refusal.map(|Refusal { message, control, .. }| {
        let hint = (!control.is_empty()).then(|| html! { <p class="muted small">"The option is marked below."</p> });
        let message = format::sentence(&message);
        html! { <div role="alert"><Notice tone=Tone::Warn title="Nothing was changed"><p class="data-refusal">{message}</p>{hint}</Notice></div> }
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
    html! {
        <PageHead title about="Check that each column is read as the right thing." />
        {notice}
        {parts}
        {remarks}
        <form class="stack data-form" method="post" action=upload.path() data-patch="">
            {controls}
            {actions}
            <div class="row">
                <button class="button" name="action" value="preview">"Update preview"</button>
                <button class="button quiet" name="action" value="discard">"Discard"</button>
            </div>
        </form>
    }
}

/// The buttons that import, add and replace, each with what it would do. Import comes first, so that the Enter
/// key never replaces anything.
fn destinations(name: &str, choices: &Choices, store: &Store) -> Html {
    let mut entries = store.list().unwrap_or_default();
    entries.retain(|entry| !entry.is_sample);
    let existing = entries.iter().find(|entry| entry.name == name);
    let add = existing.or(entries.iter().find(|entry| entry.selected)).or(entries.first()).map(|likely| {
        let names = entries.iter().map(|entry| (&entry.name, &entry.name));
        let names = options(names, choices.get("add-to").unwrap_or(&likely.name));
        let class = if existing.is_some() { "button primary" } else { "button" };
        html! {
            <div class="row">
                <button class=class name="action" value="add">"Add"</button>
                <label class="row data-target">"to"<select name="add-to">{names}</select></label>
                <span class="muted small">"with its saved mapping and options. Repeated orders count once."</span>
            </div>
        }
    });
    let replace = existing.map(|entry| {
        let holds = entry
            .report
            .as_ref()
            .map_or("data that cannot be read".to_owned(), |report| report.outline().to_string());
        html! {
            <div class="row">
                <input type="hidden" name="replaces" value=name />
                <button class="button danger" name="action" value="replace">"Replace"</button>
                <span class="muted small">{format!("{name}, which now has {holds}. Undo restores it.")}</span>
            </div>
        }
    });
    let (class, about) = match existing {
        Some(_) => ("button", format!("as a new data set, under a name other than {name}.")),
        None => ("button primary", "as a new data set.".to_owned()),
    };
    html! {
        <div class="card stack tight">
            <div class="row">
                <button class=class name="action" value="import">"Import"</button><span class="muted small">{about}</span>
            </div>
            {add}
            {replace}
        </div>
    }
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
