//! Spans as a loopback collector receives them.

use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use serde_json::{Value, json};
use till_mock::Mock;

use super::{ENDPOINT, ask_agents, export, run};
use crate::runs::{ask_until_the_judge, eventually, kill, newest};
use crate::shop;
use crate::support::{json, stderr};

const WITH_CONTENT: (&str, &str) = ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true");

#[derive(Default)]
struct Received {
    is_down: bool,
    /// A request that holds this text is refused as too large.
    too_large: Option<String>,
    headers: HeaderMap,
    text: String,
    spans: Vec<Span>,
}

struct Collector {
    url: String,
    received: Arc<Mutex<Received>>,
    _runtime: tokio::runtime::Runtime,
}

impl Collector {
    fn start() -> Self {
        let received = Arc::<Mutex<Received>>::default();
        let shared = Arc::clone(&received);
        let take =
            move |headers, body: Bytes| async move { shared.lock().expect("no panic").take(headers, &body) };
        let routes = axum::Router::new().route("/v1/traces", axum::routing::post(take));
        let runtime = tokio::runtime::Runtime::new().expect("a runtime");
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("its address"));
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { url, received, _runtime: runtime }
    }

    fn received(&self) -> MutexGuard<'_, Received> {
        self.received.lock().expect("no panic")
    }

    /// The run of each root span, in the order of arrival.
    fn runs(&self) -> Vec<Value> {
        let received = self.received();
        let roots = received.spans.iter().filter(|span| span.parent_span_id.is_empty());
        roots.map(|span| attribute(span, "till.run.id")).collect()
    }
}

impl Received {
    fn take(&mut self, headers: HeaderMap, body: &[u8]) -> StatusCode {
        let text = String::from_utf8_lossy(body);
        if self.is_down {
            return StatusCode::SERVICE_UNAVAILABLE;
        }
        if self.too_large.as_ref().is_some_and(|mark| text.contains(mark)) {
            return StatusCode::PAYLOAD_TOO_LARGE;
        }
        let resources = ExportTraceServiceRequest::decode(body).expect("protobuf").resource_spans.into_iter();
        self.spans.extend(resources.flat_map(|resource| resource.scope_spans).flat_map(|scope| scope.spans));
        self.text.push_str(&text);
        self.headers = headers;
        StatusCode::OK
    }
}

fn attribute(span: &Span, key: &str) -> Value {
    let found = span.attributes.iter().find(|attribute| attribute.key == key);
    match found.and_then(|attribute| attribute.value.clone()?.value) {
        Some(any_value::Value::StringValue(text)) => text.into(),
        Some(any_value::Value::IntValue(number)) => number.into(),
        _ => Value::Null,
    }
}

/// Each span as `parent > name`, sorted.
fn tree(spans: &[Span]) -> Vec<String> {
    let parent = |span: &Span| spans.iter().find(|other| other.span_id == span.parent_span_id);
    let edge = |span: &Span| format!("{} > {}", parent(span).map_or("", |parent| &parent.name), span.name);
    let mut edges: Vec<_> = spans.iter().map(edge).collect();
    edges.sort();
    edges
}

#[test]
fn a_run_arrives_as_one_tree_with_its_tokens_and_none_of_its_words() {
    let (home, collector) = (shop::home(), Collector::start());
    let headers = ("OTEL_EXPORTER_OTLP_HEADERS", "x-project-name=my%20shop");

    let answer = ask_agents(&home, &[(ENDPOINT, &collector.url), headers]);

    let received = collector.received();
    let expected = [
        " > invoke_workflow ask",
        "invoke_agent Critic > chat claude-haiku-5-5",
        "invoke_agent DataAgent > chat claude-haiku-5-5",
        "invoke_agent DataAgent > chat claude-haiku-5-5",
        "invoke_agent DataAgent > execute_tool finish",
        "invoke_agent DataAgent > execute_tool query",
        "invoke_agent Judge > chat claude-haiku-5-5",
        "invoke_agent Planner > chat claude-haiku-5-5",
        "invoke_workflow ask > invoke_agent Critic",
        "invoke_workflow ask > invoke_agent DataAgent",
        "invoke_workflow ask > invoke_agent Judge",
        "invoke_workflow ask > invoke_agent Planner",
    ];
    assert_eq!(
        tree(&received.spans)
            .into_iter()
            .filter(|edge| !edge.contains("Retriever") && !edge.contains("glossary"))
            .collect::<Vec<_>>(),
        expected
    );
    assert!(
        received
            .spans
            .iter()
            .all(|span| span.status.is_none() && span.trace_id == received.spans[0].trace_id)
    );
    let total = |key| received.spans.iter().filter_map(|span| attribute(span, key).as_u64()).sum::<u64>();
    assert_eq!(total("gen_ai.usage.output_tokens"), answer["usage"]["output_tokens"]);
    assert!(total("gen_ai.usage.input_tokens") > total("gen_ai.usage.cache_creation.input_tokens"));
    assert_eq!(received.headers["x-project-name"], "my shop");
    assert_eq!(received.headers["content-type"], "application/x-protobuf");
    for words in ["revenue", "€100", "You are the"] {
        assert!(!received.text.contains(words), "{words} was sent");
    }
}

