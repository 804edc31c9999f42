//! The [`Model`] that both wire formats plug into: it retries, keeps to deadlines and prices replies.

use std::sync::{Arc, Once};
use std::time::Duration;

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::fault::Fault;
use super::service::Service;
use super::{ApiKey, ModelSpec, PriceTable, Provider};
use crate::{Delta, Model, ModelError, ModelErrorKind as Kind, OnDelta, Prices, Reply, Request, Usage};

/// Long enough to stop every agent of a run, and short enough for a server to notice new credit.
const QUOTA_PAUSE: Duration = Duration::from_secs(60);
const OLLAMA_SMALLEST_CONTEXT: u64 = 4096;

/// A wire format.
pub(super) trait Wire: Send + Sync {
    type Decoder: Decoder;

    /// The same request always gives the same bytes, because providers cache and sign the prefix.
    fn body(&self, request: &Request) -> Value;
}

/// Puts one reply together as it arrives.
pub(super) trait Decoder: Default + Send {
    /// Takes one streamed event, and says whether it was the last.
    fn event(&mut self, event: &Value, on_delta: OnDelta<'_>) -> Result<bool, Fault>;

    /// Takes a reply that came in one piece.
    fn whole(&mut self, reply: &Value, on_delta: OnDelta<'_>) -> Result<(), Fault>;

    fn has_stop_reason(&self) -> bool;

    /// What the server has said about the reply so far.
    fn facts(&self) -> Facts;

    /// The turn and its stop reason, or `None` if the reply ended before that reason.
    fn finish(self, request: &Request) -> Option<Reply>;
}

pub(super) struct Facts {
    pub(super) id: Option<String>,
    pub(super) model: Option<String>,
    pub(super) usage: Option<Usage>,
}

pub(super) struct Client<W> {
    name: String,
    spec: ModelSpec,
    wire: W,
    service: Arc<Service>,
    table: Arc<PriceTable>,
    price_warning: Once,
}

impl<W: Wire> Client<W> {
    pub(super) fn new(spec: &ModelSpec, wire: W, service: Arc<Service>, table: Arc<PriceTable>) -> Self {
        Self { name: spec.to_string(), spec: spec.clone(), wire, service, table, price_warning: Once::new() }
    }

    /// Waits out a rate limit that any agent has met. A spent quota is not waited for.
    async fn wait_for_service(&self, deadline: Instant) -> Result<(), ModelError> {
        while let Some(pause) = self.service.pause() {
            if pause.cause.kind == Kind::Quota || pause.until >= deadline {
                return Err(self.service.report(&self.name, &pause.cause));
            }
            sleep_until(pause.until).await;
        }
        Ok(())
    }

    async fn attempt(
        &self,
        request: &Request,
        body: &Value,
        deadline: Instant,
        on_delta: OnDelta<'_>,
    ) -> (Facts, Result<Reply, Fault>) {
        let mut decoder = W::Decoder::default();
        let exchanged = timeout_at(deadline, self.service.exchange(body, &mut decoder, on_delta)).await;
        let exchanged =
            exchanged.unwrap_or_else(|_| Err(Fault::lasting(Kind::Timeout, "did not finish in time", "")));
        (decoder.facts(), exchanged.and_then(|()| decoder.finish(request).ok_or_else(Fault::unfinished)))
    }

    /// The pause before the next attempt, if there is to be one. A limit holds back the other agents too.
    fn plan_retry(
        &self,
        fault: &mut Fault,
        backoff: Option<Duration>,
        deadline: Instant,
    ) -> Option<Duration> {
        let wait = backoff.unwrap_or_default().max(fault.retry_after.unwrap_or_default());
        let in_time = Instant::now() + wait < deadline;
        if let Some(asked) = fault.retry_after.filter(|_| fault.retry && !in_time) {
            fault.what += &format!(" and asked for a wait of {asked:.0?}, which is past the deadline");
        }
        match fault.kind {
            Kind::Quota => self.service.pause_for(QUOTA_PAUSE, fault),
            Kind::RateLimit => self.service.pause_for(wait, fault),
            _ => {}
        }
        (fault.retry && backoff.is_some() && in_time).then_some(wait)
    }

    /// Prices by the model that answered, which a provider may have swapped for another.
    fn cost(&self, facts: &Facts) -> Option<f64> {
        let usage = facts.usage.as_ref()?;
        let model = facts.model.as_deref().unwrap_or(self.spec.id());
        let prices = self.table.prices(model, usage.prompt_tokens());
        if prices.is_none() && self.prices(0).is_some() {
            self.price_warning.call_once(|| {
                tracing::warn!(
                    "{} was answered by {model:?}, which has no price: its cost is unknown",
                    self.name
                );
            });
        }
        Some(prices?.cost(usage))
    }

    fn completed(&self, request: &Request, mut reply: Reply, facts: Facts) -> Reply {
        if self.spec.provider() == Provider::Ollama {
            warn_of_dropped_context(request, facts.usage);
        }
        reply.cost_usd = self.cost(&facts);
        reply.model = facts.model.unwrap_or_else(|| self.spec.id().to_owned());
        (reply.id, reply.usage) = (facts.id, facts.usage);
        reply
    }

    fn failed(&self, fault: &Fault, facts: &Facts) -> ModelError {
        let error = self.service.report(&self.name, fault);
        match facts.usage {
            Some(usage) => error.with_usage(usage, self.cost(facts)),
            None => error,
        }
    }
}

#[async_trait]
impl<W: Wire> Model for Client<W> {
    fn name(&self) -> &str {
        &self.name
    }

    fn prices(&self, prompt_tokens: u64) -> Option<Prices> {
        self.table.prices(self.spec.id(), prompt_tokens)
    }

    fn secret(&self) -> Option<&str> {
        self.service.key().map(ApiKey::expose)
    }

    async fn complete(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, ModelError> {
        if !request.server_tools.is_empty() && self.spec.provider() != Provider::Anthropic {
            let message = format!("{} has no server-side tools. Choose an anthropic: model.", self.name);
            return Err(ModelError::new(Kind::BadRequest, message));
        }
        let body = self.wire.body(request);
        let limit = Instant::now() + self.service.call_timeout;
        let deadline = request.deadline.map_or(limit, |deadline| limit.min(deadline.into()));
        let mut backoff = ExponentialBuilder::new()
            .with_min_delay(self.service.first_backoff)
            .with_max_delay(self.service.first_backoff * 16)
            .with_max_times(self.service.retries)
            .with_jitter()
            .build();
        loop {
            self.wait_for_service(deadline).await?;
            let (facts, mut fault) = match self.attempt(request, &body, deadline, on_delta).await {
                (facts, Ok(reply)) => return Ok(self.completed(request, reply, facts)),
                (facts, Err(fault)) => (facts, fault),
            };
            let wait = self.plan_retry(&mut fault, backoff.next(), deadline);
            let error = self.failed(&fault, &facts);
            let Some(wait) = wait else { return Err(error) };
            on_delta(Delta::Retry { error, wait });
            sleep(wait).await;
        }
    }
}

/// Ollama drops the oldest messages without a word when a prompt outgrows its context.
fn warn_of_dropped_context(request: &Request, usage: Option<Usage>) {
    let sent = request.estimated_tokens();
    if let Some(read) = usage.map(|usage| usage.prompt_tokens())
        && sent > OLLAMA_SMALLEST_CONTEXT
        && read < sent / 2
    {
        tracing::warn!(
            "Ollama read {read} of about {sent} prompt tokens and may have dropped the rest. \
             Start it with OLLAMA_CONTEXT_LENGTH=64000"
        );
    }
}
