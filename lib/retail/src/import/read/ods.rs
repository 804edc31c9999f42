//! Measures an ods workbook before it is opened. Its reader gives memory to every cell between the first and
//! the last, so one stray cell a million rows down would take gigabytes.

use std::io::BufRead;

use calamine::Data;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::Source;
use super::workbook::SPARE_CELLS;
use crate::import::ImportError;
use crate::import::job::Job;

/// A sheet may span this many cells for each filled one.
const MAX_SPARSENESS: u64 = 10;

/// One sheet, as far as it has been read.
#[derive(Default)]
struct Extent {
    /// The last row and column of the latest cell, counted from 1, and how often its row is repeated.
    row: u64,
    column: u64,
    repeats: u64,
    /// The last row and column that hold something.
    last: (u64, u64),
    filled: u64,
}

pub(super) fn check_size(source: &Source, content: impl BufRead, job: &Job) -> Result<(), ImportError> {
    let (mut reader, mut buffer, mut sheet) = (Reader::from_reader(content), Vec::new(), Extent::default());
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(|error| source.damaged(error))? {
            Event::Start(tag) | Event::Empty(tag) => sheet.advance(&tag),
            Event::End(tag) if tag.name().as_ref() == "table:table" => {
                std::mem::take(&mut sheet).check(source, job)?
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

impl Extent {
    fn advance(&mut self, tag: &BytesStart) {
        let attribute = |name: &str| tag.try_get_attribute(name).ok().flatten();
        let repeats = |name| attribute(name).and_then(|count| count.value.parse().ok()).unwrap_or(1_u64);
        match tag.name().as_ref() {
            "table:table-row" => {
                self.repeats = repeats("table:number-rows-repeated");
                (self.row, self.column) = (self.row.saturating_add(self.repeats), 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let columns = repeats("table:number-columns-repeated");
                self.column = self.column.saturating_add(columns);
                if ["office:value-type", "office:value", "table:formula"]
                    .into_iter()
                    .any(|name| attribute(name).is_some())
                {
                    self.last = (self.row, self.last.1.max(self.column));
                    self.filled = self.filled.saturating_add(columns.saturating_mul(self.repeats));
                }
            }
            _ => {}
        }
    }

    fn check(self, source: &Source, job: &Job) -> Result<(), ImportError> {
        let (rows, columns) = self.last;
        let cells = rows.saturating_mul(columns);
        if cells > self.filled.saturating_mul(MAX_SPARSENESS).max(SPARE_CELLS) {
            return Err(source.error(format!(
                "a sheet reaches to row {rows} and column {columns}, but is almost empty. Delete the stray cells \
                 below and beside its table, or save it as xlsx or CSV"
            )));
        }
        job.hold(&source.name, cells.saturating_mul(size_of::<Data>() as u64))
    }
}
