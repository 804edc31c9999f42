//! One budget for a whole tree of agents.

use std::fmt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::util::{lock, millis};
use crate::{Prices, Totals};

/// A call is not worth making with less room than this for its reply.
const SMALLEST_REPLY: u32 = 256;

/// The limits of a run, shared by all its agents and checked before each call. The default has none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    turns: Option<u64>,
    tokens: Option<u64>,
    cost_usd: Option<f64>,
    time: Option<Duration>,
    fan_out: Option<u64>,
    parallel_calls: Option<usize>,
}

impl Budget {
    /// The most model calls.
    pub fn turns(self, turns: u64) -> Self {
        Self { turns: Some(turns), ..self }
    }

    /// The most tokens, prompt and output together, cached or not.
    pub fn tokens(self, tokens: u64) -> Self {
        Self { tokens: Some(tokens), ..self }
    }

    /// The most US dollars. It cannot bind a model of unknown price; the trace then says so.
    pub fn cost_usd(self, dollars: f64) -> Self {
        Self { cost_usd: Some(dollars), ..self }
    }

    /// The limit in US dollars, if there is one.
    pub fn max_cost_usd(&self) -> Option<f64> {
        self.cost_usd
    }

    /// The longest time, not counting waits for approval.
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// The most agents that the run may start.
    pub fn fan_out(self, agents: u64) -> Self {
        Self { fan_out: Some(agents), ..self }
    }

    /// The most model calls in flight at once; the others wait their turn.
    pub fn parallel_calls(self, calls: usize) -> Self {
        Self { parallel_calls: Some(calls.max(1)), ..self }
    }
}

/// The part of a [`Budget`] that ran out, with its size.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// Model calls.
    Turns(u64),
    /// Tokens.
    Tokens(u64),
    /// US dollars.
    CostUsd(f64),
    /// Milliseconds.
    TimeMs(u64),
    /// Agents started.
    FanOut(u64),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Turns(turns) => write!(f, "{turns} model calls"),
            Self::Tokens(tokens) => write!(f, "{tokens} tokens"),
            Self::CostUsd(dollars) => write!(f, "${dollars}"),
            Self::TimeMs(ms) => write!(f, "{} seconds", *ms as f64 / 1000.0),
            Self::FanOut(agents) => write!(f, "{agents} agents"),
        }
    }
}

/// What is left of a budget. A call reserves its worst case first, so parallel calls cannot overspend.
pub(crate) struct Ledger {
    budget: Budget,
    state: Mutex<State>,
    call_ended: Notify,
}

struct State {
    turns: u64,
    agents: u64,
    spent: Spend,
    reserved: Spend,
    in_flight: usize,
    time_used: Duration,
    clock_started: Instant,
    /// Approvals being waited for; the clock stands still while there is one.
    waiting: usize,
}

#[derive(Clone, Copy, Default)]
struct Spend {
    tokens: u64,
    usd: f64,
}

impl Spend {
    fn plus(self, other: Self) -> Self {
        Self { tokens: self.tokens.saturating_add(other.tokens), usd: self.usd + other.usd }
    }
}

/// What is known about a call before it is made.
pub(crate) struct Estimate {
    pub prompt_tokens: u64,
    pub max_tokens: u32,
    pub prices: Prices,
}

impl Estimate {
    fn with_output(&self, output_tokens: u64) -> Spend {
        let prompt_rate = self.prices.input.max(self.prices.cache_write);
        Spend {
            tokens: self.prompt_tokens.saturating_add(output_tokens),
            usd: (self.prompt_tokens as f64 * prompt_rate + output_tokens as f64 * self.prices.output) / 1e6,
        }
    }
}

impl Ledger {
    /// Opens a ledger; `already` is what a resumed run has used.
    pub fn new(budget: Budget, already: &Totals) -> Self {
        let state = State {
            turns: already.model_calls,
            agents: 0,
            spent: Spend { tokens: already.usage.total_tokens(), usd: already.priced_usd },
            reserved: Spend::default(),
            in_flight: 0,
            time_used: Duration::from_millis(already.elapsed_ms),
            clock_started: Instant::now(),
            waiting: 0,
        };
        Self { budget, state: Mutex::new(state), call_ended: Notify::new() }
    }

    pub fn limits_cost(&self) -> bool {
        self.budget.cost_usd.is_some()
    }

    pub fn admit_agent(&self) -> Result<(), Limit> {
        let mut state = lock(&self.state);
        state.agents += 1;
        match self.budget.fan_out {
            Some(limit) if state.agents > limit => Err(Limit::FanOut(limit)),
            _ => Ok(()),
        }
    }

