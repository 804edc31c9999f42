//! A turn as the Responses API streams it.

use serde_json::{Value, json};

use super::{Ledger, Reply, halves, is_thinking, tokens};
use crate::seen::items;

impl Reply<'_> {
    pub(super) fn responses(&self, ledger: &mut Ledger) -> Vec<Value> {
        let number = ledger.replies;
        let output: Vec<_> =
            (0..).zip(&self.blocks).map(|(index, block)| self.item(number, index, block)).collect();
        let reasoning: Vec<_> = output.iter().filter(|item| item["type"] == "reasoning").cloned().collect();
        ledger.thinking.extend(self.calls().map(|(id, _)| (id.to_owned(), reasoning.clone())));

        let mut response = json!({ "id": format!("resp_{number}"), "model": self.model, "status": "in_progress", "output": [] });
        let mut events = vec![json!({ "type": "response.created", "response": response })];
        for (index, (item, block)) in output.iter().zip(&self.blocks).enumerate() {
            let pieces = block["text"].as_str().into_iter().flat_map(halves);
            events.extend(pieces.map(
                |piece| json!({ "type": "response.output_text.delta", "output_index": index, "delta": piece }),
            ));
            events.push(json!({ "type": "response.output_item.done", "output_index": index, "item": item }));
        }
        let status = if self.stop.is_some() { "incomplete" } else { "completed" };
        response["status"] = json!(status);
        response["incomplete_details"] = json!(self.stop.map(|reason| json!({ "reason": reason })));
        response["output"] = json!(output);
        response["usage"] =
            json!({ "input_tokens": tokens(&self.seen.text), "output_tokens": self.output_tokens() });
        events.push(json!({ "type": format!("response.{status}"), "response": response }));
        events
    }

    fn item(&self, reply: usize, index: usize, block: &Value) -> Value {
        let id = |prefix| format!("{prefix}_{reply}_{index}");
        if is_thinking(block) {
            let is_wanted = items(&self.seen.body["include"]).contains(&json!("reasoning.encrypted_content"));
            let content = is_wanted.then(|| id("sealed"));
            json!({ "type": "reasoning", "id": id("rs"), "summary": [], "encrypted_content": content })
        } else if block["type"] == "tool_use" {
            json!({
                "type": "function_call", "id": id("fc"), "call_id": block["id"], "name": block["name"],
                "arguments": block["input"].to_string(),
            })
        } else {
            let content = json!([{ "type": "output_text", "text": block["text"], "annotations": [] }]);
            json!({ "type": "message", "id": id("msg"), "role": "assistant", "content": content })
        }
    }
}
