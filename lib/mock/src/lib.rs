//! A loopback stand-in for the Anthropic, OpenAI, Gemini and Ollama APIs. It is not a model: a test scripts
//! each reply. What it adds is strictness: it refuses requests that those services are known to refuse.
//!
//! ```
//! use till_mock::{Mock, Turn};
//!
//! let mock = Mock::start(|seen| Turn::text(format!("You said: {}", seen.prompt())).with_thinking());
//! // Give `mock.environment()` to the program under test and run it. Then:
//! assert_eq!(mock.rejections(), Vec::<String>::new());
//! ```

mod render;
mod response;
mod rules;
mod seen;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::HeaderMap;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use serde_json::json;
use tokio::sync::oneshot;

pub use response::{Ending, Raw, Response, Turn};
pub use seen::{Api, Route, Seen};

/// The only key that the mock accepts.
pub const KEY: &str = "mock-key-0123456789abcdefghijklmnop";

/// A running server. It has a thread of its own, so blocking tests can use it, and it stops when dropped.
pub struct Mock {
    url: String,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

struct Shared {
    respond: Box<dyn Fn(&Seen) -> Response + Send + Sync>,
    ledger: Mutex<render::Ledger>,
    requests: Mutex<Vec<Seen>>,
    rejections: Mutex<Vec<String>>,
    ollama_context: AtomicUsize,
    /// Each open response body holds a clone.
    stream_token: Arc<()>,
}

impl Mock {
    /// Starts a server that answers each acceptable request with what `respond` returns.
    pub fn start<R: Into<Response>>(respond: impl Fn(&Seen) -> R + Send + Sync + 'static) -> Self {
        let shared = Arc::new(Shared {
            respond: Box::new(move |seen| respond(seen).into()),
            ledger: Mutex::default(),
            requests: Mutex::default(),
            rejections: Mutex::default(),
            ollama_context: AtomicUsize::new(4096),
            stream_token: Arc::default(),
        });
        let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let url = format!("http://{}", listener.local_addr().expect("a bound address"));
        let (stop, stopped) = oneshot::channel();
        let state = Arc::clone(&shared);
        std::thread::spawn(move || serve(listener, state, stopped).expect("the mock serves"));
        Self { url, shared, _stop: stop }
    }

    /// Starts a server that gives these responses in order, and then an error.
    pub fn script<R: Into<Response>>(responses: impl IntoIterator<Item = R>) -> Self {
        let left: Mutex<VecDeque<Response>> = Mutex::new(responses.into_iter().map(Into::into).collect());
        let spent =
            || Raw::status(400, json!({ "error": { "message": "the mock's script has run out" } })).into();
        Self::start(move |_| hold(&left).pop_front().unwrap_or_else(spent))
    }

    /// Sets the tokens that fit Ollama's context, as `OLLAMA_CONTEXT_LENGTH` does. The default is 4,096.
    pub fn with_ollama_context(self, tokens: usize) -> Self {
        self.shared.ollama_context.store(tokens, Ordering::Relaxed);
        self
    }

    /// The base address of one API, as its `*_BASE_URL` variable takes it.
    pub fn base_url(&self, api: Api) -> String {
        match api {
            Api::Anthropic => self.url.clone(),
            Api::OpenAi => format!("{}/v1", self.url),
            Api::Gemini => format!("{}/v1beta/openai", self.url),
        }
    }

    /// The variables that point every provider at this server.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let keys = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY", "OLLAMA_API_KEY"];
        let urls = [
            ("ANTHROPIC_BASE_URL", self.base_url(Api::Anthropic)),
            ("OPENAI_BASE_URL", self.base_url(Api::OpenAi)),
            ("GEMINI_BASE_URL", self.base_url(Api::Gemini)),
            ("OLLAMA_BASE_URL", format!("{}/ollama/v1", self.url)),
        ];
        keys.map(|name| (name, KEY.to_owned())).into_iter().chain(urls).collect()
    }

    /// One variable of [`environment`](Self::environment).
    pub fn variable(&self, name: &str) -> Option<String> {
        self.environment().into_iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Every request so far, refused ones too.
    pub fn requests(&self) -> Vec<Seen> {
        hold(&self.shared.requests).clone()
    }

    /// Why each refused request was refused.
    pub fn rejections(&self) -> Vec<String> {
        hold(&self.shared.rejections).clone()
    }

    /// How many responses a client is still connected to.
    pub fn open_streams(&self) -> usize {
        Arc::strong_count(&self.shared.stream_token) - 1
    }
}

fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn serve(
    listener: std::net::TcpListener,
    shared: Arc<Shared>,
    stop: oneshot::Receiver<()>,
) -> std::io::Result<()> {
    let route = |route| post(move |State(shared), headers, body| answer(route, shared, headers, body));
    let router = axum::Router::new()
        .route("/v1/messages", route(Route::Anthropic))
        .route("/v1/chat/completions", route(Route::OpenAi))
        .route("/v1beta/openai/chat/completions", route(Route::Gemini))
        .route("/v1/responses", route(Route::Responses))
        .route("/ollama/v1/chat/completions", route(Route::Ollama))
        .route("/ollama/api/ps", get(loaded_models))
        .layer(DefaultBodyLimit::max(32 << 20))
        .with_state(shared);
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        // Without this, each small write waits for the client's delayed acknowledgement.
        let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|tcp| drop(tcp.set_nodelay(true)));
        tokio::select! {
            served = axum::serve(listener, router).into_future() => served,
            _ = stop => Ok(()),
        }
    })
}

/// Ollama lists the models that it has loaded, each with its tag and the size of its context.
async fn loaded_models(State(shared): State<Arc<Shared>>) -> axum::Json<serde_json::Value> {
    let context = shared.ollama_context.load(Ordering::Relaxed);
    let requests = hold(&shared.requests);
    let names = requests.iter().filter_map(|seen| seen.body["model"].as_str());
    let tagged =
        names.map(|name| if name.contains(':') { name.to_owned() } else { format!("{name}:latest") });
    let models: Vec<_> = tagged.map(|name| json!({ "name": name, "context_length": context })).collect();
    axum::Json(json!({ "models": models }))
}

async fn answer(
    route: Route,
    shared: Arc<Shared>,
    headers: HeaderMap,
    body: Bytes,
) -> axum::response::Response {
    let seen = Seen::new(route, headers, &body);
    hold(&shared.requests).push(seen.clone());
    let verdict = rules::check(&seen, &hold(&shared.ledger));
    let context = shared.ollama_context.load(Ordering::Relaxed);
    let seen = if route == Route::Ollama { seen.within_context(context) } else { seen };
    let raw = match verdict.map(|()| (shared.respond)(&seen)) {
        Ok(Response::Raw(raw)) => raw,
        Ok(Response::Turn(turn)) => {
            if !turn.delay.is_zero() {
                tokio::time::sleep(turn.delay).await;
            }
            render::turn(&turn, &seen, &mut hold(&shared.ledger))
        }
        Err((status, reason)) => {
            hold(&shared.rejections).push(reason.clone());
            render::rejection(route, status, &reason)
        }
    };
    raw.into_http(Arc::clone(&shared.stream_token))
}
