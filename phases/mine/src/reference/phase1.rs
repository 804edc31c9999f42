//! Phase 1: a call to a model, a tool, and the loop that joins them.
//!
//! Each task is described in `src/yours/phase1.rs`.

use crate::kit::*;

pub fn call_model(endpoint: &Endpoint, messages: &[Message], tools: &[Tool]) -> Result<Reply, Stop> {
    let mut body = json!({ "model": endpoint.model, "messages": messages });
    if !tools.is_empty() {
        body["tools"] = tools.iter().map(|tool| json!({ "type": "function", "function": tool })).collect();
    }
    let mut response = endpoint
        .client()
        .post(format!("{}/chat/completions", endpoint.base_url))
        .header("Authorization", format!("Bearer {}", endpoint.key))
        .send_json(&body)
        .map_err(|error| Stop::Model(error.to_string()))?;
    let text = response.body_mut().read_to_string().map_err(|error| Stop::Model(error.to_string()))?;
    if !response.status().is_success() {
        return Err(Stop::Model(format!("{}: {text}", response.status())));
    }
    let unreadable = |error| Stop::Model(format!("the server's reply has no message: {error}"));
    let reply: Value = serde_json::from_str(&text).map_err(unreadable)?;
    let message = serde_json::from_value(reply["choices"][0]["message"].clone()).map_err(unreadable)?;
    Ok(Reply { message, tokens: reply["usage"]["total_tokens"].as_u64() })
}

pub fn query_tool(parts: &Parts, lines: Vec<Line>) -> Tool {
    let parts = *parts;
    let schema = json!({
        "type": "object",
        "properties": {
            "by": { "type": "string", "enum": ["country", "product"], "description": "Leave out for one total." },
            "year": { "type": "integer" },
            "country": { "type": "string", "description": "Count this country only." },
            "top": { "type": "integer", "description": "Keep this many of the highest rows." },
        },
    });
    Tool::new("query", "Gives the shop's revenue, in total or ranked by group.", schema, move |arguments| {
        let query: Query = serde_json::from_value(arguments).map_err(|error| error.to_string())?;
        let countries = shop::countries(&lines);
        if let Some(unknown) = query.country.as_ref().filter(|country| !countries.contains(country)) {
            return Err(format!("There is no country {unknown:?}. Choose from: {}.", countries.join(", ")));
        }
        Ok(shop::show(&parts.query(&lines, &query)))
    })
}

pub fn dispatch(tools: &[Tool], call: &ToolCall) -> Result<String, String> {
    let FunctionCall { name, arguments } = &call.function;
    let Some(tool) = tools.iter().find(|tool| tool.name == *name) else {
        let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
        return Err(format!("There is no tool {name:?}. Choose from: {}.", names.join(", ")));
    };
    let arguments = serde_json::from_str(arguments).map_err(|error| format!("That is not JSON: {error}"))?;
    tool.run(arguments)
}

pub fn run(parts: &Parts, agent: &Agent, question: &str) -> Result<String, Stop> {
    let mut messages = vec![Message::system(&agent.system), Message::user(question)];
    for _ in 0..agent.max_turns {
        let Reply { message, tokens } = agent.model.reply(&messages, &agent.tools)?;
        agent.log.record(Event::ModelReplied { tokens });
        if message.tool_calls.is_empty() {
            return Ok(message.content);
        }
        // The model keeps nothing between requests, so its own message must go back with the results.
        messages.push(message.clone());
        for call in &message.tool_calls {
            let FunctionCall { name, arguments } = call.function.clone();
            agent.log.record(Event::ToolCalled { name: name.clone(), arguments });
            let result = parts.call_tool(agent, call);
            agent.log.record(Event::ToolReturned { name, result: result.clone() });
            messages.push(Message::tool(&call.id, result.unwrap_or_else(|error| format!("Error: {error}"))));
        }
    }
    Err(Stop::TurnLimit)
}
