//! What each command does.

mod models;
mod progress;
mod recording;
mod session;

use std::fmt::Display;
use std::io::{self, Write};

use mine::kit::*;

pub use models::Models;
pub use progress::{report, watch};
pub use recording::{record, replay};
pub use session::Session;

/// Prints a line. Control characters are dropped, so that a model's text cannot drive the terminal.
fn say(text: impl Display) {
    let text: String = text.to_string().chars().filter(|&c| !c.is_control() || c == '\n').collect();
    let _ = writeln!(io::stdout(), "{text}");
}

/// Serves until stdin ends. Nothing but replies may go to stdout.
pub fn serve_mcp(parts: &Parts) -> anyhow::Result<bool> {
    let tools = [parts.query_tool(shop::lines())];
    for line in io::stdin().lines() {
        if let Some(reply) = parts.handle_line(&tools, &line?) {
            writeln!(io::stdout(), "{reply}")?;
        }
    }
    Ok(true)
}

/// Grades phase 1's analyst on the golden cases. Gives whether none was wrong.
pub fn evaluate(parts: &Parts, models: &Models) -> bool {
    say(&models.label);
    let agent = session::analyst(models, vec![parts.query_tool(shop::lines())]);
    let mut grades = Vec::new();
    for case in parts.golden_cases() {
        let outcome = parts.work(&agent, &case.question);
        let grade = parts.grade(&case.expected, &outcome);
        let said = outcome.map_or_else(|stop| stop.to_string(), |work| work.answer);
        say(format!("{:<7} {}\n        {said}", format!("{grade:?}"), case.question));
        grades.push(grade);
    }
    let count = |wanted| grades.iter().filter(|grade| **grade == wanted).count();
    say(format!(
        "{} right, {} missed, {} wrong.",
        count(Grade::Right),
        count(Grade::Missed),
        count(Grade::Wrong)
    ));
    count(Grade::Wrong) == 0
}
