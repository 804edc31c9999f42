//! Laws that hold on any shop.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256Plus;
use till_retail::{
    Among, Bound, Change, Comparison, Dataset, Dimension, Filter, Keep, Metric, Period, Query, QueryError,
    Selection, Series, Summary,
};

use crate::shop::{build, records};

fn additive() -> impl Strategy<Value = Metric> {
    select(
        Metric::ALL
            .iter()
            .copied()
            .filter(|metric| metric.is_additive() && !metric.reads_column())
            .collect::<Vec<_>>(),
    )
}

fn dimension() -> impl Strategy<Value = Dimension> {
    select([Dimension::BUILT_IN, &["category".into()]].concat())
}

fn filter() -> impl Strategy<Value = Filter> {
    select(vec![
        Filter::is(Dimension::Country, ["UK", "Mexico"]),
        Filter::is_not(Dimension::Product, ["a1"]),
        Filter::is(Dimension::Segment, ["VIP"]),
        Filter::is(Dimension::Hour, ["9", "10"]),
        Filter::is(Dimension::Cohort, ["2010-02"]),
        Filter::is(Dimension::Week, ["2010-W20"]),
        Filter::is("category".into(), ["home"]),
        Filter::name_has("clocks"),
        Filter::guests(),
    ])
}

fn selection() -> impl Strategy<Value = Selection> {
    let period = select(vec!["2010", "2011-03", "last_month", "2010-06..", "2015"])
        .prop_map(|text| text.parse::<Period>().expect("a period"));
    (prop::option::of(period), prop::collection::vec(filter(), 0..2))
        .prop_map(|(period, filters)| Selection { period, filters })
}

/// Valid or not.
fn any_query() -> impl Strategy<Value = Query> {
    fn rarely<S: Strategy>(strategy: S) -> impl Strategy<Value = Option<S::Value>> {
        prop::option::weighted(0.2, strategy)
    }
    let bound = (select(Metric::ALL), select(Comparison::ALL)).prop_map(|(metric, op)| Bound {
        metric,
        op,
        value: 2.0,
    });
    let among = (select(Keep::ALL), selection()).prop_map(|(keep, selection)| Among::new(keep, selection));
    let shape = (
        subsequence(Metric::ALL, 1..3),
        prop::collection::vec(dimension(), 0..3),
        rarely(dimension()),
        selection(),
    );
    let sides = rarely((selection(), selection(), prop::option::of(select(Change::ALL))));
    let extras = (
        rarely(1..4u32),
        rarely(bound),
        rarely(select(Summary::ALL)),
        rarely(among),
        rarely(prop::option::of(selection())),
    );
    (shape, sides, extras, 0..20usize).prop_map(
        |((metrics, by, per, own), sides, (top, having, summary, among, share), further)| {
            Query::default().with(|query| {
                (query.metrics, query.by, query.per) = (metrics, by, Vec::from_iter(per));
                (query.period, query.filters) = (own.period, own.filters);
                query.change = sides.as_ref().and_then(|sides| sides.2);
                query.compare = sides.map(|sides| vec![sides.0, sides.1]).unwrap_or_default();
                (query.top, query.having, query.summary) = (top, Vec::from_iter(having), summary);
                query.among = Vec::from_iter(among);
                query.share = share == Some(None);
                query.share_of = share.flatten();
                let reads_column = query.all_metrics().any(Metric::reads_column);
                query.column = reads_column.then(|| "parcel_weight".into());
                match further {
                    0..4 => query.series = Some(Series::ALL[further]),
                    4 => query.percentile = Some(90.0),
                    5 => query.bands = vec![1.0, 50.0],
                    6 => query.top_percent = Some(30.0),
                    7 => query.having_change = std::mem::take(&mut query.having),
                    8 => (query.include_empty, query.whole_periods) = (true, true),
                    9..12 => *query = query.fair(),
                    _ => {}
                }
            })
        },
    )
}

/// The sum of the last column, in ten-thousandths.
fn sum(data: &Dataset, query: &Query) -> i64 {
    let table = data.query(query).expect("a valid query");
    table.rows.iter().filter_map(|row| row.last()?.as_f64()).map(|figure| (figure * 1e4).round() as i64).sum()
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn parts_add_up_to_their_total(seed: u64, metric in additive(), by in dimension(), own in selection()) {
        // Cancellations are not listed as orders, and a return may come before its customer's first month.
        prop_assume!(!matches!(by, Dimension::Order | Dimension::MonthsSinceFirst));
        let data = build(&records(seed, 80));
        let whole = Query::new(metric).with(|query| (query.period, query.filters) = (own.period, own.filters));
        let mut keyless = whole.clone();
        keyless.filters.push(Filter { dimension: by.clone(), ..Filter::guests() });
        let parts = whole.with(|query| query.by = vec![by]);
        prop_assert_eq!(sum(&data, &parts) + sum(&data, &keyless), sum(&data, &whole));
    }

    #[test]
    fn a_filter_and_its_complement_add_up_to_the_whole(seed: u64, metric in additive(), filter in filter()) {
        let data = build(&records(seed, 80));
        let with = |filter| sum(&data, &Query::new(metric).with(|query| query.filters = vec![filter]));
        prop_assert_eq!(with(filter.complement()) + with(filter), sum(&data, &Query::new(metric)));
    }
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn the_order_of_lines_changes_nothing(seed: u64, query in any_query()) {
        let mut lines = records(seed, 50);
        let data = build(&lines);
        lines.shuffle(&mut Xoshiro256Plus::seed_from_u64(seed));
        let shuffled = build(&lines);
        prop_assert_eq!(data.info(), shuffled.info());
        prop_assert_eq!(data.query(&query), shuffled.query(&query));
    }

    #[test]
    fn a_query_is_refused_or_gives_a_whole_table(query in any_query()) {
        let data = build(&records(1, 50));
        let table = match data.query(&query) {
            Err(QueryError::Invalid(_)) => return Ok(()),
            other => other?,
        };
        prop_assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
        prop_assert!(!table.no_data || (table.rows.is_empty() && !table.notes.is_empty()));
        prop_assert_eq!(&serde_json::from_str::<till_retail::Table>(&serde_json::to_string(&table)?)?, &table);
        prop_assert_eq!(&data.query(&table.query)?.rows, &table.rows);
        for rest in data.reading(&table.query).parts.into_iter().filter_map(|part| part.without) {
            data.query(&rest)?;
        }
        if let (Some(column), false) = (table.columns.last(), table.rows.is_empty()) {
            data.lines_behind(&query, 0, &column.name, 0, 5)?;
        }
    }
}
