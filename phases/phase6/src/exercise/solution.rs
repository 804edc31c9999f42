//! One solution to the exercise.

use serde_json::Value;

/// The result of request `id`, among the lines that a server has written.
pub fn result_for(id: u64, lines: &[&str]) -> Option<Value> {
    let messages = lines.iter().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    messages.filter(|message| message["id"] == id).find_map(|message| message.get("result").cloned())
}
