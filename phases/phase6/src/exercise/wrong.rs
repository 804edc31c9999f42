//! A wrong answer that the checker must catch.
//!
//! It reads only the last line.

use serde_json::Value;

pub fn result_for(id: u64, lines: &[&str]) -> Option<Value> {
    serde_json::from_str::<Value>(lines.last()?).ok().filter(|m| m["id"] == id)?.get("result").cloned()
}
