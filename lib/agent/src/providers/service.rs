//! One provider's server: its address and key, and one HTTP exchange with it.

use std::fmt;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Mutex;
use std::time::Duration;

use eventsource_stream::{EventStreamError, Eventsource};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Response, Url, redirect};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::client::Decoder;
use super::fault::{Fault, LONGEST_WAIT, header, root_cause};
use super::{ApiKey, Provider, ProviderSettings, SetupError, http_client_builder};
use crate::util::{excerpt, lock, one_line};
use crate::{ModelError, ModelErrorKind as Kind, OnDelta};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection is reused only if its body was read to the end, which is worth a short wait.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(50);
const MAX_REPLY_BYTES: usize = 64 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
const EXCERPT_CHARS: usize = 400;

pub(super) struct Service {
    provider: Provider,
    http: reqwest::Client,
    url: Url,
    key: Option<ApiKey>,
    idle_timeout: Duration,
    pub(super) call_timeout: Duration,
    pub(super) retries: usize,
    pub(super) first_backoff: Duration,
    pause: Mutex<Option<Pause>>,
}

/// A time in which no agent may call the service, and the fault that caused it.
#[derive(Clone)]
pub(super) struct Pause {
    pub(super) until: Instant,
    pub(super) cause: Fault,
}

impl Service {
    pub(super) fn new(provider: Provider, settings: &ProviderSettings) -> Result<Self, SetupError> {
        let url = endpoint(provider, settings.base_url(provider)?);
        let key = settings.key(provider).cloned();
        if key.is_none() && provider != Provider::Ollama && is_default(provider, &url) {
            return Err(SetupError::MissingKey(provider));
        }
        let mut http = http_client_builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect::Policy::none())
            .default_headers(headers(provider, settings)?);
        let local = is_loopback(&url);
        if local {
            http = http.no_proxy();
        }
        if local && url.scheme() == "http" {
            // Loading the system's certificates takes time, and fails where there are none.
            http = http.tls_certs_only([]);
        }
        let (idle, call) = if local || provider == Provider::Ollama { (15, 30) } else { (5, 10) };
        Ok(Self {
            provider,
            http: http.build().map_err(|error| SetupError::Http(root_cause(&error)))?,
            url,
            key,
            idle_timeout: settings.idle_timeout.unwrap_or(Duration::from_mins(idle)),
            call_timeout: settings.call_timeout.unwrap_or(Duration::from_mins(call)).min(LONGEST_WAIT),
            retries: settings.retries,
            first_backoff: settings.first_backoff.min(LONGEST_WAIT),
            pause: Mutex::default(),
        })
    }

    /// Whether this is the provider's own server, and not one that imitates it.
    pub(super) fn is_default(&self) -> bool {
        is_default(self.provider, &self.url)
    }

    pub(super) fn key(&self) -> Option<&ApiKey> {
        self.key.as_ref()
    }

    pub(super) fn pause(&self) -> Option<Pause> {
        lock(&self.pause).clone().filter(|pause| pause.until > Instant::now())
    }

    pub(super) fn pause_for(&self, wait: Duration, cause: &Fault) {
        let (mut slot, until) = (lock(&self.pause), Instant::now() + wait);
        if slot.as_ref().is_none_or(|pause| pause.until < until) {
            *slot = Some(Pause { until, cause: cause.clone() });
        }
    }

    /// Sends one request and feeds its reply to `decoder`. Dropping the future closes the connection.
    pub(super) async fn exchange(
        &self,
        body: &Value,
        decoder: &mut impl Decoder,
        on_delta: OnDelta<'_>,
    ) -> Result<(), Fault> {
        let sent = self.http.post(self.url.clone()).json(body).send();
        let response = self.unless_silent(sent).await?.map_err(Fault::transport)?;
        let id = ["request-id", "x-request-id"].into_iter().find_map(|name| header(response.headers(), name));
        let id = id.map(str::to_owned);
        let read = self.read(response, decoder, on_delta).await;
        read.map_err(|fault| Fault { request_id: id.or(fault.request_id), ..fault })
    }

    async fn read(
        &self,
        response: Response,
        decoder: &mut impl Decoder,
        on_delta: OnDelta<'_>,
    ) -> Result<(), Fault> {
        let status = response.status();
        if !status.is_success() {
            let headers = response.headers().clone();
            let body = self.text(response, MAX_ERROR_BYTES).await.unwrap_or_default();
            return Err(Fault::from_status(status.as_u16(), &headers, &body));
        }
        let kind = header(response.headers(), "content-type").unwrap_or_default();
        if !kind.contains("json") && !kind.contains("html") {
            return self.read_events(response, decoder, on_delta).await;
        }
        // Some gateways answer in one piece although they were asked to stream.
        let body = self.text(response, MAX_REPLY_BYTES).await?;
        match serde_json::from_str(&body) {
            Ok(reply) => decoder.whole(&reply, on_delta),
            Err(_) => Err(Fault::lasting(Kind::Protocol, "sent something other than a model's reply", body)),
        }
    }

    async fn read_events(
        &self,
        response: Response,
        decoder: &mut impl Decoder,
        on_delta: OnDelta<'_>,
    ) -> Result<(), Fault> {
        // eventsource-stream panics if a stream starts with a byte order mark, so ours start with a blank line.
        let blank_line = stream::iter([Ok(b"\n".to_vec())]);
        let mut events = pin!(blank_line.chain(self.chunks(response, MAX_REPLY_BYTES)).eventsource());
        while let Some(event) = events.next().await {
            let data = match event {
                Ok(event) => event.data,
                Err(_) if decoder.has_stop_reason() => return Ok(()),
                Err(EventStreamError::Transport(fault)) => return Err(fault),
                Err(_) => return Err(Fault::passing(Kind::Protocol, "sent a malformed event stream", "")),
            };
            let last = match serde_json::from_str(&data) {
                Ok(event) => decoder.event(&event, on_delta)?,
                // Skipping it could drop a piece of the reply unnoticed.
                Err(_) if data.starts_with('{') => {
                    return Err(Fault::passing(Kind::Protocol, "sent broken JSON", data));
                }
                Err(_) => data.trim() == "[DONE]",
            };
            if last {
                let _ = timeout(DRAIN_TIMEOUT, events.next()).await;
                break;
            }
        }
        Ok(())
    }

    async fn text(&self, response: Response, limit: usize) -> Result<String, Fault> {
        let bytes: Vec<u8> = self.chunks(response, limit).try_concat().await?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The body as it arrives. Any bytes, a ping or a comment too, show that the server is alive.
    fn chunks(&self, response: Response, limit: usize) -> impl Stream<Item = Result<Vec<u8>, Fault>> {
        stream::try_unfold((response, 0), move |(mut response, read): (Response, usize)| async move {
            let Some(chunk) = self.unless_silent(response.chunk()).await?.map_err(Fault::transport)? else {
                return Ok(None);
            };
            if read + chunk.len() > limit {
                return Err(Fault::lasting(Kind::Protocol, format!("sent over {limit} bytes"), ""));
            }
            let bytes = chunk.strip_prefix("\u{feff}".as_bytes()).filter(|_| read == 0).unwrap_or(&chunk);
            Ok(Some((bytes.to_vec(), (response, read + chunk.len()))))
        })
    }

    async fn unless_silent<T>(&self, step: impl Future<Output = T>) -> Result<T, Fault> {
        let silent =
            |_| Fault::passing(Kind::Timeout, format!("was silent for {:.0?}", self.idle_timeout), "");
        timeout(self.idle_timeout, step).await.map_err(silent)
    }

    /// Words a fault for the user: who, what, the server's own words, and the next step.
    pub(super) fn report(&self, model: &str, fault: &Fault) -> ModelError {
        let mut message = format!("{model} at {} {}", self.url.origin().ascii_serialization(), fault.what);
        let detail = self.quote(&fault.detail);
        if !detail.is_empty() {
            message += &format!(": {}", detail.trim_end_matches('.'));
        }
        if let Some(id) = &fault.request_id {
            message += &format!(" (request {})", self.quote(id));
        }
        ModelError::new(fault.kind, format!("{message}. {}", self.advice(fault.kind)))
    }

    /// The start of a server's text. The key is hidden first, so that the cut cannot leave a part of it.
    fn quote(&self, text: &str) -> String {
        let head: String = text.chars().take(20 * EXCERPT_CHARS).collect();
        let safe = self.key.as_ref().map_or_else(|| head.clone(), |key| key.redact(&head));
        excerpt(&one_line(&safe), EXCERPT_CHARS).into_owned()
    }

    fn advice(&self, kind: Kind) -> String {
        let (key, url) = (self.provider.key_variable(), self.provider.base_url_variable());
        match kind {
            Kind::Auth => format!("Check {key}."),
            Kind::NotFound => format!("Check the model's id and {url}."),
            Kind::Transport | Kind::Protocol => format!("Check that the server is running, and {url}."),
            Kind::Quota => "The credit or spend limit is used up: raise it, or choose another model.".into(),
            Kind::TooLong => "Shorten the request, or give the model a larger context.".into(),
            Kind::BadRequest => "Sending it again will not help; try another model.".into(),
            Kind::Timeout => {
                "For a slow model, raise TILL_MODEL_IDLE_SECONDS and TILL_MODEL_CALL_SECONDS.".into()
            }
            _ => "Try again later.".into(),
        }
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Service({})", self.url.origin().ascii_serialization())
    }
}

