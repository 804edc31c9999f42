//! A loopback search service with its pages, and a script for every role.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::Query;
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};
use till_agent::{Event, EventKind, Message, Reply, Request, ScriptedModel};
use till_research::{Assignment, FetchGuard, Mode, Models, Report, Research, SearchEngine, Web};

pub const TOPIC: &str = "Returns, delivery and packaging";
/// Each page's name, and the sentence in it that is worth citing.
pub const FACTS: [(&str, &str); 4] = [
    ("returns", "Returns fell 4% after the shop added size guides."),
    ("delivery", "Free delivery raised order value by 13%."),
    ("packaging", "Paper packaging cost 8% more per parcel."),
    ("refunds", "Refunds took 6 days on average."),
];

/// Serves `router` on a free loopback port until the test ends, and gives its address.
pub async fn serve(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.expect("a free port");
    let url = format!("http://{}", listener.local_addr().expect("an address"));
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

pub fn pages() -> Router {
    FACTS.into_iter().fold(Router::new(), |router, (name, fact)| {
        let page = format!(
            "<html><head><title>All about {name}</title><script>var hidden = '99%';</script></head><body>\
             <nav><a href='/'>Home</a></nav><article><p>{fact} The shop kept records throughout the year.</p>\
             <p>Nothing else changed at the time, as far as the owner could tell from the books.</p></article></body></html>"
        );
        router.route(&format!("/{name}"), get(Html(page)))
    })
}

/// A SearXNG that lists the pages which a query names. Gives its address and that of the pages.
pub async fn searxng_for(pages: Router) -> (String, String) {
    let site = serve(pages).await;
    let base = site.clone();
    let search = move |Query(query): Query<HashMap<String, String>>| async move {
        let named = FACTS.iter().filter(|(name, _)| query["q"].to_lowercase().contains(name));
        let results: Value = named
            .map(|(name, _)| json!({ "title": name, "url": format!("{base}/{name}"), "content": "Up 77%" }))
            .collect();
        axum::Json(json!({ "results": results, "unresponsive_engines": [] }))
    };
    (serve(Router::new().route("/search", get(search))).await, site)
}

pub fn loopback() -> FetchGuard {
    FetchGuard::allowing(["127.0.0.1"]).expect("an address")
}

pub fn on_web(engines: Vec<SearchEngine>, models: Models) -> Research {
    Research::new(Some(Web::new(engines, loopback()).expect("a client").into()), Some(models))
        .expect("a setup")
}

/// Research over the loopback pages, and their address.
pub async fn research_with(models: Models) -> (Research, String) {
    let (search, site) = searxng_for(pages()).await;
    (on_web(vec![SearchEngine::searxng(&search).expect("an address")], models), site)
}

pub fn scripted(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Models {
    Models::new(Arc::new(ScriptedModel::from_fn(script)))
}

pub async fn run(research: &Research, topic: &str, mode: Mode) -> (Report, Vec<Event>) {
    run_assignment(research, Assignment::new(topic, mode).expect("a topic")).await
}

pub async fn run_assignment(research: &Research, assignment: Assignment) -> (Report, Vec<Event>) {
    let (sender, events) = std::sync::mpsc::channel();
    let running =
        research.start(assignment, |run| run.on_event(move |event| drop(sender.send(event.clone()))));
    (running.expect("a run").report().await, events.try_iter().collect())
}

/// Whether the request asks for JSON with this field, which tells the roles apart.
pub fn wants(request: &Request, field: &str) -> bool {
    request.output_schema.as_ref().is_some_and(|schema| schema["properties"].get(field).is_some())
}

pub fn task(request: &Request) -> &str {
    match request.messages.first() {
        Some(Message::User { text }) => text,
        _ => "",
    }
}

/// A claim for each known fact among the numbered lines of `text`, with the line's number.
fn facts_in(text: &str) -> Vec<(usize, &'static str)> {
    let fact = |line: &str| {
        let number = line.strip_prefix('[')?.split_once(']')?.0.parse().ok()?;
        Some((number, FACTS.iter().find(|(_, fact)| line.contains(fact))?.1))
    };
    text.lines().filter_map(fact).collect()
}

fn claims_in(text: &str) -> Value {
    json!({ "claims": facts_in(text).iter().map(|(number, fact)| json!({ "passage": number, "claim": fact })).collect::<Value>() })
}

/// Plays every role without a mistake.
pub fn honest(request: &Request) -> Reply {
    let question = task(request).lines().find_map(|line| line.strip_prefix("Question: ")).unwrap_or_default();
    let steps = |names: &[&str]| json!({ "steps": names.iter().map(|name| json!({ "question": format!("What about {name}?") })).collect::<Value>() });
    let whole = steps(&["returns", "delivery", "packaging"]);
    let last = request.tool_results().first().map_or("", |result| result.content.as_str());
    if wants(request, "plans") {
        Reply::json(
            json!({ "plans": [steps(&["returns", "staff", "rent"]), whole, steps(&["returns", "delivery", "rent"])] }),
        )
    } else if wants(request, "steps") {
        Reply::json(whole)
    } else if wants(request, "queries") {
        Reply::json(json!({ "queries": [question] }))
    } else if wants(request, "claims") {
        Reply::json(claims_in(task(request)))
    } else if wants(request, "summary") {
        let statements: Value = facts_in(task(request))
            .iter()
            .map(|(number, fact)| json!({ "findings": [number], "text": fact }))
            .collect();
        Reply::json(json!({ "summary": statements, "perspectives": [], "conclusions": [statements[0]] }))
    } else if wants(request, "notes") {
        Reply::json(
            json!({ "notes": ["Nothing on refunds, which are 30% of it."], "follow_up": "How long do refunds take?" }),
        )
    } else if request.turn() == 0 {
        Reply::call("web_search", json!({ "query": question }))
    } else if let Some(url) = last.split_whitespace().find(|word| word.starts_with("http://")) {
        Reply::call("fetch_page", json!({ "url": url }))
    } else if !facts_in(last).is_empty() {
        Reply::call("save_to_report", claims_in(last))
    } else {
        Reply::text("Done")
    }
}

/// The summaries of the stages of this name.
pub fn stages<'a>(events: &'a [Event], wanted: &str) -> Vec<&'a str> {
    let summary = |event: &'a Event| match &event.kind {
        EventKind::Stage { name, summary, .. } if name == wanted => Some(summary.as_str()),
        _ => None,
    };
    events.iter().filter_map(summary).collect()
}

/// What each call of this tool gave.
pub fn outputs<'a>(events: &'a [Event], tool: &str) -> Vec<&'a str> {
    let output = |event: &'a Event| match &event.kind {
        EventKind::ToolFinished { record, .. } if record.call.name == tool => {
            Some(record.output.content.as_str())
        }
        _ => None,
    };
    events.iter().filter_map(output).collect()
}

pub fn headings(report: &Report) -> Vec<&str> {
    report.markdown.lines().filter_map(|line| line.strip_prefix("## ")).collect()
}
