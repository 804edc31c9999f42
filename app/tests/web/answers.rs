//! What can be done with an answer on the Ask page: its offers, chips, receipts and exports.

use serde_json::{Value, json};

use crate::server::{Server, assert_refused, send};
use crate::shop::shop;

/// Sends a chip's form, and gives the answer of the run that it starts.
pub async fn edited(server: &Server, query: &Value, fields: &[(&str, &str)]) -> Value {
    let query = query.to_string();
    let response =
        send(server.post("/ask/edit").form(&[&[("query", query.as_str())], fields].concat())).await;
    assert_eq!(response.status(), 303, "{fields:?}: {}", response.text().await.unwrap_or_default());
    let id = response.headers()["location"].to_str().expect("an address").trim_start_matches("/runs/");
    server.run_when(id, "finished").await["answer"].clone()
}

fn page_of(answer: &Value) -> String {
    format!("/runs/{}", answer["run_id"].as_str().expect("a run id"))
}

/// The address at which the waiting call of a run is decided.
async fn approval(server: &Server, id: &str) -> String {
    let run = server.run_when(id, "waiting").await;
    format!("/runs/{id}/approvals/{}", run["pending"][0]["id"].as_str().expect("a waiting call"))
}

#[tokio::test]
async fn the_period_chip_takes_its_own_spelling_and_an_added_country_joins_the_first() {
    let home = shop();
    let server = Server::start(&home);
    let france = json!({"metrics": ["revenue"], "filters": [{"dimension": "country", "op": "is", "values": ["France"]}]});
    for (fields, text) in [
        (&[("period", "June 2010")][..], "Revenue in France in June 2010 was £40.00."),
        (&[("period", "January 2011 to May 2011")], "Revenue in France from January to May 2011 was £15.00."),
        (&[("dimension", "country"), ("values", "Germany")], "Revenue in France and Germany was £90.00."),
    ] {
        assert_eq!(edited(&server, &france, fields).await["answer"], text);
    }
    let form = [("query", france.to_string()), ("period", "Germany in 2010".to_owned())];
    assert_refused(server.post("/ask/edit").form(&form), 400, "unknown period").await;
}

