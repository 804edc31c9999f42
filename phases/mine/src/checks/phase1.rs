use till_mock::{Mock, Raw};

use super::server::{self, endpoint, over_http};
use super::trial::{has_schema, is_error, spy};
use super::{Checked, Trial, same};
use crate::kit::*;

tasks! { 1,
    call_model: "Build the body with `json!`, and set `body[\"tools\"]` only if there are tools. \
        `.map_err(|error| Stop::Model(error.to_string()))?` converts any error, and `serde_json::from_value` reads the message.",
    query_tool: "The chapter's request shows the schema. In the closure, `.map_err(|error| error.to_string())?` \
        turns serde's complaint into the tool's error.",
    dispatch: "`tools.iter().find(..)` finds the tool, and `serde_json::from_str` parses the arguments.",
    run: "Use `for _ in 0..agent.max_turns`, with the `Vec` of messages declared outside it. Push the model's \
        message before the results of its calls.",
}

fn call_model(trial: &mut Trial) -> Checked {
    let [name, question, answer, tool_name, complaint] = trial.words();
    let (parts, messages) = (trial.parts, [Message::system("Be brief."), Message::user(&question)]);
    let send = |mock: &Mock, tools: &[Tool]| {
        let reply = parts.call_model(&endpoint(mock, &name), &messages, tools);
        let Some(seen) = mock.requests().pop() else {
            return Err(format!("No POST reached {{base_url}}/chat/completions. You gave {reply:?}."));
        };
        trial.note(format!("the server received {:#}", seen.body));
        ensure!(
            mock.rejections().is_empty(),
            "The server refused the request: {}",
            mock.rejections().join("; ")
        );
        Ok((reply, seen.body))
    };
    let replying = |message: &Message| {
        let message = message.clone();
        server::serve(Model::new(move |_, _| Ok(Reply { message: message.clone(), tokens: Some(57) })))
    };

    trial.scene("a question with no tools");
    let message = Message::assistant(answer);
    let (reply, body) = send(&replying(&message), &[])?;
    same("The body's model", &body["model"], &json!(name))?;
    same("The body's messages", &body["messages"], &json!(messages))?;
    ensure!(
        body.get("tools").is_none(),
        "Leave `tools` out when there are none. Real services refuse an empty list."
    );
    same("The reply", reply, Ok(Reply { message, tokens: Some(57) }))?;

    trial.scene("a model that calls a tool");
    let (tool, _) = spy(&tool_name, Ok(""));
    let message = Message::calling([ToolCall::new("call_1", &tool_name, json!({}))]);
    let (reply, body) = send(&replying(&message), std::slice::from_ref(&tool))?;
    same("The body's tools[0].type", &body["tools"][0]["type"], &json!("function"))?;
    same("The body's tools[0].function", &body["tools"][0]["function"], &json!(tool))?;
    same("The reply's message", reply.map(|reply| reply.message), Ok(message))?;

    trial.scene("a server that does not count tokens");
    let uncounted = json!({ "choices": [{ "message": Message::assistant("Hello.") }] });
    let (reply, _) = send(&Mock::script([Raw::status(200, uncounted)]), &[])?;
    same("The tokens, which are unknown and not zero", reply.map(|reply| reply.tokens), Ok(None))?;

    for (scene, response, mentions) in [
        ("a server that refuses, and says why", server::refusal(429, &complaint), &[&*complaint][..]),
        ("a reply that is not JSON", Raw::status(200, "<html>Welcome to the hotel's Wi-Fi</html>"), &[]),
        ("a reply with no choices", Raw::status(200, json!({ "choices": [] })), &[]),
    ] {
        trial.scene(scene);
        let (reply, _) = send(&Mock::script([response]), &[])?;
        ensure!(matches!(reply, Err(Stop::Model(_))), "That should be a Stop::Model, but it gave {reply:?}.");
        is_error(reply, mentions)?;
    }
    Ok(())
}

fn query_tool(trial: &mut Trial) -> Checked {
    let (lines, _) = super::phase0::export(trial);
    let (tool, countries) = (trial.parts.query_tool(lines.clone()), shop::countries(&lines));

    trial.scene("what the model is told of the tool");
    trial.note(format!("{:#}", json!(tool)));
    same("The tool's name", &*tool.name, "query")?;
    ensure!(
        tool.description.to_lowercase().contains("revenue"),
        "The description should say that it gives revenue."
    );
    has_schema(
        &tool,
        &[("by", "string"), ("year", "integer"), ("country", "string"), ("top", "integer")],
        false,
    )?;
    let choices = tool.parameters["properties"]["by"]["enum"].as_array().cloned().unwrap_or_default();
    let is_complete =
        choices.len() == 2 && choices.contains(&json!("country")) && choices.contains(&json!("product"));
    ensure!(is_complete, "`by` needs \"enum\": [\"country\", \"product\"], or the model must guess.");

    for query in [
        Query::default(),
        Query { by: Some(By::Country), top: Some(2), year: Some(2010), country: None },
        Query { by: Some(By::Product), country: Some(countries[1].clone()), ..Query::default() },
    ] {
        trial.scene(format!("the arguments {}", json!(query)));
        same("The result", tool.run(json!(query)), Ok(shop::show(&trial.parts.query(&lines, &query))))?;
    }
    for (arguments, mentions) in [
        (json!({ "by": "month" }), vec!["country", "product"]),
        (json!({ "year": "last" }), vec![]),
        (json!({ "country": trial.word() }), countries.iter().map(String::as_str).collect()),
    ] {
        trial.scene(format!("the bad arguments {arguments}"));
        is_error(tool.run(arguments), &mentions)?;
    }
    Ok(())
}