    /// Reserves room for a call. If calls in flight hold the room, it waits to see what they use.
    pub async fn reserve(&self, estimate: &Estimate) -> Result<Reservation<'_>, Limit> {
        loop {
            let call_ended = self.call_ended.notified();
            if let Some(reservation) = self.try_reserve(estimate)? {
                return Ok(reservation);
            }
            call_ended.await;
        }
    }

    fn try_reserve(&self, estimate: &Estimate) -> Result<Option<Reservation<'_>>, Limit> {
        let mut state = lock(&self.state);
        if let Some(limit) = self.budget.turns.filter(|limit| state.turns >= *limit) {
            return Err(Limit::Turns(limit));
        }
        let tightest = self.room_for_output(state.spent.plus(state.reserved), estimate);
        let max_tokens = tightest.map_or(estimate.max_tokens, |(room, _)| room.min(estimate.max_tokens));
        let crowded = self.budget.parallel_calls.is_some_and(|limit| state.in_flight >= limit);
        // Calls in flight seldom use all that they hold, so waiting beats a shortened reply.
        if crowded || (max_tokens < estimate.max_tokens && state.in_flight > 0) {
            return Ok(None);
        }
        if let Some((_, limit)) = tightest.filter(|_| max_tokens < SMALLEST_REPLY.min(estimate.max_tokens)) {
            return Err(limit);
        }
        let held = estimate.with_output(max_tokens.into());
        state.turns += 1;
        state.in_flight += 1;
        state.reserved = state.reserved.plus(held);
        Ok(Some(Reservation { ledger: self, held, max_tokens }))
    }

    /// How many output tokens the tightest limit leaves after `used` and the prompt.
    fn room_for_output(&self, used: Spend, estimate: &Estimate) -> Option<(u32, Limit)> {
        let used = used.plus(estimate.with_output(0));
        let by_tokens = self.budget.tokens.map(|limit| {
            (u32::try_from(limit.saturating_sub(used.tokens)).unwrap_or(u32::MAX), Limit::Tokens(limit))
        });
        let by_cost = self.budget.cost_usd.map(|limit| {
            let left = limit - used.usd;
            let free = estimate.prices.output <= 0.0 && left >= 0.0;
            // The cast saturates, so an overdrawn budget leaves 0.
            let room = if free { u32::MAX } else { (left * 1e6 / estimate.prices.output) as u32 };
            (room, Limit::CostUsd(limit))
        });
        by_tokens.into_iter().chain(by_cost).min_by_key(|(room, _)| *room)
    }

    pub fn charge(&self, tokens: u64, usd: f64) {
        let mut state = lock(&self.state);
        state.spent = state.spent.plus(Spend { tokens, usd });
    }

    /// Charges a guess for a reply whose server reported no usage.
    pub fn charge_estimate(&self, estimate: &Estimate, output_tokens: u64) {
        let guess = estimate.with_output(output_tokens);
        self.charge(guess.tokens, guess.usd);
    }

    /// The time that remains: `Ok(None)` if there is no limit.
    pub fn time_left(&self) -> Result<Option<Duration>, Limit> {
        let Some(limit) = self.budget.time else { return Ok(None) };
        let state = lock(&self.state);
        let running = if state.waiting == 0 { state.clock_started.elapsed() } else { Duration::ZERO };
        match limit.saturating_sub(state.time_used + running) {
            Duration::ZERO => Err(Limit::TimeMs(millis(limit))),
            left => Ok(Some(left)),
        }
    }

    /// Completes when the time is up.
    pub async fn out_of_time(&self) -> Limit {
        loop {
            match self.time_left() {
                Ok(Some(left)) => tokio::time::sleep(left).await,
                Ok(None) => std::future::pending().await,
                Err(limit) => return limit,
            }
        }
    }

    /// Stops the clock until the guard is dropped.
    pub fn pause_clock(&self) -> ClockPause<'_> {
        let mut state = lock(&self.state);
        if state.waiting == 0 {
            let running = state.clock_started.elapsed();
            state.time_used += running;
        }
        state.waiting += 1;
        ClockPause(self)
    }
}

/// Room held for one call in flight. Charge what the call used before dropping it.
pub(crate) struct Reservation<'a> {
    ledger: &'a Ledger,
    held: Spend,
    /// The longest reply that the budget covers.
    pub max_tokens: u32,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.ledger.state);
        state.in_flight -= 1;
        state.reserved = match state.in_flight {
            // Subtracting would let the dollars' rounding errors pile up.
            0 => Spend::default(),
            _ => Spend {
                tokens: state.reserved.tokens.saturating_sub(self.held.tokens),
                usd: state.reserved.usd - self.held.usd,
            },
        };
        self.ledger.call_ended.notify_waiters();
    }
}

pub(crate) struct ClockPause<'a>(&'a Ledger);

impl Drop for ClockPause<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.waiting -= 1;
        state.clock_started = Instant::now();
    }
}
