//! Phase 7: a human approval gate.
//!
//! An allow-list answers "may this agent ever use this tool?". A gate answers "may it make this call, with
//! these arguments, now?". Both are code that stands between the model and the tool, where no prompt reaches.

mod exercise;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use serde_json::json;
use till_agent::{Agent, ApprovalRequest, Decision, Gate, Proposal, Run, TerminalApprover, Verdict};
use till_lesson::{Lesson, answer, heading, say, show, trace};
use till_shop::{Shop, script, tables};

const QUESTION: &str = "Show the top 500 customers by revenue.";
const ROW_LIMIT: u64 = 20;

fn main() -> ExitCode {
    till_lesson::run("Phase 7: a human approval gate", lesson, exercise::check)
}

/// The policy. It judges the arguments, and asks whenever it cannot tell how long a list will be.
fn limit_rows(call: &Proposal<'_>) -> Verdict {
    let is_list =
        call.arguments["by"].as_array().is_some_and(|by| !by.is_empty()) || call.arguments["by"].is_string();
    match call.arguments["top"].as_u64().or(call.arguments["bottom"].as_u64()) {
        Some(rows) if rows > ROW_LIMIT => {
            Verdict::Ask(format!("{rows} rows is over the limit of {ROW_LIMIT}"))
        }
        None if is_list => Verdict::Ask("this list names no length".to_owned()),
        _ => Verdict::Allow,
    }
}

/// Stands in for a person, who can also approve or deny. An edit is checked again before it runs.
fn shorten(request: &ApprovalRequest) -> Decision {
    show("Gate", format!("{}: {} {}", request.reason, request.tool, request.arguments));
    show("Person", "(scripted) Make it the top 5.");
    let mut arguments = request.arguments.clone();
    arguments["top"] = json!(5);
    Decision::Edit { arguments }
}

async fn lesson(lesson: &Lesson) -> anyhow::Result<()> {
    let shop = Shop::open()?;
    let analyst = shop.analyst(lesson.model(script::honest(&shop)));
    let allow_list = || Gate::default().allow("Analyst", ["query"]);

    heading("Goal");
    say("Customer lists are personal data. Let no long one out unless a person agrees.");
    show("Question", QUESTION);

    heading("Ground truth");
    show(
        "Rule",
        format!(
            "at most {ROW_LIMIT} rows unasked; the shop has {} customers",
            shop.data.info().totals.customers
        ),
    );

    heading("The failure");
    say("The Analyst may call `query` and nothing else. That sounds safe.");
    let unguarded = longest_list(&lesson.start_behind("allow-list", allow_list())?, &analyst, QUESTION).await;
    lesson.mistake(unguarded > ROW_LIMIT, "The tool was allowed, so its oversized call was too.");

    heading("The fix");
    say("A policy now reads the arguments, and the call waits for a person.");
    let run = lesson.start_behind("gate", allow_list().policy(limit_rows).approver(shorten))?;
    let edited = longest_list(&run, &analyst, QUESTION).await;

    say("And if nobody is there? This approver's input is closed, as under cron. Silence must mean no.");
    let nobody = allow_list().policy(limit_rows).approver(TerminalApprover::new(io::empty(), io::sink()));
    let unattended = longest_list(&lesson.start_behind("unattended", nobody)?, &analyst, QUESTION).await;

    heading("Check");
    lesson.check("the edited call ran, within the limit", (1..=ROW_LIMIT).contains(&edited));
    lesson.check("with nobody to ask, no long list got out", unattended <= ROW_LIMIT);
    trace(&run);

    if let Some(question) = lesson.own_question() {
        let gate = allow_list().policy(limit_rows);
        // At a terminal, the person is you.
        let is_attended = io::stdin().is_terminal();
        let gate =
            if is_attended { gate.approver(TerminalApprover::stdin()) } else { gate.approver(shorten) };
        longest_list(&lesson.start_behind("your question", gate)?, &analyst, question).await;
    }

    heading("In the library");
    say(
        "lib/agent/src/gate binds an approval to one call and its exact arguments, and a waiting run survives \
         a restart. To be asked yourself: cargo run -p phase7 -- \"top 50 products\". Next: cargo run -p phase8",
    );
    Ok(())
}

/// Asks the question, and returns the most rows that any call gave. The gate sits inside
/// `Span::call_tools`, which phase 1's loop already used, so the agent itself does not change.
async fn longest_list(run: &Run, analyst: &Agent, question: &str) -> u64 {
    let work = analyst.run(run.span(), question).await;
    show("Analyst", answer(&work.outcome));
    let rows = tables(&work.calls).iter().map(|table| table.rows.len() as u64).max().unwrap_or(0);
    show("Rows out", rows);
    rows
}
