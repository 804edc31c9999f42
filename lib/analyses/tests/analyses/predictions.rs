//! Forecasts and customer values on shops whose future is known.

use chrono::{Datelike, Days, Months};
use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::shop::{Random, Sale, column, dataset, day, days, run, steady, table};

#[test]
fn a_forecast_follows_the_season_and_never_fits_a_partial_month() {
    let sales: Vec<_> = days("2021-01-01", "2023-03-09")
        .map(|it| Sale::new(it, it, "K1", 1_000 * i64::from(it.month())))
        .collect();
    let report = run(&dataset(&sales), json!({"kind": "forecast"}));
    assert!(report.text.starts_with("The estimate for revenue in April 2023 is £1,200,"), "{}", report.text);
    assert_eq!(column(&report.tables[0], "estimated_revenue"), [30.0 * 40.0, 31.0 * 30.0]);

    let year = run(&dataset(&sales), json!({"kind": "forecast", "target": "2023"}));
    let whole: u32 = days("2023-01-01", "2023-12-31").map(|it| 10 * it.month()).sum();
    assert_eq!(column(&year.tables[1], "estimated_revenue"), [f64::from(whole)]);
}

#[test]
fn a_growing_shop_is_not_given_last_years_figure() {
    let start = day("2021-01-01");
    let sales: Vec<_> = days("2021-01-01", "2022-12-31")
        .map(|it| Sale::new(it, it, "K1", 10_000 + 100 * (it - start).num_days()))
        .collect();
    let report = run(&dataset(&sales), json!({"kind": "forecast"}));
    let next: f64 = days("2023-01-01", "2023-01-31").map(|it| 100.0 + (it - start).num_days() as f64).sum();
    assert!((column(&report.tables[0], "estimated_revenue")[0] / next - 1.0).abs() < 0.05, "{}", report.text);
}

#[test]
fn about_four_in_five_intervals_hold() {
    for by in ["month", "week", "day"] {
        let holds = |&seed: &u64| {
            // Each shop starts in another month, so that no quirk of the calendar is shared by all.
            let first = day("2020-01-01") + Months::new(seed as u32);
            let (last, last_known) =
                (first + Months::new(10) + Days::new(2), first + Months::new(9) - Days::new(1));
            let data = dataset(&steady(seed, &first.to_string(), &last.to_string()).0);
            let report =
                run(&data, json!({"kind": "forecast", "by": by, "period": format!("..{last_known}")}));
            let [actual, low, high] =
                ["revenue", "low_80", "high_80"].map(|name| column(&report.tables[0], name)[0]);
            (low..=high).contains(&actual)
        };
        let held = (0..30).filter(holds).count();
        println!("by {by}: {held} of 30 intervals hold");
        assert!((19..=29).contains(&held), "by {by}: {held} of 30");
    }
}

/// Customers who behave as BG/NBD supposes, with rates from an exponential and chances from a beta(1, 4).
fn leaving_customers() -> Vec<Sale> {
    let (mut random, mut sales) = (Random::seed_from_u64(3), Vec::new());
    for customer in 0..3_000 {
        let mut uniform = || random.gen_range(1e-9..1.0_f64);
        let (gap, leaving, spend) =
            (60.0 / -uniform().ln(), 1.0 - uniform().powf(0.25), 2_000.0 + 4_000.0 * uniform());
        let mut time = 90.0 * uniform();
        for purchase in 0.. {
            let pence = (spend * (0.5 + uniform())) as i64;
            sales.push(Sale::new(
                day("2022-01-01") + Days::new(time as u64),
                format!("{customer}-{purchase}"),
                customer,
                pence,
            ));
            time -= gap * uniform().ln();
            if time >= 540.0 || (purchase > 0 && uniform() < leaving) {
                break;
            }
        }
    }
    sales
}

#[test]
fn customer_value_predicts_what_such_customers_go_on_to_spend() {
    let sales = leaving_customers();
    let report =
        run(&dataset(&sales), json!({"kind": "customer-value", "period": "..2022-11-30", "days": 182}));
    let later = || sales.iter().filter(|sale| (day("2022-12-01")..=day("2023-05-31")).contains(&sale.day));
    let totals = table(&report, "customers so far");
    let spent = later().map(Sale::amount).sum::<i64>() as f64 / 100.0;
    assert!((column(totals, "estimated_revenue")[0] / spent - 1.0).abs() < 0.1, "{spent}: {}", report.text);
    assert!((column(totals, "estimated_purchases")[0] / later().count() as f64 - 1.0).abs() < 0.1);
    assert!(report.notes.iter().any(|note| note.contains("not adjusted for the season")));
}

#[test]
fn a_model_that_cannot_fit_gives_way_to_a_plain_mean_or_a_refusal() {
    let one_price: Vec<_> = leaving_customers()
        .into_iter()
        .map(|sale| Sale { pence: 999, ..sale })
        .filter(|sale| sale.customer.len() < 4)
        .collect();
    let report = run(&dataset(&one_price), json!({"kind": "customer-value", "top": 1_000}));
    let values = column(&report.tables[0], "estimated_purchase_value");
    assert!((values[500] - 9.99).abs() < 0.5, "{}", values[500]);

    // Subscribers who never leave and never vary push every parameter towards infinity.
    let weekly = |customer| {
        days("2023-01-02", "2023-10-30")
            .step_by(7)
            .map(move |it| Sale::new(it, format!("{it}-{customer}"), customer, 500))
    };
    let data = dataset(&(0..50).flat_map(weekly).collect::<Vec<_>>());
    match crate::shop::attempt(&data, json!({"kind": "customer-value", "days": 70})) {
        Ok(report) => {
            assert!((column(&report.tables[0], "estimated_revenue")[0] - 50.0).abs() < 2.0, "{}", report.text)
        }
        Err(error) => assert!(error.to_string().contains("did not converge"), "{error}"),
    }
}

#[test]
fn only_regulars_who_are_overdue_by_their_own_habit_are_to_be_won_back() {
    let every = |customer: &'static str, gap, last| {
        days("2023-01-01", last)
            .step_by(gap)
            .map(move |it| Sale::new(it, format!("{customer}{it}"), customer, 1_000))
    };
    let habits = [
        ("overdue", 7, "2023-10-29"),
        ("slow", 60, "2023-10-29"),
        ("gone", 7, "2023-05-01"),
        ("few", 7, "2023-01-15"),
        ("active", 1, "2023-12-31"),
    ];
    let sales: Vec<_> =
        habits.into_iter().flat_map(|(customer, gap, last)| every(customer, gap, last)).collect();
    let report = run(&dataset(&sales), json!({"kind": "win-back"}));
    assert_eq!(json!(report.tables[0].rows), json!([["overdue", "2023-10-29", 64, 7.0, 440.0, "P0"]]));
}
