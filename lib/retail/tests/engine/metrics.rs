//! Each metric against a plain loop over the records.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, NaiveDate};
use serde_json::json;
use till_retail::{Cell, Dimension, LineKind, Metric};

use crate::shop::{Record, Shop, assert_close, assert_noted, build, figure, is, key, percentile, run};

/// By customer: the id of the first order.
fn first_orders(shop: &Shop) -> BTreeMap<&str, &str> {
    let mut sales: Vec<_> = shop.records.iter().filter(|r| r.is_sale() && !r.customer.is_empty()).collect();
    sales.sort_by_key(|r| (r.at, &r.order));
    sales.into_iter().rev().map(|r| (r.customer.as_str(), r.order.as_str())).collect()
}

#[test]
fn every_phrase_means_one_metric() {
    let mut meanings = BTreeMap::new();
    for &metric in Metric::ALL {
        for phrase in metric.synonyms() {
            assert_eq!(meanings.insert(phrase.clone(), metric), None, "{phrase:?} also means {metric}");
        }
    }
    assert_eq!(meanings["net takings"], Metric::Revenue);
    assert_eq!(Metric::Profit.kinds(), [LineKind::Sale, LineKind::Return]);
    assert!(Metric::Profit.is_additive() && !Metric::Margin.is_total() && !Metric::Orders.is_additive());
}

#[test]
fn counts_and_dates_hold_for_every_pair_of_product_and_month() {
    let shop = Shop::new();
    let firsts = first_orders(&shop);
    let metrics = [
        "lines",
        "trading_days",
        "return_orders",
        "returning_customers",
        "products",
        "repeat_rate",
        "first_order_date",
        "last_order_date",
    ];
    for by in [["product", "month"], ["month", "product"], ["customer", "product"]] {
        let table = shop.run(json!({"metrics": metrics, "by": by}));
        assert!(table.rows.len() > 80);
        for row in 0..table.rows.len() {
            let is_in = |r: &Record| {
                let own = |dimension: &str| match dimension {
                    "product" => r.product.to_owned(),
                    "month" => r.when("%Y-%m"),
                    _ => r.customer.clone(),
                };
                r.is_goods() && by.iter().all(|dimension| own(dimension) == key(&table, row, dimension))
            };
            let lines: Vec<_> = shop.records.iter().filter(|r| is_in(r)).collect();
            let sales = || lines.iter().filter(|r| r.is_sale());
            let days: BTreeSet<_> = sales().map(|r| r.when("%F")).collect();
            let returned: BTreeSet<_> = lines.iter().filter(|r| !r.is_sale()).map(|r| &r.order).collect();
            let mut orders: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
            for r in sales().filter(|r| !r.customer.is_empty()) {
                orders.entry(&r.customer).or_default().insert(&r.order);
            }
            let returning = orders.iter().filter(|(id, own)| !own.contains(firsts[**id])).count();
            let counts = [lines.len(), days.len(), returned.len(), returning, days.len().min(1)];
            assert_eq!([0, 1, 2, 3, 4].map(|metric| figure(&table, row, metrics[metric]) as usize), counts);
            let repeat = orders.values().filter(|own| own.len() > 1).count() as f64 / orders.len() as f64;
            assert_eq!(
                table.cell(row, "repeat_rate").unwrap().as_f64(),
                Some(repeat).filter(|rate| !rate.is_nan())
            );
            for (column, day) in [("first_order_date", days.first()), ("last_order_date", days.last())] {
                assert_eq!(table.cell(row, column).unwrap().as_str(), day.map(String::as_str));
            }
        }
    }
}

#[test]
fn order_types_and_days_of_the_month_split_the_lines() {
    let shop = Shop::new();
    let firsts = first_orders(&shop);
    let types = shop.run(json!({"metrics": ["revenue"], "by": ["order_type"], "sort": "key"}));
    let kind = |r: &Record| match firsts.get(r.customer.as_str()) {
        _ if r.customer.is_empty() => "guest",
        Some(first) if *first == r.order => "first",
        _ => "repeat",
    };
    for (row, name) in ["first", "repeat", "guest"].into_iter().enumerate() {
        assert_eq!(key(&types, row, "order_type"), name);
        assert_close(figure(&types, row, "revenue"), shop.revenue(|r| kind(r) == name));
    }
    let day = shop.run(
        json!({"metrics": ["revenue"], "by": ["day_of_month"], "filters": [is("day_of_month", "15th")]}),
    );
    assert_eq!(day.cell(0, "day_of_month"), Some(&Cell::Text("15".into())));
    assert_close(figure(&day, 0, "revenue"), shop.revenue(|r| r.at.day() == 15));
}

