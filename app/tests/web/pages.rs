//! The pages and forms, as a browser without scripts meets them.

use serde_json::{Value, json};

use crate::answers::edited;
use crate::server::{Server, assert_refused, send};
use crate::shop::{MODEL, SLOW, shop, with_mock};
use crate::support::Home;

#[tokio::test]
async fn questions_and_product_names_stay_text_in_pages_and_downloads() {
    let home = shop();
    let server = Server::start(&home);
    let odd = server.begin("</textarea></title><b>LAMP</b> \" onfocus=\"x").await;
    server.run_when(&odd, "finished").await;
    let id = server.begin("Top 3 products by revenue").await;
    server.run_when(&id, "finished").await;

    let receipt = format!("/runs/{id}/receipt?table=q1&row=0&column=2");
    let (own, other) = (format!("/runs/{id}"), format!("/runs/{odd}"));
    for path in
        ["/?session=s", "/runs", "/runs?search=<b>LAMP</b>", &own, &other, &receipt, &format!("{own}/live")]
    {
        let page = server.text(path).await;
        assert!(page.contains("&lt;b&gt;LAMP&lt;/b&gt;") && !page.contains("<b>LAMP"), "{path}: {page}");
    }
    let csv = server.text(&format!("{own}/tables/q1.csv")).await;
    let expected =
        ["product,product_name,revenue", "B2,'=1+1 <b>LAMP</b>,140", "A1,RED MUG,45", "C3,TEA TOWEL,30"];
    assert_eq!(csv.lines().collect::<Vec<_>>(), expected);
    assert!(server.text(&format!("{own}/answer.md")).await.contains("£140.00"));
}

#[tokio::test]
async fn a_receipt_shows_its_lines_only_while_the_data_gives_its_figure() {
    let home = shop();
    let server = Server::start(&home);
    let answer = server.ask("Revenue in France in 2011").await;
    let path = format!("/runs/{}/receipt?table=q1&column=0&row=", answer["run_id"].as_str().unwrap());

    let receipt = server.text(&format!("{path}0")).await;
    for part in
        ["£15.00", "net of returns", "2 lines", "8 × RED MUG", "£20.00", "RETURN · Order C1006", "-£5.00"]
    {
        assert!(receipt.contains(part), "{part}: {receipt}");
    }
    assert_refused(server.get(&format!("{path}1")), 404, "no such figure").await;
    assert!(server.text(&format!("{path}0&offset={}", usize::MAX)).await.contains("2 lines"));

    let orders = home.path().join("orders.csv");
    std::fs::write(&orders, std::fs::read_to_string(&orders).unwrap().replace("MUG,8,", "MUG,9,")).unwrap();
    home.json(&["data", "import", "orders.csv", "--name", "corner-shop", "--currency", "GBP"]);
    let receipt = server.text(&format!("{path}0")).await;
    assert!(
        receipt.contains("£15.00") && receipt.contains("has changed") && !receipt.contains("RED MUG"),
        "{receipt}"
    );
}

#[tokio::test]
async fn each_part_of_a_query_can_be_changed_or_added() {
    let home = shop();
    let server = Server::start(&home);
    let best = json!({"metrics": ["revenue"], "by": ["country"], "period": "2010", "top": 1});
    for (fields, expected) in [
        (&[("index", "0"), ("metric", "units")][..], json!([["United Kingdom", 10]])),
        (&[("metric", "units")], json!([["France", 40.0, 4]])),
        (&[("index", "0"), ("by", "month")], json!([["2010-06", 40.0]])),
        (&[("period", "2011")], json!([["United Kingdom", 100.0]])),
        (&[("period", "")], json!([["United Kingdom", 125.0]])),
        (&[("sort", "lowest"), ("limit", "2")], json!([["Germany", 5.0], ["United Kingdom", 25.0]])),
        (&[("dimension", "country"), ("op", "is_not"), ("values", "france; UK")], json!([["Germany", 5.0]])),
    ] {
        assert_eq!(edited(&server, &best, fields).await["tables"][0]["rows"], expected, "{fields:?}");
    }

    let query = best.to_string();
    let edit = |fields: &[(&str, &str)]| {
        server.post("/ask/edit").form(&[&[("query", query.as_str())], fields].concat())
    };
    assert_refused(edit(&[("period", "soon")]), 400, "soon").await;
    assert_refused(edit(&[("dimension", "country"), ("values", "Atlantis")]), 400, "Atlantis").await;
    assert_refused(edit(&[("sort", "highest"), ("limit", "-1")]), 400, "whole number").await;
    assert_eq!(
        server.json("/api/runs").await["runs"].as_array().unwrap().len(),
        7,
        "a refused edit is no run"
    );
}

#[tokio::test]
async fn the_sidebar_names_models_but_never_sees_a_key_or_an_address() {
    let home = shop();
    let (server, mock) = with_mock(&home, &[]);
    assert_eq!(server.ask("Revenue in 2010").await["answered_by"]["kind"], "rules");
    assert!(mock.requests().is_empty(), "a key alone selects no model");

    let saved = send(server.post("/settings").form(&[("model", MODEL), ("judge", "false")])).await;
    let cookie = saved.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let form = [("question", "Revenue in 2010"), ("session", "s")];
    assert_eq!(send(server.post("/ask").header("cookie", cookie).form(&form)).await.status(), 303);
    let id = server.json("/api/runs?session=s").await["runs"][0]["id"].as_str().unwrap().to_owned();
    let run = server.run_when(&id, "finished").await;
    assert_eq!((&run["model"], &run["answer"]["judge_passed"]), (&json!(MODEL), &Value::Null));

    let address = mock.variable("ANTHROPIC_BASE_URL").unwrap();
    for path in [
        "/?session=s",
        "/evals",
        &format!("/runs/{id}"),
        &format!("/runs/{id}/usage"),
        &format!("/api/runs/{id}"),
    ] {
        let page = server.text(path).await;
        assert!(page.contains(MODEL) && !page.contains(till_mock::KEY) && !page.contains(&address), "{path}");
    }
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_with_the_reason() {
    let home = Home::new();
    let server = Server::start(&home);
    for (name, value, words) in [
        ("model", MODEL, "ANTHROPIC_API_KEY"),
        ("model", "clever", "anthropic:ID"),
        ("base_url", "x", "no setting"),
        ("row_limit", "0", "from 1 to"),
        ("budget_usd", "NaN", "budget"),
    ] {
        assert_refused(server.post("/settings").form(&[(name, value)]), 400, words).await;
    }
    assert_refused(server.post("/settings/data").form(&[("name", "other")]), 400, "sample").await;
}

#[tokio::test]
async fn a_run_cut_off_by_a_kill_reads_as_interrupted() {
    let home = shop();
    let (server, _mock) = with_mock(&home, &["--model", MODEL]);
    let id = server.begin(SLOW).await;
    drop(server);

    let (server, _mock) = with_mock(&home, &[]);
    assert!(server.text("/?session=s").await.contains("Interrupted"));
    assert_eq!(send(server.post(&format!("/runs/{id}/resume"))).await.status(), 303);
    server.run_when(&id, "running").await;
}

#[tokio::test]
async fn a_damaged_memory_is_reported_and_the_pages_still_open() {
    let home = Home::new();
    std::fs::create_dir(home.path().join("memory")).unwrap();
    std::fs::write(home.path().join("memory/facts.json"), "{ torn").unwrap();
    assert!(Server::start(&home).text("/runs").await.contains("facts.json"));
}
