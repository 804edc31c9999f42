//! Reads each search service's reply. "No results" and "no search" must never be mistaken for each other.

use dom_query::Document;
use reqwest::StatusCode;
use serde_json::Value;
use url::Url;

use crate::text::shorten;

#[derive(Debug, Clone)]
pub(crate) struct Hit {
    pub title: String,
    pub url: String,
    pub snippet: String,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub reason: String,
    /// Whether asking again in this run is pointless, as with a bad key or a spent plan.
    pub lasts: bool,
}

impl Failure {
    pub fn passing(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), lasts: false }
    }

    fn lasting(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), lasts: true }
    }

    fn of_status(status: StatusCode, detail: &str) -> Self {
        let reason = format!("it answered {} {}", status.as_u16(), shorten(detail, 160));
        Self { reason: reason.trim_end().to_owned(), lasts: matches!(status.as_u16(), 401..=404 | 432 | 433) }
    }
}

fn hit(title: &str, url: &str, snippet: &str) -> Option<Hit> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(Hit { title: shorten(title, 160), url: url.into(), snippet: shorten(snippet, 240) })
}

fn hits_in(results: &Value) -> Option<Vec<Hit>> {
    let read = |result: &Value| {
        let [title, url, content] =
            ["title", "url", "content"].map(|key| result[key].as_str().unwrap_or_default());
        hit(title, url, content)
    };
    Some(results.as_array()?.iter().filter_map(read).collect())
}

pub(super) fn from_tavily(status: StatusCode, body: &str) -> Result<Vec<Hit>, Failure> {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let error = reply["detail"]["error"].as_str().or(reply["error"]["message"].as_str());
    let hits = hits_in(&reply["results"]).filter(|_| status.is_success());
    hits.ok_or_else(|| Failure::of_status(status, error.unwrap_or(body)))
}

pub(super) fn from_searxng(status: StatusCode, body: &str) -> Result<Vec<Hit>, Failure> {
    if status == StatusCode::FORBIDDEN {
        return Err(Failure::lasting("it refuses JSON; add `json` to search.formats in its settings"));
    }
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let hits = hits_in(&reply["results"]).filter(|_| status.is_success());
    let hits = hits.ok_or_else(|| Failure::of_status(status, body))?;
    let failed = &reply["unresponsive_engines"];
    if hits.is_empty() && failed.as_array().is_some_and(|engines| !engines.is_empty()) {
        return Err(Failure::passing(format!("its engines failed: {}", shorten(&failed.to_string(), 160))));
    }
    Ok(hits)
}

pub(super) fn from_duckduckgo(status: StatusCode, body: &str) -> Result<Vec<Hit>, Failure> {
    let page = Document::from(body);
    let results = page.select("#links > .web-result:not(.result--ad)");
    let hits: Vec<_> = (results.iter())
        .filter_map(|result| {
            let link = result.select("h2 a");
            hit(&link.text(), &unwrap_link(&link.attr("href")?), &result.select(".result__snippet").text())
        })
        .collect();
    // The page echoes the query, so the signs of a challenge count only where there are no hits.
    if !hits.is_empty() {
        Ok(hits)
    } else if status == StatusCode::ACCEPTED
        || page.select("#challenge-form, [class*=anomaly-modal]").exists()
    {
        Err(Failure::lasting("it asks for proof of a human; wait, or use another service"))
    } else if status.is_success() && page.select("#links, .no-results").exists() {
        Ok(hits)
    } else {
        Err(Failure::of_status(status, "with a page that is not a list of results"))
    }
}

/// The target of a `//duckduckgo.com/l/?uddg=..` link; any other link as it is.
fn unwrap_link(href: &str) -> String {
    let query = href.split_once("/l/?").map(|(_, query)| query).unwrap_or_default();
    let target = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "uddg");
    target.map_or_else(|| href.to_owned(), |(_, url)| url.into_owned())
}

pub(super) fn from_anthropic(blocks: &[Value]) -> Result<Vec<Hit>, Failure> {
    let results = blocks.iter().filter(|block| block["type"] == "web_search_tool_result");
    let (lists, errors): (Vec<_>, Vec<_>) =
        results.map(|block| &block["content"]).partition(|c| c.is_array());
    match errors.first() {
        _ if !lists.is_empty() => Ok(lists.into_iter().filter_map(hits_in).flatten().collect()),
        Some(error) => {
            Err(Failure::passing(shorten(error["error_code"].as_str().unwrap_or("it failed"), 80)))
        }
        None => Err(Failure::passing("the model did not search")),
    }
}
