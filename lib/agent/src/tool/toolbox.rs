//! The tools that one agent holds, and hooks around their calls.

use std::sync::Arc;

use crate::{Span, Tool, ToolCall, ToolError, ToolRecord, ToolSpec};

/// Code that runs around tool calls. [`Span::agent_name`] says whose call it is.
///
/// A call that is taken from the trace, in a resume or a replay, reaches no hook.
pub trait Hook: Send + Sync {
    /// Sees a call that has passed the gate and is about to run. An error denies it.
    fn before_tool(&self, _span: &Span, _call: &ToolCall) -> Result<(), ToolError> {
        Ok(())
    }

    /// Sees how a call ended, whether it ran or not.
    fn after_tool(&self, _span: &Span, _record: &ToolRecord) {}
}

impl<H: Hook + ?Sized> Hook for Arc<H> {
    fn before_tool(&self, span: &Span, call: &ToolCall) -> Result<(), ToolError> {
        (**self).before_tool(span, call)
    }

    fn after_tool(&self, span: &Span, record: &ToolRecord) {
        (**self).after_tool(span, record);
    }
}

/// The tools that an agent may call, in a stable order. It is also the agent's first allow-list.
#[derive(Clone, Default)]
pub struct Toolbox {
    pub(crate) tools: Vec<Tool>,
    pub(crate) hooks: Vec<Arc<dyn Hook>>,
}

impl Toolbox {
    /// A toolbox of these tools.
    pub fn new(tools: impl IntoIterator<Item = Tool>) -> Self {
        tools.into_iter().fold(Self::default(), Self::with)
    }

    /// Adds a tool. If the name is taken the first tool stays, so an attached server cannot shadow it.
    pub fn with(mut self, tool: Tool) -> Self {
        match self.get(&tool.spec.name) {
            Some(_) => tracing::warn!(tool = tool.spec.name, "a second tool of this name was left out"),
            None => self.tools.push(tool),
        }
        self
    }

    /// Adds a hook around every call to these tools.
    pub fn hook(mut self, hook: impl Hook + 'static) -> Self {
        self.hooks.push(Arc::new(hook));
        self
    }

    /// The tool of this name.
    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.spec.name == name)
    }

    /// What a model is told about the tools.
    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.iter().map(|tool| tool.spec.clone()).collect()
    }
}
