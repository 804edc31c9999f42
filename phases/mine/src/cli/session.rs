//! The chat: puts the tasks of every phase up to one together, and asks them questions.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::anyhow;
use mine::checks::{CAPSTONE, Outcome, Progress, Task, phase_name, tasks};
use mine::kit::*;
use mine::reference::capstone::FLOOR;
use mine::script;

use super::models::Usage;
use super::{Models, say};

/// Without the example, a small model repeats its call in the place of an answer.
const SYSTEM: &str = "You answer questions about a shop's revenue, in one sentence. Use the tool for figures. \
                      When the tool has responded, tell the user the figure, as in: The revenue was £1.00.";
/// The tokens that the latest turns may take.
const WINDOW: usize = 200;

pub struct Session {
    parts: Parts,
    phase: u8,
    team: Team,
    merger: Model,
    summariser: Model,
    librarian: Option<Agent>,
    memory: Memory,
    facts: PathBuf,
    usage: Usage,
}

pub fn analyst(models: &Models, tools: Vec<Tool>) -> Agent {
    Agent::new("analyst", SYSTEM, models.playing("analyst", script::analyst()), tools)
}

impl Session {
    pub fn open(progress: &Progress, models: &Models, phase: u8, is_library: bool) -> anyhow::Result<Self> {
        introduce(progress, phase);
        say(&models.label);
        let (parts, facts) = (progress.parts, home().join("memory/mine.json"));
        let mut lines = shop::lines();
        if phase == 7 {
            say("One product's name holds a planted instruction. Ask for \"Revenue by product\" to meet it.");
            lines.push(shop::planted_line(102, 4_500));
        }
        let mut tools = vec![parts.query_tool(lines.clone())];
        if phase >= 6 {
            tools =
                parts.remote_tools(&parts.serve(tools)).map_err(|error| anyhow!("MCP failed: {error}"))?;
        }
        if phase >= 4 {
            std::fs::create_dir_all(home().join("memory"))?;
            tools.push(parts.remember_tool(facts.clone()));
        }
        if phase >= 7 {
            tools.push(parts.refund_tool(lines, Ledger::default()));
        }
        let gate =
            (phase >= 7).then(|| Gate { policy: parts.policy, person: Person::new(ask_at_the_terminal) });
        let mut analyst = narrated(Agent { gate, ..analyst(models, tools) });
        if phase == 2 {
            let helper = parts.as_tool(analyst, "Answers any question about the shop's revenue.");
            let model = models.playing("manager", script::delegator("task"));
            analyst = narrated(Agent::new(
                "manager",
                "Have the analyst answer, and report back.",
                model,
                vec![helper],
            ));
        }
        let team = Team {
            planner: models.playing("planner", script::planner()),
            analyst,
            critic: models.playing("critic", script::approver()),
            writer: models.playing("writer", script::writer()),
            judge: models.playing("judge", script::approver()),
            explainer: models.playing("explainer", script::explainer()),
            glossary: shop::glossary(),
        };
        if phase >= 2 && models.real.is_none() && !is_library {
            say("A scripted critic or judge approves everything.");
        }
        let librarian = is_library.then(|| {
            let shelf = Shelf::new(&[("Emma", 2), ("Middlemarch", 1), ("Dracula", 0)]);
            let model = models.playing("librarian", script::librarian());
            narrated(parts.librarian(model, shelf, Person::new(ask_at_the_terminal)))
        });
        let merger = models.playing("merger", script::merger());
        let summariser = models.playing("summariser", script::summariser());
        let usage = Arc::clone(&models.usage);
        Ok(Self {
            parts,
            phase,
            team,
            merger,
            summariser,
            librarian,
            memory: Memory::default(),
            facts,
            usage,
        })
    }

    /// Asks one question or, without one, each line of the input. Gives whether the one was answered.
    pub fn chat(mut self, question: Option<String>) -> anyhow::Result<bool> {
        if let Some(question) = question {
            return Ok(self.ask(&question));
        }
        let example =
            if self.librarian.is_some() { "Lend Emma" } else { "Top 2 countries by revenue in 2010" };
        say(format!("The data is invented. Try \"{example}\". An empty line ends the chat."));
        while let Some(question) = read_line("\n> ").filter(|line| !line.is_empty()) {
            self.ask(&question);
        }
        Ok(true)
    }

    fn ask(&mut self, question: &str) -> bool {
        let outcome = self.answer(question);
        say(outcome.clone().unwrap_or_else(|stop| format!("No answer: {stop}")));
        if let (Ok(answer), 4..) = (&outcome, self.phase) {
            self.memory.turns.push(Turn { question: question.to_owned(), answer: answer.clone() });
            if let Err(stop) = self.parts.compact(&self.summariser, &mut self.memory, WINDOW) {
                say(format!("The older turns were not summarised: {stop}"));
            }
        }
        let (roles, tokens): (Vec<_>, Vec<_>) = std::mem::take(&mut *lock(&self.usage)).into_iter().unzip();
        let tokens =
            tokens.into_iter().sum::<Option<u64>>().map_or("unknown".to_owned(), |sum| sum.to_string());
        say(format!("  ({} model calls: {}; tokens: {tokens})", roles.len(), roles.join(", ")));
        outcome.is_ok()
    }

