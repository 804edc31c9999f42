//! A result table as a file for a spreadsheet.

use till_retail::{Cell, Table};

/// The table as UTF-8 CSV, with unrounded figures.
///
/// Text that a spreadsheet would take for a formula gets a leading apostrophe. Numbers stay numbers.
pub fn csv(table: &Table) -> String {
    let header = table.columns.iter().map(|column| as_text(&column.name)).collect();
    let rows = table.rows.iter().map(|row| row.iter().map(field).collect());
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let written =
        std::iter::once(header).chain(rows).try_for_each(|row: Vec<String>| writer.write_record(row));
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
