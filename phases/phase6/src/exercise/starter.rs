//! Exercise: make the client cope with servers that you did not write. Check it with `cargo run -p phase6 -- --check`.

use serde_json::Value;

/// The result of request `id`, among the lines that a server has written.
pub fn result_for(id: u64, lines: &[&str]) -> Option<Value> {
    // TODO: this takes the first line for the reply.
    let _ = id;
    serde_json::from_str::<Value>(lines.first()?).ok()?.get("result").cloned()
}
