use std::fs;

use super::trial::{has_schema, is_error};
use super::{Checked, Trial, same};
use crate::kit::*;

tasks! { 4,
    window: "Walk `turns.iter().rev()` with a running total, and stop at the first turn that does not fit.",
    compact: "Get the summary first, and only then `drain` the turns. Cut with `chars().take(..)`, not by bytes.",
    recall: "`error.kind() == ErrorKind::NotFound` is the only error that means \"no facts\".",
    remember_tool: "Read the file inside the closure, on every call. Another process may have added to it.",
}

fn turn(trial: &mut Trial) -> Turn {
    Turn { question: trial.word(), answer: format!("{} ", trial.word()).repeat(trial.rng.usize(1..20)) }
}

fn folder() -> Result<tempfile::TempDir, String> {
    tempfile::tempdir().map_err(|error| format!("The checker cannot make a temporary folder: {error}"))
}

fn window(trial: &mut Trial) -> Checked {
    trial.scene("a new conversation");
    same("The turns kept", trial.parts.window(&[], 100), 0)?;
    for _ in 0..10 {
        let turns: Vec<_> = (0..6).map(|_| turn(trial)).collect();
        let sizes: Vec<_> = turns.iter().map(Turn::tokens).collect();
        for kept in 1..=6 {
            let exact: usize = sizes[6 - kept..].iter().sum();
            for (budget, expected) in [(exact, kept), (exact - 1, (kept - 1).max(1))] {
                trial.scene(format!("turns of {sizes:?} tokens, and a budget of {budget}"));
                same("The turns kept", trial.parts.window(&turns, budget), expected)?;
            }
        }
    }
    Ok(())
}

fn compact(trial: &mut Trial) -> Checked {
    let (budget, mut memory) = (trial.rng.usize(150..250), Memory::default());
    // It rambles, and in letters of several bytes.
    let summariser =
        trial.actor(|call, _| Some(Message::assistant(format!("(summary {call}) {}", "€é".repeat(400)))));
    for number in 1..=50 {
        trial.scene(format!("turn {number} of 50, with a budget of {budget} tokens"));
        memory.turns.push(turn(trial));
        let (before, calls) = (memory.clone(), summariser.calls());
        let (left, kept) =
            before.turns.split_at(before.turns.len() - trial.parts.window(&before.turns, budget));
        same("The outcome", trial.parts.compact(&summariser.model, &mut memory, budget), Ok(()))?;
        same("The turns kept", &memory.turns[..], kept)?;
        same("The model calls", summariser.calls() - calls, usize::from(!left.is_empty()))?;
        if left.is_empty() {
            same("The summary, when no turn left", &memory.summary, &before.summary)?;
        }
        for turn in left {
            summariser.was_told(
                calls,
                &[("a turn that left", &turn.question), ("the old summary", &before.summary)],
            )?;
            ensure!(
                memory.summary.starts_with(&format!("(summary {calls})")),
                "The new summary should replace the old one."
            );
            same("The summary's length in characters", memory.summary.chars().count(), 400)?;
        }
    }

    trial.scene("a summariser that is down");
    memory.turns.push(turn(trial));
    let before = memory.clone();
    is_error(trial.parts.compact(&trial.saying(&[]).model, &mut memory, 1), &[])?;
    same("The memory afterwards", memory, before)
}

fn recall(trial: &mut Trial) -> Checked {
    let (folder, facts) = (folder()?, trial.words::<3>());
    let file = folder.path().join("facts.json");
    trial.scene("a file that does not exist yet");
    same("The facts", trial.parts.recall(&file), Ok(vec![]))?;
    trial.scene("a file with three facts");
    fs::write(&file, json!(facts).to_string()).map_err(|error| error.to_string())?;
    same("The facts", trial.parts.recall(&file), Ok(facts.to_vec()))?;
    for (scene, bytes) in
        [("a file that was cut short", &b"[\"We close at"[..]), ("a file that is not UTF-8", b"[\"\xa3\"]")]
    {
        trial.scene(scene);
        fs::write(&file, bytes).map_err(|error| error.to_string())?;
        is_error(trial.parts.recall(&file), &[])?;
    }
    Ok(())
}

fn remember_tool(trial: &mut Trial) -> Checked {
    let (folder, [first, second, third]) =
        (folder()?, trial.words().map(|word| format!("Call it \"{word}\".")));
    let (parts, file) = (trial.parts, folder.path().join("facts.json"));
    let today = parts.remember_tool(file.clone());
    let tell = |tool: &Tool, fact: &str| tool.run(json!({ "fact": fact })).map(drop);

    trial.scene("a first fact, told twice");
    same("The tool's name", &*today.name, "remember")?;
    has_schema(&today, &[("fact", "string")], true)?;
    same("The results", [tell(&today, &first), tell(&today, &first)], [Ok(()), Ok(())])?;
    same("The facts in the file", parts.recall(&file), Ok(vec![first.clone()]))?;

    trial.scene("a restart: a new tool on the same file, and then the old one again");
    let _ = (tell(&parts.remember_tool(file.clone()), &second), tell(&today, &third));
    same("The facts in the file", parts.recall(&file), Ok(vec![first.clone(), second, third]))?;

    trial.scene("a missing fact, and a blank one");
    is_error(today.run(json!({})), &[])?;
    is_error(tell(&today, "  "), &[])?;

    trial.scene("a damaged file");
    fs::write(&file, "[\"We close at").map_err(|error| error.to_string())?;
    is_error(tell(&today, &first), &[])?;
    same("The file afterwards", fs::read_to_string(&file).ok().as_deref(), Some("[\"We close at"))
}