    fn answer(&self, question: &str) -> Result<String, Stop> {
        let (parts, phase, mut team) = (&self.parts, self.phase, self.team.clone());
        if let Some(librarian) = &self.librarian {
            return parts.run(librarian, question);
        }
        if phase >= 4 {
            let facts = parts.recall(&self.facts).map_err(Stop::Blocked)?;
            let remembered: String = facts.iter().map(|fact| format!("Remembered: {fact}\n")).collect();
            team.analyst.system += &format!("\n{remembered}{}", self.memory);
        }
        if phase == CAPSTONE {
            return parts.pipeline(&team, question);
        }
        let hits = if phase >= 5 { parts.search(&team.glossary, question, FLOOR) } else { Vec::new() };
        if !hits.is_empty() {
            let sources: Vec<_> = hits.into_iter().map(|hit| hit.doc).collect();
            return parts.answer_from(&team.explainer, &sources, question);
        }
        let attempt = |prompt: &str| parts.work(&team.analyst, prompt);
        let reviewed = |prompt: &str| parts.review(&team.critic, prompt, &attempt);
        match phase {
            0 | 1 => parts.run(&team.analyst, question),
            2 => Ok(reviewed(question)?.answer),
            3..=7 => {
                let steps = parts.plan(&team.planner, question)?;
                let results = parts.run_plan(&steps, &|prompt| Ok(reviewed(prompt)?.answer));
                match &results[..] {
                    [only] => only.clone(),
                    _ => parts.merge(&self.merger, question, &steps, &results),
                }
            }
            // Joining these checks to a plan is the capstone's work.
            _ => match reviewed(question)? {
                work if work.rows.is_empty() => Ok(work.answer),
                work => parts.write_up(&team.writer, &team.judge, question, &work.rows),
            },
        }
    }
}

/// The same agent, printing its events as they happen.
fn narrated(agent: Agent) -> Agent {
    let who = agent.name.clone();
    let log = Log::telling(move |event| match event {
        Event::ModelReplied { .. } => {}
        Event::ToolCalled { name, arguments } => say(format!("  {who} calls {name} {arguments}")),
        Event::ToolReturned { result: Ok(text), .. } => {
            say(format!("  {who} gets {}", text.replace('\n', "; ")))
        }
        Event::ToolReturned { result: Err(error), .. } => say(format!("  {who} gets the error: {error}")),
    });
    Agent { log, ..agent }
}

/// Says whose code is about to run.
fn introduce(progress: &Progress, phase: u8) {
    let is_open = |task: &&Task| task.phase <= phase && !progress.passed().any(|it| it.name == task.name);
    let mut open: Vec<_> = tasks().filter(is_open).map(|task| phase_name(task.phase)).collect();
    open.dedup();
    say(format!("The agent of {}, which includes the phases before it.", phase_name(phase)));
    say(match progress.passed().count() {
        0 => "It runs on the reference solutions, and on none of your code.".to_owned(),
        _ if open.is_empty() => "Every task in it is your own code.".to_owned(),
        _ => format!(
            "Your code runs wherever it passes. Reference solutions fill the gaps in {}.",
            open.join(", ")
        ),
    });
    for (task, _) in progress.outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Failed { .. }))
    {
        say(format!("Your `{}` is not used, because it fails. See `cargo run -p mine -- check`.", task.name));
    }
}

/// `TILL_HOME`, or else the checkout.
fn home() -> PathBuf {
    let named = std::env::var_os("TILL_HOME").filter(|home| !home.is_empty());
    named.map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), PathBuf::from)
}

fn ask_at_the_terminal(call: &ToolCall, reason: &str) -> Decision {
    // Steps run at the same time, and an answer must go to the question that is on the screen.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = lock(&ONE_AT_A_TIME);
    say(format!("  The agent wants {} {} ({reason}).", call.function.name, call.function.arguments));
    match read_line("  Allow it? [y/N] ").map(|answer| answer.to_lowercase()).as_deref() {
        Some("y" | "yes") => Decision::Approved,
        Some(_) => Decision::Refused,
        None => Decision::NoAnswer,
    }
}

fn read_line(prompt: &str) -> Option<String> {
    let _ = write!(io::stdout(), "{prompt}").and_then(|()| io::stdout().flush());
    let line = io::stdin().lines().next().and_then(Result::ok);
    // A terminal echoes what is typed, and a pipe does not.
    if line.is_none() || !io::stdin().is_terminal() {
        say(line.as_deref().unwrap_or_default());
    }
    Some(line?.trim().to_owned())
}
