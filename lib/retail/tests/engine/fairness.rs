//! Like for like, whole and empty periods, one-offs and thin rates, on shops small enough to add up by eye.

use serde_json::{Value, json};
use till_retail::{Dataset, Query, Table};

use crate::shop::{Record, assert_noted, build};

/// One line for each time, customer, product, quantity and price in pounds. Orders are numbered from 1.
fn shop(lines: &[(&str, &str, &'static str, i32, i32)]) -> Dataset {
    let record = |(number, &(at, customer, product, quantity, pounds)): (
        usize,
        &(&str, &str, &'static str, i32, i32),
    )| Record {
        at: if at.len() == 10 { format!("{at}T09:00:00") } else { format!("{at}:00") }
            .parse()
            .expect("a time"),
        order: number.to_string(),
        product,
        name: product,
        category: "",
        customer: customer.to_owned(),
        country: "France",
        quantity,
        pence: pounds * 100,
    };
    build(&(1..).zip(lines).map(record).collect::<Vec<_>>())
}

fn sales(days: &[(&str, i32)]) -> Dataset {
    shop(&days.iter().map(|&(day, pounds)| (day, "a", "A1", 1, pounds)).collect::<Vec<_>>())
}

fn fair(data: &Dataset, query: Value) -> Table {
    data.query(&Query::from_json(&query.to_string()).expect("a query").fair()).expect("a table")
}

fn compared(data: &Dataset, first: &str, second: &str) -> Table {
    fair(data, json!({"metrics": ["revenue"], "compare": [{"period": first}, {"period": second}]}))
}

#[test]
fn a_period_that_the_data_cuts_is_compared_with_the_same_days() {
    let data = sales(&[
        ("2023-01-01", 100),
        ("2023-03-05", 1),
        ("2023-03-06", 20),
        ("2023-03-07", 300),
        ("2023-03-08", 4000),
        ("2024-03-05", 120),
    ]);
    let years = compared(&data, "last_year", "this_year");
    assert_eq!(
        json!(years.rows),
        json!([["1 January 2023 to 5 March 2023", 101.0], ["1 January 2024 to 5 March 2024", 120.0]])
    );
    assert_noted(&years, "The data ends on 5 March 2024, so the periods are compared like for like");
    assert_eq!(data.query(&years.query).unwrap().reading, years.reading);

    // The data ends on a Tuesday, which in 2023 was 7 March.
    let weeks = compared(&data, "2023-W10", "2024-W10");
    assert_eq!(
        json!(weeks.rows),
        json!([["6 March 2023 to 7 March 2023", 320.0], ["4 March 2024 to 5 March 2024", 120.0]])
    );

    for (first, second) in [("2023-01", "2023-03"), ("2023", "this_month")] {
        let uncut = compared(&data, first, second);
        assert!(!uncut.query.like_for_like && uncut.query.compare[0].period == first.parse().ok());
    }
    let named = fair(
        &data,
        json!({"metrics": ["revenue"], "by": ["product"], "change": "amount", "compare": [{"period": "2023"}, {"period": "2024"}]}),
    );
    assert_eq!(named.sides, ["2023", "2024"]);
    assert_noted(&named, "covers only part of 2024");
}

#[test]
fn the_start_of_the_data_cuts_periods_too() {
    let data = sales(&[("2023-10-15", 1), ("2024-01-10", 500), ("2024-10-20", 7), ("2025-02-01", 9)]);
    let table = compared(&data, "2023", "2024");
    assert_eq!(
        json!(table.rows),
        json!([["15 October 2023 to 31 December 2023", 1.0], ["15 October 2024 to 31 December 2024", 7.0]])
    );
    assert_noted(&compared(&data, "2023", "2025"), "cannot be compared like for like");
}

#[test]
fn a_month_that_ends_with_the_data_is_the_last_one() {
    let data = sales(&[("2024-10-01", 5), ("2024-11-30", 7)]);
    assert_eq!(
        json!(fair(&data, json!({"metrics": ["revenue"], "period": "last_month"})).rows),
        json!([[7.0]])
    );
    assert_eq!(compared(&data, "last_month", "this_month").sides, ["October 2024", "November 2024"]);
}

#[test]
fn rankings_and_averages_count_empty_periods_and_leave_out_incomplete_ones() {
    let data = sales(&[("2024-01-01", 310), ("2024-03-31", 50), ("2024-04-02", 1)]);
    let worst = fair(&data, json!({"metrics": ["revenue"], "by": ["month"], "bottom": 2}));
    assert_eq!(json!(worst.rows), json!([["2024-02", 0.0], ["2024-03", 50.0]]));
    assert_noted(&worst, "April 2024 is left out");

    let average = json!({"metrics": ["revenue"], "by": ["month"], "period": "2024-Q1", "summary": "mean"});
    assert_eq!(json!(fair(&data, average.clone()).rows), json!([[120.0]]));
    let as_written = crate::shop::run(&data, average).unwrap();
    assert_eq!(json!(as_written.rows), json!([[180.0]]));
    assert_noted(&as_written, "leaves out 1 month with no sales");

    assert_noted(
        &fair(&data, json!({"metrics": ["revenue"], "by": ["day"], "summary": "mean"})),
        "trading days",
    );
    assert_noted(&fair(&data, json!({"metrics": ["revenue"], "by": ["year"], "top": 1})), "no whole year");
    assert_eq!(fair(&data, json!({"metrics": ["revenue"], "by": ["month"]})).partial_rows, [3]);
    let closed = json!({"metrics": ["orders"], "by": ["day"], "period": "2024-03-30..", "include_empty": true,
        "having": [{"metric": "orders", "op": "exactly", "value": 0}]});
    assert_eq!(json!(fair(&data, closed).rows), json!([["2024-03-30", 0], ["2024-04-01", 0]]));
}

#[test]
fn an_absence_runs_to_the_datas_last_day() {
    let data = shop(&[
        ("2024-01-05", "gone", "A1", 1, 5),
        ("2024-01-06", "back", "A1", 1, 5),
        ("2024-06-09", "back", "A1", 1, 5),
    ]);
    let quiet = fair(
        &data,
        json!({"metrics": ["orders"], "by": ["customer"], "among": [{"keep": "customers_who_did_not", "period": "last_3_months"}]}),
    );
    assert_eq!(json!(quiet.rows), json!([["gone", 1]]));
}

fn with_one_offs() -> Dataset {
    shop(&[
        ("2024-01-02", "a", "A1", 1, 10),
        ("2024-01-03", "b", "A1", 2, 10),
        ("2024-01-04", "c", "A1", 3, 10),
        ("2024-01-05T09:00", "d", "B1", 94, 10),
        ("2024-01-05T09:12", "d", "B1", -94, 9),
        ("2024-02-02", "a", "A1", 1, 10),
        ("2024-02-03", "b", "A1", 4, 10),
        ("2024-02-05T09:00", "c", "B2", 5, 30),
        ("2024-02-05T11:00", "c", "POST", -1, 150),
        ("2024-02-06", "b", "B2", -4, 1),
    ])
}

#[test]
fn a_one_off_is_named_with_its_reversal() {
    let data = with_one_offs();
    let month = |metric, period| fair(&data, json!({"metrics": [metric], "period": period}));
    assert_noted(
        &month("average_order_value", "2024-01"),
        "One order, 4 on 5 January 2024 (£940.00), comes to 94.0% of the gross revenue (January 2024). It was reversed 12 minutes later by 5.",
    );
    assert_noted(&month("revenue", "2024-01"), "by 5. Both are in this figure");
    assert_noted(&month("returns", "2024"), "It reversed order 4, placed 12 minutes earlier.");
    assert_noted(&month("revenue", "2024-02"), "reversed 2 hours later by 9, which counts as a charge");
    assert!(month("gross_revenue", "2024-01-02..2024-01-04").notes.is_empty());

    // The last return has order 7's quantity, but of another product.
    let reversed = data.reversed_orders().unwrap();
    let pairs: Vec<_> =
        reversed.iter().map(|found| (found.order.as_str(), found.credit.as_str(), found.amount)).collect();
    assert_eq!(pairs, [("4", "5", 940.0), ("8", "9", 150.0)]);
}

#[test]
fn a_ranking_by_a_rate_shows_what_it_rests_on() {
    let table = fair(&with_one_offs(), json!({"metrics": ["return_rate"], "by": ["product"], "top": 1}));
    assert_eq!(json!(table.rows), json!([["B1", "B1", 0.9, 846.0, 940.0]]));
    assert_noted(&table, "product B1 (1 order and £940.00 of sales)");
}
