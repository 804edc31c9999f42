//! Turns a result table into the chart that fits it.

use std::collections::{HashMap, HashSet};

use leptos::prelude::*;
use till_analyst::Chart as Fit;
use till_retail::{Cell, Clusters, Column, Dataset, Dimension, Query, Role, Table};

use crate::web::ui::{Axis, Chart, ChartKind, ChartSpec, Series, Unit, format};
use crate::web::{Html, html};

/// More bars, or rows of a heat map, cannot be read. The table has the rest.
const MOST_BARS: usize = 20;
const MOST_HEAT_ROWS: usize = 40;

pub(super) fn figure(table: &Table, dataset: Option<&Dataset>) -> Option<Html> {
    let (spec, caption) = match dataset.and_then(|dataset| customers_by_cluster(table, dataset)) {
        Some(spec) => (spec, Some("One dot for each customer with revenue above zero.".to_owned())),
        None => trimmed(fitting_chart(table)?),
    };
    let caption = caption.map(|caption| html! { <figcaption class="muted small">{caption}</figcaption> });
    let label = format!("Chart of: {}. The table below has its figures.", table.reading);
    Some(html! { <figure><Chart spec label />{caption}</figure> })
}

/// The chart for a table, if one would add anything.
pub fn fitting_chart(table: &Table) -> Option<ChartSpec> {
    match Fit::fitting(table)? {
        Fit::Bars { label, value, series } => {
            let is_time = table.columns.get(label)?.dimension.as_ref().is_some_and(Dimension::is_time);
            let is_ranked = table.working.is_some() || table.query.row_order() != till_retail::Sort::Key;
            let kind = if is_time && !is_ranked { ChartKind::Columns } else { ChartKind::Bars };
            pivot(table, kind, label, series, value)
        }
        Fit::Lines { x, value, series } => pivot(table, ChartKind::Line, x, series, value),
        Fit::HeatMap { row, column, value } => {
            let mut spec = pivot(table, ChartKind::Heat, column, Some(row), value)?;
            (spec.x.title, spec.y.title) =
                (title(table.columns.get(column)?), title(table.columns.get(row)?));
            Some(spec)
        }
        Fit::Scatter { x, y, label } => {
            let figure = |row: &[Cell], column: usize| row.get(column)?.as_f64();
            let point = |row: &Vec<Cell>| {
                let points = vec![[figure(row, x)?, figure(row, y)?]];
                Some(Series { name: row.get(label)?.to_string(), points, ..Series::default() })
            };
            let series = table.rows.iter().filter_map(point).collect();
            let (x, y) = (axis(table, table.columns.get(x)?), axis(table, table.columns.get(y)?));
            Some(ChartSpec { kind: ChartKind::Scatter, labels: Vec::new(), series, x, y })
        }
        Fit::Histogram { label, value } => pivot(table, ChartKind::Histogram, label, None, value),
        Fit::Waterfall { label, value } => {
            let mut spec = pivot(table, ChartKind::Waterfall, label, None, value)?;
            let parts = &mut spec.series.first_mut()?.values;
            parts.push(Some(parts.iter().flatten().sum()));
            spec.labels.push("Whole change".to_owned());
            Some(spec)
        }
        Fit::Band { x, actual, estimate, low, high } => {
            let mut spec = pivot(table, ChartKind::Band, x, None, actual)?;
            for (name, column) in
                [("Estimate", estimate), ("80% interval, low", low), ("80% interval, high", high)]
            {
                let series = pivot(table, ChartKind::Band, x, None, column)?.series.pop()?;
                spec.series.push(Series { name: name.to_owned(), ..series });
            }
            Some(spec)
        }
        Fit::Curve { x, y } => {
            let point = |row: &Vec<Cell>| Some([row.get(x)?.as_f64()?, row.get(y)?.as_f64()?]);
            let points = [[0.0, 0.0]].into_iter().chain(table.rows.iter().filter_map(point)).collect();
            let y = axis(table, table.columns.get(y)?);
            let series = vec![Series { name: y.title.clone(), points, ..Series::default() }];
            let x = Axis::new("Share of the list, from the largest down", Unit::Ratio);
            Some(ChartSpec { kind: ChartKind::Curve, labels: Vec::new(), series, x, y })
        }
        _ => None,
    }
}

