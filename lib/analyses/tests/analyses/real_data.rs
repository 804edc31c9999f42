//! The analyses on Online Retail II and CDNOW, against DuckDB, the lifetimes library and what happened next.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use chrono::{Days, NaiveDate};
use serde_json::{Value, json};
use till_retail::import::{Options, import};
use till_retail::{Dataset, Query};

use crate::shop::{Sale, column, dataset, day, run, table};

fn shared() -> PathBuf {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    env::var_os("TILL_SHARED").map_or(beside, PathBuf::from).join("data")
}

fn sheets() -> [PathBuf; 2] {
    ["year_2009_2010.parquet", "year_2010_2011.parquet"]
        .map(|name| shared().join("online-retail-ii").join(name))
}

static RETAIL: LazyLock<Dataset> =
    LazyLock::new(|| import(&sheets(), &Options::default(), &|_| {}).unwrap().dataset);

fn python(script: &str, files: &[PathBuf]) -> Value {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/analyses").join(script);
    let output = Command::new(env::var_os("TILL_PYTHON").unwrap_or("python3".into()))
        .arg(script)
        .args(files)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs Online Retail II, and Python with DuckDB"]
fn real_data_tables_agree_with_duckdb() {
    let cases = python("duckdb_tables.py", &sheets());
    assert!(cases.as_array().unwrap().len() >= 20);
    let mut reports = HashMap::new();
    for case in cases.as_array().unwrap() {
        let report = reports.entry(case["request"].to_string()).or_insert_with(|| {
            let report = run(&RETAIL, case["request"].clone());
            println!("{}\n{}\n", case["request"], report.text);
            report
        });
        let (found, rows) =
            (table(report, case["table"].as_str().unwrap()), case["rows"].as_array().unwrap());
        assert!(!rows.is_empty());
        for (row, expected) in rows.iter().enumerate() {
            for (name, expected) in expected.as_object().unwrap() {
                let cell = json!(found.cell(row, name));
                let is_close =
                    cell.as_f64().zip(expected.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-4);
                assert!(
                    is_close || cell == *expected,
                    "{}, row {row}, {name}: {cell} is not {expected}",
                    found.reading
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the CDNOW purchases, and Python with lifetimes"]
fn real_data_customer_value_agrees_with_lifetimes_on_cdnow() {
    let file = shared().join("exports/cdnow.txt");
    let purchase = |line: &str| {
        let fields: Vec<_> = line.split_whitespace().collect();
        let pence = (fields[3].parse::<f64>().unwrap() * 100.0).round() as i64;
        Sale::new(NaiveDate::parse_from_str(fields[1], "%Y%m%d").unwrap(), "", fields[0], pence)
    };
    let sales: Vec<_> = std::fs::read_to_string(&file).unwrap().lines().skip(1).map(purchase).collect();
    let report = run(
        &dataset(&sales),
        json!({"kind": "customer-value", "period": "..1997-09-30", "days": 273, "top": 30_000}),
    );

    let fitted = column(table(&report, "Fitted parameters"), "value");
    println!("{fitted:?}");
    assert_eq!(fitted.len(), 7);
    for (fitted, published) in fitted.iter().zip([0.2527, 4.798, 0.7226, 2.158, 6.271, 3.626, 15.00]) {
        assert!((fitted / published - 1.0).abs() < 0.01, "{fitted} is not {published}");
    }
    let (expected, list) = (python("lifetimes_values.py", &[file]), &report.tables[0]);
    assert_eq!((list.rows.len(), expected.as_object().unwrap().len()), (23_500, 23_500));
    let mut worst: f64 = 0.0;
    for (index, name) in
        ["estimated_purchases", "estimated_revenue", "estimated_chance_active"].into_iter().enumerate()
    {
        for (row, own) in list.rows.iter().zip(column(list, name)) {
            worst = worst.max((own / expected[row[0].to_string()][index].as_f64().unwrap() - 1.0).abs());
        }
    }
    println!("the largest difference for one customer is {:.4}%", worst * 100.0);
    assert!(worst < 0.01);
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_customer_value_is_within_15_percent_in_three_backtests() {
    for (last, days) in [("2011-03-09", 90), ("2011-06-09", 183), ("2011-09-09", 90)] {
        let report =
            run(&RETAIL, json!({"kind": "customer-value", "period": format!("..{last}"), "days": days}));
        let ahead = format!("{}..{}", day(last) + Days::new(1), day(last) + Days::new(days));
        let spent = json!({"metrics": ["gross_revenue"], "period": ahead, "among": [{"keep": "customers_who_bought", "period": format!("..{last}")}]});
        let spent =
            column(&RETAIL.query(&Query::from_json(&spent.to_string()).unwrap()).unwrap(), "gross_revenue")
                [0];
        let error = column(table(&report, "customers so far"), "estimated_revenue")[0] / spent - 1.0;
        println!("{days} days after {last}: {:+.1}%", error * 100.0);
        assert!(error.abs() < 0.15);
    }
    let report = run(&RETAIL, json!({"kind": "customer-value", "top": 100}));
    println!("{}", report.text);
    assert!(
        report.tables[0].rows.iter().all(|row| row[0].as_str() != Some("16446")),
        "a reversed order counts"
    );
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_forecast_is_as_good_as_last_years_month() {
    let months =
        RETAIL.query(&Query::from_json(r#"{"metrics":["revenue"],"by":["month"]}"#).unwrap()).unwrap();
    let (revenue, [mut own, mut naive, mut total], mut held) = (column(&months, "revenue"), [0.0; 3], 0);
    for month in 13..24 {
        let report =
            run(&RETAIL, json!({"kind": "forecast", "period": format!("..{}", months.rows[month - 1][0])}));
        let [estimate, low, high] =
            ["estimated_revenue", "low_80", "high_80"].map(|name| column(&report.tables[0], name)[0]);
        println!("{}", report.text);
        own += (estimate - revenue[month]).abs();
        naive += (revenue[month - 12] - revenue[month]).abs();
        total += revenue[month];
        held += usize::from((low..=high).contains(&revenue[month]));
    }
    println!(
        "error {:.2}%, last year's month {:.2}%, {held} of 11 intervals hold",
        100.0 * own / total,
        100.0 * naive / total
    );
    assert!(own <= naive + 0.01 && held >= 7);
}
