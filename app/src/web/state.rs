//! What all requests share.

use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::{WebError, WebResult};
use crate::context::Context;

#[derive(Clone)]
pub struct AppState(Arc<Shared>);

struct Shared {
    context: Context,
    max_runs: u16,
    slots: Arc<Semaphore>,
    closing: CancellationToken,
    stopping: CancellationToken,
}

/// A place among the runs in progress. Keep it until the work ends: shutdown waits for it.
pub struct Slot {
    _permit: OwnedSemaphorePermit,
}

impl AppState {
    pub fn new(context: Context, max_runs: u16) -> Self {
        Self(Arc::new(Shared {
            context,
            max_runs,
            slots: Arc::new(Semaphore::new(max_runs.into())),
            closing: CancellationToken::new(),
            stopping: CancellationToken::new(),
        }))
    }

    pub(super) fn context(&self) -> &Context {
        &self.0.context
    }

    /// Takes a slot for a question, an eval, an import or a report, or refuses with a 429.
    pub(super) fn admit(&self) -> WebResult<Slot> {
        if self.0.closing.is_cancelled() {
            let message = "Till is shutting down. Try again once it has restarted.";
            return Err(WebError::new(StatusCode::SERVICE_UNAVAILABLE, message));
        }
        self.0.slots.clone().try_acquire_owned().map(|_permit| Slot { _permit }).map_err(|_| {
            let message = format!(
                "Till is busy: it works on at most {} at once. Try again shortly, or raise --max-runs.",
                super::ui::format::counted(self.0.max_runs.into(), "run")
            );
            WebError::new(StatusCode::TOO_MANY_REQUESTS, message)
        })
    }

    /// Completes when no slot is taken.
    pub(super) async fn idle(&self) {
        let _ = self.0.slots.acquire_many(self.0.max_runs.into()).await;
    }

    /// Cancelled when shutdown begins.
    pub(super) fn closing(&self) -> CancellationToken {
        self.0.closing.clone()
    }

    /// Cancelled when shutdown has waited long enough. Give long work a `child_token()` of it.
    pub(super) fn stopping(&self) -> CancellationToken {
        self.0.stopping.clone()
    }
}
