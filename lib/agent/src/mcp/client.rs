//! A server's tools as an agent's tools.

use std::sync::Arc;

use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ResourceContents};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::Value;
use tokio::sync::Mutex;

use super::connection::{self, Connection};
use super::names::model_name;
use super::{McpError, ServerConfig};
use crate::{Effect, Tool, ToolError, ToolOutput, ToolSpec};

/// A child MCP server. It runs until [`close`](Self::close), or until the client and its tools are dropped.
///
/// A server that exits fails the calls in progress, and is started again for the next one.
#[derive(Clone)]
pub struct McpClient(Arc<Server>);

struct Server {
    name: String,
    config: ServerConfig,
    tools: Vec<rmcp::model::Tool>,
    /// `None` once closed.
    connection: Mutex<Option<Connection>>,
}

impl McpClient {
    /// Starts the server and lists its tools. `name` is yours to choose, and opens each tool's name.
    pub async fn connect(name: &str, config: ServerConfig) -> Result<Self, McpError> {
        let connection = Connection::open(name, &config).await?;
        let tools = connection.tools.clone();
        Ok(Self(Arc::new(Server {
            name: name.to_owned(),
            config,
            tools,
            connection: Mutex::new(Some(connection)),
        })))
    }

    /// The server's tools, named `SERVER_TOOL`. A structured result becomes [`ToolOutput::data`].
    pub fn tools(&self) -> Vec<Tool> {
        self.0
            .tools
            .iter()
            .map(|listed| self.tool(&format!("{}_{}", self.0.name, listed.name), listed))
            .collect()
    }

    /// The server's tools under their own names, for a server that stands in for built-in tools.
    pub fn unprefixed_tools(&self) -> Vec<Tool> {
        self.0.tools.iter().map(|listed| self.tool(&listed.name, listed)).collect()
    }

    /// Stops the server and waits until its process is gone. Later calls to its tools fail.
    pub async fn close(&self) {
        if let Some(connection) = self.0.connection.lock().await.take() {
            connection.close().await;
        }
    }

    fn tool(&self, name: &str, listed: &rmcp::model::Tool) -> Tool {
        let spec = ToolSpec {
            name: model_name(name),
            description: listed.description.as_deref().unwrap_or(&listed.name).to_owned(),
            schema: listed.schema_as_json_value(),
        };
        let effect = if self.0.config.is_read_only(&listed.name) { Effect::External } else { Effect::Write };
        let (server, own_name) = (Arc::clone(&self.0), listed.name.to_string());
        let handler = move |arguments, _| Arc::clone(&server).call(own_name.clone(), arguments);
        Tool::dynamic(spec, handler).effect(effect).timeout(self.0.config.timeout())
    }
}

impl std::fmt::Debug for McpClient {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("McpClient").field(&self.0.name).finish()
    }
}

impl Server {
    async fn call(self: Arc<Self>, tool: String, arguments: Value) -> Result<ToolOutput, ToolError> {
        let mut params = CallToolRequestParams::new(tool);
        params.arguments = arguments.as_object().cloned();
        let name = &self.name;
        let problem = match connection::call(self.peer().await?, params).await {
            Ok(result) if result.is_error == Some(true) => text(&result),
            Ok(result) => {
                return Ok(
                    ToolOutput::text(text(&result)).with_data(result.structured_content.unwrap_or_default())
                );
            }
            Err(ServiceError::McpError(error)) => {
                format!("The server {name} refused the call: {}", error.message)
            }
            Err(ServiceError::TransportClosed | ServiceError::TransportSend(_)) => {
                format!("The server {name} exited during the call, which may or may not have taken effect.")
            }
            Err(error) => format!("The server {name} gave no usable result: {error}"),
        };
        Err(ToolError::new(self.config.redact(&problem)))
    }

    async fn peer(&self) -> Result<Peer<RoleClient>, ToolError> {
        let gone = || ToolError::new(format!("The server {} has stopped.", self.name));
        let mut slot = self.connection.lock().await;
        let connection = slot.as_mut().ok_or_else(gone)?;
        if connection.peer().is_none() {
            *connection = Connection::open(&self.name, &self.config).await.map_err(ToolError::new)?;
        }
        connection.peer().ok_or_else(gone)
    }
}

/// What a model can read of a result.
fn text(result: &CallToolResult) -> String {
    let blocks = result.content.iter().map(|block| match block {
        ContentBlock::Text(block) => block.text.as_str(),
        ContentBlock::ResourceLink(link) => link.uri.as_str(),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text.as_str(),
            _ => "[binary content was left out]",
        },
        _ => "[an image or a sound was left out]",
    });
    match &result.structured_content {
        Some(structured) if result.content.is_empty() => structured.to_string(),
        _ => blocks.collect::<Vec<_>>().join("\n"),
    }
}
