//! Random orders in random dialects give the same totals back, and no bytes cause a panic.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use till_retail::import::Options;

use crate::support::*;

#[derive(Debug, Clone)]
struct Sale {
    day: NaiveDate,
    name: &'static str,
    quantity: i64,
    cents: i64,
}

fn sales() -> impl Strategy<Value = Vec<Sale>> {
    let names =
        vec!["Café mug, £ print", "12\" pan; \"large\"", "Two\nlines", "a|b\tc", "Total", "O'Brien's tea"];
    let first = NaiveDate::from_ymd_opt(2023, 1, 1).expect("a day");
    let sale = (0..700_u64, select(names), prop_oneof![1..20_i64, -5..0_i64, 900..3_000_i64], 1..400_000_i64)
        .prop_map(move |(day, name, quantity, cents)| Sale {
            day: first + Days::new(day),
            name,
            quantity,
            cents,
        });
    // The last sale is what tells the order of day and month.
    let telling = Sale { day: first + Days::new(24), name: "Lamp", quantity: 1, cents: 150 };
    prop::collection::vec(sale, 1..25).prop_map(move |sales| [sales, vec![telling.clone()]].concat())
}

#[derive(Debug, Clone)]
struct Dialect {
    separator: u8,
    /// The decimal mark and the thousands separator.
    marks: (&'static str, &'static str),
    /// `{}` stands for the digits, without and with a minus.
    money: (&'static str, &'static str),
    date: &'static str,
    line_end: &'static str,
    encoding: &'static str,
    title: &'static str,
    has_line_totals: bool,
    has_total_row: bool,
    is_packed: bool,
    columns: Vec<usize>,
}