#[tokio::test]
async fn series_percentiles_and_bands_have_chips_and_outlast_an_edit() {
    let home = shop();
    let server = Server::start(&home);
    let last = |answer: &Value| -> Vec<f64> {
        let rows = answer["tables"][0]["rows"].as_array().unwrap().iter();
        rows.map(|row| row.as_array().unwrap().last().unwrap().as_f64().unwrap()).collect()
    };
    let yearly = json!({"metrics": ["revenue"], "by": ["year"]});
    let running = edited(&server, &yearly, &[("option", "Running total")]).await;
    assert_eq!(last(&running), [70.0, 215.0]);
    assert!(server.text(&page_of(&running)).await.contains(r#"name="series""#));
    let units = edited(&server, &running["tables"][0]["query"], &[("index", "0"), ("metric", "units")]).await;
    assert_eq!(last(&units), [16.0, 38.0]);

    // The countries took 35, 55 and 125.
    let median = json!({"metrics": ["revenue"], "by": ["country"], "percentile": 50});
    let upper = edited(&server, &median, &[("percentile", "75")]).await;
    assert_eq!(last(&upper), [90.0]);
    assert!(server.text(&page_of(&upper)).await.contains(r#"name="percentile" value="75""#));
    let bands = json!({"metrics": ["revenue"], "by": ["country"], "bands": [100]});
    let bands = edited(&server, &bands, &[("bands", "50; 100")]).await;
    assert_eq!(bands["tables"][0]["rows"].as_array().unwrap().len(), 3);
    let form = [("query", median.to_string()), ("percentile", "most".to_owned())];
    assert_refused(server.post("/ask/edit").form(&form), 400, "not a number").await;
}

#[tokio::test]
async fn a_receipt_shows_its_working_and_its_total_and_gives_its_lines() {
    let home = shop();
    let server = Server::start(&home);
    let change = json!({"metrics": ["revenue"], "compare": [{"period": "2010"}, {"period": "2011"}], "change": "amount"});
    let run = page_of(&edited(&server, &change, &[]).await);
    let receipt = server.text(&format!("{run}/receipt?table=q1&row=0&column=2")).await;
    assert!(
        ["£75.00", "Working", "£70.00", "£145.00"].iter().all(|part| receipt.contains(part)),
        "{receipt}"
    );

    let run =
        page_of(&edited(&server, &json!({"metrics": ["average_order_value"], "period": "2010"}), &[]).await);
    let receipt = server.text(&format!("{run}/receipt?table=q1&row=0&column=0")).await;
    assert!(["£23.33", "Working", ">3<", "£70.00"].iter().all(|part| receipt.contains(part)), "{receipt}");
    let mean = json!({"metrics": ["revenue"], "by": ["year"], "summary": "mean"});
    let mean = page_of(&edited(&server, &mean, &[]).await);
    let receipt = server.text(&format!("{mean}/receipt?table=q1&row=0&column=0")).await;
    assert!(["£107.50", "£215.00", ">Years<", ">2<"].iter().all(|part| receipt.contains(part)), "{receipt}");
    let lines = server.text(&format!("{run}/lines.csv?table=q1&row=0&column=0")).await;
    let expected = [
        "time,kind,order,product,product_name,customer,country,quantity,amount",
        "2010-01-01 10:00:00,sale,1001,A1,RED MUG,1,United Kingdom,10,25",
        "2010-06-15 11:00:00,sale,1002,B2,'=1+1 <b>LAMP</b>,2,France,4,40",
        "2010-09-20 12:00:00,sale,1003,A1,RED MUG,3,Germany,2,5",
    ];
    assert_eq!(lines.lines().collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn an_export_holds_every_row_outlasts_a_typo_and_a_change_of_data_set_and_has_a_link() {
    let home = shop();
    let server = Server::start_with(&home, &["--row-limit", "2"], &[]);
    let list = server.begin("Revenue by country").await;
    let answer = server.run_when(&list, "finished").await["answer"].take();
    assert!(answer["answer"].as_str().unwrap().contains("2 of the 3 countries"), "{answer}");
    let all = "country,revenue\nUnited Kingdom,125\nFrance,55\nGermany,35\n";
    assert_eq!(server.text(&format!("/runs/{list}/tables/q1.csv")).await, all);

    let id = server.begin("Export that").await;
    let decide = approval(&server, &id).await;
    assert!(server.text("/?session=s").await.contains("<li>Revenue by country, highest first</li>"));
    let typo = [("decision", "edit"), ("arguments", r#"{"queries": [{"metrics": ["revnue"]}]}"#)];
    assert_refused(server.post(&decide).form(&typo), 400, "still waiting").await;

    drop(server);
    home.json(&["data", "use", "sample"]);
    let server = Server::start(&home);
    assert_eq!(send(server.post(&decide).form(&[("decision", "approve")])).await.status(), 303);
    server.run_when(&id, "finished").await;
    let link = format!("/runs/{id}/exports/{id}-q1.csv");
    assert!(server.text(&format!("/runs/{id}")).await.contains(&link));
    assert_eq!(server.text(&link).await, all);
    assert_refused(server.get(&format!("/runs/{list}/exports/{id}-q1.csv")), 404, "no such file").await;
}

#[tokio::test]
async fn each_offer_is_a_button_and_is_in_the_markdown() {
    let home = shop();
    let server = Server::start(&home);
    let refusal = server.ask("Revenue by country for flibbertigibbets").await;
    let offers = refusal["offers"].as_array().unwrap();
    let (page, markdown) =
        (server.text(&page_of(&refusal)).await, format!("{}/answer.md", page_of(&refusal)));
    let markdown = server.text(&markdown).await;

    assert!(!offers.is_empty(), "{refusal}");
    for question in offers.iter().map(|offer| offer["question"].as_str().unwrap()) {
        assert!(page.contains(&format!(r#"name="question" value="{question}""#)), "{question}: {page}");
        assert!(markdown.contains(&format!("\n- {question}\n")), "{markdown}");
    }
}
