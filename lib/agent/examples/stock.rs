//! One agent, a read, a write that needs your approval, and the trace's totals.
//!
//! `cargo run -p till-agent --example stock`

use std::error::Error;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{
    Agent, Budget, Effect, Gate, Model, Reply, Run, ScriptedModel, TerminalApprover, Tool, ToolError,
    ToolOutput, policy,
};

const SHELF: [(&str, u32); 2] = [("mug", 3), ("teapot", 40)];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Lookup {
    /// The product's name, in the singular.
    product: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Order {
    product: String,
    units: u32,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let stock = Tool::new("stock", "Units of a product on the shelf.", |lookup: Lookup, _span| async move {
        match SHELF.iter().find(|(name, _)| *name == lookup.product) {
            Some((_, units)) => Ok(ToolOutput::text(units.to_string())),
            None => Err(ToolError::choices("product", &lookup.product, SHELF.map(|(name, _)| name))),
        }
    });
    let order = Tool::new("order", "Orders more of a product.", |order: Order, _span| async move {
        Ok(ToolOutput::text(format!("{} × {} would now be on order", order.units, order.product)))
    });

    // A real model from `till_agent::providers` fits in the same place.
    let model = Arc::new(ScriptedModel::from_fn(|request| match request.turn() {
        0 => Reply::call("stock", json!({"product": "mugs"})),
        1 => Reply::call("stock", json!({"product": "mug"})),
        2 => Reply::call("order", json!({"product": "mug", "units": 24})),
        _ => Reply::text(request.tool_results().first().map_or("", |result| &result.content)),
    }));
    println!("Model: {}", model.label());

    let run = Run::builder("example", "Restock the mugs")
        .budget(Budget::default().turns(10).cost_usd(0.05))
        .gate(Gate::default().policy(policy::ask_before_writes()).approver(TerminalApprover::stdin()))
        .start()?;
    let buyer =
        Agent::new("Buyer", model).system("Keep the shelf full.").tools([stock, order.effect(Effect::Write)]);
    let result = buyer.run(run.span(), "Restock the mugs if they are low.").await;

    for record in &result.calls {
        println!("{}({}) -> {}", record.call.name, record.call.arguments, record.output.content);
    }
    let answer = result.outcome?;
    println!("Answer: {answer}");
    let totals = run.finish("answered", answer.into())?.totals;
    println!("{} scripted turns and {} tool calls", totals.model_calls, totals.tool_calls);
    Ok(())
}
