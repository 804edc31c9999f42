//! One query's result: its chips, its chart, and its table, where every figure opens a receipt.

use leptos::prelude::*;
use till_analyst::Answer;
use till_analyst::receipts::ResultTable;
use till_retail::{Cell, Dataset, Unit};

use super::{chart, chips};
use crate::web::ui::{Heading, Icon, Table, format};
use crate::web::{Html, address, html};

/// The CSV has the rest.
const ROWS_SHOWN: usize = 400;

/// A cell of a run's results.
pub(super) struct CellRef<'a> {
    pub run: &'a str,
    pub table: &'a str,
    pub row: usize,
    pub column: usize,
}

impl CellRef<'_> {
    pub(super) fn element_id(&self) -> String {
        format!("cell-{}-{}-{}-{}", self.run, self.table, self.row, self.column)
    }

    pub(super) fn receipt(&self) -> String {
        self.address("receipt")
    }

    pub(super) fn lines(&self) -> String {
        self.address("lines.csv")
    }

    fn address(&self, page: &str) -> String {
        let (row, column) = (self.row.to_string(), self.column.to_string());
        address(
            &format!("/runs/{}/{page}", self.run),
            &[("table", self.table), ("row", &row), ("column", &column)],
        )
    }
}

pub(super) fn result(answer: &Answer, result: &ResultTable, dataset: Option<&Dataset>) -> Html {
    let has_rows = !result.rows.is_empty();
    let csv = has_rows.then(|| {
        let href = format!("/runs/{}/tables/{}.csv", answer.run_id, result.id);
        html! { <a class="button quiet small" href=href download=""><Icon name="download" />"CSV"</a> }
    });
    let rows = if has_rows {
        table(answer, result)
    } else {
        html! { <p>"No rows match."</p> }
    };
    html! {
        <section class="card flush result" aria-label=result.reading.as_str()>
            <header>{chips::chips(answer, result, dataset)}{csv}</header>
            {chart::figure(result, dataset)}
            {rows}
        </section>
    }
}

fn table(answer: &Answer, result: &ResultTable) -> Html {
    let heading = |column: &till_retail::Column| match column.unit {
        Unit::Key => Heading::text(format::title(&column.name)),
        _ => Heading::number(format::title(&column.name)),
    };
    let headings = result.columns.iter().map(heading).collect();
    let is_cited =
        |row| answer.receipts.iter().any(|receipt| receipt.table == result.id && receipt.row == row);
    let shown: Vec<usize> = (0..result.rows.len()).filter(|&row| row < ROWS_SHOWN || is_cited(row)).collect();
    let rows: Html = shown
        .iter()
        .map(|&row| {
            let at = |column| CellRef { run: &answer.run_id, table: &result.id, row, column };
            let cells: Html = (0..result.columns.len()).map(|column| cell(result, &at(column))).collect();
            html! { <tr>{cells}</tr> }
        })
        .collect();
    let all = if result.query.shortened { result.groups } else { result.rows.len() };
    let rows_in_all = format::counted(all, "row");
    let count = match shown.len() {
        count if count < all => Some(format!("{count} of {rows_in_all}. The CSV has them all.")),
        0..=10 => None,
        _ => Some(rows_in_all),
    };
    html! {
        <Table label="Result" headings tall=true>{rows}</Table>
        {count.map(|count| html! { <p>{count}</p> })}
    }
}

fn cell(result: &ResultTable, at: &CellRef) -> Html {
    let text = result.display(at.row, at.column).unwrap_or_default();
    let value = result.rows.get(at.row).and_then(|row| row.get(at.column));
    match (result.columns.get(at.column).map(|column| column.unit), value) {
        (Some(Unit::Key), _) => html! { <td>{text}</td> },
        (_, None | Some(Cell::Empty)) => html! { <td class="number muted">{text}</td> },
        _ => html! {
            <td class="number"><a id=at.element_id() href=at.receipt() data-drawer="" tabindex="-1">{text}</a></td>
        },
    }
}