fn dialects() -> impl Strategy<Value = Dialect> {
    let marks = vec![(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u{a0}"), (".", "'")];
    let money = vec![
        ("{}", "-{}"),
        ("£{}", "-£{}"),
        ("{} €", "-{} €"),
        ("${}", "(${})"),
        ("{}", "{}-"),
        ("EUR {}", "EUR -{}"),
    ];
    let dates = vec![
        "%F",
        "%FT10:30:00+02:00",
        "%d/%m/%Y",
        "%-m/%-d/%Y 9:05 PM",
        "%d.%m.%Y 23:59",
        "%e %b %Y",
        "%B %-d, %Y",
        "%Y%m%d",
        "serial",
    ];
    (
        (
            select(b",;\t|".to_vec()),
            select(marks),
            select(money),
            select(dates),
            select(vec!["\n", "\r\n", "\r"]),
        ),
        select(vec!["UTF-8", "UTF-8 with a mark", "UTF-16", "windows-1252"]),
        select(vec!["", "Sales report\n\n", "Shop, Ltd; all orders\nFrom: 2023-01-01\n"]),
        any::<[bool; 3]>(),
        Just((0..5).collect::<Vec<_>>()).prop_shuffle(),
    )
        .prop_map(|((separator, marks, money, date, line_end), encoding, title, flags, columns)| {
            let [has_line_totals, has_total_row, is_packed] = flags;
            Dialect {
                separator,
                marks,
                money,
                date,
                line_end,
                encoding,
                title,
                has_line_totals,
                has_total_row,
                is_packed,
                columns,
            }
        })
}

impl Dialect {
    fn grouped(&self, number: i64) -> String {
        let digits = number.abs().to_string();
        let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        groups.join(self.marks.1)
    }

    fn money(&self, cents: i64) -> String {
        let digits = format!("{}{}{:02}", self.grouped(cents / 100), self.marks.0, cents.abs() % 100);
        if cents < 0 { self.money.1 } else { self.money.0 }.replace("{}", &digits)
    }

    fn write(&self, sales: &[Sale]) -> Vec<u8> {
        let money = if self.has_line_totals { "Line total" } else { "Unit price" };
        let mut rows = vec![["Order ID", "Order date", "Product", "Quantity", money].map(str::to_owned)];
        for (sale, order) in sales.iter().zip(1..) {
            let day = match self.date {
                "serial" => (sale.day.to_epoch_days() + 25_569).to_string(),
                format => sale.day.format(format).to_string(),
            };
            let quantity =
                format!("{}{}", if sale.quantity < 0 { "-" } else { "" }, self.grouped(sale.quantity));
            let money = self.money(sale.cents * if self.has_line_totals { sale.quantity } else { 1 });
            rows.push([format!("{order:04}"), day, sale.name.to_owned(), quantity, money]);
        }
        if self.has_total_row {
            rows.push(
                ["Total", "", "", "", &self.money(sales.iter().map(|sale| sale.quantity * sale.cents).sum())]
                    .map(str::to_owned),
            );
        }
        let rows: Vec<_> =
            rows.iter().map(|row| self.columns.iter().map(|&column| row[column].clone()).collect()).collect();
        let text = format!("{}{}", self.title, separated(&rows, self.separator)).replace('\n', self.line_end);
        let bytes = match self.encoding {
            "UTF-8" => text.into_bytes(),
            "UTF-8 with a mark" => format!("\u{feff}{text}").into_bytes(),
            "UTF-16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
        };
        if self.is_packed { gzip(bytes) } else { bytes }
    }
}

/// Revenue by some key, worked out in whole cents.
fn expected(sales: &[Sale], key: impl Fn(&Sale) -> String) -> Vec<String> {
    let mut totals = BTreeMap::<_, i64>::new();
    sales.iter().for_each(|sale| *totals.entry(key(sale)).or_default() += sale.quantity * sale.cents);
    totals.into_iter().map(|(key, cents)| format!("{key}={}", cents as f64 / 100.0)).collect()
}

/// The readers of binary formats have their panics caught, which would hide one of ours.
fn assert_no_panic(content: &[u8], is_text: bool) {
    for skip_bad_rows in [false, true] {
        if let Err(error) = files(&[content], &options(|options| options.skip_bad_rows = skip_bad_rows)) {
            assert!(!is_text || !error.to_string().contains("structure is invalid"), "{error}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn any_dialect_gives_the_same_totals(sales in sales(), dialect in dialects()) {
        let imported = read_with(dialect.write(&sales), &Options::default());
        prop_assert_eq!(imported.report.kept, sales.len() as u64);
        prop_assert_eq!(by(&imported, "revenue", "day"), expected(&sales, |sale| sale.day.to_string()));
        prop_assert_eq!(by(&imported, "revenue", "product"), expected(&sales, |sale| sale.name.to_uppercase()));
    }

    #[test]
    fn random_bytes_cause_no_panic(start in select(vec![&b""[..], b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"{"]), rest in prop::collection::vec(any::<u8>(), 0..300)) {
        assert_no_panic(&[start, &rest].concat(), start.len() < 4);
    }

    #[test]
    fn random_cells_cause_no_panic(cells in prop::collection::vec("[-0-9.,:/ ()€$%éaeETZ+'=]{0,12}|[0-9]{1,40}|2024-01-15|", 10..60)) {
        let mut rows = vec!["order,date,time,qty,price,total,discount,currency,status,sku".split(',').map(str::to_owned).collect()];
        rows.push("1,2024-01-15,10:00,1,2,2,0,EUR,paid,A".split(',').map(str::to_owned).collect());
        rows.extend(cells.chunks(10).map(<[_]>::to_vec));
        assert_no_panic(separated(&rows, b';').as_bytes(), true);
    }

    #[test]
    fn damaged_files_cause_no_panic(
        name in select(vec!["clean.csv", "shopify-orders.csv", "overlapping-sheets.xlsx", "clean.xls", "typed-columns.parquet"]),
        changes in prop::collection::vec(any::<(Index, u8)>(), 1..6),
    ) {
        let mut content = std::fs::read(fixture(name)).expect("a fixture");
        changes.iter().for_each(|(place, byte)| *place.get_mut(&mut content) = *byte);
        assert_no_panic(&content, name.ends_with("csv"));
    }
}
