//! The views of a change against sums over the lines, and whether a planted cause comes first.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, Days};
use rand::Rng;
use serde_json::json;

use crate::shop::{Random, Sale, column, dataset, day, days, run, steady, table};

/// In ten-thousandths, as amounts are stored.
fn exact(amount: f64) -> i64 {
    (amount * 10_000.0).round() as i64
}

#[test]
fn every_view_adds_up_exactly_and_matches_the_lines() {
    for seed in 0..25 {
        let (mut sales, mut random) = steady(seed, "2023-01-01", "2023-04-04");
        // From a handful of lines to all of them, at odd prices, and with whole orders missing their product.
        let kept = 0.5_f64.powi(seed as i32 % 7);
        sales.retain(|_| random.gen_bool(kept));
        for sale in &mut sales {
            sale.pence += random.gen_range(0..97);
            sale.quantity *= if random.gen_bool(0.1) { -1 } else { 1 };
            sale.product.truncate(if random.gen_bool(0.03) { 0 } else { 3 });
        }
        sales.extend(["2023-01-01", "2023-04-04"].map(|end| Sale::new(day(end), end, "", 100)));
        let report = run(&dataset(&sales), json!({"kind": "explain-change", "period": "2023-03"}));

        let month = |month| sales.iter().filter(move |sale| sale.day.month() == month);
        let [before, after] = [2, 3].map(|it| month(it).map(Sale::amount).sum::<i64>());
        let parts = |words| {
            column(table(&report, words), "revenue_change").into_iter().map(exact).collect::<Vec<_>>()
        };
        for view in [
            "by trading days",
            "by kind of customer",
            "by price and volume",
            "by country",
            "by product",
            "by customer",
        ] {
            assert_eq!(parts(view).iter().sum::<i64>(), (after - before) * 100, "seed {seed}, {view}");
        }

        let open = [2, 3].map(|it| {
            month(it).filter(|sale| sale.quantity > 0).map(|sale| sale.day).collect::<BTreeSet<_>>().len()
                as f64
        });
        let days_part = (open[1] - open[0]) * before as f64 * 100.0 / open[0];
        assert!((parts("by trading days")[0] as f64 - days_part).abs() <= 1.0, "seed {seed}");

        let mut groups = [0; 6];
        for customer in sales.iter().map(|sale| &sale.customer).collect::<BTreeSet<_>>() {
            let theirs = |it| month(it).filter(|sale| sale.customer == *customer);
            let change = theirs(3).map(Sale::amount).sum::<i64>() - theirs(2).map(Sale::amount).sum::<i64>();
            let group = match [1, 2, 3].map(|it| theirs(it).any(|sale| sale.quantity > 0)) {
                _ if customer.is_empty() => 5,
                [false, false, true] => 0,
                [true, false, true] => 1,
                [_, true, false] => 4,
                _ if change < 0 => 3,
                _ => 2,
            };
            groups[group] += change * 100;
        }
        assert_eq!(parts("by kind of customer"), groups, "seed {seed}");

        let mut products: BTreeMap<_, [(f64, f64); 2]> = BTreeMap::new();
        for sale in month(2).chain(month(3)).filter(|sale| !sale.product.is_empty()) {
            let side = &mut products.entry(&sale.product).or_default()[sale.day.month() as usize - 2];
            *side = (side.0 + sale.quantity as f64, side.1 + sale.amount() as f64 * 100.0);
        }
        let both = products.values().filter(|[before, after]| before.0 > 0.0 && after.0 > 0.0);
        let price: f64 =
            both.map(|[before, after]| (after.1 / after.0 - before.1 / before.0) * after.0).sum();
        assert!((parts("by price and volume")[1] as f64 - price).abs() <= 1.0, "seed {seed}");
    }
}

/// Changes the month's sales, and gives the words that name the cause. `usual` is a month's revenue.
type Plant = fn(&mut Vec<Sale>, &mut Random, u32, i64) -> &'static str;

