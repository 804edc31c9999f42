//! Runs one checker so that a panic or an endless loop is a failed check, and keeps the conversation to show.

use std::cell::RefCell;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once, mpsc};
use std::thread;
use std::time::Duration;

use fastrand::Rng;

use crate::kit::*;

const THREAD: &str = "checker";
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// No scene needs this many calls to one model.
const MOST_CALLS: usize = 80;
pub(super) const OUTAGE: &str = "the checker's model is down on purpose";

pub(super) type Checked = Result<(), String>;

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Passed,
    /// The function reached a `todo!`.
    NotStarted,
    Failed {
        scene: String,
        reason: String,
        conversation: Vec<String>,
    },
}

/// What a checker works with.
pub(super) struct Trial {
    pub parts: Parts,
    pub rng: Rng,
    scene: Arc<Mutex<Scene>>,
}

#[derive(Default, Clone)]
struct Scene {
    name: String,
    conversation: Vec<String>,
}

/// A model that the checker plays. It keeps every request.
#[derive(Clone)]
pub(super) struct Actor {
    pub model: Model,
    requests: Arc<Mutex<Vec<Vec<Message>>>>,
}

thread_local!(static LAST_PANIC: RefCell<String> = RefCell::default());

pub(super) fn hold(checker: fn(&mut Trial) -> Checked, parts: Parts, seed: u64) -> Outcome {
    keep_panics_for_the_report();
    let (scene, (sender, receiver)) = (Arc::<Mutex<Scene>>::default(), mpsc::channel());
    let mut trial = Trial { parts, rng: Rng::with_seed(seed), scene: Arc::clone(&scene) };
    // If the thread cannot start, its sender is dropped, and that ends the wait below.
    let _ = thread::Builder::new().name(THREAD.to_owned()).spawn(move || {
        let checked = panic::catch_unwind(AssertUnwindSafe(|| checker(&mut trial)));
        sender.send(checked.unwrap_or_else(|_| Err(LAST_PANIC.take())))
    });
    match receiver
        .recv_timeout(TIME_LIMIT)
        .unwrap_or_else(|_| Err("It never finished. Is it still waiting?".into()))
    {
        Ok(()) => Outcome::Passed,
        Err(reason) if reason.contains("not yet implemented") => Outcome::NotStarted,
        Err(reason) => {
            let Scene { name, conversation } = lock(&scene).clone();
            Outcome::Failed { scene: name, reason, conversation }
        }
    }
}

fn keep_panics_for_the_report() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match thread::current().name() {
            Some(THREAD) => LAST_PANIC.set(format!("It {info}")),
            _ => usual(info),
        }));
    });
}

pub(super) fn same<T: PartialEq + Debug>(what: &str, got: T, expected: T) -> Checked {
    ensure!(got == expected, "{what}\n  expected {expected:?}\n  but got  {got:?}");
    Ok(())
}

impl Trial {
    /// Begins a scene, which the report names if the check fails in it.
    pub fn scene(&self, name: impl Into<String>) {
        *lock(&self.scene) = Scene { name: name.into(), conversation: Vec::new() };
    }

    /// Adds a line to what the report shows of this scene.
    pub fn note(&self, line: impl Into<String>) {
        lock(&self.scene).conversation.push(line.into());
    }

    /// A made-up word, so that no answer can be written into a solution beforehand.
    pub fn word(&mut self) -> String {
        let mut letter = |from: &str| self.rng.choice(from.chars().collect::<Vec<_>>()).unwrap_or('a');
        (0..4).flat_map(|_| [letter("bdfgklmnprtvz"), letter("aeiou")]).collect()
    }

