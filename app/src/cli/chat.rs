//! `till chat`.

use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Context as _;
use serde_json::json;
use till_analyst::{Ask, Offer};

use super::attend::AttendFlags;
use crate::context::Context;
use crate::settings::AgentFlags;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Continue the conversation of this name; by default a new one begins
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    agents: AgentFlags,
    #[command(flatten)]
    attend: AttendFlags,
}

pub async fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let analyst = args.agents.analyst(context).await?;
    let mut session = args.session.unwrap_or_else(new_session);
    terminal::eprint(format!(
        "Ask about {}. /new starts afresh, /quit or Ctrl-D leaves. To come back: till chat --session {session}",
        analyst.dataset().name()
    ));

    let (mut answers, mut offers) = (Vec::new(), Vec::new());
    while let Some(line) = next_line().await? {
        match line.trim() {
            "" => {}
            "/quit" | "/exit" | "quit" | "exit" => break,
            "/new" => {
                session = new_session();
                offers.clear();
                terminal::eprint(format!("New conversation: {session}"));
            }
            line => {
                let Some(question) = question_meant(line, &offers) else { continue };
                let ask = Ask::question(question).session(&session);
                let answer = args.attend.attend(|controls| analyst.ask(ask.controls(controls))).await;
                offers.clone_from(&answer.offers);
                if context.json {
                    answers.push(answer);
                } else {
                    terminal::print_answer(&answer);
                    if !offers.is_empty() {
                        terminal::eprint("Type an offer's number to ask it.");
                    }
                }
            }
        }
    }
    if context.json {
        terminal::print_json(&json!({ "session": session, "answers": answers }))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The offer that a single digit chooses, or else the line itself. A longer number may be a year or a customer.
fn question_meant<'a>(line: &'a str, offers: &'a [Offer]) -> Option<&'a str> {
    let digit = line.trim_end_matches(['.', ')']).parse::<usize>().ok().filter(|number| *number < 10);
    let Some(number) = digit.filter(|_| !offers.is_empty()) else { return Some(line) };
    let question = number.checked_sub(1).and_then(|index| offers.get(index)).map(|offer| &*offer.question);
    terminal::eprint(question.map_or_else(
        || format!("There is no offer {number}. Type a number from the list, or a question."),
        str::to_owned,
    ));
    question
}

fn new_session() -> String {
    format!("chat-{:08x}", uuid::Uuid::new_v4().as_fields().0)
}

/// The next line of input; `None` at its end or on Ctrl-C.
async fn next_line() -> anyhow::Result<Option<String>> {
    if io::stdin().is_terminal() {
        let _ = write!(io::stderr(), "\n> ");
    }
    let read = tokio::task::spawn_blocking(|| {
        let mut line = Vec::new();
        let length = io::stdin().lock().read_until(b'\n', &mut line)?;
        io::Result::Ok((length > 0).then(|| String::from_utf8_lossy(&line).into_owned()))
    });
    tokio::select! {
        line = read => line?.context("Cannot read the next question"),
        Ok(()) = tokio::signal::ctrl_c() => Ok(None),
    }
}
