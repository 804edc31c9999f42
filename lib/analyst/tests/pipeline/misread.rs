//! Small invented files on which a question was once answered wrongly. The right figures are worked out by hand.

use serde_json::{Value, json};
use till_analyst::{Analyst, Answer, Ask, Home, Outcome};
use till_retail::import::{Options, import};

#[allow(clippy::unwrap_used, reason = "clippy does not see the helpers of tests as tests")]
fn shop(csv: &str) -> Analyst {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("orders.csv");
    std::fs::write(&file, csv).unwrap();
    Analyst::new(Home::in_memory(), import(&[file], &Options::default(), &|_| {}).unwrap().dataset)
}

/// Asserts that each of the wanted rows is in some row of the answer's tables.
fn assert_holds(answer: &Answer, wanted: Value) {
    let is_same =
        |one: &Value, other: &Value| one == other || one.is_number() && one.as_f64() == other.as_f64();
    let rows: Vec<Vec<Value>> = answer
        .tables
        .iter()
        .flat_map(|result| &result.table.rows)
        .map(|row| row.iter().map(|cell| json!(cell)).collect())
        .collect();
    for cells in wanted.as_array().into_iter().flatten().filter_map(Value::as_array) {
        let is_found =
            rows.iter().any(|row| cells.iter().all(|cell| row.iter().any(|own| is_same(cell, own))));
        assert!(is_found, "{}: {cells:?} is not in {rows:?}: {}", answer.question, answer.answer);
    }
}

#[tokio::test]
async fn a_placeholder_id_is_not_the_top_customer() {
    let shop = shop(
        "order_id,order_date,customer_id,billing_email,line_total\n\
         1,2024-01-15,0,ann@example.com,30\n2,2024-01-16,0,bo@example.com,30\n3,2024-01-18,7,di@example.com,50\n",
    );
    assert_holds(&shop.ask("Who is our top customer?").await, json!([["7", 50]]));
}

#[tokio::test]
async fn a_code_with_two_names_is_told_apart_or_reported() {
    let shop = shop(
        "Order ID,Date,SKU,Item Name,Quantity,Price\n\
         1,2024-01-15,TEE,Red shirt,1,10\n2,2024-01-16,TEE,Blue shirt,3,10\n3,2024-01-17,TEE,Blue shirt,2,10\n",
    );
    let answer = shop.ask("How many blue shirts did we sell?").await;
    let is_reported = answer.notes.iter().any(|note| note.contains("Red shirt"));
    assert_holds(&answer, json!([[if is_reported { 6 } else { 5 }]]));
}

#[tokio::test]
async fn a_basket_in_one_cell_is_not_counted_as_one_product() {
    let shop = shop(
        "Date,Order #,Product(s),Items sold,Net sales\n\
         2024-03-14,101,\"1× Mug, 2× Cap\",3,50\n2024-03-19,103,2× Mug,2,40\n",
    );
    let answer = shop.ask("How many mugs did we sell?").await;
    if answer.outcome != Outcome::Declined {
        assert_holds(&answer, json!([[3]]));
    }
}

#[tokio::test]
async fn orders_cancelled_by_their_status_are_counted() {
    let shop = shop("Order ID,Date,Status,Amount\n1,2024-01-14,Shipped,50\n2,2024-01-15,Cancelled,100\n");
    assert_holds(&shop.ask("What is the cancellation rate?").await, json!([[0.5]]));
    assert_holds(&shop.ask("How many orders were cancelled?").await, json!([[1]]));
}

#[tokio::test]
async fn the_files_own_columns_win() {
    let segments = shop(
        "Order ID,Date,Customer ID,Segment,Sales\n1,2024-01-14,A1,Consumer,50\n2,2024-01-15,B2,Corporate,100\n",
    );
    assert_holds(&segments.ask("Sales by segment").await, json!([["Corporate", 100], ["Consumer", 50]]));

    let states = shop("Order ID,Date,Ship State,Sales,Profit\n1,2024-01-14,CA,50,10\n2,2024-01-15,NY,20,4\n");
    assert_holds(&states.ask("Sales by state").await, json!([["CA", 50], ["NY", 20]]));
    assert_holds(&states.ask("What was our total profit?").await, json!([[14]]));

    let lines = shop(
        "Invoice ID,Date,Product line,Shipping Cost,Total\n1,2024-01-14,Food,2.5,50\n2,2024-01-15,Sports,4,20\n3,2024-01-16,Food,5.5,5\n",
    );
    assert_holds(&lines.ask("Revenue by product line").await, json!([["Food", 55], ["Sports", 20]]));
    assert_holds(&lines.ask("Total shipping cost").await, json!([[12]]));
    assert_holds(&lines.ask("What is the average shipping cost?").await, json!([[4]]));
}

#[tokio::test]
async fn the_same_period_last_year_is_the_same_days() {
    let shop = shop("Order ID,Date,Amount\n1,2023-01-01,100\n2,2023-11-01,900\n3,2024-03-05,120\n");
    assert_holds(
        &shop.ask("Revenue year to date vs the same period last year").await,
        json!([[100, 120, 0.2]]),
    );
    let answer = shop.ask("Is revenue up on last year?").await;
    assert!(answer.answer.starts_with("Yes, "), "{}", answer.answer);
    let answer = shop.ask("Did revenue fall this year?").await;
    assert!(answer.answer.starts_with("No, "), "{}", answer.answer);
}

#[tokio::test]
async fn returning_customers_and_the_total_of_customers_are_counted_once() {
    let shop = shop(
        "Order ID,Date,Customer ID,Amount\n1,2024-01-15,A1,10\n2,2024-01-16,B2,10\n3,2024-02-15,A1,10\n4,2024-02-29,B2,10\n",
    );
    assert_holds(&shop.ask("How many returning customers did we have in February?").await, json!([[2]]));

    let shop = self::shop(
        "Order ID,Date,Customer ID,Amount\n1,2024-01-01,A1,10\n2,2024-02-15,A1,10\n3,2024-02-29,B2,10\n",
    );
    let answer = shop.ask("Customers by month, with the total").await;
    assert_holds(&answer, json!([["2024-01", 1], ["2024-02", 2]]));
    assert_eq!(json!(answer.tables[1].table.rows), json!([[2]]));
}

#[tokio::test]
async fn a_month_with_no_sales_counts() {
    let shop = shop("Order ID,Date,Amount\n1,2024-01-01,310\n2,2024-03-31,50\n");
    assert_holds(&shop.ask("Which was our worst month?").await, json!([["2024-02", 0]]));
    assert_holds(&shop.ask("Average monthly revenue").await, json!([[120]]));
}

#[tokio::test]
async fn an_offer_is_answered_as_it_stands_and_an_unanswered_part_is_named() {
    let shop = shop("Order ID,Date,Country,Amount\n1,2024-01-01,France,310\n2,2024-03-31,Spain,50\n");
    shop.ask(Ask::question("Revenue in France").session("s")).await;
    let refusal =
        shop.ask(Ask::question("New question: how many wholesale orders did we take?").session("s")).await;
    assert_eq!((refusal.outcome, &*refusal.offers[0].question), (Outcome::Declined, "Orders"));
    assert_holds(&shop.ask(Ask::question("Orders").session("s")).await, json!([[2]]));

    let answer = shop.ask("What was our revenue, and what was our profit?").await;
    assert_holds(&answer, json!([[360]]));
    assert!(
        answer.answer.ends_with("cannot answer this part: \"what was our profit\"."),
        "{}",
        answer.answer
    );
}