#[test]
fn content_is_sent_when_it_is_asked_for() {
    let (home, collector) = (shop::home(), Collector::start());

    ask_agents(&home, &[(ENDPOINT, &collector.url), WITH_CONTENT]);

    let received = collector.received();
    let of = |name: &str, key| attribute(received.spans.iter().find(|span| span.name == name).unwrap(), key);
    let asked: Value =
        serde_json::from_str(of("invoke_workflow ask", "gen_ai.input.messages").as_str().unwrap()).unwrap();
    assert_eq!(asked, json!([{ "role": "user", "parts": [{ "type": "text", "content": shop::QUESTION }] }]));
    assert!(of("execute_tool query", "gen_ai.tool.call.result").to_string().contains("€100.00"));
    assert!(received.text.contains("You are the Judge"));
}

#[test]
fn after_an_outage_each_run_arrives_once_and_a_prune_waits_for_that() {
    let (home, collector) = (shop::home(), Collector::start());
    let variables = [(ENDPOINT, collector.url.as_str())];
    let ask = || json(&run(&home, &variables, &["ask", "Revenue"]))["run_id"].take();
    let first = ask();
    export(&home, &variables);

    collector.received().is_down = true;
    let (second, third) = (ask(), ask());
    let failed = run(&home, &variables, &["runs", "export"]);
    let pruned = json(&run(&home, &variables, &["runs", "prune", "--keep", "0"]));
    collector.received().is_down = false;
    let fourth = ask();

    assert!(failed.status.code() == Some(1) && stderr(&failed).contains("503"), "{}", stderr(&failed));
    assert_eq!((&pruned["removed"], &pruned["not_exported"]), (&json!([first]), &json!([third, second])));
    eventually(|| (collector.runs().len() >= 4).then_some(()));
    export(&home, &variables);
    assert_eq!(collector.runs(), [first, second, third, fourth]);
}

#[test]
fn a_run_that_is_refused_does_not_block_the_rest() {
    let (home, collector) = (shop::home(), Collector::start());
    let [first, second, third] = [(); 3].map(|()| home.json(&["ask", "Revenue"])["run_id"].take());
    let variables = [(ENDPOINT, collector.url.as_str())];
    collector.received().too_large = second.as_str().map(str::to_owned);

    let output = run(&home, &variables, &["runs", "export"]);

    assert!(stderr(&output).contains(second.as_str().unwrap()), "{}", stderr(&output));
    assert_eq!(collector.runs(), [first, third]);
    collector.received().too_large = None;
    assert_eq!(json(&run(&home, &variables, &["runs", "export", "--all"]))["sent"][0]["runs"], 3);
}

#[test]
fn a_resumed_run_carries_on_in_its_trace_and_counts_each_call_once() {
    let (home, collector) = (shop::home(), Collector::start());
    let (child, _slow) = ask_until_the_judge(&home);
    kill(child);
    let (id, mock) = (newest(&home, "interrupted").unwrap(), Mock::start(shop::agents));
    assert!(
        home.command()
            .envs(mock.environment())
            .args(["runs", "resume", &id])
            .output()
            .unwrap()
            .status
            .success()
    );

    export(&home, &[(ENDPOINT, &collector.url)]);

    let mut spans = collector.received().spans.clone();
    spans.sort_by(|a, b| a.span_id.cmp(&b.span_id));
    spans.dedup();
    let count = |key| spans.iter().filter(|span| !attribute(span, key).is_null()).count();
    assert_eq!(count("gen_ai.usage.output_tokens"), 5);
    assert_eq!(count("error.type"), 3, "the run, the Judge and its call were interrupted");
    assert_eq!(count("till.outcome"), 1);
}

#[test]
fn the_server_follows_runs_of_any_process() {
    let (home, collector) = (shop::home(), Collector::start());
    let mut serve = home.command();
    let server = serve
        .env(ENDPOINT, &collector.url)
        .args(["serve", "--port", "0"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();

    let id = home.json(&["ask", "Revenue"])["run_id"].take();

    eventually(|| (!collector.runs().is_empty()).then_some(()));
    kill(server);
    assert_eq!(collector.runs(), [id]);
}
