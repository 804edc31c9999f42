//! Phase 6: both ends of the Model Context Protocol.
//!
//! Read phases/phase6/README.md first. Check your work with `cargo run -p mine -- check 6`.

use crate::kit::*;

/// The server: the reply to one JSON-RPC message. A message with no `id` is a notification, and gets none.
///
/// A reply is `{"jsonrpc": "2.0", "id": the same id, "result": ..}`. By `method`, the result is:
///
/// - `initialize`: `{"protocolVersion": MCP_VERSION, "capabilities": {"tools": {}}, "serverInfo": {"name", "version"}}`
/// - `ping`: `{}`
/// - `tools/list`: `{"tools": [{"name", "description", "inputSchema"}]}`
/// - `tools/call`, whose `params` are `name` and `arguments` (`{}` if missing):
///   `{"content": [{"type": "text", "text": ..}], "isError": whether the tool failed}`
///
/// In the place of `result`, an unknown tool gets `"error": {"code": -32602, "message": ..}`, and an unknown
/// method gets the code -32601.
pub fn handle(tools: &[Tool], message: &Value) -> Option<Value> {
    todo!("handle")
}

/// The client: sends all the requests, each a method with its params, and gives their results in the same order.
///
/// - Send `{"jsonrpc": "2.0", "id": pipe.next_id(), "method", "params"}` with `pipe.send(..)`, all of them
///   before you read anything.
/// - `pipe.receive()` gives the server's lines. Replies may come in any order. Skip a line that is not JSON,
///   has a `method` (the server's own request or notification), or has an id that you are not waiting for.
/// - A reply with `error` gives its `message` as the error. If the server goes, the unanswered are errors too.
pub fn exchange(pipe: &Pipe, requests: &[(&str, Value)]) -> Vec<Result<Value, String>> {
    todo!("exchange")
}

/// The adapter: a server's tools, as tools that your loop can use.
///
/// - `parts.request(pipe, method, params)` makes one request. Begin with `initialize`, whose params are
///   `{"protocolVersion": MCP_VERSION, "capabilities": {}, "clientInfo": {"name", "version"}}`.
/// - Then send `{"jsonrpc": "2.0", "method": "notifications/initialized"}`, and request `tools/list`.
/// - Each tool keeps its name, description and schema. It runs by `tools/call` on a clone of the pipe, and
///   gives the texts of the result's `content` joined by newlines: as an error, if `isError` is true.
///
/// The closures outlive this function, so they cannot borrow `parts`. Copy that first: `let parts = *parts;`.
pub fn remote_tools(parts: &Parts, pipe: &Pipe) -> Result<Vec<Tool>, String> {
    todo!("remote_tools")
}