/// One series for each value of the `series` column, or else for each side of a comparison.
fn pivot(
    table: &Table,
    kind: ChartKind,
    label: usize,
    series: Option<usize>,
    value: usize,
) -> Option<ChartSpec> {
    let plotted = table.columns.get(value)?;
    let (mut labels, mut places) = distinct(table, label, kind != ChartKind::Bars);
    // Rankings within groups share few labels, so each row gets its own bar, in its group's colour.
    if kind == ChartKind::Bars && !table.query.per.is_empty() {
        labels = places.iter().filter_map(|&place| labels.get(place).cloned()).collect();
        places = (0..labels.len()).collect();
    }
    let values_of = |column: usize, is_wanted: &dyn Fn(usize) -> bool| {
        let mut values = vec![None; labels.len()];
        for (index, (row, &place)) in table.rows.iter().zip(&places).enumerate() {
            if let Some(slot) = values.get_mut(place).filter(|_| is_wanted(index)) {
                *slot = row.get(column).and_then(Cell::as_f64);
            }
        }
        values
    };
    let named = |name, values| Series { name, values, points: Vec::new() };
    let mut y = axis(table, plotted);
    let series = match series {
        Some(column) => {
            let (names, owners) = distinct(table, column, false);
            let of = |(index, name)| named(name, values_of(value, &|row| owners.get(row) == Some(&index)));
            names.into_iter().enumerate().take(MOST_HEAT_ROWS + 1).map(of).collect()
        }
        None if plotted.side.is_some() => {
            y.title = plotted.metric.map(|metric| format::title(metric.name())).unwrap_or_default();
            let sides = table.columns.iter().enumerate();
            let sides =
                sides.filter(|(_, other)| (other.role, other.metric) == (plotted.role, plotted.metric));
            sides
                .filter_map(|(index, other)| Some(named(other.side.clone()?, values_of(index, &|_| true))))
                .collect()
        }
        None => vec![named(title(plotted), values_of(value, &|_| true))],
    };
    Some(ChartSpec { kind, labels, series, x: Axis::default(), y })
}

/// A key column's different values, and for each row the position of its own.
/// With several series, the order of first appearance need not be that of time, hence `in_time_order`.
fn distinct(table: &Table, column: usize, in_time_order: bool) -> (Vec<String>, Vec<usize>) {
    let key = |row: &Vec<Cell>| row.get(column).map(Cell::to_string).unwrap_or_default();
    let mut seen = HashSet::new();
    let mut firsts: Vec<&Vec<Cell>> = table.rows.iter().filter(|row| seen.insert(key(row))).collect();
    let dimension = table.columns.get(column).and_then(|column| column.dimension.as_ref());
    if in_time_order {
        match dimension {
            Some(Dimension::Hour | Dimension::MonthsSinceFirst) => {
                firsts.sort_by_key(|row| key(row).parse::<i64>().ok())
            }
            Some(time) if time.is_calendar() || *time == Dimension::Cohort => {
                firsts.sort_by_key(|row| key(row))
            }
            _ => {}
        }
    }
    let places: HashMap<String, usize> =
        firsts.iter().enumerate().map(|(place, row)| (key(row), place)).collect();
    let has_names = table.columns.get(column + 1).is_some_and(|next| next.role == Role::Name);
    let label = |row: &&Vec<Cell>| match row.get(column + 1).and_then(Cell::as_str).filter(|_| has_names) {
        Some(name) if name != key(row) => format!("{name} ({})", key(row)),
        _ => key(row),
    };
    (
        firsts.iter().map(label).collect(),
        table.rows.iter().filter_map(|row| places.get(&key(row)).copied()).collect(),
    )
}

/// Cuts a chart down to what can be read, with a caption that says so.
fn trimmed(mut spec: ChartSpec) -> (ChartSpec, Option<String>) {
    let most_labels = match spec.kind {
        ChartKind::Bars => MOST_BARS,
        ChartKind::Heat => 2 * MOST_HEAT_ROWS,
        _ => usize::MAX,
    };
    let is_cut = spec.labels.len() > most_labels || spec.series.len() > MOST_HEAT_ROWS;
    spec.labels.truncate(most_labels);
    spec.series.truncate(MOST_HEAT_ROWS);
    spec.series.iter_mut().for_each(|series| series.values.truncate(most_labels));
    (spec, is_cut.then(|| "The chart shows the first rows only.".to_owned()))
}

/// A table of all the clusters has a row for each, but it is their customers that show what they are.
fn customers_by_cluster(table: &Table, dataset: &Dataset) -> Option<ChartSpec> {
    let whole = Query::default()
        .with(|all| (all.metrics, all.by) = (table.query.metrics.clone(), vec![Dimension::Cluster]));
    let found = (table.query == whole).then(|| dataset.clusters(Clusters::DEFAULT_COUNT))?.ok()?;
    let series = found.clusters.iter().enumerate().map(|(index, cluster)| {
        let members = found.points.iter().filter(|point| point.cluster == index && point.rfm.monetary > 0.0);
        let points =
            members.map(|point| [point.rfm.recency.into(), (point.rfm.monetary * 100.0).round() / 100.0]);
        Series { name: cluster.name.clone(), points: points.collect(), ..Series::default() }
    });
    Some(ChartSpec {
        kind: ChartKind::Scatter,
        labels: Vec::new(),
        series: series.collect(),
        x: Axis::new("Days since the last order", Unit::Count),
        y: Axis {
            logarithmic: true,
            ..Axis::new("Revenue", Unit::Money { currency: table.currency.clone() })
        },
    })
}

fn title(column: &Column) -> String {
    format::title(&column.name)
}

fn axis(table: &Table, column: &Column) -> Axis {
    let unit = match column.unit {
        till_retail::Unit::Money => Unit::Money { currency: table.currency.clone() },
        till_retail::Unit::Ratio => Unit::Ratio,
        till_retail::Unit::Count => Unit::Count,
        _ => Unit::Number,
    };
    Axis::new(title(column), unit)
}
