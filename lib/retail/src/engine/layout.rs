//! The columns of a query's table, and its cells.

use super::figures::{Figure, Row};
use crate::{Cell, Change, Column, Dataset, Decimal, Dimension, Metric, Query, Role, Summary, Unit};

/// The dimensions that the table has a column for.
pub(super) fn key_dimensions(query: &Query) -> &[Dimension] {
    if query.summary.is_some() { &query.per } else { &query.by }
}

pub(super) fn columns(query: &Query, labels: &[String]) -> Vec<Column> {
    let mut columns = Vec::new();
    if !labels.is_empty() && query.change.is_none() {
        columns.push(plain("selection", Unit::Key, Role::Side));
    }
    for dimension in key_dimensions(query) {
        columns.push(Column {
            dimension: Some(dimension.clone()),
            ..plain(dimension.name(), Unit::Key, Role::Key)
        });
        if *dimension == Dimension::Product {
            columns.push(plain("product_name", Unit::Key, Role::Name));
        }
    }
    let figures = side_columns(query).into_iter();
    match query.change {
        Some(_) => columns.extend(figures.flat_map(|column| change_columns(&column, labels))),
        None => columns.extend(figures),
    }
    columns
}

/// The figures of one selection, in the order that a [`Row`] holds them.
pub(super) fn side_columns(query: &Query) -> Vec<Column> {
    if query.summary == Some(Summary::Count) {
        let count = plain("count", Unit::Count, Role::Count);
        let shares = [
            derived(&count, "total", Unit::Count, Role::Whole),
            derived(&count, "share", Unit::Ratio, Role::Share),
        ];
        return [count].into_iter().chain(shares.into_iter().filter(|_| query.share)).collect();
    }
    let mut columns = Vec::new();
    for &metric in &query.metrics {
        let value = value_column(metric, query.summary);
        let whole = query.share_of.as_ref().map(|_| derived(&value, "total", value.unit, Role::Whole));
        let share =
            (query.share || whole.is_some()).then(|| derived(&value, "share", Unit::Ratio, Role::Share));
        columns.push(value);
        columns.extend(whole.into_iter().chain(share).filter(|_| metric.is_total()));
    }
    columns
}

/// The position, among a row's figures, of the one that ranks it.
pub(super) fn ranked_figure(query: &Query) -> usize {
    match query.change {
        Some(Change::Amount) => 2,
        Some(Change::Rate) => 3,
        None if query.share_of.is_some() && query.metrics.first().is_some_and(|metric| metric.is_total()) => {
            2
        }
        None => 0,
    }
}

fn plain(name: &str, unit: Unit, role: Role) -> Column {
    Column { name: name.to_owned(), unit, role, dimension: None, metric: None, side: None }
}

fn derived(column: &Column, suffix: &str, unit: Unit, role: Role) -> Column {
    Column { name: format!("{}_{suffix}", column.name), unit, role, ..column.clone() }
}

fn value_column(metric: Metric, summary: Option<Summary>) -> Column {
    let (name, unit) = match (summary, metric.unit()) {
        (None | Some(Summary::Total), unit) => (metric.to_string(), unit),
        (Some(average), Unit::Count) => (format!("{average}_{metric}"), Unit::Number),
        (Some(average), unit) => (format!("{average}_{metric}"), unit),
    };
    Column { metric: Some(metric), ..plain(&name, unit, Role::Value) }
}

fn change_columns(column: &Column, labels: &[String]) -> Vec<Column> {
    let side = |label: &String| Column {
        name: format!("{} ({label})", column.name),
        side: Some(label.clone()),
        ..column.clone()
    };
    let changes = [
        derived(column, "change", column.unit, Role::Change),
        derived(column, "change_rate", Unit::Ratio, Role::ChangeRate),
    ];
    labels.iter().map(side).chain(changes).collect()
}

pub(super) fn cells(data: &Dataset, row: &Row, columns: &[Column], labels: &[String]) -> Vec<Cell> {
    let (mut codes, mut figures, mut latest_code) = (row.key.iter(), row.figures.iter(), 0);
    let cell = |column: &Column| match (column.role, &column.dimension) {
        (Role::Side, _) => {
            row.side.and_then(|side| labels.get(side)).cloned().map_or(Cell::Empty, Cell::Text)
        }
        (_, Some(dimension)) => {
            latest_code = codes.next().copied().unwrap_or_default();
            data.key(dimension, latest_code)
        }
        (Role::Name, _) => Cell::Text(data.columns().product_names.get(latest_code).to_owned()),
        _ => figures.next().copied().flatten().map_or(Cell::Empty, |figure| figure_cell(figure, column.unit)),
    };
    columns.iter().map(cell).collect()
}

fn figure_cell(figure: Figure, unit: Unit) -> Cell {
    let scale = i128::from(Decimal::SCALE);
    match figure {
        Figure::Exact(scaled) if unit == Unit::Count && scaled % scale == 0 => {
            Cell::Int((scaled / scale) as i64)
        }
        _ => Cell::Number(figure.to_f64()),
    }
}
