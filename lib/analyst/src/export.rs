//! Result tables and order lines as files for a spreadsheet.

use std::path::PathBuf;

use serde::Deserialize;
use till_agent::{Event, EventKind};
use till_retail::{Cell, Dataset, OrderLine, Table};

use crate::tools::EXPORT;
use crate::{Answer, Home};

/// The table as UTF-8 CSV, with unrounded figures.
///
/// Text that a spreadsheet would take for a formula gets a leading apostrophe. Numbers stay numbers.
pub fn csv(table: &Table) -> String {
    let header = table.columns.iter().map(|column| as_text(&column.name)).collect();
    let rows = table.rows.iter().map(|row| row.iter().map(field).collect());
    written(header, rows)
}

/// One of an answer's tables with the rows that were left out for reading, which takes running it again.
/// `None` if the data no longer gives it. It blocks, like a query.
pub fn whole_table(answer: &Answer, index: usize, dataset: &Dataset) -> Option<Table> {
    let shown = &answer.tables.get(index)?.table;
    match &answer.analysis {
        _ if shown.query.shortened => dataset.query(&shown.query.in_full()).ok(),
        Some(analysis)
            if analysis.top.is_none() && shown.working.is_some() && shown.groups > shown.rows.len() =>
        {
            let whole =
                till_analyses::analyze(dataset, &analysis.in_full()).ok()?.tables.into_iter().nth(index);
            whole.filter(|whole| whole.rows.starts_with(&shown.rows))
        }
        _ => Some(shown.clone()),
    }
}

/// Order lines as UTF-8 CSV, with text made as harmless as in [`csv`].
pub fn lines_csv(lines: &[OrderLine]) -> String {
    let header =
        ["time", "kind", "order", "product", "product_name", "customer", "country", "quantity", "amount"];
    let row = |line: &OrderLine| {
        let texts = [&line.order, &line.product, &line.product_name, &line.customer, &line.country];
        let figures = [line.quantity, Some(line.amount)];
        [line.at.to_string(), format!("{:?}", line.kind).to_lowercase()]
            .into_iter()
            .chain(texts.map(|text| text.as_deref().map(as_text).unwrap_or_default()))
            .chain(figures.map(|figure| figure.map(|figure| figure.to_string()).unwrap_or_default()))
            .collect()
    };
    written(header.map(String::from).into(), lines.iter().map(row))
}

/// Where approved exports are saved; `None` for a home in memory.
pub fn folder(home: &Home) -> Option<PathBuf> {
    home.path().map(|path| path.join("exports"))
}

/// The names of the files that a run saved in [`folder`].
pub fn saved_files(events: &[Event]) -> Vec<String> {
    let names = |event: &Event| match &event.kind {
        EventKind::ToolFinished { record, .. } if record.call.name == EXPORT && record.is_ok() => {
            Vec::<String>::deserialize(&record.output.data).ok()
        }
        _ => None,
    };
    events.iter().filter_map(names).flatten().collect()
}

fn written(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let written = std::iter::once(header).chain(rows).try_for_each(|row| writer.write_record(row));
    // Writing to memory cannot fail.
    let bytes = written.ok().and_then(|()| writer.into_inner().ok()).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn field(cell: &Cell) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Text(text) => as_text(text),
        number => number.to_string(),
    }
}

fn as_text(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
