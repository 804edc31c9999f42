//! Operations that the golden cases leave out.

use std::collections::BTreeSet;

use serde_json::json;
use till_retail::{Cell, LineKind};

use crate::shop::{Record, Shop, assert_close, assert_noted, figure, is, key};

fn year(record: &Record, year: &str) -> bool {
    record.when("%Y") == year
}

#[test]
fn shares_divide_by_a_total_that_includes_guests() {
    let shop = Shop::new();
    let table = shop.run(json!({"metrics": ["revenue"], "by": ["customer"], "top": 3, "share": true}));
    let shares: Vec<_> = (0..3)
        .map(|row| shop.revenue(|r| r.customer == key(&table, row, "customer")) / shop.revenue(|_| true))
        .collect();
    (0..3).for_each(|row| assert_close(figure(&table, row, "revenue_share"), shares[row]));
    assert_noted(&table, "Lines with no customer are left out");
    assert_eq!(table.groups, 60);

    let together = shop.run(
        json!({"metrics": ["revenue"], "by": ["customer"], "top": 3, "share": true, "summary": "total"}),
    );
    assert_close(figure(&together, 0, "revenue_share"), shares.iter().sum());
}

#[test]
fn shares_can_be_taken_within_each_group() {
    let shop = Shop::new();
    let expected = |y| shop.revenue(|r| year(r, y) && r.country == "France") / shop.revenue(|r| year(r, y));
    let part = shop
        .run(json!({"metrics": ["revenue"], "by": ["year"], "share_of": {"filters": [is("country", "FR")]}}));
    assert_close(figure(&part, 1, "revenue_share"), expected("2011"));

    let all = shop.run(json!({"metrics": ["revenue"], "by": ["country"], "per": ["year"], "share": true}));
    assert_eq!((key(&all, 2, "year"), key(&all, 2, "country")), ("2010".into(), "France".into()));
    assert_close(figure(&all, 2, "revenue_share"), expected("2010"));
}

#[test]
fn guests_and_known_customers_stand_side_by_side() {
    let shop = Shop::new();
    let sides = [
        json!({"filters": [is("customer", "guests")]}),
        json!({"filters": [{"dimension": "customer", "op": "is_known"}]}),
    ];
    let table = shop.run(json!({"metrics": ["revenue"], "compare": sides, "share": true}));
    assert_eq!(table.sides, ["guests", "known customers"]);
    assert_close(figure(&table, 0, "revenue"), shop.revenue(|r| r.customer.is_empty()));
    assert_close(figure(&table, 0, "revenue_share") + figure(&table, 1, "revenue_share"), 1.0);
}

