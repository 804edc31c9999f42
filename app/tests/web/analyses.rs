//! Analyses through the API and on the page.

use serde_json::json;

use crate::server::{Server, assert_refused, reply, send};
use crate::support::Home;

#[tokio::test]
async fn a_derived_figure_shows_its_working_and_no_order_lines() {
    let home = Home::new();
    let server = Server::start(&home);
    let request = json!({"kind": "explain-change", "period": "2011-04", "session": "s"});
    let (status, answer) = reply(server.post("/api/analyze").json(&request)).await;
    assert_eq!((status, &answer["outcome"]), (200, &json!("answered")));

    let run = answer["run_id"].as_str().unwrap();
    let receipt = server.text(&format!("/runs/{run}/receipt?table=q2&row=0&column=2")).await;
    assert!(receipt.contains("days × £") && receipt.contains("Queries behind it"), "{receipt}");
    assert!(!receipt.contains("Order lines"));
    let page = server.text("/?session=s").await;
    assert!(page.contains("waterfall") && page.contains("/ask/analysis"));

    let edit = [("session", "s"), ("analysis", r#"{"kind":"explain-change"}"#), ("period", "2011-06")];
    send(server.post("/ask/analysis").form(&edit)).await;
    assert!(server.text("/?session=s").await.contains("Explain the change in June 2011"));
}

#[tokio::test]
async fn a_download_has_the_whole_list() {
    let home = Home::new();
    let server = Server::start(&home);
    let (_, answer) = reply(server.post("/api/analyze").json(&json!({"kind": "customer-value"}))).await;
    let (table, run) = (&answer["tables"][0], answer["run_id"].as_str().unwrap());
    assert_eq!(table["rows"].as_array().unwrap().len(), 10);
    let csv = server.text(&format!("/runs/{run}/tables/q1.csv")).await;
    assert_eq!(json!(csv.lines().count() - 1), table["groups"]);
}

#[tokio::test]
async fn a_request_that_is_no_analysis_is_refused() {
    let home = Home::new();
    let server = Server::start(&home);
    let post = |body| server.post("/api/analyze").json(&body);
    assert_refused(post(json!({"kind": "magic"})), 422, "choose from: overview").await;
    assert_refused(post(json!({"kind": "overview", "perod": "2011"})), 422, "perod").await;
}
