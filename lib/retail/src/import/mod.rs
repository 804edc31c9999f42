//! Reads order files as people have them, and guesses nothing silently.
//!
//! Each sheet or file becomes a grid of cells (`read`, `grid`), its columns get their meaning (`columns`),
//! its rows become lines or rejects (`lines`), orders repeated between files are dropped (`overlap`), and
//! the rest is built into a [`Dataset`] (`assemble`). What is ambiguous ends in an [`ImportError`] that
//! names the option that settles it; every other decision is in the [`Report`].
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use till_retail::import::{Options, import};
//!
//! let mut options = Options::default();
//! options.map.push("amount=Net sales".parse()?);
//! let imported = import(&["orders.xlsx"], &options, &|_| {})?;
//! println!("{} of {} rows kept", imported.report.kept, imported.report.read);
//! # Ok(())
//! # }
//! ```

mod assemble;
mod columns;
mod error;
mod grid;
mod job;
mod lines;
pub(crate) mod online_retail;
mod options;
mod overlap;
mod read;
mod report;
mod row;
mod values;
mod words;

use std::path::Path;

use tempfile::SpooledTempFile;

use self::columns::{Mapping, select};
pub use self::error::{ImportError, Setting};
use self::grid::Grid;
use self::job::Job;
pub use self::options::{Choice, DateOrder, DecimalMark, Field, InvalidValue, Limits, Options, SameId};
pub use self::report::{BadRow, Part, PartPreview, Preview, Progress, Report, Skipped};
use crate::Dataset;

/// Rows that a preview judges the columns on, and rows that it shows.
const PREVIEW_READS: usize = 2_000;
const PREVIEW_SHOWS: usize = 8;

/// A data set that has been read and not yet stored.
#[non_exhaustive]
pub struct Imported {
    /// The lines, ready for queries.
    pub dataset: Dataset,
    /// The account of every row.
    pub report: Report,
    /// The rejected rows as CSV.
    pub(crate) rejects: Option<SpooledTempFile>,
}

/// Reads the files as one data set. Where they overlap, later files count as newer. This blocks.
pub fn import(
    files: &[impl AsRef<Path>],
    options: &Options,
    progress: &dyn Fn(Progress<'_>),
) -> Result<Imported, ImportError> {
    let job = Job::new(options, progress);
    let (mapped, mut skipped) = read_and_map(files, &job)?;
    let tables = select::tables(mapped, &mut skipped)?;
    let name = files.first().map(|file| crate::store::name_for(file.as_ref())).unwrap_or_default();
    assemble::assemble(tables, skipped, name, &job)
}

/// Reads the start of the files and tells how their columns would be mapped. This blocks.
pub fn preview(files: &[impl AsRef<Path>], options: &Options) -> Result<Preview, ImportError> {
    let mut job = Job::new(options, &|_| {});
    job.row_limit = PREVIEW_READS;
    let (mapped, mut skipped) = read_and_map(files, &job)?;
    let faults = select::faults(&mapped);
    let has_table = faults.iter().any(Option::is_none);
    let mut parts = Vec::new();
    for ((grid, mapping), fault) in mapped.iter().zip(faults) {
        match fault {
            // While nothing is mapped well enough, any sheet may be the one to map by hand.
            Some(fault) if grid.rows() == 0 || (grid.is_member && has_table) => {
                skipped.push(select::skip(grid, &fault))
            }
            _ => parts.push(PartPreview {
                source: grid.source.clone(),
                format: grid.format.clone(),
                columns: grid.headings().map(str::to_owned).collect(),
                rows: (0..grid.rows().min(PREVIEW_SHOWS))
                    .map(|row| grid.row(row).map(words::excerpt).collect())
                    .collect(),
                mapping: mapping.headings(grid),
            }),
        }
    }
    Ok(Preview { parts, skipped })
}

type Table = (Grid, Mapping);

fn read_and_map(files: &[impl AsRef<Path>], job: &Job) -> Result<(Vec<Table>, Vec<Skipped>), ImportError> {
    let mut found = read::Found::default();
    for path in files.iter().map(AsRef::as_ref) {
        let is_unique =
            files.iter().filter(|other| other.as_ref().file_name() == path.file_name()).count() == 1;
        let name = path.file_name().filter(|_| is_unique).unwrap_or(path.as_os_str());
        read::file(path, name.to_string_lossy().into_owned(), job, &mut found)?;
    }
    select::check_choices(&found, job.options)?;
    let mapped = found.grids.into_iter().map(|grid| {
        let mapping = Mapping::detect(&grid, job.options);
        (grid, mapping)
    });
    Ok((mapped.collect(), found.skipped))
}
