//! An MCP server: read a line, write a line.

use std::io::{BufRead, Write};
use std::process::ExitCode;

use serde_json::{Value, json};
use till_shop::{Shop, rows};

pub const PROTOCOL: &str = "2025-11-25";

pub fn main(is_noisy: bool) -> ExitCode {
    // The whole difference between the failure and the fix.
    if is_noisy {
        print!("Loading... ");
    } else {
        eprint!("Loading... ");
    }
    serve().inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Ends when the client closes our stdin, which is how a stdio server is told to stop.
fn serve() -> anyhow::Result<()> {
    let shop = Shop::load()?;
    for line in std::io::stdin().lock().lines() {
        let reply = match serde_json::from_str::<Value>(&line?) {
            Err(error) => json!({ "jsonrpc": "2.0", "id": null, "error": fault(-32700, error) }),
            // A message with no id is a notification, and gets no reply.
            Ok(message) if message.get("id").is_none() => continue,
            Ok(message) => match handle(&shop, message["method"].as_str(), &message["params"]) {
                Ok(result) => json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }),
                Err(error) => json!({ "jsonrpc": "2.0", "id": message["id"], "error": error }),
            },
        };
        writeln!(std::io::stdout(), "{reply}")?;
    }
    Ok(())
}

fn handle(shop: &Shop, method: Option<&str>, params: &Value) -> Result<Value, Value> {
    match method {
        Some("initialize") => Ok(json!({
            "protocolVersion": PROTOCOL,
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "phase6", "version": "1" },
        })),
        Some("ping") => Ok(json!({})),
        // The same name, description and schema that a model has read since phase 1.
        Some("tools/list") => {
            let spec = shop.query_tool().spec().clone();
            Ok(
                json!({ "tools": [{ "name": spec.name, "description": spec.description, "inputSchema": spec.schema }] }),
            )
        }
        // A tool's own failure is a result, not a protocol error, so that it reaches the model.
        Some("tools/call") if params["name"] == "query" => {
            Ok(match shop.table(params["arguments"].clone()) {
                Ok(table) => {
                    json!({ "content": [{ "type": "text", "text": rows(&table) }], "structuredContent": table })
                }
                Err(error) => {
                    json!({ "content": [{ "type": "text", "text": error.to_string() }], "isError": true })
                }
            })
        }
        Some("tools/call") => Err(fault(-32602, "unknown tool")),
        _ => Err(fault(-32601, "unknown method")),
    }
}

fn fault(code: i32, message: impl ToString) -> Value {
    json!({ "code": code, "message": message.to_string() })
}