    pub fn words<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| self.word())
    }

    /// A model whose reply is `play(how many calls came before, the request)`. `None` is an outage.
    pub fn actor(
        &self,
        play: impl Fn(usize, &[Message]) -> Option<Message> + Send + Sync + 'static,
    ) -> Actor {
        let requests = Arc::<Mutex<Vec<Vec<Message>>>>::default();
        let (scene, seen) = (Arc::clone(&self.scene), Arc::clone(&requests));
        let model = Model::new(move |messages, _| {
            let mut seen = lock(&seen);
            assert!(
                seen.len() < MOST_CALLS,
                "the model has been called {MOST_CALLS} times, with no end in sight"
            );
            let reply = play(seen.len(), messages);
            let lines = &mut lock(&scene).conversation;
            lines.push("request".to_owned());
            lines.extend(messages.iter().map(|message| format!("  {message}")));
            lines.push(format!("reply\n  {}", reply.as_ref().map_or(OUTAGE.to_owned(), Message::to_string)));
            seen.push(messages.to_vec());
            let message = reply.ok_or_else(|| Stop::Model(OUTAGE.to_owned()))?;
            Ok(Reply { message, tokens: Some(100 + seen.len() as u64) })
        });
        Actor { model, requests }
    }

    /// A model that gives these messages in order, and then repeats the last. With none, it is down.
    pub fn playing(&self, messages: Vec<Message>) -> Actor {
        self.actor(move |call, _| messages.get(call).or(messages.last()).cloned())
    }

    /// The same, for plain text.
    pub fn saying(&self, texts: &[&str]) -> Actor {
        self.playing(texts.iter().copied().map(Message::assistant).collect())
    }
}

impl Actor {
    pub fn calls(&self) -> usize {
        lock(&self.requests).len()
    }

    /// The messages of one request, counted from 0. They are empty if it was never made.
    pub fn request(&self, call: usize) -> Vec<Message> {
        lock(&self.requests).get(call).cloned().unwrap_or_default()
    }

    /// All the text of one request.
    pub fn read(&self, call: usize) -> String {
        self.request(call).iter().map(|message| format!("{}\n", message.content)).collect()
    }

    /// Fails unless one request holds every one of these texts, each given with what it is.
    pub fn was_told(&self, call: usize, texts: &[(&str, &str)]) -> Checked {
        ensure!(call < self.calls(), "The model should have got a request number {}.", call + 1);
        for (what, text) in texts {
            ensure!(self.read(call).contains(text), "Request {} lacks {what} ({text:?}).", call + 1);
        }
        Ok(())
    }
}

/// A critic's or a judge's reply.
pub(super) fn verdict(approved: bool, reason: &str) -> String {
    json!({ "approved": approved, "reason": reason }).to_string()
}

/// A tool that keeps the arguments of every call, and gives `result`.
pub(super) fn spy(name: &str, result: Result<&str, &str>) -> (Tool, Arc<Mutex<Vec<Value>>>) {
    let (calls, result) =
        (Arc::<Mutex<Vec<Value>>>::default(), result.map(str::to_owned).map_err(str::to_owned));
    let (seen, schema) =
        (Arc::clone(&calls), json!({ "type": "object", "properties": { name: { "type": "string" } } }));
    let tool = Tool::new(name, &format!("The checker's {name}."), schema, move |arguments| {
        lock(&seen).push(arguments);
        result.clone()
    });
    (tool, calls)
}

/// Fails unless the tool's schema is an object with these typed properties, all of them required or none.
pub(super) fn has_schema(tool: &Tool, properties: &[(&str, &str)], are_required: bool) -> Checked {
    let schema = &tool.parameters;
    ensure!(!tool.description.trim().is_empty(), "`{}` needs a description.", tool.name);
    same("The schema's \"type\"", &schema["type"], &json!("object"))?;
    for (name, kind) in properties {
        same(
            &format!("The schema's properties.{name}.type"),
            &schema["properties"][name]["type"],
            &json!(kind),
        )?;
        let is_required = schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        same(&format!("Whether the schema's \"required\" list has {name:?}"), is_required, are_required)?;
    }
    Ok(())
}

/// Fails unless `result` is an error that holds every one of `texts`.
pub(super) fn is_error<T: Debug>(result: Result<T, impl ToString>, texts: &[&str]) -> Checked {
    let error = match result {
        Ok(value) => return Err(format!("That should be an error, but it gave Ok({value:?}).")),
        Err(error) => error.to_string(),
    };
    ensure!(!error.trim().is_empty(), "The error is empty. Whoever reads it needs to know what went wrong.");
    for text in texts {
        ensure!(error.contains(text), "The error should mention {text:?}, but it is {error:?}.");
    }
    Ok(())
}

/// Fails unless `result` is a `Stop::Blocked` that holds every one of `texts`.
pub(super) fn is_blocked<T: Debug>(result: Result<T, Stop>, texts: &[&str]) -> Checked {
    ensure!(
        matches!(result, Err(Stop::Blocked(_))),
        "That should be a Stop::Blocked, but it gave {result:?}."
    );
    is_error(result, texts)
}
