//! A query's reading as a row of chips. Each can be changed or removed, which runs the query again.

use leptos::prelude::*;
use till_analyst::Answer;
use till_analyst::receipts::ResultTable;
use till_retail::{Dataset, Dimension, Filter, FilterOp, Metric, PartKind, Query, ReadingPart, Sort};

use super::edit::VALUE_SEPARATOR;
use crate::web::ui::{Icon, TextArea, format, options};
use crate::web::{Html, html};

/// A dimension with more values gets no list of suggestions.
const MOST_SUGGESTIONS: usize = 250;

pub(super) fn chips(answer: &Answer, result: &ResultTable, dataset: Option<&Dataset>) -> Html {
    // Another data set is selected now, so an edit would not run on the data that it was read from.
    let Some(dataset) = dataset else {
        return html! { <ul class="chips"><li class="chip"><span>{result.reading.as_str()}</span></li></ul> };
    };
    let id = format!("edit-{}-{}", answer.run_id, result.id);
    let row = Chips { id, session: answer.session.as_deref(), query: &result.query, dataset };
    let parts = dataset.reading(&result.query).parts;
    let chips: Html = parts.iter().enumerate().map(|(number, part)| row.chip(number, part)).collect();
    html! { <ul class="chips" aria-label="How the question was read">{chips}{row.add_chip()}{row.json_chip()}</ul> }
}

struct Chips<'a> {
    id: String,
    session: Option<&'a str>,
    query: &'a Query,
    dataset: &'a Dataset,
}

impl Chips<'_> {
    fn chip(&self, number: usize, part: &ReadingPart) -> Html {
        let (id, text) = (format!("{}-{number}", self.id), part.text.as_str());
        let editor = self
            .fields(&id, part)
            .map(|fields| self.editor(&id, html! { {hidden("index", &part.index.to_string())} {fields} }));
        // Parts with no form of their own open the whole query.
        let target = if editor.is_none() { format!("{}-json", self.id) } else { id };
        let remove = part.without.as_ref().map(|rest| {
            html! {
                <form method="post" action="/ask/edit" data-patch="">
                    {self.hidden_fields(rest)}
                    <button title="Remove" aria-label=format!("Remove {text}")><Icon name="close" /></button>
                </form>
            }
        });
        html! {
            <li class="chip">
                <button popovertarget=target title="Change" aria-label=format!("Change {text}")>{text}</button>
                {editor}{remove}
            </li>
        }
    }

    fn fields(&self, id: &str, part: &ReadingPart) -> Option<Html> {
        let query = self.query;
        Some(match part.kind {
            PartKind::Metric => self.metric_field("Metric", query.metrics.get(part.index).copied()),
            PartKind::By => self.dimension_field("by", "Group by", query.by.get(part.index)),
            PartKind::Period => period_field(&query.period?.to_string()),
            PartKind::Filter => self.filter_fields(id, query.filters.get(part.index)?),
            PartKind::Limit | PartKind::Sort => ranking_fields(query),
            _ => return None,
        })
    }

    fn add_chip(&self) -> Html {
        let id = format!("{}-add", self.id);
        let fields = html! {
            {self.metric_field("Also show", None)}
            {self.dimension_field("by", "Group by", None)}
            {self.query.period.is_none().then(|| period_field(""))}
            <div class="pair">
                {self.dimension_field("dimension", "Only where", None)}
                <Field label="is"><input name="values" autocomplete="off" /></Field>
            </div>
        };
        html! {
            <li class="chip extra">
                <button popovertarget=id.as_str()><Icon name="plus" />"Add"</button>
                {self.editor(&id, fields)}
            </li>
        }
    }

    fn json_chip(&self) -> Html {
        let id = format!("{}-json", self.id);
        let text = serde_json::to_string_pretty(self.query).unwrap_or_default();
        let fields = html! {
            {self.session.map(|session| hidden("session", session))}
            <TextArea name="query" label="The whole query" text />
        };
        html! {
            <li class="chip extra">
                <button class="mono" popovertarget=id.as_str() title="Edit as JSON" aria-label="Edit the query as JSON">"{ }"</button>
                {popover(&id, fields)}
            </li>
        }
    }

    fn editor(&self, id: &str, fields: Html) -> Html {
        popover(id, [self.hidden_fields(self.query), fields].into_iter().collect())
    }

    fn hidden_fields(&self, query: &Query) -> Html {
        let query = hidden("query", &serde_json::to_string(query).unwrap_or_default());
        self.session.map(|session| hidden("session", session)).into_iter().chain([query]).collect()
    }

    fn metric_field(&self, label: &'static str, chosen: Option<Metric>) -> Html {
        let possible =
            Metric::ALL.iter().filter(|metric| metric.needs().iter().all(|&field| self.dataset.has(field)));
        select(
            "metric",
            label,
            possible.map(|metric| metric.name()).collect(),
            chosen.map_or("", Metric::name),
        )
    }

    fn dimension_field(&self, name: &'static str, label: &'static str, chosen: Option<&Dimension>) -> Html {
        let dimensions = self.dataset.dimensions();
        select(
            name,
            label,
            dimensions.iter().map(Dimension::name).collect(),
            chosen.map_or("", Dimension::name),
        )
    }

    fn filter_fields(&self, id: &str, filter: &Filter) -> Html {
        let of_names = |op: &FilterOp| matches!(op, FilterOp::NameHas | FilterOp::NameLacks);
        let ops = FilterOp::ALL.iter().filter(|op| filter.dimension == Dimension::Product || !of_names(op));
        let is_long = matches!(filter.dimension, Dimension::Product | Dimension::Customer | Dimension::Order);
        let values = if is_long { Vec::new() } else { self.dataset.values(&filter.dimension) };
        let values = if values.len() > MOST_SUGGESTIONS { &[] } else { values.as_slice() };
        let (list, current) = (format!("{id}-values"), filter.values.join(&format!("{VALUE_SEPARATOR} ")));
        html! {
            {hidden("dimension", filter.dimension.name())}
            {select("op", &format::title(filter.dimension.name()), ops.map(|op| op.name()).collect(), filter.op.name())}
            <label class="field">
                <span>"Values"</span>
                <input name="values" value=current list=list.as_str() autocomplete="off" autofocus />
                <small>"Put a semicolon between several."</small>
            </label>
            <datalist id=list.as_str()>{options(values.iter().map(|value| (value, value)), "")}</datalist>
        }
    }
}

