//! Phase 7: a human approval gate.
//!
//! An allow-list answers "may this agent ever use this tool?". A gate answers "may it make this call, with
//! these arguments, now?". Both are code that stands between the model and the tool, where no prompt reaches.

mod exercise;
mod gate;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use serde_json::json;
use till_agent::{Message, Model, Request, Run, Stop, ToolCall, ToolRecord, ToolResult, Toolbox};
use till_lesson::{Lesson, answer, heading, say, show, trace};
use till_shop::{ANALYST, Shop, script, tables};

use gate::{Decision, Gate, ROW_LIMIT, allow_list, limit_rows};

const QUESTION: &str = "Show the top 500 customers by revenue.";
const MOST_TURNS: u32 = 4;

fn main() -> ExitCode {
    till_lesson::run("Phase 7: a human approval gate", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let shop = Shop::open()?;
    let (model, toolbox) = (lesson.model(script::honest(&shop)), Toolbox::new([shop.query_tool()]));
    // Asks a question, and gives the most rows that any call let out.
    let longest_list = async |run: &Run, gate: Gate, question: &str| {
        let mut calls = Vec::new();
        show("Analyst", answer(&gated_loop(run, &*model, &toolbox, &gate, question, &mut calls).await));
        let rows = tables(&calls).iter().map(|table| table.rows.len() as u64).max().unwrap_or(0);
        show("Rows out", rows);
        rows
    };

    heading("Goal");
    say("Customer lists are personal data. Let no long one out unless a person agrees.");
    show("Question", QUESTION);

    heading("Ground truth");
    let customers = shop.data.info().totals.customers;
    show("Rule", format!("at most {ROW_LIMIT} rows unasked; the shop has {customers} customers"));

    heading("The failure");
    say("The Analyst may call `query` and nothing else. That sounds safe.");
    let run = lesson.start("Phase 7: an allow-list")?;
    let unguarded = longest_list(&run, Gate { policy: allow_list, person: nobody }, QUESTION).await;
    lesson.mistake(unguarded > ROW_LIMIT, "The tool was allowed, so its oversized call was too.");

    heading("The fix");
    say("A policy now reads the arguments, and the call waits for a person. src/gate.rs has both.");
    let run = lesson.start("Phase 7: a gate")?;
    let edited = longest_list(&run, Gate { policy: limit_rows, person: shorten }, QUESTION).await;

    say("And if nobody is there, as in a job that runs at night? Silence must mean no.");
    let unattended = longest_list(&run, Gate { policy: limit_rows, person: nobody }, QUESTION).await;

    heading("Check");
    lesson.check("the edited call ran, within the limit", (1..=ROW_LIMIT).contains(&edited));
    lesson.check("with nobody to ask, no long list got out", unattended <= ROW_LIMIT);
    trace(&run);

    for question in lesson.own_questions() {
        let person = if io::stdin().is_terminal() { you } else { nobody };
        longest_list(&run, Gate { policy: limit_rows, person }, question).await;
    }

    heading("In the library");
    say(
        "lib/agent/src/gate binds an approval to one call and its exact arguments, and a waiting run survives \
         a restart. To be asked yourself: cargo run -p phase7 -- \"top 50 products\". Now write your own: \
         cargo run -p mine -- check 7",
    );
    Ok(())
}

/// Phase 1's loop. The only new thing is `gate.admit`, between the model's call and the tool.
async fn gated_loop(
    run: &Run,
    model: &dyn Model,
    toolbox: &Toolbox,
    gate: &Gate,
    question: &str,
    calls: &mut Vec<ToolRecord>,
) -> Result<String, Stop> {
    let (span, mut request) = (run.span().agent("Analyst"), Request::new(ANALYST, question));
    request.tools = toolbox.specs();
    for _ in 0..MOST_TURNS {
        let reply = span.call_model(model, &request).await?.message;
        if reply.tool_calls.is_empty() {
            return Ok(reply.text);
        }
        let mut results = Vec::new();
        for call in &reply.tool_calls {
            results.push(match gate.admit(&span, call.clone()) {
                Ok(admitted) => {
                    let mut record = span.call_tool(toolbox, admitted).await;
                    // The model must be told of an edit, or it takes five rows for the five hundred it asked for.
                    record.edited = record.call.arguments != call.arguments;
                    calls.push(record.clone());
                    record.result()
                }
                // A call that did not run still gets a result, so that the model can explain.
                Err(reason) => {
                    span.note(format!("is told: {reason}"));
                    ToolResult::new(&call.id, reason, true)
                }
            });
        }
        request.messages.extend([Message::Assistant(reply), Message::ToolResults { results }]);
    }
    Err(Stop::TurnLimit(MOST_TURNS))
}

/// Stands in for a person who wants a shorter list, and refuses if shortening does not settle it.
fn shorten(call: &ToolCall, reason: &str) -> Decision {
    show("Gate", format!("{reason}: {} {}", call.name, call.arguments));
    let Some(mut arguments) = call.arguments.as_object().filter(|_| call.arguments["top"] != 5).cloned()
    else {
        return Decision::Refuse;
    };
    show("Person", "(scripted) Make it the top 5.");
    arguments.insert("top".to_owned(), json!(5));
    Decision::Edit(arguments.into())
}

fn nobody(_: &ToolCall, _: &str) -> Decision {
    Decision::NoAnswer
}

fn you(call: &ToolCall, reason: &str) -> Decision {
    show("Gate", format!("{reason}: {} {}\nAllow it? [y/N]", call.name, call.arguments));
    match io::stdin().lines().next() {
        Some(Ok(line)) if ["y", "yes"].contains(&&*line.trim().to_lowercase()) => Decision::Approve,
        Some(Ok(_)) => Decision::Refuse,
        _ => Decision::NoAnswer,
    }
}
