//! The search services and the fetcher, each against a loopback stand-in. The guard's other addresses are
//! only ever given to a function that makes no connection.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, Redirect};
use axum::routing::{any, get, post};
use serde_json::json;
use till_agent::providers::{ApiKey, PriceTable, ProviderSettings, Providers};
use till_agent::{Reply, Request};
use till_mock::{Mock, Turn};
use till_research::{FetchGuard, Mode, Outcome, Report, Research, SearchEngine, Web};

use crate::support::*;

const GREEK: &str = "Το κατάστημα στέλνει τις παραγγελίες κάθε πρωί.";
const KEY: &str = "tvly-test-0123456789abcdef";

async fn answering(status: u16, body: impl ToString) -> String {
    serve(Router::new().fallback(any((StatusCode::from_u16(status).expect("a status"), body.to_string()))))
        .await
}

fn engine(service: &str, url: &str) -> SearchEngine {
    let engine = match service {
        "tavily" => SearchEngine::tavily(ApiKey::new(KEY), Some(url)),
        "searxng" => SearchEngine::searxng(url),
        _ => SearchEngine::duckduckgo(Some(url)),
    };
    engine.expect("an address")
}

async fn report_from(engines: Vec<SearchEngine>) -> Report {
    run(&on_web(engines, scripted(honest)), "returns", Mode::Basic).await.0
}

