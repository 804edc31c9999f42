//! Tools: a description for the model, a parser for its arguments, and the code to run.

mod record;
mod toolbox;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use record::{ToolError, ToolOutput, ToolRecord, ToolStatus};
pub use toolbox::{Hook, Toolbox};

use crate::structured::{parse_value, schema_of};
use crate::{Span, ToolSpec};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

type Handler = Arc<dyn Fn(Value, Span) -> BoxFuture<'static, Result<ToolOutput, ToolError>> + Send + Sync>;
type Check = Arc<dyn Fn(&mut Value) -> Result<(), ToolError> + Send + Sync>;

/// What a tool does to the world, which decides how the gate and a replay treat it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It reads local data. A replay runs it again and compares.
    Read,
    /// It reads from the network. A replay takes its result from the trace.
    External,
    /// It changes something. Neither a resume nor a replay ever runs it a second time.
    Write,
}

/// Something that an agent can call. Clones share the same code.
#[derive(Clone)]
pub struct Tool {
    pub(crate) spec: ToolSpec,
    pub(crate) effect: Effect,
    pub(crate) is_effect_assumed: bool,
    pub(crate) timeout: Duration,
    pub(crate) is_agent: bool,
    checks: Vec<Check>,
    handler: Handler,
}

impl Tool {
    /// A tool whose schema and parser both come from `A`.
    ///
    /// It counts as a read until [`Self::effect`] says what it does, and a gate that asks before writes warns
    /// of that assumption.
    ///
    /// Give `A` `#[serde(deny_unknown_fields)]`, or a misspelt optional field is silently ignored.
    pub fn new<A, F>(
        name: impl Into<String>,
        description: impl Into<String>,
        handler: impl Fn(A, Span) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
        F: Future<Output = Result<ToolOutput, ToolError>> + Send + 'static,
    {
        let spec = ToolSpec { name: name.into(), description: description.into(), schema: schema_of::<A>() };
        let parse_and_run = move |mut arguments: Value, span| {
            let running = parse_arguments(&mut arguments).map(|parsed| handler(parsed, span));
            async move { running?.await }
        };
        let tool = Self::dynamic(spec, parse_and_run).validate(|_: &A| Ok(()));
        Self { effect: Effect::Read, is_effect_assumed: true, ..tool }
    }

    /// Like [`Self::new`], but each call gets a clone of `state`, such as an `Arc` or a connection pool.
    /// The tool counts as a write unless [`Self::effect`] says otherwise.
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use till_agent::{Tool, ToolOutput};
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Order {
    ///     product: String,
    /// }
    ///
    /// let orders = Arc::new(tokio::sync::Mutex::new(Vec::new()));
    /// let order = Tool::with_state("order", "Orders a product.", orders, |orders, order: Order, _span| async move {
    ///     orders.lock().await.push(order.product);
    ///     Ok(ToolOutput::text("ordered"))
    /// });
    /// ```
    pub fn with_state<S, A, F>(
        name: impl Into<String>,
        description: impl Into<String>,
        state: S,
        handler: impl Fn(S, A, Span) -> F + Send + Sync + 'static,
    ) -> Self
    where
        S: Clone + Send + Sync + 'static,
        A: DeserializeOwned + JsonSchema + 'static,
        F: Future<Output = Result<ToolOutput, ToolError>> + Send + 'static,
    {
        Self::new(name, description, move |arguments, span| handler(state.clone(), arguments, span))
            .effect(Effect::Write)
    }

    /// A tool whose schema is only known at run time, as from an MCP server. The handler gets any JSON
    /// object. The tool counts as a write unless [`Self::effect`] says otherwise.
    pub fn dynamic<F>(spec: ToolSpec, handler: impl Fn(Value, Span) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<ToolOutput, ToolError>> + Send + 'static,
    {
        Self {
            spec,
            effect: Effect::Write,
            is_effect_assumed: false,
            timeout: DEFAULT_TIMEOUT,
            is_agent: false,
            checks: Vec::new(),
            handler: Arc::new(move |arguments, span| handler(arguments, span).boxed()),
        }
    }

    /// Declares what the tool does to the world.
    pub fn effect(self, effect: Effect) -> Self {
        Self { effect, is_effect_assumed: false, ..self }
    }

    /// How long a call may take; two minutes by default. Blocking work belongs in `spawn_blocking`,
    /// since only a handler that awaits can be timed out.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Adds a check that runs before the gate, so that nobody is asked to approve a call that cannot
    /// work, and again after a person edits the arguments.
    pub fn validate<A: DeserializeOwned>(
        mut self,
        check: impl Fn(&A) -> Result<(), ToolError> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push(Arc::new(move |arguments| check(&parse_arguments(arguments)?)));
        self
    }

    /// What the model is told about the tool.
    pub fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    /// Validates `arguments` and leaves them as the handler will read them, for the gate to judge.
    pub(crate) fn check(&self, arguments: &mut Value) -> Result<(), ToolError> {
        if !arguments.is_object() {
            return Err(ToolError::new("Invalid arguments: they must be one JSON object."));
        }
        self.checks.iter().try_for_each(|check| check(arguments))
    }

    /// Runs the handler. A panic or a timeout fails this call only.
    pub(crate) async fn run(&self, arguments: Value, span: Span) -> Result<ToolOutput, ToolError> {
        let running = std::panic::AssertUnwindSafe(async { (self.handler)(arguments, span).await });
        let name = &self.spec.name;
        match tokio::time::timeout(self.timeout, running.catch_unwind()).await {
            Ok(Ok(result)) => result,
            Ok(Err(_panic)) => Err(ToolError::new(format!("`{name}` crashed. Go on without it."))),
            Err(_) => Err(ToolError::new(format!("`{name}` gave no result within {:?}.", self.timeout))),
        }
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool").field("name", &self.spec.name).field("effect", &self.effect).finish()
    }
}

fn parse_arguments<A: DeserializeOwned>(arguments: &mut Value) -> Result<A, ToolError> {
    parse_value(arguments).map_err(|problem| ToolError::new(format!("Invalid arguments: {problem}")))
}