#[test]
fn a_gap_between_orders_is_dated_by_its_later_day() {
    let shop = Shop::new();
    let median_gap = |count: usize, keep: &dyn Fn(NaiveDate) -> bool| {
        let mut gaps = Vec::new();
        for id in shop.buyers(|_| true) {
            let sales = shop.records.iter().filter(|r| r.is_sale() && r.customer == id);
            let days: Vec<_> = sales.map(|r| r.at.date()).collect::<BTreeSet<_>>().into_iter().collect();
            let pairs = days.windows(2).take(count).filter(|pair| keep(pair[1]));
            gaps.extend(pairs.map(|pair| (pair[1] - pair[0]).num_days() as f64));
        }
        percentile(gaps, 50.0)
    };
    let metrics = ["days_between_orders", "days_to_second_order"];
    let all = shop.run(json!({"metrics": metrics}));
    let later = shop.run(json!({"metrics": metrics, "period": "2011"}));
    let by_year = shop.run(json!({"metrics": metrics, "by": ["year"]}));
    for (metric, count) in metrics.into_iter().zip([usize::MAX, 1]) {
        assert_close(figure(&all, 0, metric), median_gap(count, &|_| true));
        assert_close(figure(&later, 0, metric), median_gap(count, &|day| day.year() == 2011));
        assert_close(figure(&by_year, 0, metric), median_gap(count, &|day| day.year() == 2010));
    }
}

#[test]
fn only_cohorts_that_are_old_enough_have_a_value() {
    let shop = Shop::new();
    let table = shop.run(json!({"metrics": ["cohort_value"], "by": ["cohort"], "months": 15}));
    let cohort = &shop.buyers(|r| r.when("%Y-%m") == "2010-02")
        - &shop.buyers(|r| r.when("%Y-%m").as_str() < "2010-02");
    let revenue =
        shop.revenue(|r| cohort.contains(r.customer.as_str()) && r.when("%Y-%m").as_str() <= "2011-04");
    assert_eq!(key(&table, 1, "cohort"), "2010-02");
    assert_close(figure(&table, 1, "cohort_value"), revenue / cohort.len() as f64);
    // April 2010's fifteenth month is June 2011, in which the data ends.
    assert_eq!(key(&table, 3, "cohort"), "2010-04");
    assert_eq!(table.cell(3, "cohort_value"), Some(&Cell::Empty));
    assert_eq!(table.reading, "Cohort value at 15 months by cohort");
}

#[test]
fn profit_and_margin_leave_out_lines_with_no_cost() {
    let shop = Shop::new();
    let sum = |value: &dyn Fn(&Record) -> Option<i32>, country: &str| {
        let lines = shop.records.iter().filter(|r| r.is_goods() && r.country == country);
        f64::from(lines.filter_map(value).sum::<i32>()) / 100.0
    };
    let table = shop.run(json!({"metrics": ["profit", "cost", "margin"], "by": ["country"]}));
    for row in 0..4 {
        let country = key(&table, row, "country");
        let (cost, revenue) =
            (sum(&Record::cost, &country), sum(&|r| r.cost().map(|_| r.quantity * r.pence), &country));
        assert_close(figure(&table, row, "cost"), cost);
        assert_close(figure(&table, row, "profit"), revenue - cost);
        assert_close(figure(&table, row, "margin"), (revenue - cost) / revenue);
        let page = shop.data.lines_behind(&table.query, row, "margin", 0, 0).unwrap();
        assert_close(page.amount, revenue);
        assert_eq!(
            page.working.iter().map(|term| term.0.as_str()).collect::<Vec<_>>(),
            ["profit", "revenue of lines with a cost"]
        );
        assert_close(page.working[0].1, revenue - cost);
    }
    let share = shop.revenue(|r| r.cost().is_none()) / shop.revenue(|_| true);
    assert_noted(
        &table,
        &format!("Lines with no cost are left out. They hold {:.1}% of revenue.", share * 100.0),
    );
    let uncosted = shop.run(json!({"metrics": ["profit", "margin"], "filters": [is("product", "C1")]}));
    assert_eq!(uncosted.rows, [[Cell::Empty, Cell::Empty]]);
}

