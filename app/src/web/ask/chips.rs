//! A query's reading as a row of chips. Each can be changed or removed, which runs the query again.

use leptos::prelude::*;
use till_analyst::Answer;
use till_analyst::receipts::ResultTable;
use till_retail::{Dataset, Dimension, Filter, FilterOp, Metric, PartKind, Query, ReadingPart, Series, Sort};

use super::edit::{Addition, COLUMN_SEPARATOR, OPTIONS, VALUE_SEPARATOR};
use crate::web::ui::{Icon, TextArea, format, options};
use crate::web::{Html, html};

/// A dimension with more values gets no list of suggestions.
const MOST_SUGGESTIONS: usize = 250;

pub(super) fn chips(answer: &Answer, result: &ResultTable, dataset: Option<&Dataset>) -> Html {
    // With another data set selected, an edit would not run on the data that the query was read from.
    let Some(dataset) = dataset.filter(|_| !result.is_derived()) else {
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
            PartKind::Metric => html! {
                {self.metric_field("Metric", query.metrics.get(part.index).copied())}
                {query.months.map(|months| numbers_field("months", "Months", [months.into()]))}
            },
            PartKind::By => self.dimension_field("by", "Group by", query.by.get(part.index)),
            PartKind::Period => period_field(&query.period?.to_string()),
            PartKind::Filter => self.filter_fields(id, query.filters.get(part.index)?),
            PartKind::Limit if query.top_percent.is_some() => {
                numbers_field("top_percent", "Top percent", query.top_percent)
            }
            PartKind::Limit | PartKind::Sort => ranking_fields(query),
            PartKind::Summary if query.percentile.is_some() => {
                numbers_field("percentile", "Percentile", query.percentile)
            }
            PartKind::Summary if !query.bands.is_empty() => {
                numbers_field("bands", "Edges of the bands", query.bands.iter().copied())
            }
            PartKind::Series => html! {
                {select("series", "Along time", Series::ALL.iter().map(|series| series.name()).collect(), query.series?.name())}
                {query.window.map(|window| numbers_field("window", "Periods in the average", [window.into()]))}
            },
            _ => return None,
        })
    }

    fn add_chip(&self) -> Html {
        let id = format!("{}-add", self.id);
        let fields = html! {
            {self.metric_field("Also show", None)}
            {self.dimension_field("by", "Group by", None)}
            {self.query.period.is_none().then(|| period_field(""))}
            {self.option_field()}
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

    /// A numeric column is offered under its own name, as `column_total:shipping_cost`.
    fn metric_field(&self, label: &'static str, chosen: Option<Metric>) -> Html {
        let choice = |metric: Metric, column: Option<&String>| {
            let query = Query::new(metric).with(|query| query.column = column.cloned());
            let column =
                column.filter(|_| metric.reads_column()).map(|column| format!("{COLUMN_SEPARATOR}{column}"));
            (format!("{metric}{}", column.unwrap_or_default()), format::title(&query.label(metric)))
        };
        let plain = self.dataset.metrics().into_iter().filter(|metric| !metric.reads_column());
        let columns = self.dataset.numeric_columns();
        let of_columns = columns.iter().flat_map(|(column, _)| {
            [Metric::ColumnTotal, Metric::ColumnMean].map(|metric| choice(metric, Some(column)))
        });
        let choices = plain.map(|metric| choice(metric, None)).chain(of_columns);
        let chosen = chosen.map(|metric| choice(metric, self.query.column.as_ref()).0);
        choice_field("metric", label, choices, &chosen.unwrap_or_default())
    }

    /// Only the options that would change this query and leave it valid.
    fn option_field(&self) -> Option<Html> {
        let applies = |(_, add): &&(&str, Addition)| {
            self.dataset.resolve(&self.query.with(add)).is_ok_and(|query| query != *self.query)
        };
        let choices: Vec<_> =
            OPTIONS.iter().filter(applies).map(|(name, _)| [*name; 2].map(String::from).into()).collect();
        (!choices.is_empty()).then(|| choice_field("option", "With", choices, ""))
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
            <small>"Such as 2011, Q3 2011, March 2011, January to June 2011 or last month."</small>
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

/// One number, or several with a semicolon between them.
fn numbers_field(name: &'static str, label: &'static str, numbers: impl IntoIterator<Item = f64>) -> Html {
    let numbers: Vec<_> = numbers.into_iter().map(|number| number.to_string()).collect();
    let text = numbers.join(&format!("{VALUE_SEPARATOR} "));
    html! { <Field label><input name=name value=text autocomplete="off" /></Field> }
}

/// A choice among names in snake case.
fn select(name: &str, label: &str, names: Vec<&str>, chosen: &str) -> Html {
    choice_field(name, label, names.into_iter().map(|name| (name.to_owned(), format::title(name))), chosen)
}

/// With none chosen, the first choice is to leave it so.
fn choice_field(
    name: &str,
    label: &str,
    choices: impl IntoIterator<Item = (String, String)>,
    chosen: &str,
) -> Html {
    let none = chosen.is_empty().then(|| (String::new(), "–".to_owned()));
    let choices = options(none.into_iter().chain(choices), chosen);
    html! { <Field label><select name=name>{choices}</select></Field> }
}

#[component]
fn Field(#[prop(into)] label: String, children: Html) -> Html {
    html! { <label class="field"><span>{label}</span>{children}</label> }
}

fn hidden(name: &str, value: &str) -> Html {
    html! { <input type="hidden" name=name value=value /> }
}