fn popover(id: &str, fields: Html) -> Html {
    html! {
        <form id=id class="editor" popover="auto" method="post" action="/ask/edit" data-patch="">
            {fields}
            <button class="button primary">"Run again"</button>
        </form>
    }
}

fn period_field(period: &str) -> Html {
    html! {
        <label class="field">
            <span>"Period"</span>
            <input name="period" value=period autocomplete="off" autofocus=!period.is_empty() />
            <small>"Such as 2011, 2011-Q3, 2011-07, 2011-01..2011-06 or last month."</small>
        </label>
    }
}

fn ranking_fields(query: &Query) -> Html {
    let limit = query.top.or(query.bottom).map(|limit| limit.to_string());
    let orders =
        [(Sort::Highest, "Highest first"), (Sort::Lowest, "Lowest first"), (Sort::Key, "By name or date")];
    let orders = options(orders.map(|(sort, label)| (sort.name(), label)), query.row_order().name());
    html! {
        <div class="pair">
            <Field label="Order"><select name="sort">{orders}</select></Field>
            <Field label="Rows"><input type="number" name="limit" min="1" value=limit placeholder="All" autofocus /></Field>
        </div>
    }
}

/// A choice among names in snake case. With none chosen, the first choice is to leave it so.
fn select(name: &str, label: &str, names: Vec<&str>, chosen: &str) -> Html {
    let none = chosen.is_empty().then(|| ("", "–".to_owned()));
    let choices =
        options(none.into_iter().chain(names.into_iter().map(|name| (name, format::title(name)))), chosen);
    html! { <Field label><select name=name>{choices}</select></Field> }
}

#[component]
fn Field(#[prop(into)] label: String, children: Html) -> Html {
    html! { <label class="field"><span>{label}</span>{children}</label> }
}

fn hidden(name: &str, value: &str) -> Html {
    html! { <input type="hidden" name=name value=value /> }
}
