//! The report of an import.

use leptos::prelude::*;
use till_retail::import::{Part, Report};

use crate::web::ui::{Icon, Leader, format};
use crate::web::{Html, html};

pub fn report(report: &Report) -> Html {
    let facts: Html =
        report.facts().into_iter().map(|(label, value)| html! { <dt>{label}</dt><dd>{value}</dd> }).collect();
    let skipped =
        report.skipped.iter().map(|skipped| format!("Skipped {}: {}", skipped.source, skipped.reason));
    let notes: Html = skipped
        .chain(report.notes.clone())
        .map(|note| html! { <li>{format::sentence(&note)}</li> })
        .collect();
    let rejects = (report.rejected > 0).then(|| {
        html! {
            <form action="/data/rejects">
                <input type="hidden" name="name" value=report.name.as_str() />
                <button class="button small"><Icon name="download" />"Rejected rows"</button>
            </form>
        }
    });
    let correct = html! {
        <form method="post" action="/data/correct" data-patch="">
            <input type="hidden" name="name" value=report.name.as_str() />
            <button class="button small">"Correct the mapping"</button>
        </form>
    };
    let parts: Html = report.parts.iter().map(part).collect();
    html! {
        <section class="card stack" id="report">
            <div class="row spread"><h2>{format!("How {} was imported", report.name)}</h2><div class="row">{rejects}{correct}</div></div>
            <div class="columns">
                <div class="stack"><dl class="data-facts">{facts}</dl><ul class="data-notes small">{notes}</ul></div>
                <div class="stack tight">{parts}</div>
            </div>
        </section>
    }
}

fn part(part: &Part) -> Html {
    let mapping: Html = part
        .mapping
        .iter()
        .map(|(field, column)| html! { <Leader label=field.as_str() value=column.as_str() /> })
        .collect();
    let unused: Html = (part.unused_by_reason().into_iter())
        .map(|unused| html! { <p class="muted">{format!("Not used: {unused}")}</p> })
        .collect();
    html! {
        <div class="data-part small">
            <strong>{part.source.as_str()}</strong>
            <p class="muted">{format!("{}; {}", part.format, format::counted(part.read as usize, "row"))}</p>
            <div class="mono">{mapping}</div>
            {unused}
        </div>
    }
}
