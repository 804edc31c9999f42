//! How a figure was worked out: both sides of a change, the whole of a share, and the two parts of a rate.

use leptos::prelude::*;
use till_analyst::receipts::ResultTable;
use till_retail::{Dataset, LinePage, Role, Summary, Unit};

use super::table::CellRef;
use crate::web::ui::{Leader, format};
use crate::web::{Html, html};

/// `data` is the data set with the cell's order lines, if it still gives the figure.
pub(super) fn working(
    table: &ResultTable,
    cell: &CellRef,
    data: Option<(&Dataset, &LinePage)>,
) -> Option<Html> {
    let column = table.columns.get(cell.column)?;
    let (operands, rule): (&[Role], _) = match column.role {
        Role::Change => (&[Role::Earlier, Role::Value, Role::Count], "The second figure less the first."),
        Role::ChangeRate => (
            &[Role::Earlier, Role::Value, Role::Count, Role::Change],
            "The change over the size of the first figure.",
        ),
        Role::Share => (&[Role::Value, Role::Count, Role::Whole], "The part over the total."),
        _ => (&[], ""),
    };
    let with_role = |&role: &Role| {
        let columns = table.columns.iter().enumerate();
        columns.filter(move |(_, other)| other.role == role && other.metric == column.metric)
    };
    let from_row = operands
        .iter()
        .flat_map(with_role)
        .filter_map(|(index, other)| Some((format::title(&other.name), table.display(cell.row, index)?)));
    let figure = |unit: Unit, value: f64| unit.format(value, table.currency.as_deref());
    let parts =
        data.map(|(dataset, page)| mean(table, cell, dataset).unwrap_or_else(|| page.working.clone()));
    let from_lines =
        parts.into_iter().flatten().map(|(label, value, unit)| (format::title(&label), figure(unit, value)));
    let steps: Html =
        from_row.chain(from_lines).map(|(label, value)| html! { <Leader label value /> }).collect();
    let rule = (!rule.is_empty()).then(|| html! { <p class="muted">{rule}</p> });
    (steps != Html::default()).then(|| html! { <section><h3>"Working"</h3>{steps}{rule}</section><hr /> })
}

/// The sum and the number of groups behind a table's only mean.
fn mean(table: &ResultTable, cell: &CellRef, dataset: &Dataset) -> Option<Vec<(String, f64, Unit)>> {
    let (query, column) = (&table.query, table.columns.get(cell.column)?);
    let ([row], [dimension], Some(Summary::Mean)) = (&table.rows[..], &query.by[..], query.summary) else {
        return None;
    };
    // Every group has a sum or a count, whereas a group with no rate is left out of a mean.
    let metric = column.metric.filter(|metric| metric.is_total() && query.compare.is_empty())?;
    let counted = dataset.query(&query.with(|count| count.summary = Some(Summary::Count))).ok()?;
    let groups = counted.cell(0, "count")?.as_f64()?;
    let sum = row.get(cell.column)?.as_f64()? * groups;
    Some(vec![(query.label(metric), sum, metric.unit()), (dimension.plural(), groups, Unit::Count)])
}
