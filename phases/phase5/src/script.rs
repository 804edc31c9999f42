//! Plays the model when there is none: it quotes its first source, and without one it makes something up.

use till_agent::{Reply, Request};

pub fn explainer(request: &Request) -> Reply {
    let first_source = request.prompt().lines().find_map(|line| line.strip_prefix('[')?.split_once("] "));
    Reply::text(match first_source {
        Some((id, text)) => format!("{text} [{id}]"),
        None => "A lapsed customer is one who has not ordered in the last 90 days.".to_owned(),
    })
}