#[test]
fn a_numeric_column_goes_by_its_own_name() {
    let shop = Shop::new();
    let table = shop.run(
        json!({"metrics": ["column_total", "column_mean"], "column": "Parcel Weight", "period": "2010"}),
    );
    let weights: Vec<_> = shop
        .records
        .iter()
        .filter(|r| r.is_goods() && r.at.year() == 2010)
        .filter_map(Record::weight)
        .collect();
    let total = f64::from(weights.iter().sum::<i32>());
    assert_close(figure(&table, 0, "parcel_weight"), total);
    assert_close(figure(&table, 0, "average_parcel_weight"), total / weights.len() as f64);
    assert_eq!(table.reading, "Parcel weight and average parcel weight, 2010");
    assert!(
        shop.refusal(json!({"metrics": ["column_total"], "column": "tax"}))
            .contains("choose from: parcel_weight")
    );
}

#[test]
fn returns_that_were_not_imported_are_unknown() {
    let sales: Vec<_> = Shop::new().records.into_iter().filter(Record::is_sale).collect();
    let data = build(&sales);
    let table =
        run(&data, json!({"metrics": ["returns", "return_rate", "return_orders", "charges"]})).unwrap();
    assert_eq!(table.rows, [vec![Cell::Empty; 4]]);
    assert_noted(&table, "unknown, not 0");
    let bound = json!({"metric": "returns", "op": "over", "value": 0});
    for (summary, having) in [("total", json!([])), ("count", bound)] {
        let query = json!({"metrics": ["returns"], "by": ["country"], "summary": summary, "having": having});
        assert_eq!(run(&data, query).unwrap().rows, [[Cell::Empty]]);
    }
}

#[test]
fn cancellations_come_from_the_status_or_else_from_returns() {
    let shop = Shop::new();
    let returned: BTreeSet<_> =
        shop.records.iter().filter(|r| r.is_goods() && !r.is_sale()).map(|r| &r.order).collect();
    let stand_in = shop.run(json!({"metrics": ["cancellation_rate"]}));
    assert_close(
        figure(&stand_in, 0, "return_order_rate"),
        returned.len() as f64 / shop.orders(|_| true).len() as f64,
    );

    let mut builder = till_retail::DatasetBuilder::new([""; 0]);
    let line = |order, day: &str, country| till_retail::Line {
        at: format!("{day}T10:00:00").parse().unwrap(),
        amount: 10.into(),
        order: Some(order),
        country: Some(country),
        ..Default::default()
    };
    builder.push(&line("1", "2024-01-14", "France")).unwrap();
    builder.push(&line("2", "2024-01-15", "Spain")).unwrap();
    builder.push_cancelled(&line("3", "2024-01-16", "Spain")).unwrap();
    builder.push_cancelled(&line("4", "2024-02-16", "Spain")).unwrap();
    let data = builder.finish(till_retail::DatasetSettings::new("shop")).unwrap();
    let rows = |query| json!(run(&data, query).unwrap().rows);
    assert_eq!(rows(json!({"metrics": ["cancelled_orders", "cancellation_rate"]})), json!([[2, 0.5]]));
    assert_eq!(
        rows(json!({"metrics": ["cancellation_rate"], "by": ["month"], "filters": [is("country", "Spain")]})),
        json!([["2024-01", 0.5], ["2024-02", 1.0]])
    );
    assert_eq!(rows(json!({"metrics": ["cancelled_orders"], "by": ["order"]})), json!([["3", 1], ["4", 1]]));
}

#[test]
fn a_files_own_columns_are_not_lost_to_built_in_names() {
    let mut builder = till_retail::DatasetBuilder::new(["Segment", "Order Type"]);
    let at = "2024-01-14T10:00:00".parse().unwrap();
    let extras = &["Corporate", "Collection"];
    builder
        .push(&till_retail::Line { at, amount: 5.into(), customer: Some("7"), extras, ..Default::default() })
        .unwrap();
    let data = builder.finish(till_retail::DatasetSettings::new("shop")).unwrap();
    let column = |name: &str, heading: &str| (Dimension::Column(name.into()), heading.to_owned());
    assert_eq!(
        data.imported_dimensions(),
        [column("segment_column", "segment"), column("order_type", "order type")]
    );
    let table = run(&data, json!({"metrics": ["revenue"], "by": ["segment", "order_type"]})).unwrap();
    assert_eq!(json!(table.rows), json!([["Corporate", "Collection", 5.0]]));
    assert_eq!(table.reading, "Revenue by segment and order type, highest first");
}
