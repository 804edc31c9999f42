//! One request to Till's MCP server, over a pipe in memory.

use anyhow::Context;
use rmcp::ServiceExt;
use serde_json::{Value, json};
use till_analyst::Analyst;
use till_analyst::mcp::Server;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

pub(crate) async fn exchange(analyst: Analyst, method: &str, params: &str) -> anyhow::Result<Value> {
    let params: Value = serde_json::from_str(params).context("the parameters must be JSON")?;
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    tokio::spawn(
        async move { anyhow::Ok(Server::for_parent(analyst).serve(theirs).await?.waiting().await?) },
    );

    let us = json!({ "name": "notebook", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": us });
    let (mut pipe, mut reply) = (BufReader::new(ours), String::new());
    for message in [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": method, "params": params }),
    ] {
        pipe.write_all(format!("{message}\n").as_bytes()).await?;
        if message.get("id").is_some() {
            reply.clear();
            pipe.read_line(&mut reply).await?;
        }
    }
    serde_json::from_str(&reply).context("the server gave no reply")
}
