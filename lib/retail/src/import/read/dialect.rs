//! How a text's lines split into cells. Each way is tried on the first lines, and the one that gives
//! the most regular table under the best header wins.

use std::io::Read;

use csv::ByteRecord;

use super::aligned;
use crate::import::grid::Row;
use crate::import::grid::{HEAD_ROWS, find_header};
use crate::import::job::Job;

/// Rows that a dialect is judged on.
const TRIAL_ROWS: usize = 4 * HEAD_ROWS;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Dialect {
    Separated {
        separator: u8,
        quoting: Quoting,
    },
    /// Cells lie between runs of at least this many spaces.
    Spaced(usize),
    /// Cells start at these character positions.
    Aligned(Vec<usize>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    Doubled,
    Backslash,
    Single,
    /// Quotes are ordinary characters, as in many tab-separated reports.
    None,
}

impl Dialect {
    /// Each line as one cell.
    pub const WHOLE_LINES: Self = Self::Aligned(Vec::new());

    pub fn detect(head: &[u8], job: &Job) -> Self {
        let separated = [Quoting::Doubled, Quoting::Backslash, Quoting::Single, Quoting::None]
            .into_iter()
            .flat_map(|quoting| b"\t;,|".map(|separator| Self::Separated { separator, quoting }));
        let spaced = [
            Self::Spaced(2),
            Self::Spaced(1),
            Self::Separated { separator: b' ', quoting: Quoting::Doubled },
        ];
        let lines: Vec<_> = Self::WHOLE_LINES.rows(head).iter().map(|row| row.line).collect();
        let aligned =
            lines.into_iter().take(8).flat_map(|header| aligned::boundaries(head, header)).map(Self::Aligned);
        let candidates: Vec<_> = separated.chain(spaced).chain(aligned).collect();
        // Of equal scores `max_by_key` takes the last, and the most usual dialects come first.
        let best = candidates.into_iter().rev().max_by_key(|dialect| dialect.score(head, job));
        best.unwrap_or(Self::WHOLE_LINES)
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Separated { separator: b'\t', .. } => "tabs",
            Self::Separated { separator: b';', .. } => "semicolons",
            Self::Separated { separator: b',', .. } => "commas",
            Self::Separated { separator: b'|', .. } => "bars",
            _ => "spaces",
        }
    }

    pub fn reader<R: Read>(&self, text: R) -> csv::Reader<R> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).buffer_capacity(128 << 10);
        match *self {
            Self::Separated { separator, quoting } => builder
                .delimiter(separator)
                .quoting(quoting != Quoting::None)
                .quote(if quoting == Quoting::Single { b'\'' } else { b'"' })
                .escape((quoting == Quoting::Backslash).then_some(b'\\')),
            _ => builder.delimiter(0).quoting(false),
        };
        builder.from_reader(text)
    }

    /// Fills `row` from a record of decoded text.
    pub fn split(&self, record: &ByteRecord, row: &mut Row) {
        let line = str::from_utf8(record.as_slice()).unwrap_or_default();
        match self {
            Self::Separated { .. } => (0..record.len())
                .filter_map(|cell| record.range(cell))
                .for_each(|range| row.push(line.get(range).unwrap_or_default())),
            Self::Spaced(1) => line.split_ascii_whitespace().for_each(|cell| row.push(cell)),
            Self::Spaced(_) => {
                line.split("  ").filter(|cell| !cell.trim().is_empty()).for_each(|cell| row.push(cell))
            }
            Self::Aligned(starts) => aligned::split(line, starts, row),
        }
    }

    fn rows(&self, head: &[u8]) -> Vec<Row> {
        let (mut reader, mut record, mut rows) = (self.reader(head), ByteRecord::new(), Vec::new());
        while rows.len() < TRIAL_ROWS && matches!(reader.read_byte_record(&mut record), Ok(true)) {
            let mut row = Row::default();
            row.start(reader.position().line().saturating_sub(1));
            self.split(&record, &mut row);
            if !row.is_blank() {
                rows.push(row);
            }
        }
        rows
    }

    /// In order of weight: whether the header is telling, whether most rows are regular, how many headings
    /// are known, and the percentage of regular rows.
    fn score(&self, head: &[u8], job: &Job) -> (bool, bool, usize, usize) {
        let rows = self.rows(head);
        let (position, known) = find_header(&rows[..rows.len().min(HEAD_ROWS)], job).unwrap_or_default();
        let Some(width) = rows.get(position).map(Row::width).filter(|&width| width > 1) else {
            return Default::default();
        };
        let fits = |row: &&Row| {
            row.width() >= width
                && row.cells().skip(width).all(|(text, _)| text.is_empty())
                && row.cells().all(|(text, _)| self.swallowed_rows(text, width).is_none())
        };
        let body = &rows[position + 1..];
        let percent = (100 * body.iter().filter(fits).count()).checked_div(body.len()).unwrap_or(100);
        // A header that splits into known names is evidence in itself, unless spaces split it.
        let is_named = known >= 3 && self.describe() != "spaces";
        (is_named, percent >= 50, known, percent)
    }

    /// A cell with whole rows inside it comes from a quote that was never closed. Gives their number.
    pub fn swallowed_rows(&self, cell: &str, width: usize) -> Option<usize> {
        let Self::Separated { separator, .. } = *self else { return None };
        let separators = |text: &str| text.bytes().filter(|&byte| byte == separator).count();
        let breaks = cell.bytes().filter(|&byte| byte == b'\n').count();
        let is_rows = breaks > 0
            && separators(cell) + 1 >= width
            && separators(cell) >= breaks * width / 2
            && cell.bytes().filter(u8::is_ascii_digit).count() >= 6 * breaks;
        is_rows.then_some(breaks)
    }
}
