//! Phase 4: a window, a summary, and facts that outlast the process.
//!
//! Each task is described in `src/yours/phase4.rs`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::kit::*;

/// The longest summary, in characters.
pub const SUMMARY_LENGTH: usize = 400;

pub fn window(turns: &[Turn], budget: usize) -> usize {
    let mut used = 0;
    let fitting = turns.iter().rev().take_while(|turn| {
        used += turn.tokens();
        used <= budget
    });
    fitting.count().max(1).min(turns.len())
}

pub fn compact(parts: &Parts, summariser: &Model, memory: &mut Memory, budget: usize) -> Result<(), Stop> {
    let leaving = memory.turns.len() - parts.window(&memory.turns, budget);
    if leaving == 0 {
        return Ok(());
    }
    let older = Memory { summary: memory.summary.clone(), turns: memory.turns[..leaving].to_vec() };
    let system = "Summarise these notes in two sentences. Keep names, years and the user's preferences.";
    memory.summary = summariser.ask(system, &older.to_string())?.chars().take(SUMMARY_LENGTH).collect();
    memory.turns.drain(..leaving);
    Ok(())
}

pub fn recall(file: &Path) -> Result<Vec<String>, String> {
    let facts = match fs::read_to_string(file) {
        Ok(text) => serde_json::from_str(&text).map_err(|error| error.to_string()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error.to_string()),
    };
    facts.map_err(|error| format!("{} cannot be read: {error}", file.display()))
}

pub fn remember_tool(parts: &Parts, file: PathBuf) -> Tool {
    let parts = *parts;
    let schema =
        json!({ "type": "object", "properties": { "fact": { "type": "string" } }, "required": ["fact"] });
    Tool::new(
        "remember",
        "Keeps a fact for later days, when the user asks you to.",
        schema,
        move |arguments| {
            let fact = arguments["fact"].as_str().map(str::trim).filter(|fact| !fact.is_empty());
            let fact = fact.ok_or("Give `fact`, as a sentence.")?.to_owned();
            let mut facts = parts.recall(&file)?;
            if !facts.contains(&fact) {
                facts.push(fact);
            }
            // A rename is all or nothing, so a crash cannot leave half a file.
            let draft = file.with_extension("new");
            let saved = fs::write(&draft, json!(facts).to_string()).and_then(|()| fs::rename(&draft, &file));
            saved.map(|()| "Remembered.".to_owned()).map_err(|error| error.to_string())
        },
    )
}