#[test]
fn means_and_medians_run_across_the_groups_that_exist() {
    let shop = Shop::new();
    let mut values: Vec<_> =
        shop.orders(|_| true).iter().map(|order| shop.revenue(|r| r.order == *order)).collect();
    values.sort_by(f64::total_cmp);
    let median = shop.run(json!({"metrics": ["revenue"], "by": ["order"], "summary": "median"}));
    assert_close(
        figure(&median, 0, "median_revenue"),
        (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0,
    );

    let best = shop.run(
        json!({"metrics": ["revenue"], "by": ["month"], "per": ["country"], "summary": "mean", "top": 1}),
    );
    let mean = |country: &str| {
        let lines = shop.records.iter().filter(|r| r.is_goods() && r.country == country);
        shop.revenue(|r| r.country == country)
            / lines.map(|r| r.when("%Y-%m")).collect::<BTreeSet<_>>().len() as f64
    };
    assert_eq!(best.rows.len(), 1);
    assert_close(
        figure(&best, 0, "mean_revenue"),
        shop.records.iter().take(40).map(|r| mean(r.country)).fold(0.0, f64::max),
    );
}

#[test]
fn over_is_strict_and_at_least_is_not() {
    let shop = Shop::new();
    let count = |op| {
        let having = json!([{"metric": "orders", "op": op, "value": 5}]);
        figure(
            &shop.run(
                json!({"metrics": ["orders"], "by": ["customer"], "having": having, "summary": "count"}),
            ),
            0,
            "count",
        )
    };
    let with = |least| {
        shop.buyers(|_| true).iter().filter(|id| shop.orders(|r| r.customer == **id).len() >= least).count()
            as f64
    };
    assert_eq!((count("over"), count("at_least")), (with(6), with(5)));
    assert!(with(5) > with(6));
}

#[test]
fn a_group_missing_from_one_side_of_a_change_is_zero_there() {
    let shop = Shop::new();
    let table = shop.run(json!({"metrics": ["revenue"], "by": ["customer"], "change": "rate",
        "compare": [{"period": "2010-03"}, {"period": "2010-04"}]}));
    let mut newcomers = 0;
    for row in 0..table.rows.len() {
        let [before, after] = ["2010-03", "2010-04"].map(|month| {
            shop.revenue(|r| r.customer == key(&table, row, "customer") && r.when("%Y-%m") == month)
        });
        assert_close(figure(&table, row, "revenue (March 2010)"), before);
        assert_close(figure(&table, row, "revenue_change"), after - before);
        if before == 0.0 {
            newcomers += 1;
            assert_eq!(table.cell(row, "revenue_change_rate"), Some(&Cell::Empty));
        } else {
            assert_eq!(newcomers, 0, "rows without a rate come last");
            assert_close(figure(&table, row, "revenue_change_rate"), (after - before) / before.abs());
        }
    }
    assert!(newcomers > 0);
}

#[test]
fn customers_are_picked_by_what_they_did_and_did_not_buy() {
    let shop = Shop::new();
    let table = shop.run(json!({"metrics": ["customers"], "among": [
        {"keep": "customers_who_bought", "filters": [is("product", "A1")]},
        {"keep": "customers_who_did_not", "filters": [is("product", "B1")], "period": "2011"}]}));
    let expected =
        &shop.buyers(|r| r.product == "A1") - &shop.buyers(|r| r.product == "B1" && year(r, "2011"));
    assert_eq!(figure(&table, 0, "customers"), expected.len() as f64);

    let big = json!([{"keep": "customers_who_bought", "period": "2010", "having": [{"metric": "revenue", "op": "over", "value": 400}]}]);
    let later = shop.run(json!({"metrics": ["revenue"], "period": "2011", "among": big}));
    let is_big = |id: &str| !id.is_empty() && shop.revenue(|r| r.customer == id && year(r, "2010")) > 400.0;
    assert_close(figure(&later, 0, "revenue"), shop.revenue(|r| year(r, "2011") && is_big(&r.customer)));
}

#[test]
fn nobody_picked_is_zero_but_no_lines_is_no_data() {
    let shop = Shop::new();
    let none = shop.run(json!({"metrics": ["products"], "period": "2010", "among": [{"keep": "products_not_sold", "period": "2011.."}]}));
    assert_eq!((none.no_data, figure(&none, 0, "products")), (false, 0.0));

    for query in [
        json!({"metrics": ["revenue"], "filters": [is("country", "Austria")]}),
        json!({"metrics": ["revenue"], "share_of": {"filters": [is("country", "Austria")]}}),
        json!({"metrics": ["revenue"], "among": [{"keep": "customers_who_bought", "filters": [is("country", "Austria")]}]}),
    ] {
        let table = shop.run(query);
        assert!(table.no_data && table.rows.is_empty());
        assert_noted(&table, "in Austria");
    }
    let half = shop.run(json!({"metrics": ["revenue"], "compare": [{"period": "2010"}, {"period": "2015"}], "change": "amount"}));
    assert_eq!(half.cell(0, "revenue_change"), Some(&Cell::Empty));
    assert_noted(&half, "no sales or returns in 2015");
}

#[test]
fn bought_together_counts_shared_orders() {
    let shop = Shop::new();
    let table = shop.run(json!({"metrics": ["orders"], "by": ["product"], "among": [{"keep": "bought_together", "filters": [is("product", "A1")]}]}));
    assert_eq!(table.rows.len(), 4);
    for row in 0..4 {
        let both =
            &shop.orders(|r| r.product == "A1") & &shop.orders(|r| r.product == key(&table, row, "product"));
        assert_eq!(figure(&table, row, "orders"), both.len() as f64);
    }
}

#[test]
fn retention_looks_back_past_the_selected_period() {
    let shop = Shop::new();
    let table = shop.run(json!({"metrics": ["retention"], "period": "2011-Q1", "filters": [{"dimension": "country", "op": "is_not", "values": ["UK"]}]}));
    let buyers = |month: &str| shop.buyers(|r| r.when("%Y-%m") == month && r.country != "United Kingdom");
    for (row, pair) in ["2010-12", "2011-01", "2011-02", "2011-03"].windows(2).enumerate() {
        assert_eq!(key(&table, row, "month"), pair[1]);
        assert_close(
            figure(&table, row, "retention"),
            (&buyers(pair[0]) & &buyers(pair[1])).len() as f64 / buyers(pair[0]).len() as f64,
        );
    }
    assert_eq!(shop.run(json!({"metrics": ["retention"]})).cell(0, "retention"), Some(&Cell::Empty));
}

#[test]
fn cohort_retention_fills_the_whole_triangle() {
    let shop = Shop::new();
    let table = shop.run(json!({"metrics": ["cohort_retention"]}));
    let months: Vec<_> =
        shop.records.iter().map(|r| r.when("%Y-%m")).collect::<BTreeSet<_>>().into_iter().collect();
    let buyers: Vec<_> = months.iter().map(|month| shop.buyers(|r| r.when("%Y-%m") == *month)).collect();
    assert!(table.rows.len() > 50);
    for row in 0..table.rows.len() {
        let first = months.iter().position(|month| *month == key(&table, row, "cohort")).unwrap();
        let cohort = buyers[..first].iter().fold(buyers[first].clone(), |new, earlier| &new - earlier);
        let later = &buyers[first + figure(&table, row, "months_since_first") as usize];
        assert_close(
            figure(&table, row, "cohort_retention"),
            (&cohort & later).len() as f64 / cohort.len() as f64,
        );
    }
}

#[test]
fn rfm_scores_count_the_customers_who_are_strictly_worse() {
    let shop = Shop::new();
    let end = shop.records.iter().map(|r| r.at.date()).max().unwrap();
    let merits = |id: &str| {
        let last = shop
            .records
            .iter()
            .filter(|r| r.is_sale() && r.customer == id)
            .map(|r| r.at.date())
            .max()
            .unwrap();
        [
            (last - end).num_days() as f64 - 1.0,
            shop.orders(|r| r.customer == id).len() as f64,
            shop.revenue(|r| r.customer == id),
        ]
    };
    let all: Vec<_> = shop.buyers(|_| true).into_iter().map(merits).collect();
    let table =
        shop.run(json!({"metrics": ["recency", "frequency_score"], "by": ["customer"], "sort": "key"}));
    assert_eq!(shop.data.rfm().len(), all.len());
    for (row, (rfm, own)) in shop.data.rfm().iter().zip(&all).enumerate() {
        let scores = [0, 1, 2].map(|axis| {
            (1 + 5 * all.iter().filter(|other| other[axis] < own[axis]).count() / all.len()) as u32
        });
        assert_eq!(rfm.scores, scores);
        assert_eq!(
            [figure(&table, row, "recency"), figure(&table, row, "frequency_score")],
            [-own[0], scores[1].into()]
        );
    }
}

#[test]
fn imported_columns_group_and_filter() {
    let shop = Shop::new();
    let table = shop.run(
        json!({"metrics": ["revenue", "orders"], "by": ["Category"], "filters": [is("weekday", "mon")]}),
    );
    let home = |r: &Record| r.category == "Home" && r.when("%A") == "Monday";
    assert_eq!(key(&table, 0, "category"), "Home");
    assert_close(figure(&table, 0, "revenue"), shop.revenue(home));
    assert_eq!(figure(&table, 0, "orders"), shop.orders(home).len() as f64);
    assert_noted(&table, "Lines with no category are left out");
}

#[test]
fn the_lines_behind_a_cell_add_up_to_it() {
    let shop = Shop::new();
    let sum = |table: &till_retail::Table, row, column| {
        shop.data
            .lines_behind(&table.query, row, column, 0, usize::MAX)
            .unwrap()
            .lines
            .iter()
            .map(|line| line.amount)
            .sum()
    };
    for (query, row, column) in [
        (json!({"metrics": ["revenue"], "by": ["month", "product"]}), 7, "revenue"),
        (json!({"metrics": ["orders", "gross_revenue"], "by": ["segment"]}), 1, "gross_revenue"),
        (json!({"metrics": ["revenue", "charges"]}), 0, "charges"),
        (
            json!({"metrics": ["revenue"], "by": ["country"], "compare": [{"period": "2010"}, {"period": "2011"}], "change": "amount"}),
            2,
            "revenue (2011)",
        ),
        (json!({"metrics": ["revenue"], "compare": [{"period": "2010"}, {"period": "2011"}]}), 1, "revenue"),
        (json!({"metrics": ["revenue"], "share_of": {"period": "2010"}}), 0, "revenue"),
        (json!({"metrics": ["revenue"], "share_of": {"period": "2010"}}), 0, "revenue_total"),
        (
            json!({"metrics": ["revenue"], "by": ["country", "product"], "top": 5, "summary": "total"}),
            0,
            "revenue",
        ),
    ] {
        let table = shop.run(query);
        assert_close(sum(&table, row, column), figure(&table, row, column));
    }
    let returns = shop.run(json!({"metrics": ["returns"]}));
    let page = shop.data.lines_behind(&returns.query, 0, "returns", 3, 2).unwrap();
    assert_eq!(page.total, shop.records.iter().filter(|r| r.is_goods() && r.quantity < 0).count());
    assert_eq!(page.lines.iter().map(|line| line.kind).collect::<Vec<_>>(), [LineKind::Return; 2]);
    assert!(shop.data.lines_behind(&returns.query, 1, "returns", 0, 2).is_err());
}

#[test]
fn partial_periods_and_relative_dates_are_noted() {
    let shop = Shop::new();
    assert_noted(
        &shop.run(json!({"metrics": ["revenue"], "by": ["month"]})),
        "only part of January 2010: it starts on 15 January 2010",
    );
    assert_noted(
        &shop.run(json!({"metrics": ["revenue"], "period": "this_year"})),
        "Relative dates count from",
    );
    assert_noted(
        &shop.run(json!({"metrics": ["revenue"], "by": ["quarter"], "period": "2010-05..2010-09"})),
        "Q2 2010 is only partly",
    );
    assert_noted(
        &shop.run(json!({"metrics": ["new_customers"], "by": ["month"]})),
        "January 2010 counts as new",
    );
    assert_eq!(shop.run(json!({"metrics": ["orders"], "by": ["month"], "period": "2010-Q3"})).notes, [""; 0]);
}
