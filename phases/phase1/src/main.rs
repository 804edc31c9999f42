//! Phase 1: one agent, one tool, a trace.
//!
//! An agent is a loop around a model. The model never runs anything: it asks for a tool by name, our code
//! runs it, and the result goes back in the next request.

mod exercise;
mod script;

use std::process::ExitCode;

use schemars::JsonSchema;
use serde::Deserialize;
use till_agent::{Message, Model, Request, Span, Stop, Tool, ToolOutput, ToolRecord, Toolbox};
use till_lesson::{Lesson, answer, heading, say, show, trace};

/// Product, month and units.
const SALES: [(&str, u32, u32); 6] =
    [("tea", 2, 40), ("tea", 3, 35), ("tea", 3, 22), ("coffee", 2, 61), ("coffee", 3, 48), ("cocoa", 3, 9)];

const SYSTEM: &str =
    "You answer questions about a small shop's sales, in one sentence. Use the tool for figures.";
const QUESTION: &str = "How many units of tea did we sell in March?";
const MOST_TURNS: u32 = 4;

fn main() -> ExitCode {
    till_lesson::run("Phase 1: one agent, one tool, a trace", lesson, exercise::check)
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    say("Data: six invented rows, written at the top of src/main.rs.");
    let (run, model) = (lesson.start("Phase 1: one agent, one tool")?, lesson.model(script::play));

    heading("Goal");
    say("Write the agent loop, and give it a tool that a model can use rightly.");
    show("Question", QUESTION);

    heading("Ground truth");
    let truth = units_sold("tea", 3);
    show("Units", truth);
    let has_truth = |results: &[ToolRecord]| {
        results.iter().any(|record| record.output.content.split(' ').next() == Some(&truth.to_string()))
    };

    heading("The failure");
    say(
        "All that a model knows of a tool is its name, its description and its schema. This one says little.",
    );
    let (outcome, results) = agent_loop(&run.span().agent("Vague"), &*model, vague_tool(), QUESTION).await;
    show("Answer", answer(&outcome));
    lesson.mistake(
        !has_truth(&results),
        "It had to guess the arguments, or did without the tool. Nothing failed.",
    );

    heading("The fix");
    say(
        "The same loop, model and sums. The tool now says what it is for, and its argument type allows only \
         what it understands. A wrong value would go back to the model with the valid choices.",
    );
    let (outcome, results) = agent_loop(&run.span().agent("Clear"), &*model, clear_tool(), QUESTION).await;
    show("Answer", answer(&outcome));

    heading("Check");
    lesson.check("the tool gave the true figure", has_truth(&results));
    lesson.check("the answer states it", answer(&outcome).contains(&truth.to_string()));
    trace(&run);

    for question in lesson.own_questions() {
        show(
            "Answer",
            answer(&agent_loop(&run.span().agent("Clear"), &*model, clear_tool(), question).await.0),
        );
    }

    heading("In the library");
    say("lib/agent/src/agent_loop.rs is this loop, and also copes with cut-off replies and repeated calls. \
         From here on we use it as Agent::new(name, model).tool(tool).run(..). Now write your own: cargo run -p mine -- check 1");
    Ok(())
}

/// The whole pattern. Returns the answer, and every tool call on the way to it.
async fn agent_loop(
    span: &Span,
    model: &dyn Model,
    tool: Tool,
    question: &str,
) -> (Result<String, Stop>, Vec<ToolRecord>) {
    let toolbox = Toolbox::new([tool]);
    let mut request = Request::new(SYSTEM, question);
    request.tools = toolbox.specs();
    let mut all_records = Vec::new();

    // A model may call tools for ever, so the loop has a bound.
    for _ in 0..MOST_TURNS {
        // Going through the span is what records the call, with its tokens and cost, in the trace.
        let reply = match span.call_model(model, &request).await {
            Ok(reply) => reply.message,
            Err(stop) => return (Err(stop), all_records),
        };
        // No tool call means that the text is the answer.
        if reply.tool_calls.is_empty() {
            return (Ok(reply.text), all_records);
        }
        let records = span.call_tools(&toolbox, &reply.tool_calls).await;
        for record in &records {
            show(
                "Call",
                format!("{} {} -> {}", record.call.name, record.call.arguments, record.output.content),
            );
        }
        // The model keeps nothing between requests. Its own reply and the results must both be sent back.
        request.messages.push(Message::Assistant(reply));
        request
            .messages
            .push(Message::ToolResults { results: records.iter().map(ToolRecord::result).collect() });
        all_records.extend(records);
    }
    (Err(Stop::TurnLimit(MOST_TURNS)), all_records)
}

fn units_sold(product: &str, month: u32) -> u32 {
    SALES.iter().filter(|sale| (sale.0, sale.1) == (product, month)).map(|sale| sale.2).sum()
}

#[derive(Deserialize, JsonSchema)]
struct VagueArguments {
    what: String,
    when: String,
}

/// `when` must be a month's number, but nothing says so, and anything else quietly finds no rows.
fn vague_tool() -> Tool {
    Tool::new("data", "Gets data.", |arguments: VagueArguments, _| async move {
        let units = units_sold(&arguments.what, arguments.when.parse().unwrap_or_default());
        Ok(ToolOutput::text(units.to_string()))
    })
}

// These types become the schema that the model reads, doc comments included, and they parse its reply.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClearArguments {
    product: Product,
    /// The shop has data for these months only.
    month: Month,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Product {
    Tea,
    Coffee,
    Cocoa,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
enum Month {
    February = 2,
    March = 3,
}

fn clear_tool() -> Tool {
    let description = "The number of units of one product that the shop sold in one month.";
    Tool::new("units_sold", description, |arguments: ClearArguments, _| async move {
        let product = match arguments.product {
            Product::Tea => "tea",
            Product::Coffee => "coffee",
            Product::Cocoa => "cocoa",
        };
        let units = units_sold(product, arguments.month as u32);
        // A result is a prompt too. Given a bare number, a small model may just call again.
        Ok(ToolOutput::text(format!("{units} units of {product} were sold in {:?}.", arguments.month)))
    })
}
