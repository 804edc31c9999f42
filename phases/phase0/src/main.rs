//! Phase 0: the data. An agent can be no more right than the sums beneath it, so those come first.

mod customers;
mod exercise;

use std::collections::HashSet;
use std::process::ExitCode;

use polars::prelude::*;
use till_lesson::{Lesson, heading, say, show};
use till_retail::{Unit, sample};
use till_shop::Shop;

fn main() -> ExitCode {
    till_lesson::run("Phase 0: the data", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let shop = Shop::open()?;

    heading("Goal");
    say("Get from raw order lines to figures that an agent can rest on: revenue, segments and clusters.");

    heading("Ground truth");
    show("Revenue", format!("{}, from {} raw lines", pounds(shop.report.revenue), shop.report.read));

    heading("The failure");
    show("Naive sum", format!("{}: quantity x price over every line", pounds(shop.report.naive_total)));
    let repeated = shop.report.repeated;
    let why = format!("It counts {repeated} lines that stand in both sheets twice, and postage as sales.");
    lesson.mistake((shop.report.naive_total - shop.report.revenue).abs() > 1.0, &why);
    let gross = pounds(shop.data.info().totals.gross_revenue.to_f64());
    say(format!(
        "Nor does dropping the negative lines help. That counts cancelled orders, and gives {gross}."
    ));

    heading("The fix");
    say("An import keeps no raw lines, so this step cleans the generated sample's two sheets with polars.");
    let revenue = clean_by_hand()?;

    heading("Segments");
    let scores_agree = customers::segments(&shop);

    heading("Clusters");
    let clustered = customers::clusters(&shop)?;

    heading("Check");
    lesson.check(
        "our polars sum equals the engine's revenue",
        (revenue - sample::report().revenue).abs() < 0.005,
    );
    lesson.check("our RFM scores equal the library's, for every customer", scores_agree);
    lesson.check("every customer is in one cluster", clustered as u64 == shop.data.info().totals.customers);

    heading("Trace");
    say("No model was called, so this phase has no trace and costs nothing.");

    for question in lesson.own_questions() {
        // Agents begin in phase 1. Until then the rule reader turns words into a query.
        match till_shop::script::read(&shop, question) {
            Ok(query) => show("Rule reader", till_shop::rows(&shop.table(query)?)),
            Err(reply) => show("Rule reader", reply),
        }
    }

    heading("In the library");
    say(
        "lib/retail/src/import drops repeats, dataset/ classifies lines and scores customers, and engine/ runs \
         a Query. It keeps money as exact integers, where this lesson uses floats. Now write your own: cargo run -p mine -- check 0",
    );
    Ok(())
}

/// Takes the three faults out one at a time, and returns the revenue that is left.
fn clean_by_hand() -> PolarsResult<f64> {
    let [first, second] = sample::raw_parts();
    let (first, second) = (frame(&first)?, frame(&second)?);
    show("Both sheets", pounds(amount(&first)? + amount(&second)?));

    // An order that stands in both sheets is taken from the later one. Dropping equal *lines* would be
    // wrong: one order may well hold the same line twice.
    let later: HashSet<&str> = second.column("order")?.str()?.iter().flatten().collect();
    let lines = keep(&first, "order", |order| !later.contains(order))?.vstack(&second)?;
    show("No overlap", pounds(amount(&lines)?));

    // Postage, fees and bad debt have product codes, but are not goods.
    let settings = sample::dataset().info().settings.clone();
    let not_goods = [settings.charge_codes, settings.adjustment_codes].concat();
    let is_listed = |code: &str, listed: &String| match listed.strip_suffix('*') {
        Some(start) => code.starts_with(start),
        None => code == listed,
    };
    let goods = keep(&lines, "code", |code| !not_goods.iter().any(|listed| is_listed(code, listed)))?;

    // Returns stay in. Their amounts are negative, so they cancel the orders that they reverse.
    let revenue = amount(&goods)?;
    show("Goods only", format!("{}, net of returns", pounds(revenue)));
    Ok(revenue)
}

fn frame(sheet: &sample::RawPart) -> PolarsResult<DataFrame> {
    let lines = || sheet.lines.iter();
    df!(
        "order" => lines().map(|line| line.invoice).collect::<Vec<_>>(),
        "code" => lines().map(|line| line.stock_code.trim().to_uppercase()).collect::<Vec<_>>(),
        "quantity" => lines().map(|line| line.quantity as f64).collect::<Vec<_>>(),
        "price" => lines().map(|line| line.price).collect::<Vec<_>>(),
    )
}

fn keep(lines: &DataFrame, column: &str, passes: impl Fn(&str) -> bool) -> PolarsResult<DataFrame> {
    let mask: BooleanChunked =
        lines.column(column)?.str()?.iter().map(|text| text.is_some_and(&passes)).collect();
    lines.filter(&mask)
}

fn amount(lines: &DataFrame) -> PolarsResult<f64> {
    let amounts = lines.column("quantity")?.f64()? * lines.column("price")?.f64()?;
    Ok(amounts.sum().unwrap_or_default())
}

fn pounds(amount: f64) -> String {
    Unit::Money.format(amount, Some("GBP"))
}
