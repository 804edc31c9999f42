//! What an empty conversation shows: the data set as a receipt, and questions that it can answer.

use chrono::Datelike;
use leptos::prelude::*;
use till_retail::{Dataset, Field, Unit};

use crate::web::ui::{Leader, format};
use crate::web::{Html, html};

const EXAMPLES_SHOWN: usize = 6;

pub(super) fn welcome(dataset: &Dataset, session: &str) -> Html {
    let examples: Html = examples(dataset).into_iter().map(example).collect();
    let sample_note = dataset.is_sample().then(|| {
        html! {
            <p class="small muted">
                "This shop is generated. "<a href="/data">"Import your own orders, or a real shop's"</a>"."
            </p>
        }
    });
    html! {
        <section class="welcome">
            <div class="hello">
                <div class="stack">
                    <h1>"Ask about your orders."<br />"Get a receipt."</h1>
                    <p>"Every figure in an answer opens the query, the definition and the order lines behind it."</p>
                    {sample_note}
                </div>
                {summary(dataset)}
            </div>
            <form class="examples" method="post" action="/ask" data-patch="" aria-label="Example questions">
                <input type="hidden" name="session" value=session />
                {examples}
            </form>
        </section>
    }
}

fn example((kind, question): (&str, String)) -> Html {
    let question = question.as_str();
    html! { <button class="card" name="question" value=question><span class="eyebrow">{kind}</span>{question}</button> }
}

/// Each example needs only fields that the data has.
fn examples(dataset: &Dataset) -> Vec<(&'static str, String)> {
    let year = dataset.last_day().year();
    let candidates: [(_, _, &[Field]); 10] = [
        ("Ranking", format!("Top 5 countries by revenue in {year}"), &[Field::Country]),
        ("Trend", "Revenue by month".to_owned(), &[]),
        ("Products", "Best-selling products last month".to_owned(), &[Field::Product, Field::Quantity]),
        ("Segments", "How many customers are in each segment?".to_owned(), &[Field::Customer, Field::Order]),
        ("Loyalty", "Show cohort retention".to_owned(), &[Field::Customer]),
        ("Clusters", "Show customer clusters".to_owned(), &[Field::Customer, Field::Order]),
        ("Definition", "What is a VIP?".to_owned(), &[Field::Customer, Field::Order]),
        ("Total", format!("What was revenue in {year}?"), &[]),
        ("Pattern", "Revenue by weekday".to_owned(), &[]),
        ("Returns", "Return rate by quarter".to_owned(), &[]),
    ];
    let possible = candidates.into_iter().filter(|(.., needs)| needs.iter().all(|&field| dataset.has(field)));
    possible.map(|(kind, question, _)| (kind, question)).take(EXAMPLES_SHOWN).collect()
}

fn summary(dataset: &Dataset) -> Html {
    let (info, totals) = (dataset.info(), &dataset.info().totals);
    let counts = [
        ("Lines", info.lines.total()),
        ("Orders", totals.orders),
        ("Customers", totals.customers),
        ("Products", totals.products),
    ];
    let counts: Html = counts
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .map(|(label, count)| html! { <Leader label value=format::count(count) /> })
        .collect();
    let days = format!("{} – {}", info.first_day.format("%-d %b %Y"), info.last_day.format("%-d %b %Y"));
    let revenue = Unit::Money.format(totals.revenue.to_f64(), dataset.currency());
    html! {
        <div class="slip-shadow">
            <div class="slip">
                <header><h2>{dataset.name()}</h2><p class="muted">{days}</p></header>
                <hr />
                <section>{counts}</section>
                <hr />
                <div class="leader total"><span>"REVENUE"</span><span>{revenue}</span></div>
                <div class="barcode"></div>
            </div>
        </div>
    }
}