#[tokio::test]
async fn tavily_and_duckduckgo_lead_to_pages() {
    let page = format!("{}/returns", serve(pages()).await);
    let hits = json!({ "results": [{ "title": "Returns", "url": page, "content": null }] });
    let tavily = post(move |headers: HeaderMap, body: String| async move {
        let is_right =
            headers["authorization"] == format!("Bearer {KEY}") && body.contains(r#""query":"returns""#);
        if is_right { Ok(hits.to_string()) } else { Err(StatusCode::BAD_REQUEST) }
    });
    let wrapped = page.replace(':', "%3A").replace('/', "%2F");
    let listing = format!(
        "<div id=links><div class='web-result result--ad'><h2><a href='{page}-advert'>Ad</a></h2></div>\
         <div class=web-result><h2><a href='//duckduckgo.com/l/?uddg={wrapped}&amp;rut=1'>anomaly-modal</a></h2></div></div>"
    );
    let url = serve(Router::new().route("/search", tavily).route("/html/", post(Html(listing)))).await;
    for service in ["tavily", "duckduckgo"] {
        let report = report_from(vec![engine(service, &url)]).await;
        assert_eq!(
            report.sources.first().map(|source| &source.address),
            Some(&page),
            "{service}: {report:?}"
        );
    }
}

#[tokio::test]
async fn found_nothing_is_told_apart_from_search_failed() {
    let failed = Outcome::SearchFailed;
    for (service, status, body, outcome, words) in [
        ("tavily", 200, r#"{"results":[]}"#, Outcome::NothingFound, "found nothing"),
        (
            "searxng",
            200,
            r#"{"results":[],"unresponsive_engines":[]}"#,
            Outcome::NothingFound,
            "found nothing",
        ),
        (
            "duckduckgo",
            200,
            "<div id=links><div class=no-results></div></div>",
            Outcome::NothingFound,
            "found nothing",
        ),
        ("tavily", 432, r#"{"detail":{"error":"plan used up"}}"#, failed, "432 plan used up"),
        (
            "tavily",
            401,
            r#"{"detail":{"error":"tvly-test-0123456789abcdef is bad"}}"#,
            failed,
            "[redacted] is bad",
        ),
        ("tavily", 200, r#"{"error":{"message":"slow down"}}"#, failed, "slow down"),
        ("searxng", 403, "Forbidden", failed, "search.formats"),
        ("searxng", 503, "<h1>Down</h1>", failed, "503"),
        (
            "searxng",
            200,
            r#"{"results":[],"unresponsive_engines":[["bing","timeout"]]}"#,
            failed,
            "engines failed",
        ),
        ("duckduckgo", 202, "<form id=challenge-form></form>", failed, "proof of a human"),
        ("duckduckgo", 200, "<p>Redesigned</p>", failed, "not a list of results"),
    ] {
        let report = report_from(vec![engine(service, &answering(status, body).await)]).await;
        assert_eq!((report.outcome, report.markdown.as_str()), (outcome, ""), "{service} {status} {body}");
        assert!(report.message.as_ref().unwrap().contains(words), "{:?}", report.message);
    }
}

#[tokio::test]
async fn a_spent_service_is_asked_once_and_the_next_takes_over() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let spent = post(move || async move {
        counter.fetch_add(1, Ordering::SeqCst);
        StatusCode::from_u16(432).unwrap()
    });
    let (spent, (working, _)) =
        (serve(Router::new().route("/search", spent)).await, searxng_for(pages()).await);
    let research = on_web(vec![engine("tavily", &spent), engine("searxng", &working)], scripted(honest));
    let (report, _) = run(&research, TOPIC, Mode::PlanReflect).await;
    assert_eq!((report.sources.len(), report.message, calls.load(Ordering::SeqCst)), (4, None, 1));
}

#[tokio::test]
async fn anthropics_own_search_gives_addresses_or_an_error() {
    let page = format!("{}/returns", serve(pages()).await);
    let hits =
        json!([{ "type": "web_search_result", "url": page, "title": "Returns", "encrypted_content": "x" }]);
    let error = json!({ "type": "web_search_tool_result_error", "error_code": "unavailable" });
    for (content, outcome) in
        [(hits, Outcome::Reported), (json!([]), Outcome::NothingFound), (error, Outcome::SearchFailed)]
    {
        let mock = Mock::start(move |_| {
            Turn::text("See https://made.up/page")
                .and_block(json!({ "type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {} }))
                .and_block(json!({ "type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": content }))
        });
        let settings = ProviderSettings::from_lookup(|name| mock.variable(name)).unwrap();
        let model = Providers::new(settings, PriceTable::embedded())
            .model(&"anthropic:claude-haiku-5-5".parse().unwrap());
        let report = report_from(vec![SearchEngine::anthropic(model.unwrap())]).await;
        assert_eq!((report.outcome, mock.rejections()), (outcome, Vec::new()), "{:?}", report.message);
        assert_eq!(mock.requests()[0].body["tools"][0]["type"], "web_search_20250305");
    }
}

#[test]
fn the_guard_as_a_function_of_the_address() {
    let is_open =
        |guard: &FetchGuard, address: &str| guard.check("host.test", address.parse().unwrap()).is_ok();
    let closed = "127.0.0.1 127.255.0.9 0.0.0.0 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1 100.64.0.1 \
                  198.18.0.1 224.0.0.1 255.255.255.255 ::1 :: fe80::1 fc00::1 fd12::1 fec0::1 ff02::1 ::ffff:127.0.0.1 \
                  ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: 2001::1 2001:db8::1";
    for address in closed.split_whitespace() {
        assert!(!is_open(&FetchGuard::default(), address), "{address}");
    }
    for address in "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.128.0.0 2a00::1 ::ffff:11.0.0.0 64:ff9b::11.0.0.0".split(' ') {
        assert!(is_open(&FetchGuard::default(), address), "{address}");
    }
    let guard = FetchGuard::allowing(["10.1.0.0/16", "::1", "wiki.test", ""]).unwrap();
    assert_eq!(
        ["10.1.200.3", "10.2.0.1", "::1", "127.0.0.1"].map(|address| is_open(&guard, address)),
        [true, false, true, false]
    );
    assert!(guard.check("WIKI.test", "10.9.9.9".parse().unwrap()).is_ok());
    assert!(
        ["10.0.0.0/33", "http://wiki.test", "wiki.test:80"]
            .iter()
            .all(|entry| FetchGuard::allowing([entry]).is_err())
    );
}

/// What `fetch_page` gives for `url`.
async fn fetched(url: String, guard: FetchGuard, timeout: Duration) -> String {
    let script = move |request: &Request| match request.turn() {
        0 if !request.tools.is_empty() => Reply::call("fetch_page", json!({ "url": url })),
        _ => Reply::json(json!({ "claims": [] })),
    };
    let web = Web::new(vec![engine("searxng", &answering(200, r#"{"results":[]}"#).await)], guard)
        .expect("a client");
    let research =
        Research::new(Some(web.page_timeout(timeout).into()), Some(scripted(script))).expect("a setup");
    outputs(&run(&research, "returns", Mode::Basic).await.1, "fetch_page").concat()
}

const PATIENT: Duration = Duration::from_secs(60);

#[tokio::test]
async fn loopback_is_refused_directly_after_dns_and_on_a_redirect() {
    let visits = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&visits);
    let private = serve(
        Router::new()
            .fallback(move || async move { format!("Visit {}", counter.fetch_add(1, Ordering::SeqCst)) }),
    )
    .await;
    let by_name = |url: &str| url.replace("127.0.0.1", "localhost");
    let hop = serve(Router::new().fallback(get(Redirect::temporary(&private)))).await;
    let only_the_name = FetchGuard::allowing(["localhost"]).unwrap();

    for (url, guard) in [
        (private.clone(), FetchGuard::default()),
        (private.replace("127.0.0.1", "0x7f.1"), FetchGuard::default()),
        (by_name(&private), FetchGuard::default()),
        (by_name(&hop), only_the_name.clone()),
    ] {
        let output = fetched(url, guard, PATIENT).await;
        assert!(output.contains("is a loopback address, which is refused"), "{output}");
    }
    assert_eq!(visits.load(Ordering::SeqCst), 0);
    assert!(fetched(by_name(&private), only_the_name, PATIENT).await.contains("[1] Visit 0"));
    assert!(fetched(hop, loopback(), PATIENT).await.contains(&format!("({private}/):\n[1] Visit 1")));
}

#[tokio::test]
async fn fetching_is_limited_and_gives_only_the_article() {
    let router = pages()
        .route("/loop", get(Redirect::temporary("/loop")))
        .route("/large", get("word ".repeat(500_000)))
        .route("/slow", get(std::future::pending::<()>))
        .route("/deep", get(Html("<div>".repeat(5_000))))
        .route("/pdf", get(([("content-type", "application/pdf")], "%PDF")))
        .route(
            "/greek",
            get(([("content-type", "text/html")], encoding_rs::ISO_8859_7.encode(GREEK).0.into_owned())),
        )
        .route("/latin", get(([("content-type", "text/plain; charset=iso-8859-1")], &b"Caf\xe9 \xa35"[..])));
    let site = serve(router).await;
    for (path, words) in [
        ("loop", "redirects more than 5 times"),
        ("large", "larger than 2 MB"),
        ("deep", "nested too deeply"),
        ("pdf", "application/pdf, not HTML or text"),
        ("missing", "404"),
        ("greek", GREEK),
        ("latin", "[1] Café £5"),
    ] {
        let output = fetched(format!("{site}/{path}"), loopback(), PATIENT).await;
        assert!(output.contains(words), "{path}: {output}");
    }
    assert!(
        fetched(format!("{site}/slow"), loopback(), Duration::from_millis(50)).await.contains("took longer")
    );
    assert!(
        fetched("data:text/plain,hello".to_owned(), loopback(), PATIENT)
            .await
            .contains("only http and https")
    );
    let article = fetched(format!("{site}/returns"), loopback(), PATIENT).await;
    assert!(
        article.contains(FACTS[0].1) && !article.contains("99%") && !article.contains("Home"),
        "{article}"
    );
}

#[tokio::test]
async fn pages_that_cannot_be_read_are_a_failure_and_not_an_empty_search() {
    let (search, _) = searxng_for(Router::new()).await;
    let report = report_from(vec![engine("searxng", &search)]).await;
    assert_eq!(report.outcome, Outcome::SearchFailed);
    assert!(report.message.unwrap().contains("no page could be read: the server answered 404"));
}
