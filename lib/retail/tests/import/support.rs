//! Files to import, and short ways to ask the result.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};
use till_retail::Query;
use till_retail::import::{ImportError, Imported, Options, Setting, import};
use till_retail::store::Store;

pub type Outcome = Result<Imported, ImportError>;

pub const CLEAN: &str = include_str!("exports/clean.csv");

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import/exports").join(name)
}

pub fn shared(path: &str) -> PathBuf {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    std::env::var_os("TILL_SHARED").map_or(beside, PathBuf::from).join(path)
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// A temporary folder for named files and a store.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    pub fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, text).expect("a file");
        path
    }

    pub fn store(&self) -> Store {
        Store::open(self.0.path().join("data"))
    }
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub fn mapping(choices: &[&str]) -> Options {
    options(|options| options.map = choices.iter().map(|choice| choice.parse().expect("a mapping")).collect())
}

/// Imports files with these contents, named 1.dat, 2.dat and so on. Every result must account for its rows.
pub fn files(contents: &[impl AsRef<[u8]>], options: &Options) -> Outcome {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let paths: Vec<_> =
        (1..=contents.len()).map(|number| folder.path().join(format!("{number}.dat"))).collect();
    paths.iter().zip(contents).for_each(|(path, content)| std::fs::write(path, content).expect("a file"));
    let outcome = import(&paths, options, &|_| {});
    if let Ok(Imported { report, .. }) = &outcome {
        assert_eq!(report.read, report.kept + report.repeated + report.rejected, "{report:?}");
    }
    outcome
}

#[track_caller]
pub fn read_with(content: impl AsRef<[u8]>, options: &Options) -> Imported {
    files(&[content], options).map_err(|error| error.to_string()).expect("an import")
}

#[track_caller]
pub fn read(content: impl AsRef<[u8]>) -> Imported {
    read_with(content, &Options::default())
}

#[track_caller]
pub fn refusal(outcome: Outcome) -> ImportError {
    outcome.map(|imported| imported.report).expect_err("a refusal")
}

#[track_caller]
pub fn refuse(content: impl AsRef<[u8]>) -> ImportError {
    refusal(files(&[content], &Options::default()))
}

/// Checks that a refusal names the option that settles it, and gives its message.
#[track_caller]
pub fn assert_asks(error: &ImportError, expected: Setting) -> String {
    assert!(matches!(error, ImportError::Unsettled { setting, .. } if *setting == expected), "{error}");
    assert_has(&error.to_string(), &[expected.flag()]);
    error.to_string()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in: {text}");
}

#[track_caller]
pub fn assert_notes(imported: &Imported, parts: &[&str]) {
    assert_has(&imported.report.notes.join("\n"), parts);
}

/// A metric by a dimension, as "key=figure" in order of key.
#[track_caller]
pub fn by(imported: &Imported, metric: &str, dimension: &str) -> Vec<String> {
    let query =
        Query::from_json(&format!(r#"{{"metrics":["{metric}"],"by":["{dimension}"]}}"#)).expect("a query");
    let table = imported.dataset.query(&query).expect("a table");
    let figure = |row| table.cell(row, metric).and_then(|cell| cell.as_f64()).expect("a figure");
    let mut rows: Vec<_> =
        (0..table.rows.len()).map(|row| format!("{}={}", table.rows[row][0], figure(row))).collect();
    rows.sort();
    rows
}

/// Checks every answer that clean.csv gives, as worked out from its nine lines.
#[track_caller]
pub fn assert_as_clean(imported: &Imported) {
    let report = &imported.report;
    assert_eq!((report.revenue, report.orders, report.customers, report.kept), (1262.5, Some(7), Some(4), 9));
    let months = ["2010-03=1055", "2010-11=12.5", "2010-12=30", "2011-10=50", "2011-11=90", "2011-12=25"];
    assert_eq!(by(imported, "revenue", "month"), months);
    assert_eq!(by(imported, "units", "product"), ["0042=45", "LAMP=5"]);
    assert_eq!(by(imported, "revenue", "customer"), ["1=1070", "2=102.5", "3=30", "4=10"]);
    assert_eq!(
        by(imported, "revenue", "country"),
        ["EIRE=102.5", "France=30", "RSA=10", "United Kingdom=1120"]
    );
    assert_eq!(imported.dataset.product_name("0042"), Some("Café mug, £ print"));
}

pub fn clean_rows() -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(CLEAN.as_bytes());
    reader.deserialize().collect::<Result<_, _>>().expect("clean.csv")
}

pub fn separated(rows: &[Vec<String>], separator: u8) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).expect("a row"));
    String::from_utf8(writer.into_inner().expect("the text")).expect("UTF-8")
}

/// A workbook whose sheets are given as CSV. Cells that look like numbers are stored as numbers.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, text) in sheets {
        let sheet = book.add_worksheet().set_name(*name).expect("a sheet");
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
        for (record, row) in reader.records().zip(0..) {
            for (cell, column) in record.expect("a row").iter().zip(0..) {
                match cell.parse::<f64>().ok().filter(|_| !cell.starts_with("00")) {
                    Some(number) => sheet.write_number(row, column, number),
                    None => sheet.write_string(row, column, cell),
                }
                .expect("a cell");
            }
        }
    }
    book.save_to_buffer().expect("a workbook")
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_ref()).and_then(|()| encoder.finish()).expect("a gzip file")
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).expect("a member");
        writer.write_all(content).expect("its content");
    }
    writer.finish().expect("an archive").into_inner()
}
