//! A small random shop as plain records, which tests can add up for themselves.

use std::collections::BTreeSet;

use chrono::{Days, NaiveDate, NaiveDateTime};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256Plus;
use serde_json::Value;
use till_retail::{
    Cell, Dataset, DatasetBuilder, DatasetSettings, Decimal, Line, LineFigures, Query, QueryError, Table,
};

const COUNTRIES: [&str; 4] = ["United Kingdom", "EIRE", "France", "Australia"];
const PRODUCTS: [(&str, &str, &str); 6] = [
    ("A1", "RED ALARM CLOCK", "Home"),
    ("A2", "RED ALARM CLOCK LARGE", "Home"),
    ("B1", "RABBIT NIGHT LIGHT", "Lighting"),
    ("B2", "LUNCH BOX", ""),
    ("C1", "CLOCKWORK MOUSE", "Toys"),
    ("POST", "POSTAGE", ""),
];

#[derive(Clone, Debug)]
pub struct Record {
    pub at: NaiveDateTime,
    pub order: String,
    pub product: &'static str,
    pub name: &'static str,
    pub category: &'static str,
    /// Empty for a guest.
    pub customer: String,
    pub country: &'static str,
    pub quantity: i32,
    pub pence: i32,
}

impl Record {
    pub fn is_goods(&self) -> bool {
        self.product != "POST" && self.pence != 0
    }

    pub fn is_sale(&self) -> bool {
        self.is_goods() && self.quantity > 0
    }

    /// In pence. One product has no cost.
    pub fn cost(&self) -> Option<i32> {
        (self.product != "C1").then_some(self.quantity * 210)
    }

    /// Large lines have no weight.
    pub fn weight(&self) -> Option<i32> {
        (self.quantity < 15).then_some(self.pence % 7)
    }

    pub fn when(&self, format: &str) -> String {
        self.at.format(format).to_string()
    }
}

/// Orders from 15 January 2010 to about the end of June 2011.
pub fn records(seed: u64, orders: usize) -> Vec<Record> {
    let mut rng = Xoshiro256Plus::seed_from_u64(seed);
    let start = NaiveDate::from_ymd_opt(2010, 1, 15).expect("a date");
    let mut records = Vec::new();
    for order in 0..orders {
        let day = start + Days::new(if order == 0 { 0 } else { rng.gen_range(0..525) });
        let at = day.and_hms_opt(rng.gen_range(8..18), 0, 0).expect("a time");
        let customer = if rng.gen_bool(0.15) { String::new() } else { rng.gen_range(100..160).to_string() };
        let (country, sign) = (COUNTRIES[rng.gen_range(0..4)], if rng.gen_bool(0.12) { -1 } else { 1 });
        for _ in 0..rng.gen_range(1..5) {
            let (product, name, category) = PRODUCTS[rng.gen_range(0..PRODUCTS.len())];
            let (quantity, pence) = (sign * rng.gen_range(1..20), rng.gen_range(0..30) * 33);
            let (order, customer) = (format!("N{order}"), customer.clone());
            records.push(Record { at, order, product, name, category, customer, country, quantity, pence });
        }
    }
    records
}

pub fn build(records: &[Record]) -> Dataset {
    let mut builder = DatasetBuilder::new(["Category"]).with_numbers(["Parcel Weight"]);
    for record in records {
        let price = i64::from(record.pence) * 100;
        let line = Line {
            at: record.at,
            amount: Decimal::from_scaled(price * i64::from(record.quantity)),
            quantity: Some(record.quantity.into()),
            price: Some(Decimal::from_scaled(price)),
            order: Some(&record.order),
            product: Some(record.product),
            description: Some(record.name),
            customer: Some(&record.customer),
            country: Some(record.country),
            extras: &[record.category],
        };
        let cost = record.cost().map(|pence| Decimal::from_scaled(i64::from(pence) * 100));
        builder
            .push_with(&line, LineFigures { cost, numbers: &[record.weight().map(Decimal::from)] })
            .expect("a line in range");
    }
    let mut settings = DatasetSettings::new("shop");
    settings.currency = Some("GBP".into());
    settings.charge_codes = vec!["po*".into()];
    builder.finish(settings).expect("some lines")
}

pub struct Shop {
    pub records: Vec<Record>,
    pub data: Dataset,
}

impl Shop {
    pub fn new() -> Self {
        let records = records(7, 400);
        Self { data: build(&records), records }
    }

    pub fn revenue(&self, keep: impl Fn(&Record) -> bool) -> f64 {
        let lines = self.records.iter().filter(|record| record.is_goods() && keep(record));
        lines.map(|record| f64::from(record.quantity * record.pence)).sum::<f64>() / 100.0
    }

    pub fn buyers(&self, keep: impl Fn(&Record) -> bool) -> BTreeSet<&str> {
        let sales = self
            .records
            .iter()
            .filter(|record| record.is_sale() && !record.customer.is_empty() && keep(record));
        sales.map(|record| record.customer.as_str()).collect()
    }

    pub fn orders(&self, keep: impl Fn(&Record) -> bool) -> BTreeSet<&str> {
        self.records
            .iter()
            .filter(|record| record.is_sale() && keep(record))
            .map(|record| record.order.as_str())
            .collect()
    }

    pub fn run(&self, query: Value) -> Table {
        run(&self.data, query).expect("a valid query")
    }

    pub fn refusal(&self, query: Value) -> String {
        run(&self.data, query).expect_err("an invalid query").to_string()
    }
}

pub fn run(data: &Dataset, query: Value) -> Result<Table, QueryError> {
    data.query(&Query::from_json(&query.to_string())?)
}

pub fn percentile(mut values: Vec<f64>, percent: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let place = (values.len() - 1) as f64 * percent / 100.0;
    values[place.floor() as usize] * (1.0 - place.fract()) + values[place.ceil() as usize] * place.fract()
}

pub fn is(dimension: &str, value: &str) -> Value {
    serde_json::json!({"dimension": dimension, "op": "is", "values": [value]})
}

#[track_caller]
pub fn figure(table: &Table, row: usize, column: &str) -> f64 {
    table.cell(row, column).and_then(Cell::as_f64).expect("a figure")
}

#[track_caller]
pub fn key(table: &Table, row: usize, column: &str) -> String {
    table.cell(row, column).expect("a key").to_string()
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-6, "{actual} is not {expected}");
}

#[track_caller]
pub fn assert_noted(table: &Table, words: &str) {
    assert!(table.notes.iter().any(|note| note.contains(words)), "{words:?} is not in {:?}", table.notes);
}
