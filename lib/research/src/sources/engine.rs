//! The search services: one request each, and what each one's failures mean.

use std::sync::Arc;
use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use reqwest::{Client, RequestBuilder, Response, StatusCode, redirect};
use serde_json::{Value, json};
use till_agent::providers::{ApiKey, http_client_builder, web_search_tool};
use till_agent::{Message, Model, Request, Span, StopReason};
use url::Url;

use super::fetch::{limited_body, no_client, root_cause};
use super::hits::{self, Failure, Hit};
use crate::ResearchError;
use crate::text::shorten;

const TIMEOUT: Duration = Duration::from_secs(25);
const USUAL_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const MOST_PAUSED_TURNS: usize = 3;

/// A service that turns a query into addresses. Its snippets are never cited: pages are fetched.
#[derive(Clone)]
pub struct SearchEngine(Service);

#[derive(Clone)]
enum Service {
    Tavily(Endpoint, ApiKey),
    Searxng(Endpoint),
    DuckDuckGo(Endpoint),
    Anthropic(Arc<dyn Model>),
}

#[derive(Clone)]
struct Endpoint {
    client: Client,
    url: Url,
}

impl SearchEngine {
    /// Tavily, at its own address unless `base` gives another.
    pub fn tavily(key: ApiKey, base: Option<&str>) -> Result<Self, ResearchError> {
        let endpoint = Endpoint::new("Tavily", base.unwrap_or("https://api.tavily.com"), "search")?;
        Ok(Self(Service::Tavily(endpoint, key)))
    }

    /// The SearXNG server at `base`.
    pub fn searxng(base: &str) -> Result<Self, ResearchError> {
        Ok(Self(Service::Searxng(Endpoint::new("SearXNG", base, "search")?)))
    }

    /// DuckDuckGo's unofficial HTML page, at its own address unless `base` gives another.
    pub fn duckduckgo(base: Option<&str>) -> Result<Self, ResearchError> {
        let base = base.unwrap_or("https://html.duckduckgo.com");
        Ok(Self(Service::DuckDuckGo(Endpoint::new("DuckDuckGo", base, "html/")?)))
    }

    /// Anthropic's own web search, through one of its models. Its cost counts against the run's budget.
    pub fn anthropic(model: Arc<dyn Model>) -> Self {
        Self(Service::Anthropic(model))
    }

    pub(super) fn name(&self) -> &'static str {
        match self.0 {
            Service::Tavily(..) => "Tavily",
            Service::Searxng(_) => "SearXNG",
            Service::DuckDuckGo(_) => "DuckDuckGo",
            Service::Anthropic(_) => "Anthropic web search",
        }
    }

    pub(super) fn key(&self) -> Option<&ApiKey> {
        if let Service::Tavily(_, key) = &self.0 { Some(key) } else { None }
    }

    pub(super) async fn search(&self, span: &Span, query: &str, limit: usize) -> Result<Vec<Hit>, Failure> {
        match &self.0 {
            Service::Tavily(Endpoint { client, url }, key) => {
                let body = json!({ "query": shorten(query, 400), "max_results": limit });
                let (status, body) =
                    send(|| client.post(url.clone()).bearer_auth(key.expose()).json(&body)).await?;
                hits::from_tavily(status, &key.redact(&body))
            }
            Service::Searxng(Endpoint { client, url }) => {
                let (status, body) =
                    send(|| client.get(url.clone()).query(&[("q", query), ("format", "json")])).await?;
                hits::from_searxng(status, &body)
            }
            Service::DuckDuckGo(Endpoint { client, url }) => {
                let (status, body) = send(|| client.post(url.clone()).form(&[("q", query)])).await?;
                hits::from_duckduckgo(status, &body)
            }
            Service::Anthropic(model) => search_through(&**model, span, query).await,
        }
    }
}

impl Endpoint {
    fn new(service: &str, base: &str, path: &str) -> Result<Self, ResearchError> {
        let url = Url::parse(&format!("{}/{path}", base.trim().trim_end_matches('/'))).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
            ResearchError::Setting(format!("The address of {service} must start with http:// or https://."))
        })?;
        let builder = http_client_builder().timeout(TIMEOUT).redirect(redirect::Policy::none());
        let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let client = if is_local { builder.no_proxy() } else { builder }.build().map_err(no_client)?;
        Ok(Self { client, url })
    }
}

/// Sends a request, and once more after a rate limit or a server's fault that promises to be brief.
async fn send(request: impl Fn() -> RequestBuilder) -> Result<(StatusCode, String), Failure> {
    let attempt = || async {
        match request().send().await {
            Ok(response) if brief_pause(&response).is_some() => Err(response),
            sent => Ok(sent),
        }
    };
    let retried = attempt
        .retry(ConstantBuilder::new().with_max_times(1))
        .sleep(tokio::time::sleep)
        .adjust(|response, next| next.and(brief_pause(response)));
    let response = retried.await.unwrap_or_else(Ok).map_err(|error| Failure::passing(root_cause(error)))?;
    let status = response.status();
    let body = limited_body(response).await.map_err(Failure::passing)?;
    Ok((status, String::from_utf8_lossy(&body).into_owned()))
}

/// How long to wait before trying again, if the response is a fault that will soon pass.
fn brief_pause(response: &Response) -> Option<Duration> {
    let pause = match response.headers().get("retry-after") {
        Some(seconds) => Duration::from_secs(seconds.to_str().ok()?.parse().ok()?),
        None => USUAL_PAUSE,
    };
    let may_pass = response.status() == StatusCode::TOO_MANY_REQUESTS || response.status().is_server_error();
    (may_pass && pause <= LONGEST_PAUSE).then_some(pause)
}

/// Only the result blocks are used. What the model writes about them is thrown away.
async fn search_through(model: &dyn Model, span: &Span, query: &str) -> Result<Vec<Hit>, Failure> {
    let mut request = Request::new(include_str!("../../prompts/server_search.txt"), query);
    request.server_tools.push(web_search_tool(1));
    let mut blocks: Vec<Value> = Vec::new();
    for _ in 0..MOST_PAUSED_TURNS {
        let reply = span.call_model(model, &request).await.map_err(Failure::passing)?;
        blocks.extend(reply.message.raw.iter().filter_map(Value::as_array).flatten().cloned());
        if reply.stop != StopReason::PauseTurn {
            break;
        }
        request.messages.push(Message::Assistant(reply.message));
    }
    hits::from_anthropic(&blocks)
}
