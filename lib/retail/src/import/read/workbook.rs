//! Spreadsheets. An xlsx or xlsb sheet is streamed cell by cell; xls and ods are read whole.

use std::fs::File;
use std::io::BufReader;

use calamine::{
    Cell, Data, DataRef, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Sheets, Style, Xls, XlsOptions,
    Xlsb, Xlsx,
};
use chrono::SubsecRound;

use super::{Found, Source, damaged};
use crate::import::grid::GridBuilder;
use crate::import::grid::Row;
use crate::import::job::Job;
use crate::import::values::currency;
use crate::import::{ImportError, Skipped};

/// A sheet that is read whole takes memory for its empty cells too. It may span this many, however little it holds.
pub(super) const SPARE_CELLS: u64 = 2_000_000;

type Book<'a> = BufReader<&'a File>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

impl Kind {
    /// The kind of workbook that a zip archive with these members is.
    pub fn of_archive(names: &[String]) -> Option<Self> {
        let has = |name: &str| names.iter().any(|found| found.eq_ignore_ascii_case(name));
        if has("xl/workbook.bin") {
            Some(Self::Xlsb)
        } else if has("[Content_Types].xml") || has("xl/workbook.xml") {
            Some(Self::Xlsx)
        } else {
            (has("mimetype") && has("content.xml")).then_some(Self::Ods)
        }
    }

    fn open(self, file: Book<'_>, bytes: u64) -> Result<Sheets<Book<'_>>, calamine::Error> {
        Ok(match self {
            Self::Xlsx => Sheets::Xlsx(Xlsx::new(file)?),
            Self::Xlsb => Sheets::Xlsb(Xlsb::new(file)?),
            Self::Xls => {
                // A filled cell takes several bytes of the file.
                let mut options = XlsOptions::default();
                options.max_cells = usize::try_from(SPARE_CELLS + bytes).unwrap_or(usize::MAX);
                Sheets::Xls(Xls::new_with_options(file, options)?)
            }
            Self::Ods => Sheets::Ods(Ods::new(file)?),
        })
    }
}

pub(super) fn read(source: &Source, kind: Kind, job: &Job, found: &mut Found) -> Result<(), ImportError> {
    let mut book = kind.open(BufReader::new(source.reader()?), source.size()).map_err(|error| {
        source.error(format!(
            "it is damaged, protected by a password, mostly empty or no workbook ({error}). Save it again as xlsx or CSV"
        ))
    })?;
    let chosen = &job.options.sheets;
    let sheets = book.sheets_metadata().to_vec();
    for sheet in sheets.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let name = format!("{}, sheet {}", source.name, sheet.name);
        found.sheets.push(sheet.name.clone());
        let is_chosen = chosen.iter().any(|chosen| chosen.to_lowercase() == sheet.name.to_lowercase());
        if !is_chosen && (!chosen.is_empty() || sheet.visible != SheetVisible::Visible) {
            let reason =
                if chosen.is_empty() { "it is hidden; --sheet reads it" } else { "it was not chosen" };
            found.skipped.push(Skipped { source: name, reason: reason.to_owned() });
            continue;
        }
        let mut builder = GridBuilder::new(job, &name, format!("{kind:?}").to_lowercase());
        match &mut book {
            Sheets::Xlsx(book) => {
                let mut cells =
                    book.worksheet_cells_reader(&sheet.name).map_err(|error| damaged(&name, error))?;
                let (formats, rows): (Vec<_>, _) =
                    (cells.styles().iter().map(Format::of).collect(), cells.dimensions().end.0);
                stream(|| cells.next_cell_with_style_id(), &formats, rows, &name, &mut builder)?;
            }
            Sheets::Xlsb(book) => {
                let mut cells =
                    book.worksheet_cells_reader(&sheet.name).map_err(|error| damaged(&name, error))?;
                let rows = cells.dimensions().end.0;
                stream(
                    || cells.next_cell().map(|cell| cell.map(|cell| (cell, 0))),
                    &[],
                    rows,
                    &name,
                    &mut builder,
                )?;
            }
            book => read_whole(book, &sheet.name, &name, &mut builder)?,
        }
        let mut grid = builder.finish()?;
        grid.is_member = !is_chosen;
        found.grids.push(grid);
    }
    Ok(())
}

