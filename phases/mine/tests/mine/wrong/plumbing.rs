//! Phases 4 to 6.

use mine::kit::*;

use super::{RIGHT, altered};

pub fn all() -> Vec<super::Wrong> {
    wrong! {
        window, "counts from the oldest turn", "a budget of", |turns, budget| {
            RIGHT.window(&turns.iter().rev().cloned().collect::<Vec<_>>(), budget)
        };
        window, "drops a turn that fits exactly", "a budget of", |turns, budget| RIGHT.window(turns, budget - 1);
        compact, "forgets the old summary", "of 50", |parts, summariser, memory, budget| {
            if parts.window(&memory.turns, budget) < memory.turns.len() {
                memory.summary.clear();
            }
            RIGHT.compact(summariser, memory, budget)
        };
        compact, "drops the turns before it has a summary", "is down", |parts, summariser, memory, budget| {
            let leaving = memory.turns.len() - parts.window(&memory.turns, budget);
            RIGHT.compact(summariser, memory, budget).inspect_err(|_| drop(memory.turns.drain(..leaving)))
        };
        recall, "takes a damaged file for an empty one", "cut short", |file| Ok(RIGHT.recall(file).unwrap_or_default());
        recall, "fails on the first day", "does not exist", |file| {
            std::fs::metadata(file).map_err(|error| error.to_string()).and_then(|_| RIGHT.recall(file))
        };
        remember_tool, "starts afresh in each process", "a restart", |_, file| {
            let _ = std::fs::remove_file(&file);
            RIGHT.remember_tool(file)
        };
        remember_tool, "overwrites a file that it cannot read", "damaged", |_, file| {
            Parts { recall: |file| Ok(RIGHT.recall(file).unwrap_or_default()), ..RIGHT }.remember_tool(file)
        };

        search, "ignores words that no document has", "floor of 0.100", |docs, question, floor| {
            let known = words(question).into_iter().filter(|word| docs.iter().any(|doc| doc.text.contains(word)));
            RIGHT.search(docs, &known.collect::<Vec<_>>().join(" "), floor)
        };
        search, "has no floor", "mean?", |docs, question, _| RIGHT.search(docs, question, 0.0);
        check_citations, "is content with one true citation", "and so", |answer, sources| {
            match sources.iter().any(|source| answer.contains(&format!("[{}]", source.id))) {
                true => Ok(()),
                false => RIGHT.check_citations(answer, sources),
            }
        };
        check_citations, "passes an answer that cites nothing", "says", |answer, sources| {
            if answer.contains('[') { RIGHT.check_citations(answer, sources) } else { Ok(()) }
        };
        answer_from, "never checks the citations", "forged", |_, model, sources, question| {
            Parts { check_citations: |_, _| Ok(()), ..RIGHT }.answer_from(model, sources, question)
        };
        answer_from, "lets the model answer with no sources", "no sources", |_, model, sources, question| {
            if sources.is_empty() { model.ask("Answer.", question) } else { RIGHT.answer_from(model, sources, question) }
        };

        handle, "replies to a notification", "a notification", |tools, message| {
            let mut message = message.clone();
            message["id"] = message["id"].clone();
            RIGHT.handle(tools, &message)
        };
        handle, "makes a protocol error of a tool's failure", "tools/call", |tools, message| {
            let reply = RIGHT.handle(tools, message)?;
            let error = json!({ "jsonrpc": "2.0", "id": reply["id"], "error": { "code": -32603, "message": "failed" } });
            Some(if reply["result"]["isError"] == true { error } else { reply })
        };
        exchange, "takes the replies in the order they come", "any order", |pipe, requests| {
            for (method, params) in requests {
                pipe.send(json!({ "jsonrpc": "2.0", "id": pipe.next_id(), "method": method, "params": params }));
            }
            let messages = std::iter::from_fn(|| pipe.receive()).flat_map(|line| serde_json::from_str::<Value>(&line));
            let replies = messages.filter(|message| message.get("method").is_none()).take(requests.len());
            replies.map(|reply| reply.get("result").cloned().ok_or(reply["error"].to_string())).collect()
        };
        exchange, "waits for each reply before the next request", "any order", |pipe, requests| {
            requests.chunks(1).flat_map(|request| RIGHT.exchange(pipe, request)).collect()
        };
        remote_tools, "ignores isError", "rmcp", |_, pipe| {
            let tools = RIGHT.remote_tools(pipe)?.into_iter();
            Ok(tools.map(|tool| altered(tool, |tool, arguments| tool.run(arguments).or_else(Ok))).collect())
        };
        remote_tools, "reads only the first block", "rmcp", |_, pipe| {
            let first = |tool: &Tool, arguments| tool.run(arguments).map(|text| text.lines().take(1).collect());
            Ok(RIGHT.remote_tools(pipe)?.into_iter().map(|tool| altered(tool, first)).collect())
        };
    }
}
