//! The golden cases' reference queries on Online Retail II, against rows that DuckDB computed.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::{Value, json};
use till_retail::import::{Options, import};
use till_retail::{Cell, Dataset, Table};

use crate::shop::run;

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn shared() -> PathBuf {
    env::var_os("TILL_SHARED").map_or_else(|| checkout().join("../shared"), PathBuf::from)
}

static DATA: LazyLock<Dataset> = LazyLock::new(|| {
    let files = ["year_2009_2010.parquet", "year_2010_2011.parquet"]
        .map(|name| shared().join("data/online-retail-ii").join(name));
    import(&files, &Options::default(), &|_| {}).expect("the real data").dataset
});

fn json_lines(path: PathBuf) -> Vec<Value> {
    fs::read_to_string(path)
        .expect("a file")
        .lines()
        .map(|line| serde_json::from_str(line).expect("JSON"))
        .collect()
}

fn holds(row: &[Cell], expected: &Value) -> bool {
    let same = |expected: &Value, cell: &Cell| match (expected.as_f64(), cell.as_f64()) {
        (Some(expected), Some(actual)) => (expected - actual).abs() < 1e-6,
        _ => expected.is_string() && expected.as_str() == cell.as_str(),
    };
    expected.as_array().expect("a row").iter().all(|expected| row.iter().any(|cell| same(expected, cell)))
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_reference_queries_give_the_golden_rows() {
    let references = json_lines(checkout().join("golden/reference-queries.jsonl"));
    let cases: Vec<_> = json_lines(shared().join("golden/retail.jsonl"))
        .into_iter()
        .filter(|case| case["expect"] == "answer")
        .collect();
    assert_eq!((cases.len(), references.len()), (114, 114));
    for (case, reference) in cases.iter().zip(references) {
        assert_eq!(case["id"], reference["id"]);
        let tables: Vec<Table> = reference["queries"]
            .as_array()
            .unwrap()
            .iter()
            .map(|query| run(&DATA, query.clone()).unwrap())
            .collect();
        let (rows, expected) = (
            tables.iter().flat_map(|table| &table.rows).collect::<Vec<_>>(),
            case["rows"].as_array().unwrap(),
        );
        let is_right = if case["ordered"] == true {
            rows.len() == expected.len()
                && rows.iter().zip(expected).all(|(row, expected)| holds(row, expected))
        } else {
            rows.len() <= expected.len()
                && expected.iter().all(|expected| rows.iter().any(|row| holds(row, expected)))
        };
        assert!(is_right, "{}: {rows:?} is not {expected:?}", case["id"]);
    }
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_everyday_queries_give_the_golden_rows() {
    let cases = json_lines(shared().join("golden/everyday.jsonl"));
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut wrong = Vec::new();
    for reference in json_lines(checkout().join("lib/retail/tests/engine/everyday.jsonl")) {
        let case = cases.iter().find(|case| case["id"] == reference["id"]).unwrap();
        let tables: Vec<_> =
            list(&reference["queries"]).into_iter().map(|query| run(&DATA, query).unwrap()).collect();
        let is_given = |reading: &Value| {
            let expected = list(&reading["rows"]);
            let leads =
                reading["leads"] != true || tables.iter().any(|table| holds(&table.rows[0], &expected[0]));
            leads
                && expected.iter().all(|expected| {
                    tables.iter().flat_map(|table| &table.rows).any(|row| holds(row, expected))
                })
        };
        let notes = tables.iter().map(|table| table.notes.join(" ")).collect::<String>().to_lowercase();
        let says = list(&case["says"]).iter().all(|word| notes.contains(word.as_str().unwrap()));
        if !says || !list(&case["readings"]).iter().any(is_given) {
            wrong.push(format!("{}: {:?}", case["id"], tables[0].rows.first()));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_has_the_known_reversals() {
    let reversed = DATA.reversed_orders().unwrap();
    for (order, credit) in [("581483", "C581484"), ("541431", "C541433"), ("556444", "C556445")] {
        assert!(reversed.iter().any(|found| found.order == order && found.credit == credit), "{order}");
    }
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_has_the_published_totals() {
    let (info, totals) = (DATA.info(), DATA.info().totals);
    assert_eq!(info.lines.total(), 1_044_848);
    assert_eq!(
        (totals.revenue.to_string(), totals.orders, totals.customers),
        ("18979986.517".into(), 39_516, 5_852)
    );
    let segments = run(&DATA, json!({"metrics": ["customers"], "by": ["segment"]})).unwrap();
    assert_eq!(
        json!(segments.rows),
        json!([["Regular", 2539], ["Churned", 1351], ["VIP", 1249], ["At-Risk", 713]])
    );
}
