//! One agent, a read, a write that needs your approval, and the trace's totals.
//!
//! `cargo run -p till-agent --example stock`

use std::error::Error;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{
    Agent, Budget, Effect, Gate, Model, Reply, Run, ScriptedModel, Span, TerminalApprover, Tool, ToolError,
    ToolOutput, policy,
};
use tokio::sync::Mutex;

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

async fn place_order(
    orders: Arc<Mutex<Vec<Order>>>,
    order: Order,
    _span: Span,
) -> Result<ToolOutput, ToolError> {
    let confirmation = format!("{} × {} is now on order", order.units, order.product);
    orders.lock().await.push(order);
    Ok(ToolOutput::text(confirmation))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let stock = Tool::new("stock", "Units of a product on the shelf.", |lookup: Lookup, _span| async move {
        match SHELF.iter().find(|(name, _)| *name == lookup.product) {
            Some((_, units)) => Ok(ToolOutput::text(units.to_string())),
            None => Err(ToolError::choices("product", &lookup.product, SHELF.map(|(name, _)| name))),
        }
    });
    let orders = Arc::new(Mutex::new(Vec::new()));
    let order = Tool::with_state("order", "Orders more of a product.", orders.clone(), place_order);

    // A real model, from `till_agent::providers::model_from_env("anthropic:claude-haiku-5-5")?`, fits in the same place.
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
    let buyer = Agent::new("Buyer", model)
        .system("Keep the shelf full.")
        .tools([stock.effect(Effect::Read), order.effect(Effect::Write)]);
    let result = buyer.run(run.span(), "Restock the mugs if they are low.").await;

    println!("{}", run.transcript());
    println!("Orders placed: {}", orders.lock().await.len());
    let answer = result.outcome?;
    println!("Answer: {answer}");
    let totals = run.finish("answered", answer.into())?.totals;
    println!("{} scripted turns and {} tool calls", totals.model_calls, totals.tool_calls);
    Ok(())
}
