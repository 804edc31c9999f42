//! The Data page: upload, preview, import, select.

use reqwest::RequestBuilder;

use crate::server::{Server, assert_refused, send};
use crate::support::Home;

const AMBIGUOUS: &str = "order,date,item,amount\n1,04/03/2010,<b>Mug</b>,10\n2,05/03/2010,Lamp,x\n";

fn upload(server: &Server, name: &str, content: &str) -> RequestBuilder {
    let part =
        format!("Content-Disposition: form-data; name=\"files\"; filename=\"{name}\"\r\n\r\n{content}");
    let request = server.post("/data/uploads").header("content-type", "multipart/form-data; boundary=cut");
    request.body(format!("--cut\r\n{part}\r\n--cut--\r\n"))
}

async fn location(request: RequestBuilder) -> String {
    let response = send(request).await;
    assert_eq!(response.status(), 303);
    response.headers()["location"].to_str().expect("a path").to_owned()
}

/// Sends the import form, and waits until the progress ends.
async fn import(server: &Server, path: &str, choices: &[(&str, &str)]) {
    location(server.post(path).form(&[choices, &[("action", "import")]].concat())).await;
    assert!(server.text(&format!("{path}/progress")).await.contains("event: done"));
}

#[tokio::test]
async fn a_refused_upload_is_corrected_and_imported() {
    let home = Home::new();
    let server = Server::start(&home);
    let path = location(upload(&server, "../My shop.csv", AMBIGUOUS)).await;
    let page = server.text(&path).await;
    assert!(
        page.contains("&lt;b&gt;Mug") && page.contains("amount (detected)") && !page.contains("../My"),
        "{page}"
    );

    import(&server, &path, &[]).await;
    assert!(server.text(&path).await.contains(r#"name="date-order" aria-invalid="true""#));
    import(&server, &path, &[("date-order", "dmy")]).await;
    assert!(server.text(&path).await.contains("line 3"));
    assert_eq!(home.json(&["data", "list"])["selected"], "sample");

    import(
        &server,
        &path,
        &[("date-order", "dmy"), ("skip-bad-rows", "on"), ("currency", "EUR"), ("map-order", "-")],
    )
    .await;
    let page = server.text(&location(server.get(&path)).await).await;
    assert!(page.contains("2 read = 1 kept + 0 repeated + 1 rejected") && page.contains("€10.00"), "{page}");
    assert!(home.json(&["data", "show", "my-shop"])["orders"].is_null());
    assert!(server.text("/data/rejects?name=my-shop").await.contains("Lamp"));
}

#[tokio::test]
async fn bad_requests_are_refused_and_a_damaged_data_set_can_be_left() {
    let home = Home::new();
    std::fs::create_dir(home.path().join("data")).unwrap();
    std::fs::write(home.path().join("data/selected"), "gone").unwrap();
    let server = Server::start(&home);
    assert!(server.text("/data").await.contains("cannot be read"));
    location(server.post("/data/select").form(&[("name", "sample")])).await;
    assert!(server.text("/data").await.contains("Cluster 4"));

    assert_refused(upload(&server, "", ""), 400, "at least one file").await;
    assert_refused(server.get("/data/uploads/none"), 404, "upload is gone").await;
    assert_refused(server.get("/data/rejects?name=.."), 404, "no rejected rows").await;
    assert_refused(server.post("/data/remove").form(&[("name", "sample")]), 400, "generated").await;
    let path = location(upload(&server, "scan.pdf", "%PDF-1.7")).await;
    assert!(server.text(&path).await.contains("it is a PDF"));
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci` in tests/web/browser"]
fn in_a_browser() {
    let home = Home::new();
    Server::start(&home).browse("data.test.js");
}
