//! Anomalies that were planted are found, and shops with none raise few.

use chrono::Datelike;
use serde_json::json;

use crate::shop::{Sale, column, dataset, day, run, steady, table};

#[test]
fn shops_with_nothing_unusual_raise_few_anomalies() {
    const SHOPS: u64 = 20;
    let (mut examined, mut raised, mut quiet) = (0.0, 0.0, 0);
    for seed in 0..SHOPS {
        let report = run(&dataset(&steady(seed, "2023-01-01", "2023-12-31").0), json!({"kind": "anomalies"}));
        let sum = |name| column(table(&report, "What was checked"), name).iter().sum::<f64>();
        (examined, raised, quiet) =
            (examined + sum("examined"), raised + sum("unusual"), quiet + u64::from(sum("unusual") == 0.0));
    }
    println!("{raised} anomalies among {examined} figures; {quiet} of {SHOPS} shops raise none in a year");
    assert!(examined > 90_000.0 && raised <= SHOPS as f64 / 4.0);
}

#[test]
fn a_huge_order_a_busy_day_a_closure_and_a_run_on_one_product_are_found() {
    let (mut sales, _) = steady(1, "2023-01-01", "2023-09-30");
    sales.retain(|sale| !(day("2023-04-11")..=day("2023-04-13")).contains(&sale.day));
    sales.iter_mut().filter(|sale| sale.day == day("2023-02-15")).for_each(|sale| sale.quantity *= 6);
    sales
        .iter_mut()
        .filter(|sale| sale.day.month() == 6 && sale.product == "P4")
        .for_each(|sale| sale.quantity *= 6);
    // Only its large line comes back, so no credit has the order's amount.
    let huge = Sale { quantity: 800, ..Sale::new(day("2023-08-08"), "HUGE", "K9", 999) };
    let undo = Sale { order: "UNDO".into(), day: day("2023-08-10"), quantity: -800, ..huge.clone() };
    sales.extend([Sale { product: "P1".into(), quantity: 1, ..huge.clone() }, huge, undo]);

    let report = run(&dataset(&sales), json!({"kind": "anomalies"}));
    let holds =
        |title, key: &str| table(&report, title).rows.iter().flatten().any(|cell| cell.as_str() == Some(key));
    assert!(
        report.text.contains(
            "order HUGE of £8,001.99 by customer K9 on 8 August 2023, with £7,992.00 of it reversed by UNDO"
        ),
        "{}",
        report.text
    );
    assert!(
        report.text.contains("from 11 April 2023 to 13 April 2023: 3 usual trading days"),
        "{}",
        report.text
    );
    assert!(holds("Unusual days", "2023-02-15") && holds("Unusual sales of products", "P4"));
}