fn endpoint(provider: Provider, mut url: Url) -> Url {
    let base = url.path().trim_end_matches('/');
    let path = match provider {
        Provider::Anthropic => format!("{}/v1/messages", base.trim_end_matches("/v1")),
        _ if base.is_empty() => "/v1/chat/completions".to_owned(),
        _ => format!("{base}/chat/completions"),
    };
    url.set_path(&path);
    url
}

fn headers(provider: Provider, settings: &ProviderSettings) -> Result<HeaderMap, SetupError> {
    let value = |name, text: &str| {
        let printable = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        let value = HeaderValue::from_str(text).ok().filter(|_| printable);
        value.ok_or(SetupError::Setting { name, expected: "one line of plain ASCII" })
    };
    let mut headers = HeaderMap::new();
    let version = (provider == Provider::Anthropic).then_some(settings.anthropic_version.as_str());
    if let Some(version) = version {
        headers.insert("anthropic-version", value("TILL_ANTHROPIC_VERSION", version)?);
    }
    if let Some(key) = settings.key(provider) {
        let (name, text) = match version {
            Some("2023-06-01") => ("x-api-key", key.expose().to_owned()),
            _ => ("authorization", format!("Bearer {}", key.expose())),
        };
        let mut secret = value(provider.key_variable(), &text)?;
        secret.set_sensitive(true);
        headers.insert(name, secret);
    }
    Ok(headers)
}

fn is_default(provider: Provider, url: &Url) -> bool {
    Url::parse(provider.default_base_url()).is_ok_and(|default| default.origin() == url.origin())
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