fn dispatch(trial: &mut Trial) -> Checked {
    let [first, second, broken, unknown, result, complaint] = trial.words();
    let ((wanted, calls), (other, other_calls)) =
        (spy(&second, Ok(&result)), spy(&first, Ok("the wrong tool")));
    let tools = [other, wanted, spy(&broken, Err(&complaint)).0];
    let play = |scene: &str, name: &str, arguments: &str| {
        trial.scene(scene);
        trial.note(format!("tools: {first}, {second}, {broken}\ncall:  {name} {arguments}"));
        trial.parts.dispatch(&tools, &ToolCall::new("call_1", name, arguments))
    };

    same("The result", play("a call to the second of three tools", &second, r#"{"n": 7}"#), Ok(result))?;
    same("The arguments that the tool got", lock(&calls).clone(), vec![json!({ "n": 7 })])?;
    is_error(play("a tool that fails", &broken, "{}"), &[&complaint])?;
    is_error(play("an unknown tool", &unknown, "{}"), &[&first, &second, &broken])?;
    is_error(play("arguments that are not JSON", &second, r#"{"n": "#), &["JSON"])?;
    same("How often a tool ran in all these scenes", lock(&calls).len() + lock(&other_calls).len(), 1)
}

fn run(trial: &mut Trial) -> Checked {
    let [system, question, answer, stock, price, complaint] = trial.words();
    let max_turns = trial.rng.usize(3..6);
    let (stock_tool, stock_calls) = spy("stock", Ok(&stock));
    let tools = vec![stock_tool, spy("price", Ok(&price)).0, spy("fussy", Err(&complaint)).0];
    let (parts, done) = (trial.parts, Message::assistant(&answer));
    let call = |id: &str, name: &str| ToolCall::new(id, name, "{}");
    let stage = |scene: &str, replies: Vec<Message>| {
        trial.scene(scene);
        let actor = trial.playing(replies);
        let (model, expected) = (over_http(&parts, actor.model.clone()), tools.len());
        let model = Model::new(move |messages, tools| {
            assert_eq!(tools.len(), expected, "every request must offer all of agent.tools");
            model.reply(messages, tools)
        });
        (actor, Agent { max_turns, ..Agent::new("agent", &system, model, tools.clone()) })
    };

    let (actor, agent) = stage("an answer with no tool call", vec![done.clone()]);
    same("The outcome", parts.run(&agent, &question), Ok(answer.clone()))?;
    let opening = vec![Message::system(&system), Message::user(&question)];
    same("The first request", actor.request(0), opening.clone())?;

    let both = Message {
        content: "Let me look.".into(),
        ..Message::calling([call("a", "stock"), call("b", "price")])
    };
    let (actor, agent) = stage("two calls in one turn, beside some text", vec![both.clone(), done.clone()]);
    same("The outcome", parts.run(&agent, &question), Ok(answer.clone()))?;
    let expected = [opening, vec![both, Message::tool("a", &stock), Message::tool("b", &price)]].concat();
    same("The second request", actor.request(1), expected)?;
    let events = [("stock", &stock), ("price", &price)].into_iter().flat_map(|(name, result)| {
        let called = Event::ToolCalled { name: name.into(), arguments: "{}".into() };
        [called, Event::ToolReturned { name: name.into(), result: Ok(result.clone()) }]
    });
    let replied = |tokens| [Event::ModelReplied { tokens: Some(tokens) }];
    same(
        "The events",
        agent.log.take(),
        replied(101).into_iter().chain(events).chain(replied(102)).collect(),
    )?;

    let mistakes = [call("a", "weather"), call("b", "fussy")].map(|call| Message::calling([call]));
    let (actor, agent) = stage(
        "an unknown tool, and then bad arguments",
        [&mistakes[..], std::slice::from_ref(&done)].concat(),
    );
    same(
        "The outcome, since a tool's error goes back to the model",
        parts.run(&agent, &question),
        Ok(answer.clone()),
    )?;
    actor.was_told(
        2,
        &[
            ("the list of tools from `dispatch`", "price"),
            ("the tool's error, marked as one", &format!("Error: {complaint}")),
        ],
    )?;

    let (actor, agent) =
        stage("a model that calls tools for ever", vec![Message::calling([call("a", "price")])]);
    same("The outcome", parts.run(&agent, &question), Err(Stop::TurnLimit))?;
    same(&format!("The model calls, with max_turns at {max_turns}"), actor.calls(), max_turns)?;

    let (actor, agent) = stage("a model that is down", Vec::new());
    let outcome = parts.run(&agent, &question);
    ensure!(
        matches!(outcome, Err(Stop::Model(_))),
        "That should be the model's own error, but it gave {outcome:?}."
    );
    same("The model calls", actor.calls(), 1)?;

    let (_, agent) =
        stage("an agent with a gate, as in phase 7", vec![Message::calling([call("a", "stock")]), done]);
    let gate =
        Gate { policy: |_| Verdict::Deny("not today".into()), person: Person::new(|_, _| Decision::Refused) };
    lock(&stock_calls).clear();
    let _ = parts.run(&Agent { gate: Some(gate), ..agent }, &question);
    ensure!(
        lock(&stock_calls).is_empty(),
        "A denied tool ran. Run each call with `parts.call_tool(agent, call)`."
    );
    Ok(())
}
