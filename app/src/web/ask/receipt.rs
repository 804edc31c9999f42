//! What opens in the drawer: the receipt of a figure, a definition, and the bill of a run.

use std::ops::Range;

use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use leptos::prelude::*;
use serde::Deserialize;
use till_analyst::glossary::Definition;
use till_analyst::receipts::ResultTable;
use till_analyst::{AgentUsage, Answer};
use till_retail::{Column, Dataset, LineKind, LinePage, OrderLine, Unit};

use super::Drawer;
use super::analysis::derivation;
use super::table::CellRef;
use super::working::working;
use crate::web::runner::Trace;
use crate::web::shell::{self, Theme};
use crate::web::ui::{Leader, format};
use crate::web::{AppState, Html, WebError, WebResult, blocking, html, live};

const LINES_PER_PAGE: usize = 8;

/// A patch for the drawer, or a page of its own for a link that was opened in a new tab.
fn slip(headers: &HeaderMap, title: &str, subtitle: &str, content: Html) -> Html {
    let content = html! { <header><h2>{title}</h2><p class="muted">{subtitle}</p></header><hr />{content} };
    if live::wants_patch(headers) {
        html! { <Drawer>{content}</Drawer> }
    } else {
        shell::lone_slip(title, Theme::of(headers), content)
    }
}

#[derive(Deserialize)]
pub(super) struct Wanted {
    table: String,
    pub row: usize,
    column: usize,
    #[serde(default)]
    offset: usize,
}

impl Wanted {
    pub(super) fn find<'a>(&self, answer: &'a Answer) -> WebResult<(&'a ResultTable, &'a Column)> {
        let table = answer.tables.iter().find(|table| table.id == self.table && self.row < table.rows.len());
        let found = table.and_then(|table| Some((table, table.columns.get(self.column)?)));
        found.ok_or_else(|| WebError::not_found("This run has no such figure."))
    }
}

/// The selected data set, if it still gives these rows. Otherwise its lines would be evidence for other figures.
pub(super) fn data_behind<'a>(
    answer: &Answer,
    table: &ResultTable,
    rows: Range<usize>,
    selected: Option<&'a Dataset>,
) -> Option<&'a Dataset> {
    let dataset = selected.filter(|dataset| dataset.name() == answer.dataset.name)?;
    (dataset.query(&table.query).ok()?.rows.get(rows.clone()) == table.rows.get(rows)).then_some(dataset)
}

pub(super) async fn receipt(
    State(state): State<AppState>,
    Path(id): Path<String>,
    Query(wanted): Query<Wanted>,
    headers: HeaderMap,
) -> WebResult<Html> {
    let answer = Trace::load(&state, &id).await?.answer()?;
    let selected = state.dataset().await.ok();
    blocking(move || {
        let (table, column) = wanted.find(&answer)?;
        let cell = CellRef { run: &id, table: &table.id, row: wanted.row, column: wanted.column };
        let glossary = state.home().glossary();
        let definitions: Html = glossary.for_column(column, &table.query).into_iter().map(meaning).collect();
        let evidence = match &table.working {
            Some(working) => derivation(table, working, cell.row, cell.column, selected.as_deref()),
            None => {
                let dataset = data_behind(&answer, table, cell.row..cell.row + 1, selected.as_deref());
                let page = dataset.map(|dataset| {
                    dataset.lines_behind(&table.query, cell.row, &column.name, wanted.offset, LINES_PER_PAGE)
                });
                let lines = match &page {
                    Some(Ok(page)) => order_lines(page, table, &cell, wanted.offset),
                    Some(Err(error)) => html! { <p>{format::sentence(&error.to_string())}</p> },
                    None => lines_are_gone(&answer),
                };
                html! {
                    {working(table, &cell, dataset.zip(page.and_then(Result::ok).as_ref()))}
                    {query(table)}
                    {definitions}
                    <hr />
                    <section id="order-lines"><h3>"Order lines"</h3>{lines}</section>
                }
            }
        };
        let content = html! {
            <div class="receipt-figure">
                <mark>{table.display(cell.row, cell.column)}</mark>
                <p>{format::title(&column.name)}</p>
            </div>
            {row_keys(table, cell.row)}
            <hr />
            {evidence}
            {tear_off(&id)}
        };
        Ok(slip(&headers, "Receipt", &source(&answer), content))
    })
    .await
}

fn source(answer: &Answer) -> String {
    if answer.dataset.is_sample { "Generated sample data".to_owned() } else { answer.dataset.name.clone() }
}

fn row_keys(table: &ResultTable, row: usize) -> Option<Html> {
    let keys = table.columns.iter().enumerate().filter(|(_, column)| column.unit == Unit::Key);
    let keys: Html = keys
        .filter_map(|(index, column)| {
            let value = table.display(row, index)?;
            Some(html! { <Leader label=format::title(&column.name) value /> })
        })
        .collect();
    (keys != Html::default()).then(|| html! { <section>{keys}</section> })
}

fn query(table: &ResultTable) -> Html {
    html! {
        <section>
            <h3>"Query"</h3>
            <p>{table.reading.as_str()}</p>
            <details class="disclosure">
                <summary>"As JSON, for till query"</summary>
                <pre>{serde_json::to_string(&table.query).unwrap_or_default()}</pre>
            </details>
        </section>
    }
}

fn meaning(definition: &Definition) -> Html {
    html! {
        <section>
            <h3>"Definition"</h3>
            <p><b>{definition.title.as_str()}": "</b>{definition.text.as_str()}</p>
        </section>
    }
}

