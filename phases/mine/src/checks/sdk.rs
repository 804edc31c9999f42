//! The other end of phase 6: rmcp, the protocol's official Rust library, as a client and as a server.

use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::kit::*;

/// Connects to the server on `pipe`, lists its tools and calls one. Gives both results.
pub(super) fn list_and_call(pipe: Pipe, tool: &str) -> Result<(Value, Value), String> {
    let session = async {
        let client = ().serve(stream(pipe)).await?;
        let listed = client.list_all_tools().await?;
        let called = client.call_tool(CallToolRequestParams::new(tool.to_owned())).await?;
        anyhow::Ok((json!(listed), json!(called)))
    };
    let limited = async { tokio::time::timeout(Duration::from_secs(10), session).await? };
    let outcome = runtime().map_err(anyhow::Error::from).and_then(|runtime| runtime.block_on(limited));
    outcome.map_err(|error| format!("rmcp's client gave up: {error}"))
}

/// Serves `tools` on `pipe`, on another thread. Each line of a result is a content block of its own.
pub(super) fn serve(pipe: Pipe, tools: Vec<Tool>) {
    std::thread::spawn(move || {
        runtime()?.block_on(async { anyhow::Ok(Server(tools).serve(stream(pipe)).await?.waiting().await?) })
    });
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

/// The pipe as the stream of bytes that rmcp takes.
fn stream(pipe: Pipe) -> DuplexStream {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    let ((from_sdk, mut to_sdk), (sender, mut incoming)) =
        (tokio::io::split(ours), tokio::sync::mpsc::unbounded_channel());
    let reader = pipe.clone();
    std::thread::spawn(move || {
        std::iter::from_fn(|| reader.receive()).try_for_each(|line| sender.send(line))
    });
    tokio::spawn(async move {
        let mut outgoing = BufReader::new(from_sdk).lines();
        loop {
            tokio::select! {
                line = outgoing.next_line() => pipe.send(line.ok()??),
                line = incoming.recv() => to_sdk.write_all(format!("{}\n", line?).as_bytes()).await.ok()?,
                else => return Some(()),
            }
        }
    });
    theirs
}

struct Server(Vec<Tool>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listing = |tool: &Tool| {
            let schema = tool.parameters.as_object().cloned().unwrap_or_default();
            rmcp::model::Tool::new(tool.name.clone(), tool.description.clone(), schema)
        };
        Ok(ListToolsResult::with_all_items(self.0.iter().map(listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.0.iter().find(|tool| tool.name == request.name);
        let tool = tool.ok_or_else(|| ErrorData::invalid_params("unknown tool", None))?;
        let blocks = |text: String| text.lines().map(ContentBlock::text).collect();
        Ok(match tool.run(Value::Object(request.arguments.unwrap_or_default())) {
            Ok(text) => CallToolResult::success(blocks(text)).into(),
            Err(text) => CallToolResult::error(blocks(text)).into(),
        })
    }
}
