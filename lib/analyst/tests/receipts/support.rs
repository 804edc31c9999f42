//! Data sets and tables for the tests.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use till_analyst::receipts::{Receipted, ResultTable};
use till_retail::import::{Options, import};
use till_retail::{Dataset, Query};

pub static SAMPLE: LazyLock<Dataset> = LazyLock::new(till_retail::sample::dataset);

pub static REAL: LazyLock<Dataset> = LazyLock::new(|| {
    let shared = std::env::var_os("TILL_SHARED").map_or_else(|| checkout().join("../shared"), PathBuf::from);
    let folder = std::fs::read_dir(shared.join("data/online-retail-ii")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "parquet"));
    files.sort();
    import(&files, &Options::default(), &|_| {}).unwrap().dataset
});

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A data set from the text of a CSV file.
pub fn shop(csv: &str) -> Dataset {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shop.csv");
    std::fs::write(&file, csv).unwrap();
    import(&[file], &Options::default(), &|_| {}).unwrap().dataset
}

/// The tables q1, q2 and so on of queries in JSON.
pub fn tables(dataset: &Dataset, queries: &[impl AsRef<str>]) -> Vec<ResultTable> {
    let run = |query: &str| {
        dataset.query(&Query::from_json(query).unwrap()).unwrap_or_else(|error| panic!("{query}: {error}"))
    };
    queries
        .iter()
        .zip(1..)
        .map(|(query, number)| ResultTable::new(format!("q{number}"), run(query.as_ref())))
        .collect()
}

/// Each receipt marks its own text, in order, and points at a cell that exists.
pub fn assert_receipts_hold(answer: &Receipted, tables: &[ResultTable]) {
    assert!(answer.receipts.is_sorted_by(|a, b| a.end <= b.start), "{answer:?}");
    for receipt in &answer.receipts {
        assert_eq!(answer.text[receipt.start..receipt.end], receipt.text);
        let table = tables.iter().find(|table| table.id == receipt.table).unwrap();
        assert!(table.cell(receipt.row, &receipt.column).is_some(), "{receipt:?}");
    }
}