fn order_lines(page: &LinePage, table: &ResultTable, cell: &CellRef, offset: usize) -> Html {
    let orders = page.lines.chunk_by(|a, b| heading(a) == heading(b));
    let lines: Html = orders.map(|lines| order(lines, table.currency.as_deref())).collect();
    let end = offset.saturating_add(page.lines.len());
    let all = format::counted(page.total, "line");
    let shown = if page.lines.is_empty() || page.total <= LINES_PER_PAGE {
        all
    } else {
        format!("{}–{} of {all}", format::count(offset as u64 + 1), format::count(end as u64))
    };
    let link = |offset: usize, text: &str| html! { <a href=format!("{}&offset={offset}", cell.receipt()) data-drawer="">{text}</a> };
    let earlier = (offset > 0).then(|| link(offset.saturating_sub(LINES_PER_PAGE), "Previous"));
    let later = (end < page.total).then(|| link(end, "Next"));
    html! {
        <div class="row spread pager"><span class="muted">{shown}</span><span class="row">{earlier}{later}</span></div>
        <ol class="order-lines">{lines}</ol>
        <div class="leader"><span>"TOTAL OF ALL LINES"</span><span>{Unit::Money.format(page.amount, table.currency.as_deref())}</span></div>
        {(page.total > 0).then(|| html! { <p><a href=cell.lines() download="">"Download these lines as CSV"</a></p> })}
    }
}

/// Lines that share a [`heading`], under it.
fn order(lines: &[OrderLine], currency: Option<&str>) -> Html {
    let item = |line: &OrderLine| {
        let name = line.product_name.as_deref().or(line.product.as_deref()).unwrap_or("Item");
        let label = match line.quantity {
            Some(quantity) => format!("{} × {name}", Unit::Number.format(quantity, None)),
            None => name.to_owned(),
        };
        html! { <Leader label value=Unit::Money.format(line.amount, currency) /> }
    };
    let items: Html = lines.iter().map(item).collect();
    html! { <li><p>{lines.first().map(heading)}</p>{items}</li> }
}

fn heading(line: &OrderLine) -> String {
    let facts = [
        (line.kind == LineKind::Return).then(|| "RETURN".to_owned()),
        line.order.as_ref().map(|order| format!("Order {order}")),
        Some(line.at.format("%-d %b %Y").to_string()),
        line.country.clone(),
        line.customer.as_ref().map(|customer| format!("customer\u{a0}{customer}")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn lines_are_gone(answer: &Answer) -> Html {
    let name = answer.dataset.name.as_str();
    html! { <p>"This figure came from "<b>{name}</b>", which has changed or is no longer selected. Select it, or ask again."</p> }
}

fn tear_off(run: &str) -> Html {
    html! { <hr /><div class="barcode"></div><header><a href=format!("/runs/{run}")>{run}</a></header> }
}

pub(super) async fn definition(
    State(state): State<AppState>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> WebResult<Html> {
    let glossary = blocking(move || Ok(state.home().glossary())).await?;
    let definition =
        glossary.get(&id).ok_or_else(|| WebError::not_found("The glossary has no such entry any more."))?;
    let synonyms = Some(definition.synonyms.join(", ")).filter(|names| !names.is_empty());
    let synonyms = synonyms.map(|names| html! { <p class="muted">"Also: "{names}</p> });
    Ok(slip(
        &headers,
        &definition.title,
        "From the glossary",
        html! { <p>{definition.text.as_str()}</p>{synonyms} },
    ))
}

pub(super) async fn usage(
    State(state): State<AppState>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> WebResult<Html> {
    let answer = Trace::load(&state, &id).await?.answer()?;
    let usage = &answer.usage;
    let agents: Html = usage.agents.iter().map(agent_usage).collect();
    let content = html! {
        {agents}
        <section>
            <h3>"Whole run"</h3>
            <Leader label="Time" value=format::duration(usage.elapsed_ms) />
            <Leader label="Model calls" value=format::count(usage.model_calls) />
            {tokens(usage.prompt_tokens(), usage.cache_read_tokens, usage.output_tokens)}
        </section>
        <div class="leader total"><span>"TOTAL"</span><span>{format::cost(usage.cost_usd)}</span></div>
        {tear_off(&id)}
    };
    let reader =
        if usage.model_calls == 0 { "No language model was used" } else { &answer.answered_by.label };
    Ok(slip(&headers, "Usage", reader, content))
}

fn agent_usage(agent: &AgentUsage) -> Html {
    let prompt =
        agent.input_tokens.saturating_add(agent.cache_read_tokens).saturating_add(agent.cache_write_tokens);
    html! {
        <section>
            <div class="leader"><h3>{agent.agent.as_str()}</h3><b>{format::cost(agent.cost_usd)}</b></div>
            <Leader label="Time" value=format::duration(agent.elapsed_ms) />
            {agent.model.as_ref().map(|model| html! { <Leader label="Model" value=model.as_str() /> })}
            {(agent.model_calls > 0).then(|| tokens(prompt, agent.cache_read_tokens, agent.output_tokens))}
        </section>
        <hr />
    }
}

fn tokens(prompt: u64, cached: u64, written: u64) -> Html {
    let cache_rate = (prompt > 0).then(|| cached as f64 / prompt as f64);
    html! {
        <Leader label="Tokens in / out" value=format!("{} / {}", format::count(prompt), format::count(written)) />
        <Leader label="From the cache" value=format::percent(cache_rate) />
    }
}
