//! An agent: a model, a prompt and some tools, ready for [the loop](crate::agent_loop).

mod recovery;
mod repeat;
mod subagent;
mod text_calls;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use recovery::Recovery;
pub(crate) use repeat::RepeatWatch;
pub use subagent::run_parallel;

use crate::{
    EventKind, Hook, Message, Model, Request, Span, Stop, Tool, ToolCall, ToolRecord, Toolbox, agent_loop,
    parse_json, schema_of,
};

type Edit<T> = Arc<dyn Fn(&mut T) + Send + Sync>;

/// The definition of an agent. It keeps no state, so one definition can run many times, also at once.
#[derive(Clone)]
pub struct Agent {
    name: String,
    /// The request that every conversation starts from.
    opening: Request,
    pub(crate) model: Arc<dyn Model>,
    pub(crate) toolbox: Toolbox,
    pub(crate) max_turns: u32,
    pub(crate) max_repairs: u32,
    pub(crate) last_pass: Option<String>,
    pub(crate) finish_after: Vec<String>,
    edit_call: Option<Edit<ToolCall>>,
    edit_result: Option<Edit<ToolRecord>>,
}

/// How an agent's work ended, with all that it did on the way.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AgentRun<T> {
    /// The answer, or why there is none.
    pub outcome: Result<T, Stop>,
    /// The conversation, fit to pass to [`Agent::history`].
    pub messages: Vec<Message>,
    /// Every tool call, in the order in which the model made them. They are kept on any stop.
    pub calls: Vec<ToolRecord>,
    /// How many replies the model gave.
    pub turns: u32,
}

/// What the loop adds to.
pub(crate) struct Conversation {
    pub request: Request,
    pub calls: Vec<ToolRecord>,
    pub turns: u32,
}

impl Agent {
    /// An agent with no instructions and no tools yet. Traces and the gate know it by `name`.
    pub fn new(name: impl Into<String>, model: Arc<dyn Model>) -> Self {
        Self {
            name: name.into(),
            opening: Request::default(),
            model,
            toolbox: Toolbox::default(),
            max_turns: 10,
            max_repairs: 2,
            last_pass: None,
            finish_after: Vec::new(),
            edit_call: None,
            edit_result: None,
        }
    }

    /// The agent's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets the standing instructions. Keep them the same between runs, so that they can be cached.
    pub fn system(mut self, system: impl Into<String>) -> Self {
        self.opening.system = system.into();
        self
    }

    /// Sets the earlier turns that the prompt follows.
    pub fn history(mut self, messages: Vec<Message>) -> Self {
        self.opening.messages = messages;
        self
    }

    /// Adds a tool.
    pub fn tool(self, tool: Tool) -> Self {
        Self { toolbox: self.toolbox.with(tool), ..self }
    }

    /// Adds several tools.
    pub fn tools(self, tools: impl IntoIterator<Item = Tool>) -> Self {
        tools.into_iter().fold(self, Self::tool)
    }

    /// Adds a tool that the provider runs itself, in the provider's format. The gate never sees it.
    pub fn server_tool(mut self, definition: Value) -> Self {
        self.opening.server_tools.push(definition);
        self
    }

    /// Adds a hook around this agent's tool calls.
    pub fn hook(self, hook: impl Hook + 'static) -> Self {
        Self { toolbox: self.toolbox.hook(hook), ..self }
    }

    /// Changes each tool call before it is validated, gated and run. The model's own turn stays as it wrote it.
    pub fn edit_calls(self, edit: impl Fn(&mut ToolCall) + Send + Sync + 'static) -> Self {
        Self { edit_call: Some(Arc::new(edit)), ..self }
    }

    /// Changes each result before the model reads it. Unlike a [`Hook`] it runs in the order of the calls, and
    /// also for results taken from a trace, so it can build up state that survives a resume.
    pub fn edit_results(self, edit: impl Fn(&mut ToolRecord) + Send + Sync + 'static) -> Self {
        Self { edit_result: Some(Arc::new(edit)), ..self }
    }

    /// Stops the agent after this many turns that call tools; 10 by default.
    pub fn max_turns(self, max_turns: u32) -> Self {
        Self { max_turns, ..self }
    }

    /// The longest reply, in tokens; 4,096 by default.
    pub fn max_tokens(mut self, max_tokens: u32) -> Self {
        self.opening.max_tokens = max_tokens;
        self
    }

    /// How often invalid output goes back to the model; twice by default.
    pub fn max_repairs(self, max_repairs: u32) -> Self {
        Self { max_repairs, ..self }
    }

    /// At the turn limit, sends `prompt` with tools switched off, to get an answer from what is there.
    pub fn last_pass(self, prompt: impl Into<String>) -> Self {
        Self { last_pass: Some(prompt.into()), ..self }
    }

    /// Ends after a turn that calls `tool` and in which every call succeeds, with that tool's output as
    /// the answer. It saves a round trip when the results are all that the caller wants.
    pub fn finish_after(mut self, tool: impl Into<String>) -> Self {
        self.finish_after.push(tool.into());
        self
    }

    /// Works on `prompt` until the model answers in text.
    pub async fn run(&self, parent: &Span, prompt: impl Into<String>) -> AgentRun<String> {
        self.converse(parent, prompt.into(), None, |text| Ok(text.to_owned())).await
    }

    /// Works on `prompt` until the model answers with a `T`.
    pub async fn run_typed<T: DeserializeOwned + JsonSchema>(
        &self,
        parent: &Span,
        prompt: impl Into<String>,
    ) -> AgentRun<T> {
        self.run_checked(parent, prompt, |_| Ok(())).await
    }

    /// Works on `prompt` until the model answers with a `T` that passes `check`. What is wrong with an
    /// answer goes back to the model, up to [`max_repairs`](Self::max_repairs) times.
    pub async fn run_checked<T: DeserializeOwned + JsonSchema>(
        &self,
        parent: &Span,
        prompt: impl Into<String>,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> AgentRun<T> {
        let accept = move |text: &str| parse_json(text).and_then(|output| check(&output).map(|()| output));
        self.converse(parent, prompt.into(), Some(schema_of::<T>()), accept).await
    }

    pub(crate) async fn call_tools(&self, span: &Span, mut calls: Vec<ToolCall>) -> Vec<ToolRecord> {
        if let Some(edit) = &self.edit_call {
            calls.iter_mut().for_each(&**edit);
        }
        let mut records = span.call_tools(&self.toolbox, &calls).await;
        if let Some(edit) = &self.edit_result {
            records.iter_mut().for_each(&**edit);
        }
        records
    }

    async fn converse<T>(
        &self,
        parent: &Span,
        prompt: String,
        output_schema: Option<Value>,
        accept: impl Fn(&str) -> Result<T, String>,
    ) -> AgentRun<T> {
        let span = parent.agent(&self.name);
        let mut request = Request { tools: self.toolbox.specs(), output_schema, ..self.opening.clone() };
        request.messages.push(Message::user(&prompt));
        let mut conversation = Conversation { request, calls: Vec::new(), turns: 0 };

        span.keep_secret_of(&*self.model);
        span.emit(EventKind::AgentStarted { model: self.model.label(), prompt });
        let outcome = match span.admit_agent() {
            Ok(()) => agent_loop::run(self, &span, &mut conversation, accept).await,
            Err(stop) => Err(stop),
        };
        span.emit(EventKind::AgentFinished { stop: outcome.as_ref().err().cloned() });

        let Conversation { request, calls, turns } = conversation;
        AgentRun { outcome, messages: request.messages, calls, turns }
    }
}
