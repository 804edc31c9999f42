//! A generated shop, for use until real data is imported.
//!
//! It has the columns, dates, countries and faults of Online Retail II: seasons, returns, postage, guests,
//! lapsing customers, and two raw parts that both hold 1-9 December 2010. Its products, customers and figures
//! are invented, as are the costs and categories that the real data lacks.
//! It comes from a fixed seed and integer arithmetic, so it is the same everywhere.

mod catalogue;
mod orders;

use std::collections::HashMap;
use std::io;
use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveDateTime};

use self::catalogue::PRODUCTS;
use self::orders::Invoice;
use crate::import::{Report, online_retail};
use crate::{Dataset, DatasetBuilder, DatasetSettings, Decimal, Line, LineFigures};

/// The sample's name among the data sets.
pub const NAME: &str = "sample";

const FIRST_DAY: NaiveDate = day(2009, 12, 1);
const LAST_DAY: NaiveDate = day(2011, 12, 9);
/// Each part's name and days.
const PARTS: [(&str, NaiveDate, NaiveDate); 2] =
    [("Year 2009-2010", FIRST_DAY, day(2010, 12, 9)), ("Year 2010-2011", day(2010, 12, 1), LAST_DAY)];

const fn day(year: i32, month: u32, day: u32) -> NaiveDate {
    NaiveDate::from_ymd_opt(year, month, day).expect("a real day")
}

static INVOICES: LazyLock<Vec<Invoice>> = LazyLock::new(orders::generate);
static DATASET: LazyLock<Dataset> =
    LazyLock::new(|| build().expect("the sample's lines are within every range"));

/// The sample, cleaned as an import would clean it.
pub fn dataset() -> Dataset {
    DATASET.clone()
}

/// The account that importing the raw parts would give.
pub fn report() -> Report {
    let raw = || PARTS.into_iter().flat_map(invoices_of).flat_map(|invoice| &invoice.items);
    let (read, kept) = (raw().count() as u64, DATASET.info().lines.total());
    let identical = INVOICES.iter().map(|invoice| {
        invoice
            .items
            .iter()
            .enumerate()
            .filter(|&(position, item)| invoice.items[..position].contains(item))
            .count()
    });
    Report {
        read,
        kept,
        repeated: read - kept,
        identical: identical.sum::<usize>() as u64,
        naive_total: raw().map(|item| item.quantity * item.pence).sum::<i64>() as f64 / 100.0,
        ..Report::of(&DATASET)
    }
}

/// One of the sample's two overlapping sheets, before any cleaning.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RawPart {
    /// The sheet's name.
    pub name: &'static str,
    /// Its lines, in order of time.
    pub lines: Vec<RawLine>,
}

/// A line with the columns of Online Retail II.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RawLine {
    /// The order's id; a return's starts with C.
    pub invoice: &'static str,
    /// The product's code.
    pub stock_code: &'static str,
    /// The product's name.
    pub description: &'static str,
    /// Units; below zero for a return.
    pub quantity: i64,
    /// When the order was placed.
    pub invoice_date: NaiveDateTime,
    /// The price of one unit, in pounds.
    pub price: f64,
    /// `None` for a guest.
    pub customer_id: Option<&'static str>,
    /// The customer's country.
    pub country: &'static str,
}

/// The two raw parts. Adding up all their lines counts nine days twice, and postage and fees as sales.
pub fn raw_parts() -> [RawPart; 2] {
    let lines_of = |invoice: &'static Invoice| {
        invoice.items.iter().map(|item| RawLine {
            invoice: &invoice.id,
            stock_code: item.code,
            description: item.name,
            quantity: item.quantity,
            invoice_date: invoice.at,
            price: item.pence as f64 / 100.0,
            customer_id: invoice.customer.as_deref(),
            country: invoice.country,
        })
    };
    PARTS.map(|part| RawPart { name: part.0, lines: invoices_of(part).flat_map(lines_of).collect() })
}

impl RawPart {
    /// Writes the part under the headings of Online Retail II.
    pub fn write_csv(&self, to: impl io::Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(to);
        csv.write_record([
            "Invoice",
            "StockCode",
            "Description",
            "Quantity",
            "InvoiceDate",
            "Price",
            "Customer ID",
            "Country",
        ])?;
        for line in &self.lines {
            csv.write_record([
                line.invoice,
                line.stock_code,
                line.description,
                &line.quantity.to_string(),
                &line.invoice_date.to_string(),
                &format!("{:.2}", line.price),
                line.customer_id.unwrap_or_default(),
                line.country,
            ])?;
        }
        csv.flush()
    }
}

fn invoices_of(
    (_, first, last): (&str, NaiveDate, NaiveDate),
) -> impl Iterator<Item = &'static Invoice> + use<> {
    INVOICES.iter().filter(move |invoice| (first..=last).contains(&invoice.at.date()))
}

fn build() -> Result<Dataset, crate::DatasetError> {
    let mut builder = DatasetBuilder::new(["category"]);
    let products: HashMap<_, _> = PRODUCTS.iter().map(|product| (product.code.as_str(), product)).collect();
    let pounds = |pence: i64| Decimal::from_scaled(pence * (Decimal::SCALE / 100));
    for invoice in INVOICES.iter() {
        for item in &invoice.items {
            let product = products.get(item.code);
            let cost = product.map(|product| pounds(item.quantity * product.cost_pence));
            let line = Line {
                at: invoice.at,
                amount: pounds(item.quantity * item.pence),
                quantity: Some(Decimal::from_scaled(item.quantity * Decimal::SCALE)),
                order: Some(&invoice.id),
                product: Some(item.code),
                description: Some(item.name),
                customer: invoice.customer.as_deref(),
                country: Some(invoice.country),
                extras: &[product.map_or("", |product| product.category)],
                ..Line::default()
            };
            builder.push_with(&line, LineFigures { cost, ..LineFigures::default() })?;
        }
    }
    let mut settings = DatasetSettings::new(NAME);
    settings.is_sample = true;
    online_retail::apply(&mut settings);
    builder.finish(settings)
}
