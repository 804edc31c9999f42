//! A finished answer: its text with a link on each figure, its results, notes and citations.

use leptos::prelude::*;
use till_agent::{Event, EventKind, Stop, ToolStatus};
use till_analyst::receipts::Receipt;
use till_analyst::{Answer, Citation, Offer, Outcome, export};
use till_retail::Dataset;

use super::analysis;
use super::table::{self, CellRef};
use crate::web::sidebar::{dataset_badge, reader_badge};
use crate::web::ui::{Icon, Notice, Tone, format};
use crate::web::{Html, html};

pub(super) fn answer(answer: &Answer, events: &[Event], dataset: Option<&Dataset>) -> Html {
    let results: Html = answer.tables.iter().map(|result| table::result(answer, result, dataset)).collect();
    let notes: Html = answer.notes.iter().map(|note| html! { <li>{note.as_str()}</li> }).collect();
    let citations = (!answer.citations.is_empty()).then(|| {
        let links: Html = answer.citations.iter().map(citation).collect();
        html! { <p class="row citations"><span class="muted">"Definitions"</span>{links}</p> }
    });
    // Where there is nothing else to read, the offers come first.
    let (instead, next) =
        if answer.tables.is_empty() { (offers(answer), None) } else { (None, offers(answer)) };
    html! {
        {statement(answer, events)} {exports(answer, events)} {instead} {analysis::chips(answer, dataset)} {results}
        <ul class="notes">{notes}</ul>
        {next} {citations} {footer(answer)}
    }
}

fn statement(answer: &Answer, events: &[Event]) -> Html {
    let text = html! { <div class="answer">{paragraphs(&with_figures(answer))}</div> };
    let (tone, title) = match answer.outcome {
        Outcome::Answered => return text,
        Outcome::NoData => (Tone::Info, "No data"),
        Outcome::Clarify => (Tone::Info, "One question first"),
        Outcome::Declined => (Tone::Warn, "Not answered"),
        Outcome::Blocked if was_stopped(events) => (Tone::Info, "Stopped"),
        Outcome::Blocked => (Tone::Bad, "Blocked"),
        _ => (Tone::Bad, "Failed"),
    };
    html! { <Notice tone title>{text}</Notice> }
}

fn was_stopped(events: &[Event]) -> bool {
    events.iter().any(|event| match &event.kind {
        EventKind::Stopped { stop } => matches!(stop, Stop::Cancelled),
        // A stopped call records its cause only as text.
        EventKind::ToolFinished { record, .. } => {
            record.status == ToolStatus::Stopped
                && record.output.content.contains(&Stop::Cancelled.to_string())
        }
        _ => false,
    })
}

/// A button for each offer. A run with no conversation starts one.
fn offers(answer: &Answer) -> Option<Html> {
    let button = |offer: &Offer| {
        let question = offer.question.as_str();
        html! { <button class="button offer" name="question" value=question><Icon name="ask" />{question}</button> }
    };
    let buttons: Html = answer.offers.iter().map(button).collect();
    let session = answer.session.clone().unwrap_or_else(super::new_session);
    (!answer.offers.is_empty()).then(|| {
        html! {
            <form class="offers" method="post" action="/ask" data-patch=answer.session.as_ref().map(|_| "")
                aria-label=answer.offers_heading()>
                <input type="hidden" name="session" value=session />
                <span class="muted small">{answer.offers_heading()}</span>
                {buttons}
            </form>
        }
    })
}

/// A link to each file that the run saved.
fn exports(answer: &Answer, events: &[Event]) -> Option<Html> {
    let names = export::saved_files(events);
    let link = |(name, number): (&String, usize)| {
        let text =
            if names.len() == 1 { "Download the CSV".to_owned() } else { format!("Download table {number}") };
        let href = format!("/runs/{}/exports/{name}", answer.run_id);
        html! { <a class="button" href=href download=""><Icon name="download" />{text}</a> }
    };
    let links: Html = names.iter().zip(1..).map(link).collect();
    (!names.is_empty()).then(|| html! { <p class="row">{links}</p> })
}

/// Answers are plain text, in which a line that starts with a dash is an item. No link spans two lines.
fn paragraphs(text: &Html) -> Html {
    let paragraph = |line: &str| {
        let (class, line) = line.strip_prefix("- ").map_or((None, line), |item| (Some("item"), item));
        html! { <p class=class>{Html::trusted(line.to_owned())}</p> }
    };
    text.as_str().lines().filter(|line| !line.trim().is_empty()).map(paragraph).collect()
}

fn with_figures(answer: &Answer) -> Html {
    let text = answer.answer.as_str();
    let mut receipts: Vec<&Receipt> = answer.receipts.iter().collect();
    receipts.sort_by_key(|receipt| receipt.start);
    let plain = |text: &str| if text.is_empty() { Html::default() } else { Html::render(text) };

    let (mut parts, mut done) = (Vec::new(), 0);
    for receipt in receipts {
        let before = text.get(done..receipt.start);
        let is_in_place = text.get(receipt.start..receipt.end) == Some(&receipt.text);
        if let Some((before, link)) = before.filter(|_| is_in_place).zip(figure(answer, receipt)) {
            parts.extend([plain(before), link]);
            done = receipt.end;
        }
    }
    parts.push(plain(text.get(done..).unwrap_or_default()));
    parts.into_iter().collect()
}

fn figure(answer: &Answer, receipt: &Receipt) -> Option<Html> {
    let table = answer.tables.iter().find(|table| table.id == receipt.table)?;
    let column = table.column_index(&receipt.column)?;
    let cell = CellRef { run: &answer.run_id, table: &table.id, row: receipt.row, column };
    Some(html! {
        <a class="figure" href=cell.receipt() title="Show the receipt" data-drawer="" data-cell=cell.element_id()>
            {receipt.text.as_str()}
        </a>
    })
}

fn citation(citation: &Citation) -> Html {
    let id: String = url::form_urlencoded::byte_serialize(citation.id.as_bytes()).collect();
    let href = format!("/definitions/{}", id.replace('+', "%20"));
    html! { <a href=href data-drawer="">{citation.title.as_str()}</a> }
}

fn footer(answer: &Answer) -> Html {
    let (id, usage) = (&answer.run_id, &answer.usage);
    let bill = format!("{} · {}", format::duration(usage.elapsed_ms), format::cost(usage.cost_usd));
    html! {
        <footer>
            <div class="row">
                {reader_badge(&answer.answered_by.label)}
                {dataset_badge(&answer.dataset.name, answer.dataset.is_sample)}
            </div>
            <div class="row actions">
                <a class="button quiet small" href=format!("/runs/{id}/usage") data-drawer="" title="Time, tokens and cost">
                    <Icon name="receipt" />{bill}
                </a>
                <a class="button quiet small" href=format!("/runs/{id}/answer.md") download=""><Icon name="download" />"Markdown"</a>
                <a class="button quiet small to-run" href=format!("/runs/{id}")><Icon name="history" />"Trace"</a>
            </div>
        </footer>
    }
}
