//! Building, storing and clustering.

use std::fs;

use chrono::NaiveDate;
use serde_json::json;
use till_retail::{Dataset, DatasetBuilder, DatasetError, DatasetSettings, Decimal, Dimension, Line};

use crate::shop::{Shop, build, figure, key, records, run};

fn line(amount: i32) -> Line<'static> {
    Line {
        at: NaiveDate::from_ymd_opt(2024, 5, 1).expect("a date").into(),
        amount: amount.into(),
        ..Line::default()
    }
}

fn from_lines(lines: &[Line]) -> Dataset {
    let mut builder = DatasetBuilder::new(["Segment", "Ship mode", "ship-mode"]);
    lines.iter().for_each(|line| builder.push(line).expect("a line in range"));
    builder.finish(DatasetSettings::new("lines")).expect("some lines")
}

#[test]
fn spellings_merge_and_a_negative_price_is_a_return() {
    let data = from_lines(&[
        Line {
            product: Some(" ab1"),
            description: Some("Mug "),
            country: Some("Germany"),
            quantity: Some(5.into()),
            ..line(50)
        },
        Line {
            product: Some("AB1"),
            description: Some("Cup"),
            country: Some("DE"),
            quantity: Some(1.into()),
            ..line(10)
        },
        Line {
            product: Some("AB1"),
            description: Some("Mug"),
            country: Some(" Germany"),
            quantity: Some(2.into()),
            ..line(-20)
        },
        Line { product: Some("AB1"), description: Some("Cup"), quantity: Some(9.into()), ..line(0) },
    ]);
    assert_eq!(data.values(&Dimension::Country), ["Germany"]);
    assert_eq!(data.info().columns, ["segment_column", "ship_mode", "ship_mode_2"]);
    let table =
        run(&data, json!({"metrics": ["revenue", "units", "units_returned"], "by": ["product"]})).unwrap();
    assert_eq!(json!(table.rows), json!([["AB1", "Mug", 40.0, 4, 2]]));
}

#[test]
fn a_query_that_needs_a_missing_field_names_it() {
    let data = from_lines(&[line(5)]);
    for (query, field) in [
        (json!({"metrics": ["orders"]}), "no order field"),
        (json!({"metrics": ["units"]}), "no quantity field"),
        (json!({"metrics": ["revenue"], "by": ["country"]}), "no country field"),
        (json!({"metrics": ["revenue"], "by": ["hour"]}), "no time of day field"),
    ] {
        assert!(run(&data, query).unwrap_err().to_string().contains(field));
    }
}

#[test]
fn ties_go_to_the_lower_key() {
    let data = from_lines(&["b", "c", "a"].map(|customer| Line { customer: Some(customer), ..line(5) }));
    for end in ["top", "bottom"] {
        assert_eq!(
            key(
                &run(&data, json!({"metrics": ["revenue"], "by": ["customer"], end: 1})).unwrap(),
                0,
                "customer"
            ),
            "a"
        );
    }
}

#[test]
fn amounts_that_could_overflow_a_sum_are_refused() {
    let mut builder = DatasetBuilder::default();
    let huge = Line { amount: Decimal::from_scaled(i64::MAX - 1), ..line(0) };
    builder.push(&huge).unwrap();
    assert!(matches!(builder.push(&huge), Err(DatasetError::OutOfRange(_))));
    assert!(matches!(
        DatasetBuilder::default().finish(DatasetSettings::new("none")),
        Err(DatasetError::Empty)
    ));
}

#[test]
fn the_fingerprint_sees_one_penny() {
    let mut lines = records(1, 20);
    let before = build(&lines).info().fingerprint.clone();
    lines[3].pence += 1;
    assert_ne!(build(&lines).info().fingerprint, before);
}

#[test]
fn a_saved_data_set_loads_whole_or_not_at_all() {
    let (shop, folder) = (Shop::new(), tempfile::tempdir().unwrap());
    shop.data.save(folder.path()).unwrap();
    let loaded = Dataset::load(folder.path()).unwrap();
    let query =
        json!({"metrics": ["revenue", "new_customers"], "by": ["category", "segment", "product", "hour"]});
    assert_eq!((loaded.info(), run(&loaded, query.clone()).unwrap()), (shop.data.info(), shop.run(query)));

    let lines = folder.path().join("lines.arrow");
    fs::write(&lines, &fs::read(&lines).unwrap()[..500]).unwrap();
    assert!(matches!(Dataset::load(folder.path()), Err(DatasetError::Damaged { .. })));
    fs::write(folder.path().join("dataset.json"), r#"{"format": 99}"#).unwrap();
    assert!(matches!(Dataset::load(folder.path()), Err(DatasetError::NewerFormat { found: 99, .. })));
}

#[test]
fn clusters_find_planted_groups() {
    let (ids, orders): (Vec<_>, Vec<_>) = (0..400).map(|n| ((n % 40).to_string(), n.to_string())).unzip();
    // Customers 0 to 9 order ten times, and spend a hundred times as much as the others, who order once.
    let regulars = (0..400).filter(|n| n % 40 < 10 || *n < 40);
    let amount = |n: usize| if n % 40 < 10 { 1000 } else { 10 } + n as i32 % 7;
    let data = from_lines(
        &regulars
            .map(|n| Line { customer: Some(&ids[n]), order: Some(&orders[n]), ..line(amount(n)) })
            .collect::<Vec<_>>(),
    );
    let found = data.clusters(2).unwrap();
    assert!(found.points.iter().all(|point| (point.cluster == 0) == (point.rfm.customer.len() == 1)));
    assert_eq!((found.clusters[0].customers, found.clusters[0].frequency), (10, 10.0));
    assert_eq!(found, data.clusters(2).unwrap());

    let sizes = run(&data, json!({"metrics": ["customers"], "by": ["cluster"]})).unwrap();
    assert_eq!(figure(&sizes, 0, "customers"), data.clusters(4).unwrap().clusters[0].customers as f64);
    let alone = from_lines(&[Line { customer: Some("a"), order: Some("1"), ..line(5) }]);
    assert_eq!(alone.clusters(4).unwrap().clusters.len(), 1);
}

#[test]
fn a_data_set_of_only_free_lines_loads_and_has_no_data() {
    let folder = tempfile::tempdir().unwrap();
    from_lines(&[line(0)]).save(folder.path()).unwrap();
    assert!(run(&Dataset::load(folder.path()).unwrap(), json!({"metrics": ["revenue"]})).unwrap().no_data);
}
