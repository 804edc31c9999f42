//! An MCP client: start a child, write a line, read a line.

use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use serde_json::{Value, json};
use till_agent::{Effect, Tool, ToolError, ToolOutput, ToolSpec};
use till_lesson::show;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Mutex;

/// One request at a time. A full client sends many, and matches the replies by their ids.
#[derive(Clone)]
pub struct Client(Arc<Mutex<Pipes>>);

struct Pipes {
    to_server: ChildStdin,
    from_server: Lines<BufReader<ChildStdout>>,
    last_id: u64,
    /// Dropping this ends the server.
    _child: Child,
}

impl Client {
    pub async fn connect(flag: &str) -> anyhow::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(flag).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.kill_on_drop(true).spawn()?;
        let to_server = child.stdin.take().context("no stdin")?;
        let from_server = BufReader::new(child.stdout.take().context("no stdout")?).lines();
        let client = Self(Arc::new(Mutex::new(Pipes { to_server, from_server, last_id: 0, _child: child })));

        let us = json!({ "name": "phase6", "version": "1" });
        let hello =
            json!({ "protocolVersion": crate::server::PROTOCOL, "capabilities": {}, "clientInfo": us });
        client.request("initialize", hello).await?;
        client
            .0
            .lock()
            .await
            .send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
            .await?;
        Ok(client)
    }

    pub async fn request(&self, method: &str, params: Value) -> anyhow::Result<Value> {
        let mut pipes = self.0.lock().await;
        pipes.last_id += 1;
        let id = pipes.last_id;
        pipes.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })).await?;

        let line = pipes.from_server.next_line().await?.context("the server has gone")?;
        show("<- server", opening(&line));
        let mut reply: Value =
            serde_json::from_str(&line).map_err(|error| anyhow!("That is not JSON: {error}"))?;
        ensure!(reply["id"] == id && reply["error"].is_null(), "the server replied {line}");
        Ok(reply["result"].take())
    }

    /// The schemas arrive at run time, so these tools take plain JSON. The agent cannot tell the difference.
    pub async fn tools(&self) -> anyhow::Result<Vec<Tool>> {
        let listed = self.request("tools/list", json!({})).await?;
        Ok(listed["tools"].as_array().into_iter().flatten().map(|listing| self.tool(listing)).collect())
    }

    fn tool(&self, listing: &Value) -> Tool {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (client, name) = (self.clone(), text(&listing["name"]));
        let (description, schema) = (text(&listing["description"]), listing["inputSchema"].clone());
        Tool::dynamic(ToolSpec::new(&name, description, schema), move |arguments, _| {
            let (client, call) = (client.clone(), json!({ "name": name, "arguments": arguments }));
            async move {
                let result = client.request("tools/call", call).await.map_err(ToolError::new)?;
                let content = text(&result["content"][0]["text"]);
                if result["isError"] == true {
                    return Err(ToolError::new(content));
                }
                Ok(ToolOutput::text(content).with_data(result["structuredContent"].clone()))
            }
        })
        .effect(Effect::Read)
    }
}

impl Pipes {
    async fn send(&mut self, message: Value) -> std::io::Result<()> {
        show("-> server", opening(&message.to_string()));
        self.to_server.write_all(format!("{message}\n").as_bytes()).await
    }
}

fn opening(line: &str) -> String {
    line.chars().take(85).collect()
}
