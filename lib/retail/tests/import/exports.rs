//! The files in exports/, and the real data.

use till_retail::import::{DateOrder, Field, ImportError, Imported, Options, Setting, import};
use till_retail::{Query, QueryError};

use crate::support::*;

fn export(name: &str, options: &Options) -> Outcome {
    import(&[fixture(name)], options, &|_| {})
}

fn plain(name: &str) -> Imported {
    export(name, &Options::default()).expect("an import")
}

#[test]
fn clean_is_not_taken_for_online_retail_by_its_header() {
    let imported = plain("clean.csv");
    assert_as_clean(&imported);
    assert_eq!((imported.report.recognised, imported.report.currency), (None, None));
    assert!(imported.dataset.info().settings.charge_codes.is_empty());
}

#[test]
fn german_excel() {
    let imported = plain("german-excel.csv");
    assert_as_clean(&imported);
    assert_eq!(imported.report.parts[0].format, "text, windows-1252, semicolons");
}

#[test]
fn pandas_index() {
    let imported = plain("pandas-index.csv");
    assert_as_clean(&imported);
    assert_eq!(imported.dataset.info().settings.date_order, till_retail::DateOrder::Mdy);
}

#[test]
fn overlapping_sheets() {
    let imported = plain("overlapping-sheets.xlsx");
    assert_as_clean(&imported);
    assert_eq!((imported.report.read, imported.report.repeated), (11, 2));
    assert_eq!(imported.report.skipped[0].source, "overlapping-sheets.xlsx, sheet Notes");
}

#[test]
fn line_totals() {
    let imported = plain("line-totals.csv");
    assert_as_clean(&imported);
    assert_eq!(by(&imported, "revenue", "category"), ["Kitchen=112.5", "Lighting=1150"]);
    assert_eq!(by(&imported, "revenue", "region"), ["NA=10", "West=1252.5"]);
}

#[test]
fn ambiguous_dates() {
    assert_asks(&refusal(export("ambiguous-dates.csv", &Options::default())), Setting::DateOrder);
    for (order, month) in [(DateOrder::DayFirst, "2010-03=1055"), (DateOrder::MonthFirst, "2010-04=1055")] {
        let imported =
            export("ambiguous-dates.csv", &options(|options| options.date_order = Some(order))).unwrap();
        assert!(by(&imported, "revenue", "month").contains(&month.to_owned()));
    }
}

#[test]
fn two_bad_rows() {
    let ImportError::BadRows { count: 2, first } = refusal(export("two-bad-rows.csv", &Options::default()))
    else {
        panic!("not two bad rows");
    };
    let found: Vec<_> = first.iter().map(|row| (row.line, row.column.as_str(), row.value.as_str())).collect();
    assert_eq!(found, [(4, "InvoiceDate", "2010-11-31 23:30"), (9, "Quantity", "four")]);
    let report = export("two-bad-rows.csv", &options(|options| options.skip_bad_rows = true)).unwrap().report;
    assert_eq!((report.revenue, report.read, report.kept, report.rejected), (1240.0, 9, 7, 2));
}

#[test]
fn shopify_orders() {
    let imported = plain("shopify-orders.csv");
    let report = &imported.report;
    assert_eq!((report.revenue, report.orders, report.currency.as_deref()), (146.85, Some(3), Some("EUR")));
    assert_eq!(by(&imported, "revenue", "month"), ["2025-05=67.9", "2025-06=78.95"]);
    assert_eq!(by(&imported, "units", "product"), ["BEANIE=4", "SC-R=3"]);
    let germany =
        r#"{"metrics":["revenue"],"filters":[{"dimension":"country","op":"is","values":["Germany"]}]}"#;
    assert_eq!(
        imported.dataset.query(&Query::from_json(germany).unwrap()).unwrap().rows[0][0].as_f64(),
        Some(92.85)
    );
}

#[test]
fn an_old_workbook_and_a_parquet_file_with_every_kind_of_column() {
    assert_as_clean(&plain("clean.xls"));
    let imported = plain("typed-columns.parquet");
    assert_as_clean(&imported);
    assert_notes(&imported, &["InvoiceDate", "UTC"]);
}

#[test]
#[ignore = "needs the real data"]
fn real_data_cdnow() {
    let imported = import(&[shared("data/exports/cdnow.txt")], &Options::default(), &|_| {}).unwrap();
    assert_eq!((imported.report.kept, imported.report.revenue), (69_659, 2_500_315.63));
    assert_eq!(imported.report.missing, [Field::Order, Field::Product, Field::Country]);
    for dimension in ["product", "country"] {
        let query = Query::from_json(&format!(r#"{{"metrics":["revenue"],"by":["{dimension}"]}}"#)).unwrap();
        assert!(matches!(imported.dataset.query(&query), Err(QueryError::MissingField { .. })));
    }
}

#[test]
#[ignore = "needs the real data"]
fn real_data_online_retail() {
    let files = ["2009_2010", "2010_2011"]
        .map(|years| shared(&format!("data/online-retail-ii/year_{years}.parquet")));
    let imported = import(&files, &Options::default(), &|_| {}).unwrap();
    let report = &imported.report;
    assert_eq!((report.read, report.repeated, report.revenue), (1_067_371, 22_523, 18_979_986.517));
    assert_eq!((report.orders, report.customers), (Some(39_516), Some(5_852)));
    assert_eq!((report.name.as_str(), report.currency.as_deref()), ("online-retail-ii", Some("GBP")));
    // DuckDB's sum(Quantity * Price) over both files.
    assert_eq!(report.naive_total, 19_287_250.568);
    assert_eq!(
        by(&imported, "customers", "segment"),
        ["At-Risk=713", "Churned=1351", "Regular=2539", "VIP=1249"]
    );
}
