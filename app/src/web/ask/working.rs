//! How a figure was worked out: both sides of a change, the whole of a share, and the two parts of a rate.

use leptos::prelude::*;
use till_analyst::receipts::ResultTable;
use till_retail::{LinePage, Role};

use super::table::CellRef;
use crate::web::ui::{Leader, format};
use crate::web::{Html, html};

/// `page` holds the cell's order lines, if the data still gives them.
pub(super) fn working(table: &ResultTable, cell: &CellRef, page: Option<&LinePage>) -> Option<Html> {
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
    let _ = page;
    let from_lines = None;
    let steps: Html =
        from_row.chain(from_lines).map(|(label, value)| html! { <Leader label value /> }).collect();
    let rule = (!rule.is_empty()).then(|| html! { <p class="muted">{rule}</p> });
    (steps != Html::default()).then(|| html! { <section><h3>"Working"</h3>{steps}{rule}</section><hr /> })
}
