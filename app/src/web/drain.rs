//! Lets a client finish sending a body that has been refused.
//!
//! Most clients read no response until they have sent everything. If the connection closed under them,
//! they would report a network error and never see the reason.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use futures::{StreamExt, stream};

const PATIENCE: Duration = Duration::from_secs(5);

pub(super) async fn after_refusal(request: Request, next: Next) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let (parts, body) = request.into_parts();
    let body = Arc::new(Mutex::new(body.into_data_stream().fuse()));
    let reader = || {
        let body = Arc::clone(&body);
        stream::poll_fn(move |task| body.lock().unwrap_or_else(PoisonError::into_inner).poll_next_unpin(task))
    };

    let response = next.run(Request::from_parts(parts, Body::from_stream(reader()))).await;
    if matches!(response.status(), StatusCode::PAYLOAD_TOO_LARGE | StatusCode::TOO_MANY_REQUESTS) {
        let mut rest = reader();
        let _ = tokio::time::timeout(PATIENCE, async { while let Some(Ok(_)) = rest.next().await {} }).await;
    }
    response
}
