//! Numbers a run's events and hands each to the file, the subscribers and the listeners.

use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll};

use chrono::Utc;
use serde_json::Value;
use tokio::sync::mpsc;

use super::secrets::Secrets;
use crate::trace::{LogWriter, VERSION};
use crate::util::lock;
use crate::{Event, EventKind, RunId, Span, StoreError};

pub(super) type Listener = Box<dyn Fn(&Event) + Send + Sync>;

pub(super) struct Recorder {
    state: Mutex<State>,
    listeners: Vec<Listener>,
}

struct State {
    events: Vec<Event>,
    secrets: Secrets,
    subscribers: Vec<mpsc::UnboundedSender<Event>>,
    log: Option<LogWriter>,
    /// The first failure to write. Nothing is written after it, so the file never has a gap.
    failure: Option<StoreError>,
    closed: bool,
}

impl Recorder {
    pub fn new(
        log: Option<LogWriter>,
        events: Vec<Event>,
        secrets: Secrets,
        listeners: Vec<Listener>,
    ) -> Self {
        let state = State { events, secrets, subscribers: Vec::new(), log, failure: None, closed: false };
        Self { state: Mutex::new(state), listeners }
    }

    pub fn emit(&self, span: &Span, kind: EventKind) {
        let mut state = lock(&self.state);
        if state.has_finished() {
            return;
        }
        let is_stored = !matches!(kind, EventKind::TextDelta { .. });
        if !is_stored && state.subscribers.is_empty() && self.listeners.is_empty() {
            return;
        }
        let mut event = Event {
            v: VERSION,
            run: span.run_id().clone(),
            seq: state.events.len() as u64 + u64::from(is_stored),
            span: span.path().to_owned(),
            parent: span.path().rsplit_once('/').map(|(parent, _)| parent.to_owned()),
            agent: span.agent_name().map(str::to_owned),
            time: Utc::now(),
            kind,
        };
        if state.log.is_some() || !state.secrets.is_empty() {
            let line = state.masked_line(&mut event);
            if is_stored {
                state.write(line);
            }
        }
        state.subscribers.retain(|subscriber| subscriber.send(event.clone()).is_ok());
        let for_listeners = (!self.listeners.is_empty()).then(|| event.clone());
        if is_stored {
            state.events.push(event);
        }
        // Unlocked, so that a listener may look at the run.
        drop(state);
        if let Some(event) = for_listeners {
            self.listeners.iter().for_each(|listener| listener(&event));
        }
    }

    pub fn with_events<T>(&self, read: impl FnOnce(&[Event]) -> T) -> T {
        read(&lock(&self.state).events)
    }

    pub fn subscribe(&self) -> Subscription {
        let (sender, receiver) = mpsc::unbounded_channel();
        let mut state = lock(&self.state);
        for event in &state.events {
            let _ = sender.send(event.clone());
        }
        if !state.closed {
            state.subscribers.push(sender);
        }
        Subscription(receiver)
    }

    pub fn keep_secret(&self, secret: &str) {
        lock(&self.state).secrets.add(secret);
    }

    pub fn mask(&self, value: &mut Value) {
        lock(&self.state).secrets.mask(value);
    }

    /// Whether events are being lost that a resume would need.
    pub fn has_failed(&self) -> bool {
        lock(&self.state).failure.is_some()
    }

    /// Ends the subscriptions and gives up the file.
    pub fn close(&self, id: &RunId) -> Result<Option<LogWriter>, StoreError> {
        let mut state = lock(&self.state);
        if std::mem::replace(&mut state.closed, true) {
            return Err(StoreError::AlreadyFinished(id.clone()));
        }
        state.subscribers.clear();
        let log = state.log.take();
        state.failure.take().map_or(Ok(log), Err)
    }
}

impl State {
    fn has_finished(&self) -> bool {
        self.events.last().is_some_and(|event| matches!(event.kind, EventKind::RunFinished { .. }))
    }

    /// Masks any key in `event`, and gives its line.
    fn masked_line(&self, event: &mut Event) -> String {
        // Events hold only string-keyed maps, so serialising cannot fail.
        let line = serde_json::to_string(event).unwrap_or_default();
        if !self.secrets.may_occur_in(&line) {
            return line;
        }
        let mut kind = serde_json::to_value(&event.kind).unwrap_or_default();
        self.secrets.mask(&mut kind);
        event.kind = serde_json::from_value(kind).unwrap_or(EventKind::Unknown);
        serde_json::to_string(event).unwrap_or_default()
    }

    fn write(&mut self, line: String) {
        if let Some(log) = self.log.as_mut().filter(|_| self.failure.is_none())
            && let Err(error) = log.append(&(line + "\n"))
        {
            tracing::warn!(%error, "the rest of this run is not being stored");
            self.failure = Some(error);
        }
    }
}

/// A run's events as they happen. A slow reader misses none and never holds the run up.
#[derive(Debug)]
pub struct Subscription(mpsc::UnboundedReceiver<Event>);

impl Subscription {
    /// The next event; `None` once the run has finished or been dropped.
    pub async fn recv(&mut self) -> Option<Event> {
        self.0.recv().await
    }
}

impl futures::Stream for Subscription {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Event>> {
        self.0.poll_recv(context)
    }
}