const CAUSES: [(&str, Plant); 4] = [
    ("a lost customer", |sales, random, month, usual| {
        let weekly = usual * random.gen_range(15..30) / 100 / 4;
        for (week, day) in
            days("2023-01-03", "2023-12-31").step_by(7).take_while(|day| day.month() < month).enumerate()
        {
            sales.push(Sale {
                product: format!("P{}", week % 9),
                quantity: weekly / 1_500,
                ..Sale::new(day, format!("W{week}"), "BIG", 1_500)
            });
        }
        "ustomer BIG"
    }),
    ("a price rise", |sales, random, month, _| {
        let percent = random.gen_range(115..130);
        sales
            .iter_mut()
            .filter(|sale| sale.day.month() >= month)
            .for_each(|sale| sale.pence = sale.pence * percent / 100);
        "Higher average prices"
    }),
    ("a closed week", |sales, random, month, _| {
        let first = day(&format!("2023-{month:02}-{:02}", random.gen_range(2..20)));
        sales.retain(|sale| !(first..first + Days::new(7)).contains(&sale.day));
        "There were no sales from"
    }),
    ("one huge order", |sales, random, month, usual| {
        let like =
            sales.iter().filter(|sale| sale.day.month() == month).nth(random.gen_range(0..500)).unwrap();
        sales.push(Sale {
            order: "HUGE".into(),
            quantity: usual * random.gen_range(15..40) / 100 / like.pence,
            ..like.clone()
        });
        "order HUGE"
    }),
];

#[test]
fn the_first_finding_names_a_planted_cause() {
    const SHOPS: u64 = 40;
    for (number, (cause, plant)) in (1..).zip(CAUSES) {
        let is_named = |&shop: &u64| {
            let month = 3 + shop as u32 % 9;
            let (first, last) = (format!("2023-{:02}-20", month - 2), format!("2023-{:02}-03", month + 1));
            let (mut sales, mut random) = steady(1_000 * number + shop, &first, &last);
            let usual = sales.iter().filter(|sale| sale.day.month() == month).map(Sale::amount).sum();
            let words = plant(&mut sales, &mut random, month, usual);
            let report = run(&dataset(&sales), json!({"kind": "explain-change"}));
            let is_named = report.text.lines().nth(1).is_some_and(|finding| finding.contains(words));
            if !is_named {
                println!("{cause} is not first in:\n{}", report.text);
            }
            is_named
        };
        let named = (0..SHOPS).filter(is_named).count() as u64;
        println!("{cause}: named first in {named} of {SHOPS} shops");
        assert!(named * 100 >= SHOPS * 95, "{cause}: {named} of {SHOPS}");
    }
}

#[test]
fn a_false_premise_is_corrected_and_a_partial_month_is_cut() {
    let sales: Vec<_> = days("2023-01-01", "2023-02-10")
        .map(|it| Sale::new(it, it, "K1", 100 * i64::from(it.month())))
        .collect();
    let report =
        run(&dataset(&sales), json!({"kind": "explain-change", "period": "2023-02", "premise": "fell"}));
    assert_eq!(
        report.text.lines().next().unwrap(),
        "Revenue did not fall but rose by £10.00 (100.0%), to £20.00 from 1 February 2023 to 10 February 2023, against \
         £10.00 from 1 January 2023 to 10 January 2023."
    );
}

#[test]
fn an_order_that_was_reversed_at_once_is_not_given_as_the_cause() {
    let (mut sales, _) = steady(7, "2023-01-20", "2023-04-03");
    let slip = Sale { quantity: 9_000, ..Sale::new(day("2023-03-08"), "SLIP", "K3", 500) };
    sales.extend([Sale { order: "UNDO".into(), quantity: -9_000, ..slip.clone() }, slip]);
    let report = run(&dataset(&sales), json!({"kind": "explain-change"}));
    assert!(!report.text.contains("SLIP"), "{}", report.text);
    assert_eq!(table(&report, "One-offs").cell(0, "reversed_by").unwrap().as_str(), Some("UNDO"));
}