/// `next` gives each cell with the position of its format.
fn stream<'a, E: ToString>(
    mut next: impl FnMut() -> Result<Option<(Cell<DataRef<'a>>, usize)>, E>,
    formats: &[Format],
    rows: u32,
    name: &str,
    builder: &mut GridBuilder,
) -> Result<(), ImportError> {
    let mut row = Row::default();
    while let Some((cell, style)) = next().map_err(|error| damaged(name, error))? {
        let (line, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
        if line != row.line {
            builder.percent = (100 * line).checked_div(rows.into()).map(|percent| percent.min(100) as u8);
            builder.push(&row)?;
            if builder.is_full() {
                return Ok(());
            }
            row.start(line);
        }
        if matches!(cell.get_value(), DataRef::Empty) {
            continue;
        }
        if column < row.width() || column > 16_384 {
            return Err(damaged(name, format!("the cells of row {line} are out of order")));
        }
        (row.width()..column).for_each(|_| row.push(""));
        match cell.get_value() {
            DataRef::SharedString(text) => row.push(text),
            DataRef::Float(number) => formats.get(style).unwrap_or(&Format::Plain).push(&mut row, *number),
            other => push(&mut row, &other.clone().into()),
        }
    }
    builder.push(&row)
}

fn read_whole(
    book: &mut Sheets<Book>,
    sheet: &str,
    name: &str,
    builder: &mut GridBuilder,
) -> Result<(), ImportError> {
    let range = book.worksheet_range(sheet).map_err(|error| damaged(name, error))?;
    let mut row = Row::default();
    for (cells, line) in range.rows().zip(u64::from(range.start().unwrap_or_default().0) + 1..) {
        row.start(line);
        cells.iter().for_each(|cell| push(&mut row, cell));
        builder.push(&row)?;
    }
    Ok(())
}

fn push(row: &mut Row, cell: &Data) {
    match cell {
        Data::Int(number) => row.push_typed(number),
        Data::Float(number) => row.push_typed(number),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => row.push(text),
        Data::DateTime(moment) => push_moment(row, moment),
        Data::Bool(flag) => row.push(if *flag { "true" } else { "false" }),
        Data::Error(error) => row.push(&error.to_string()),
        Data::Empty => row.push(""),
    }
}

fn push_moment(row: &mut Row, moment: &ExcelDateTime) {
    let serial = moment.as_f64();
    let exact = (0.0..2_958_466.0).contains(&serial).then(|| moment.as_datetime()).flatten();
    // A serial is a binary fraction of a day, so 10:00 can be stored as 09:59:59.999.
    match exact.map(|exact| exact.round_subsecs(0)) {
        Some(moment) if serial < 1.0 => row.push_typed(moment.time()),
        Some(moment) => row.push_typed(moment),
        None => row.push_typed(serial),
    }
}

/// What a cell's number format adds to its meaning.
enum Format {
    Plain,
    /// `0000`, which shows the code 42 as 0042.
    Padded(usize),
    Percent,
    Currency(&'static str),
}

impl Format {
    fn of(style: &Style) -> Self {
        let Some(format) = &style.number_format else { return Self::Plain };
        let code = format.format_code.as_str();
        // Built-in formats show the reader's own currency, whatever their code says.
        let is_custom = format.format_id.is_none_or(|id| id >= 164);
        if (2..=20).contains(&code.len()) && code.bytes().all(|byte| byte == b'0') {
            Self::Padded(code.len())
        } else if code.ends_with('%') {
            Self::Percent
        } else {
            currency::in_number_format(code).filter(|_| is_custom).map_or(Self::Plain, Self::Currency)
        }
    }

    fn push(&self, row: &mut Row, number: f64) {
        match *self {
            Self::Plain => row.push_typed(number),
            Self::Padded(width) => row.push_typed(format_args!("{number:0width$}")),
            Self::Percent => row.push_typed(format_args!("{}%", number * 100.0)),
            Self::Currency(currency) => row.push_typed(format_args!("{number} {currency}")),
        }
    }
}
