//! What every phase shares: its options, its model, its printing and its checks.
//!
//! No agent pattern lives here. Each phase builds its own in `src/main.rs`.

mod checks;
mod page;
mod trace;
mod wire;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::Parser;
use till_agent::providers::{PriceTable, ProviderSettings, Providers};
use till_agent::{Budget, Gate, Model, Prices, Reply, Request, Run, ScriptedModel, TraceStore, Usage};

use checks::Answer;
pub use checks::Checker;
pub use page::{answer, heading, say, show};
pub use trace::{cost, dollars, trace};

/// One phase of the Till workbook. With no options it plays a script and needs no key.
#[derive(Parser)]
struct Options {
    /// Questions of your own, to try after the lesson
    questions: Vec<String>,
    /// A real model: anthropic:ID, openai:ID, gemini:ID or ollama:ID
    #[arg(long, env = "TILL_MODEL", value_name = "SPEC")]
    model: Option<String>,
    /// Print every request and reply whole
    #[arg(long)]
    wire: bool,
    /// Check your answer to the warm-up
    #[arg(long)]
    check: bool,
    /// Check the warm-up's solution
    #[arg(long, conflicts_with = "check")]
    check_solution: bool,
    /// Check a wrong answer to the warm-up, which must fail
    #[arg(long, hide = true, conflicts_with_all = ["check", "check_solution"])]
    check_wrong: bool,
}

/// The lesson in progress.
pub struct Lesson {
    model: Option<Arc<dyn Model>>,
    questions: Vec<String>,
    shows_wire: bool,
    runs: RefCell<Vec<Run>>,
    checker: Checker,
}

/// Runs a phase: its lesson, or with `--check` its exercise.
pub fn run(
    title: &str,
    lesson: impl AsyncFnOnce(&Lesson) -> anyhow::Result<()>,
    exercise: impl FnOnce(&Checker),
) -> ExitCode {
    // Most learners have no .env, and need none.
    let _ = dotenvy::from_path(".env");
    let options = Options::parse();
    page::title(title);
    let asked_for = [
        (options.check, Answer::Starter),
        (options.check_solution, Answer::Solution),
        (options.check_wrong, Answer::Wrong),
    ];
    if let Some((_, answer)) = asked_for.into_iter().find(|(is_set, _)| *is_set) {
        let checker = Checker::new(answer);
        exercise(&checker);
        return checker.conclude("Edit src/exercise/starter.rs in this phase. Its README has hints.");
    }
    teach(options, lesson).unwrap_or_else(|error| {
        eprintln!("\nThe lesson stopped: {error:#}");
        ExitCode::FAILURE
    })
}

/// The folder with imported data sets, traces and `prices.toml`: `TILL_HOME`, or else the checkout.
pub fn home() -> PathBuf {
    let named = std::env::var_os("TILL_HOME").filter(|home| !home.is_empty());
    named.map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), PathBuf::from)
}

fn teach(
    options: Options,
    body: impl AsyncFnOnce(&Lesson) -> anyhow::Result<()>,
) -> anyhow::Result<ExitCode> {
    let model = match options.model.as_deref().filter(|spec| !["", "rules"].contains(spec)) {
        Some(spec) => {
            let prices = PriceTable::embedded().with_overrides(home().join("prices.toml"))?;
            Some(Providers::new(ProviderSettings::from_env()?, prices).model(&spec.parse()?)?)
        }
        None => None,
    };
    say(match &model {
        Some(model) => format!("Model: {}.", model.label()),
        None => {
            "No language model is used: a script plays the model's part, mistakes included. Tools, checks \
                 and figures are computed live. Add `-- --model SPEC` to use a real model."
                .to_owned()
        }
    });
    let Options { questions, wire: shows_wire, .. } = options;
    let checker = Checker::new(Answer::Starter);
    let lesson = Lesson { model, questions, shows_wire, runs: RefCell::default(), checker };
    let taught = tokio::runtime::Runtime::new()?.block_on(body(&lesson));
    let runs = lesson.runs.take();
    for run in &runs {
        run.finish(if taught.is_ok() { "completed" } else { "failed" }, serde_json::Value::Null)?;
    }
    taught?;
    if !runs.is_empty() {
        say("The trace is saved in traces/. The app's Run history and `cargo run -- runs list` show it.");
    }
    Ok(lesson
        .checker
        .conclude("Compare the replies above with the ground truth: real models do get this wrong."))
}

impl Lesson {
    /// The model of `--model`, or else `script` in its place.
    pub fn model(&self, script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Arc<dyn Model> {
        let model = self.model.clone().unwrap_or_else(|| Self::scripted(script));
        if self.shows_wire { Arc::new(wire::Overheard(model)) } else { model }
    }

    fn scripted(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Arc<dyn Model> {
        // A script is free and instant. It acts out tokens and a wait, so that traces have both to show.
        let billed = move |request: &Request| {
            let reply = script(request);
            let calls = reply.message.tool_calls.iter().map(|call| call.arguments.to_string().len());
            let bytes = reply.message.text.len() + calls.sum::<usize>();
            reply.with_usage(Usage::new(request.estimated_tokens(), bytes.div_ceil(3) as u64))
        };
        let prices = Prices::new(0.0, 0.0);
        Arc::new(ScriptedModel::from_fn(billed).prices(prices).delay(Duration::from_millis(10)))
    }

    /// Whether a script plays the model.
    pub fn is_scripted(&self) -> bool {
        self.model.is_none()
    }

    /// A run that is saved in `traces/`, and whose budget keeps a real model from running up a bill.
    pub fn start(&self, title: &str) -> anyhow::Result<Run> {
        self.start_behind(title, Gate::default())
    }

    /// The same, with a gate in front of every tool.
    pub fn start_behind(&self, title: &str, gate: Gate) -> anyhow::Result<Run> {
        let budget = Budget::default().turns(80).cost_usd(0.50);
        let label = self.model.as_ref().map_or(trace::SCRIPT.to_owned(), |model| model.label());
        let store = TraceStore::new(home().join("traces"));
        let run =
            Run::builder("lesson", title).model(label).budget(budget).gate(gate).store(&store).start()?;
        self.runs.borrow_mut().push(run.clone());
        Ok(run)
    }

    /// Reports the mistake that the lesson is about. The script must make it; a real model need not.
    pub fn mistake(&self, was_made: bool, what: &str) {
        match (was_made, &self.model) {
            (true, _) => show("Mistake", what),
            (false, Some(_)) => say(format!(
                "The script's mistake did not show this time: \"{what}\" The model may have made another."
            )),
            (false, None) => self.checker.check("the script makes the planted mistake", false),
        }
    }

    /// A check that can fail. If one does, so does the process, once the lesson has ended.
    pub fn check(&self, what: &str, holds: bool) {
        self.checker.check(what, holds);
    }

    /// The learner's own questions, each announced as it is taken.
    pub fn own_questions(&self) -> impl Iterator<Item = &str> {
        self.questions.iter().map(String::as_str).inspect(|question| {
            heading("Your question");
            show("Question", question);
        })
    }

    /// The first of them.
    pub fn own_question(&self) -> Option<&str> {
        self.own_questions().next()
    }
}
