//! Phase 6: both ends of the Model Context Protocol.
//!
//! Each task is described in `src/yours/phase6.rs`.

use crate::kit::*;

pub fn handle(tools: &[Tool], message: &Value) -> Option<Value> {
    let (id, params) = (message.get("id")?, &message["params"]);
    let listing =
        |it: &Tool| json!({ "name": it.name, "description": it.description, "inputSchema": it.parameters });
    let outcome = match message["method"].as_str() {
        Some("initialize") => Ok(json!({
            "protocolVersion": MCP_VERSION,
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "mine", "version": "1" },
        })),
        Some("ping") => Ok(json!({})),
        Some("tools/list") => Ok(json!({ "tools": tools.iter().map(listing).collect::<Vec<_>>() })),
        Some("tools/call") => match tools.iter().find(|tool| params["name"] == tool.name) {
            Some(tool) => {
                // A tool's failure is a result, not a protocol error, so that it reaches the model.
                let result = tool.run(params.get("arguments").cloned().unwrap_or(json!({})));
                let (Ok(text) | Err(text)) = &result;
                Ok(json!({ "content": [{ "type": "text", "text": text }], "isError": result.is_err() }))
            }
            None => Err((-32602, "unknown tool")),
        },
        _ => Err((-32601, "unknown method")),
    };
    Some(match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err((code, text)) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": text } })
        }
    })
}

pub fn exchange(pipe: &Pipe, requests: &[(&str, Value)]) -> Vec<Result<Value, String>> {
    let mut waiting = std::collections::HashMap::new();
    for (at, (method, params)) in requests.iter().enumerate() {
        let id = pipe.next_id();
        pipe.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        waiting.insert(id, at);
    }
    let mut results = vec![Err("the server went without replying".to_owned()); requests.len()];
    while !waiting.is_empty() {
        let Some(line) = pipe.receive() else { break };
        let reply: Value = serde_json::from_str(&line).unwrap_or_default();
        if reply.get("method").is_none()
            && let Some(at) = reply["id"].as_u64().and_then(|id| waiting.remove(&id))
        {
            results[at] = reply.get("result").cloned().ok_or_else(|| text(&reply["error"]["message"]));
        }
    }
    results
}

pub fn remote_tools(parts: &Parts, pipe: &Pipe) -> Result<Vec<Tool>, String> {
    let us = json!({ "name": "mine", "version": "1" });
    let hello = json!({ "protocolVersion": MCP_VERSION, "capabilities": {}, "clientInfo": us });
    parts.request(pipe, "initialize", hello)?;
    pipe.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    let listed = parts.request(pipe, "tools/list", json!({}))?;
    let adapt = |listing: &Value| {
        let (parts, pipe, name) = (*parts, pipe.clone(), listing["name"].clone());
        Tool::new(
            &text(&name),
            &text(&listing["description"]),
            listing["inputSchema"].clone(),
            move |arguments| {
                let result =
                    parts.request(&pipe, "tools/call", json!({ "name": name, "arguments": arguments }))?;
                let blocks = result["content"].as_array().into_iter().flatten();
                let content = blocks.map(|block| text(&block["text"])).collect::<Vec<_>>().join("\n");
                if result["isError"] == true { Err(content) } else { Ok(content) }
            },
        )
    };
    Ok(listed["tools"].as_array().into_iter().flatten().map(adapt).collect())
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
