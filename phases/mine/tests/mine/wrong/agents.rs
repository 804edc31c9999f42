//! Phases 0 to 3.

use mine::kit::*;

use super::{RIGHT, altered, sending};

pub fn all() -> Vec<super::Wrong> {
    wrong! {
        revenue, "takes equal purchases for copies", "bought twice", |lines| {
            let mut lines = lines.to_vec();
            lines.iter_mut().for_each(|line| line.id = line.order * 10_000 + line.pence as u32);
            RIGHT.revenue(&lines)
        };
        revenue, "removes only neighbouring copies", "listed twice", |lines| {
            lines.chunk_by(|one, other| one.id == other.id).map(|copies| RIGHT.revenue(copies)).sum()
        };
        revenue, "skips returns", "a return", |lines| {
            RIGHT.revenue(&lines.iter().filter(|line| line.quantity > 0).cloned().collect::<Vec<_>>())
        };
        query, "gives postage a row of zero", "Product", |_, lines, query| {
            let postage = (query.by == Some(By::Product)).then(|| Row::new(shop::POSTAGE, 0));
            RIGHT.query(lines, query).into_iter().chain(postage).collect()
        };
        query, "sorts upwards and reverses, which turns ties round", "equal revenue", |_, lines, query| {
            let mut rows = RIGHT.query(lines, query);
            rows.sort_by_key(|row| row.pence);
            rows.reverse();
            rows
        };

        call_model, "sends only the last message", "no tools", |endpoint, messages, tools| {
            RIGHT.call_model(endpoint, &messages[messages.len() - 1..], tools)
        };
        call_model, "takes unknown tokens for none", "does not count", |endpoint, messages, tools| {
            RIGHT.call_model(endpoint, messages, tools).map(|it| Reply { tokens: it.tokens.or(Some(0)), ..it })
        };
        call_model, "hides the server's reason", "says why", |endpoint, messages, tools| {
            RIGHT.call_model(endpoint, messages, tools).map_err(|_| Stop::Model("the request failed".into()))
        };
        query_tool, "takes bad arguments for the defaults", "bad arguments", |_, lines| {
            altered(RIGHT.query_tool(lines), |tool, arguments| {
                tool.run(json!(serde_json::from_value::<Query>(arguments).unwrap_or_default()))
            })
        };
        query_tool, "does not list the choices for `by`", "is told", |_, lines| {
            let mut tool = RIGHT.query_tool(lines);
            tool.parameters["properties"]["by"] = json!({ "type": "string" });
            tool
        };
        dispatch, "always runs the first tool", "second of three", |tools, call| {
            tools[0].run(serde_json::from_str(&call.function.arguments).map_err(|error| error.to_string())?)
        };
        dispatch, "runs a tool on arguments that did not parse", "not JSON", |tools, call| {
            let arguments: Value = serde_json::from_str(&call.function.arguments).unwrap_or_default();
            RIGHT.dispatch(tools, &ToolCall::new(&call.id, &call.function.name, arguments))
        };
        run, "forgets the model's own message", "two calls", |_, agent, question| {
            let model = sending(&agent.model, |messages| messages.retain(|it| it.role != Role::Assistant));
            RIGHT.run(&Agent { model, ..agent.clone() }, question)
        };
        run, "does not mark a tool's error", "bad arguments", |_, agent, question| {
            let unmark = |message: &mut Message| message.content = message.content.replace("Error: ", "");
            let model = sending(&agent.model, move |messages| messages.iter_mut().for_each(unmark));
            RIGHT.run(&Agent { model, ..agent.clone() }, question)
        };
        run, "takes one turn too many", "for ever", |_, agent, question| {
            RIGHT.run(&Agent { max_turns: agent.max_turns + 1, ..agent.clone() }, question)
        };
        run, "has no limit", "for ever", |_, agent, question| {
            RIGHT.run(&Agent { max_turns: usize::MAX, ..agent.clone() }, question)
        };
        run, "calls dispatch directly", "a gate", |_, agent, question| {
            RIGHT.run(&Agent { gate: None, ..agent.clone() }, question)
        };

        ask_json, "retries without saying what was wrong", "then good JSON", |model, system, prompt, schema, accept| {
            RIGHT.ask_json(&sending(model, |messages| messages.truncate(2)), system, prompt, schema, accept)
        };
        ask_json, "accepts any JSON", "then good JSON", |model, system, prompt, schema, _| {
            RIGHT.ask_json(model, system, prompt, schema, &|_| Ok(()))
        };
        review, "shows the critic only the answer", "at once", |_, critic, question, attempt| {
            let blind = sending(critic, |messages| {
                messages[1].content = messages[1].content.lines().filter(|it| it.contains(": ")).collect();
            });
            RIGHT.review(&blind, question, attempt)
        };
        review, "takes no verdict for an approval", "no verdict", |_, critic, question, attempt| {
            match RIGHT.review(critic, question, attempt) {
                Err(Stop::BadOutput(_)) => attempt(question),
                outcome => outcome,
            }
        };
        review, "does not pass the reason on", "last try", |_, critic, question, attempt| {
            RIGHT.review(critic, question, &|_| attempt(question))
        };
        as_tool, "passes the whole arguments as the task", "a task for", |_, agent, description| {
            altered(RIGHT.as_tool(agent, description), |tool, it| tool.run(json!({ "task": it.to_string() })))
        };
        as_tool, "runs with an empty task", "no task", |_, agent, description| {
            altered(RIGHT.as_tool(agent, description), |tool, it| {
                tool.run(json!({ "task": it["task"].as_str().unwrap_or_default() }))
            })
        };

        waves, "refuses a need for a later step", "steps that need", |steps| {
            let looks_ahead = steps.iter().enumerate().any(|(at, step)| step.needs.iter().any(|it| *it >= at));
            if looks_ahead { Err("a cycle".into()) } else { RIGHT.waves(steps) }
        };
        waves, "takes the number of needs for the wave", "steps that need", |steps| {
            let wave = |count| (0..steps.len()).filter(|at| steps[*at].needs.len() == count).collect::<Vec<_>>();
            Ok((0..steps.len()).map(wave).filter(|wave| !wave.is_empty()).collect())
        };
        plan, "checks nothing", "no steps", |parts, planner, question| {
            Ok(parts.typed::<Plan>(planner, "Plan.", question)?.steps)
        };
        plan, "checks only the length", "a cycle", |_, planner, question| {
            Parts { waves: |_| Ok(Vec::new()), ..RIGHT }.plan(planner, question)
        };
        run_plan, "runs one step at a time", "barrier", |_, steps, worker| {
            let serial = |steps: &[Step]| Ok(RIGHT.waves(steps)?.concat().into_iter().map(|at| vec![at]).collect());
            Parts { waves: serial, ..RIGHT }.run_plan(steps, worker)
        };
        run_plan, "goes on after a failed need", "step 2 fails", |_, steps, worker| {
            RIGHT.run_plan(steps, &|prompt| worker(prompt).or_else(|stop| Ok(stop.to_string())))
        };
        merge, "trusts the model to mention a failure", "one step failed", |writer, question, _, results| {
            writer.ask("Merge these.", &format!("{question} {results:?}"))
        };
        merge, "only joins the answers", "every step has", |_, _, _, results| {
            Ok(results.iter().flatten().cloned().collect::<Vec<_>>().join(" "))
        };
    }
}
