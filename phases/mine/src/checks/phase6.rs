use std::thread;
use std::time::Duration;

use super::trial::{is_error, spy};
use super::{Checked, Trial, same, sdk};
use crate::kit::*;

tasks! { 6,
    handle: "`message.get(\"id\")?` deals with notifications. Work out a result or an error first, and wrap it in one place.",
    exchange: "Keep a `HashMap` from each id to its position, and read lines until it is empty.",
    remote_tools: "Each closure needs its own copy of `parts`, clone of the pipe and copy of the tool's name.",
}

fn handle(trial: &mut Trial) -> Checked {
    let [name, broken, result, complaint, id] = trial.words();
    let (tool, calls) = spy(&name, Ok(&result));
    let tools = vec![spy(&broken, Err(&complaint)).0, tool.clone()];
    let send = |method: &str, params: Value| {
        let message = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        trial.scene(format!("the request {message}"));
        let reply = trial.parts.handle(&tools, &message).unwrap_or_default();
        trial.note(format!("your reply: {reply}"));
        same("The reply's jsonrpc and id", json!([reply["jsonrpc"], reply["id"]]), json!(["2.0", id]))?;
        ensure!(
            reply.get("result").is_some() != reply.get("error").is_some(),
            "A reply has either a result or an error."
        );
        Ok::<_, String>(reply)
    };
    let text = |text: &str| json!([{ "type": "text", "text": text }]);

    same("The version", &send("initialize", json!({}))?["result"]["protocolVersion"], &json!(MCP_VERSION))?;
    same("The result", &send("ping", json!({}))?["result"], &json!({}))?;
    let reply = send("tools/call", json!({ "name": name, "arguments": { "n": 7 } }))?;
    same("The content", &reply["result"]["content"], &text(&result))?;
    ensure!(reply["result"]["isError"] != true, "The tool succeeded, so `isError` should be false.");
    send("tools/call", json!({ "name": name }))?;
    same("The arguments of both calls", lock(&calls).clone(), vec![json!({ "n": 7 }), json!({})])?;
    let failed = json!({ "content": text(&complaint), "isError": true });
    same(
        "The result of a tool that fails",
        &send("tools/call", json!({ "name": broken, "arguments": {} }))?["result"],
        &failed,
    )?;
    same(
        "The error's code",
        &send("tools/call", json!({ "name": "weather" }))?["error"]["code"],
        &json!(-32602),
    )?;
    same("The error's code", &send("songs/list", json!({}))?["error"]["code"], &json!(-32601))?;

    trial.scene("a notification");
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    same("The reply", trial.parts.handle(&tools, &notification), None)?;

    trial.scene("rmcp's client connects, lists the tools and calls one");
    let (listed, called) = sdk::list_and_call(trial.parts.serve(tools.clone()), &name)?;
    let listing = json!([listed[1]["name"], listed[1]["description"], listed[1]["inputSchema"]]);
    same(
        "The second tool's name, description and schema",
        listing,
        json!([name, tool.description, tool.parameters]),
    )?;
    same("The content", &called["content"], &text(&result))
}

fn exchange(trial: &mut Trial) -> Checked {
    let ([complaint], methods) = (trial.words(), trial.words::<5>());
    let requests: Vec<_> = methods.iter().map(|method| (&**method, json!({ "echo": method }))).collect();
    let mut order = [1, 2, 3, 4];
    trial.rng.shuffle(&mut order);
    for (scene, answers_first) in
        [("replies in any order, among other lines", true), ("a server that goes early", false)]
    {
        trial.scene(scene);
        let (client, server) = Pipe::pair();
        // Ids need not begin at 1, for the pipe may have been used before.
        client.next_id();
        let (trial, complaint) = (&*trial, &complaint);
        let (results, was_patient) = thread::scope(|scope| {
            let playing = scope.spawn(move || {
                let next = || serde_json::from_str::<Value>(&server.receive_within(Duration::from_secs(3))?).ok();
                let asked: Vec<_> = std::iter::from_fn(next).take(5).collect();
                if asked.len() < 5 {
                    return false;
                }
                asked.iter().for_each(|request| trial.note(format!("client: {request}")));
                let reply = |at: usize| match at {
                    2 => json!({ "jsonrpc": "2.0", "id": asked[at]["id"], "error": { "code": -32000, "message": complaint } }),
                    _ => json!({ "jsonrpc": "2.0", "id": asked[at]["id"], "result": [asked[at]["method"], asked[at]["params"]] }),
                };
                let noise = [
                    json!({ "jsonrpc": "2.0", "method": "notifications/progress" }),
                    json!({ "jsonrpc": "2.0", "id": asked[0]["id"], "method": "ping" }),
                    json!({ "jsonrpc": "2.0", "id": 9_999, "result": "for somebody else" }),
                ];
                let messages = noise.into_iter().chain(order.map(reply)).chain(answers_first.then(|| reply(0)));
                for line in ["Loading...".to_owned()].into_iter().chain(messages.map(|it| it.to_string())) {
                    trial.note(format!("server: {line}"));
                    server.send(line);
                }
                true
            });
            (trial.parts.exchange(&client, &requests), playing.join().unwrap_or(false))
        });
        ensure!(
            was_patient,
            "The server waited in vain for five requests. Send them all before you read a reply."
        );
        same("The number of results", results.len(), 5)?;
        for (at, result) in results.into_iter().enumerate() {
            match at {
                0 if !answers_first => is_error(result, &[])?,
                2 => is_error(result, &[complaint])?,
                _ => same(&format!("Result {at}"), result, Ok(json!([requests[at].0, requests[at].1])))?,
            }
        }
    }
    Ok(())
}

fn remote_tools(trial: &mut Trial) -> Checked {
    let [name, broken, first, second, complaint] = trial.words();
    let result = format!("{first}\n{second}");
    let (tool, calls) = spy(&name, Ok(&result));
    let served = vec![tool, spy(&broken, Err(&complaint)).0];

    trial.scene("the order of the greeting");
    let (client, server) = Pipe::pair();
    let listener = thread::spawn(move || {
        let mut methods = Vec::new();
        while let Some(line) = server.receive() {
            methods.push(serde_json::from_str::<Value>(&line).unwrap_or_default()["method"].take());
            Parts::REFERENCE.handle_line(&[], &line).into_iter().for_each(|reply| server.send(reply));
        }
        json!(methods)
    });
    same("The number of tools", trial.parts.remote_tools(&client).map(|tools| tools.len()), Ok(0))?;
    drop(client);
    same(
        "The methods sent",
        listener.join().unwrap_or_default(),
        json!(["initialize", "notifications/initialized", "tools/list"]),
    )?;

    trial.scene("rmcp's server, with a tool that gives two blocks of text and a tool that fails");
    let (client, server) = Pipe::pair();
    sdk::serve(server, served.clone());
    let tools = trial.parts.remote_tools(&client)?;
    same("The tools", json!(tools), json!(served))?;
    same("The first tool's result", tools[0].run(json!({ "n": 7 })), Ok(result))?;
    same("The arguments that reached the server", lock(&calls).clone(), vec![json!({ "n": 7 })])?;
    is_error(tools[1].run(json!({})), &[&complaint])
}
