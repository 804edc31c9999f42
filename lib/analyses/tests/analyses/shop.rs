//! Generated shops, and what every report must satisfy.

use chrono::{Datelike, NaiveDate, NaiveTime, Weekday};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;
use till_analyses::{AnalysisError, Report, analyze};
use till_retail::{Dataset, DatasetBuilder, DatasetSettings, Decimal, Line, Table};

pub type Random = Xoshiro256PlusPlus;

/// One order line. Empty text is an absent field, and a negative quantity is a return.
#[derive(Clone, Debug)]
pub struct Sale {
    pub day: NaiveDate,
    pub order: String,
    pub customer: String,
    pub country: &'static str,
    pub product: String,
    pub quantity: i64,
    pub pence: i64,
}

impl Sale {
    pub fn new(day: NaiveDate, order: impl ToString, customer: impl ToString, pence: i64) -> Self {
        let (order, customer) = (order.to_string(), customer.to_string());
        Self { day, order, customer, country: "France", product: "P0".into(), quantity: 1, pence }
    }

    pub fn amount(&self) -> i64 {
        self.quantity * self.pence
    }
}

pub fn day(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

pub fn days(first: &str, last: &str) -> impl Iterator<Item = NaiveDate> {
    let last = day(last);
    day(first).iter_days().take_while(move |&day| day <= last)
}

pub fn dataset(sales: &[Sale]) -> Dataset {
    let mut builder = DatasetBuilder::new([""; 0]);
    for sale in sales {
        let line = Line {
            at: sale.day.and_time(NaiveTime::MIN),
            amount: Decimal::from_scaled(sale.amount() * 100),
            quantity: Some(Decimal::from(sale.quantity as i32)),
            order: Some(&sale.order),
            product: Some(&sale.product),
            customer: Some(&sale.customer),
            country: Some(sale.country),
            ..Line::default()
        };
        builder.push(&line).unwrap();
    }
    let mut settings = DatasetSettings::new("Test");
    settings.currency = Some("GBP".into());
    builder.finish(settings).unwrap()
}

/// A steady shop that closes on Sundays: about 14 orders a day of skewed sizes, from guests and 200 customers
/// of unequal habits, with some returns.
pub fn steady(seed: u64, first: &str, last: &str) -> (Vec<Sale>, Random) {
    let mut random = Random::seed_from_u64(seed);
    let prices: Vec<i64> = (0..30).map(|_| random.gen_range(300..3_000)).collect();
    let mut sales = Vec::new();
    for day in days(first, last).filter(|day| day.weekday() != Weekday::Sun) {
        for visit in 0..140 {
            if !random.gen_bool(0.1) {
                continue;
            }
            let buyer = random.gen_range(0..200).min(random.gen_range(0..200));
            let customer = if random.gen_bool(0.15) { String::new() } else { format!("K{buyer}") };
            let country = ["France", "France", "France", "Spain", "Italy"][buyer % 5];
            for _ in 0..random.gen_range(1..=4) {
                let product = random.gen_range(0..30).min(random.gen_range(0..30));
                let quantity = 1 + random.gen_range(0..3) * random.gen_range(0..4);
                let sale = Sale::new(day, format!("{day}-{visit}"), &customer, prices[product]);
                let sale = Sale { country, product: format!("P{product}"), quantity, ..sale };
                if random.gen_bool(0.03) {
                    sales.push(Sale { order: format!("R{}", sale.order), quantity: -1, ..sale.clone() });
                }
                sales.push(sale);
            }
        }
    }
    (sales, random)
}

/// Runs a request, and checks what holds for every report.
pub fn attempt(data: &Dataset, request: Value) -> Result<Report, AnalysisError> {
    let report = analyze(data, &serde_json::from_value(request).unwrap())?;
    let text = &report.text;
    assert!(!report.figures.is_empty() && !report.tables.is_empty(), "{text}");
    for figure in &report.figures {
        let (table, written) = (&report.tables[figure.table], &text[figure.place.clone()]);
        let cell =
            table.rows[figure.row][figure.column].as_f64().unwrap_or_else(|| panic!("{written} in {text}"));
        let digits: String =
            written.chars().filter(|letter| letter.is_ascii_digit() || *letter == '.').collect();
        let (scale, slack) = (
            if written.ends_with('%') { 100.0 } else { 1.0 },
            if digits.contains('.') { 0.051 } else { 0.51 },
        );
        assert!(
            (digits.parse::<f64>().unwrap() - cell.abs() * scale).abs() < slack,
            "{written} is not {cell}"
        );
    }
    for (at, _) in text.match_indices('£') {
        assert!(report.figures.iter().any(|figure| figure.place.contains(&at)), "no receipt at {at}: {text}");
    }
    for table in &report.tables {
        assert!(
            table.rows.iter().flatten().filter_map(|cell| cell.as_f64()).all(f64::is_finite),
            "{table:?}"
        );
        match &table.working {
            Some(working) => working.inputs.iter().for_each(|query| drop(data.resolve(query).unwrap())),
            None => assert_eq!(data.query(&table.query).unwrap().rows, table.rows),
        }
    }
    let everything = format!("{report:?}");
    assert!(!everything.contains("NaN") && !text.contains("n/a") && !text.contains("inf"), "{text}");
    Ok(report)
}

pub fn run(data: &Dataset, request: Value) -> Report {
    attempt(data, request.clone()).unwrap_or_else(|error| panic!("{request}: {error}"))
}

/// The table whose title has these words.
pub fn table<'a>(report: &'a Report, words: &str) -> &'a Table {
    let found = report.tables.iter().find(|table| table.reading.contains(words));
    found.unwrap_or_else(|| {
        panic!("no {words:?} in {:?}", report.tables.iter().map(|it| &it.reading).collect::<Vec<_>>())
    })
}

pub fn column(table: &Table, name: &str) -> Vec<f64> {
    let cell = |row| table.cell(row, name).unwrap_or_else(|| panic!("no {name} in {}", table.reading));
    (0..table.rows.len()).filter_map(|row| cell(row).as_f64()).collect()
}
