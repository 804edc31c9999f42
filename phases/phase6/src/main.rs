//! Phase 6: an MCP server and client over stdio.
//!
//! MCP puts a tool in another process, so that any agent can use it. Over stdio it is JSON-RPC with one
//! message on each line. This binary is both ends: the lesson starts a copy of itself as the server.

mod client;
mod exercise;
mod server;

use std::process::ExitCode;

use serde_json::json;
use till_agent::mcp::{McpClient, ServerConfig};
use till_lesson::{Lesson, answer, heading, say, show, trace};
use till_shop::{Shop, analyst_with, found, rows, script};

use client::Client;

const QUESTION: &str = "How many orders were there in 2011?";
const SERVE: &str = "--serve";
const SERVE_NOISILY: &str = "--serve-noisily";

fn main() -> ExitCode {
    match std::env::args_os().nth(1) {
        Some(flag) if flag == SERVE || flag == SERVE_NOISILY => server::main(flag == SERVE_NOISILY),
        _ => till_lesson::run("Phase 6: an MCP server and client over stdio", lesson, exercise::check),
    }
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let (shop, run) = (Shop::open()?, lesson.start("Phase 6: MCP")?);

    heading("Goal");
    say("Move the query tool into a server process, and let the agent call it there.");
    show("Question", QUESTION);

    heading("Ground truth");
    let truth = shop.table(json!({ "metrics": ["orders"], "period": "2011" }))?;
    show("Engine", rows(&truth));

    heading("The failure");
    say("This server prints one friendly word while it loads its data.");
    let noisy = Client::connect(SERVE_NOISILY).await;
    noisy.as_ref().err().into_iter().for_each(|error| show("Client", error));
    lesson.mistake(noisy.is_err(), "stdout is the protocol. One stray print ruined the reply behind it.");

    heading("The fix");
    say("The same word on stderr. The client lists the server's tools, and each becomes an ordinary Tool.");
    let client = Client::connect(SERVE).await?;
    let analyst = analyst_with(lesson.model(script::honest(&shop)), client.tools().await?);
    let work = analyst.run(run.span(), QUESTION).await;
    show("Analyst", answer(&work.outcome));

    say("A bad call is an answer too, which a model can read and correct. The server lives on.");
    let bad =
        client.request("tools/call", json!({ "name": "query", "arguments": { "metrics": ["joy"] } })).await?;

    // A protocol is only worth having if someone else's client can speak it too.
    let ours = ServerConfig::new(std::env::current_exe()?).with_args([SERVE]);
    let other =
        McpClient::connect("shop", ours.with_env("TILL_HOME", till_lesson::home().to_string_lossy())).await?;
    let offered = other.tools().len();
    other.close().await;

    heading("Check");
    lesson.check("the true table came through the pipe", found(&work.calls, &truth));
    lesson.check("a bad call is an error result", bad["isError"] == true);
    lesson.check("the server still answers after it", client.request("ping", json!({})).await.is_ok());
    lesson.check("the library's client, built on rmcp, lists our server's tool", offered == 1);
    trace(&run);

    for question in lesson.own_questions() {
        show("Analyst", answer(&analyst.run(run.span(), question).await.outcome));
    }

    heading("In the library");
    say(
        "lib/analyst/src/mcp.rs is `till mcp`, and lib/agent/src/mcp is the client. Both use rmcp, which also \
         speaks the newer, stateless revision of the protocol. Now write your own: cargo run -p mine -- check 6",
    );
    Ok(())
}
