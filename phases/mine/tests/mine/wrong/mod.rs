//! Mistakes that a learner could make. Each replaces one function in the table of solutions, so all of them
//! compile together. Most are the solution with the mistake wrapped around it.

/// Each entry is a task, its mistake, some words of the scene that should catch it, and the function.
macro_rules! wrong {
    ($($task:ident, $mistake:literal, $scene:literal, $function:expr;)+) => {
        vec![$(super::Wrong {
            task: stringify!($task),
            mistake: $mistake,
            scene: $scene,
            parts: Parts { $task: $function, ..RIGHT },
        }),+]
    };
}

mod agents;
mod checks;
mod plumbing;

use mine::kit::*;

const RIGHT: Parts = Parts::REFERENCE;

pub struct Wrong {
    pub task: &'static str,
    pub mistake: &'static str,
    pub scene: &'static str,
    pub parts: Parts,
}

pub fn all() -> Vec<Wrong> {
    [agents::all(), plumbing::all(), checks::all()].into_iter().flatten().collect()
}

/// The same tool to a model, with other behaviour.
fn altered(tool: Tool, run: impl Fn(&Tool, Value) -> Result<String, String> + Send + Sync + 'static) -> Tool {
    let inner = tool.clone();
    Tool::new(&tool.name, &tool.description, tool.parameters, move |arguments| run(&inner, arguments))
}

/// A model that gets each request only after `edit` has changed it.
fn sending(model: &Model, edit: impl Fn(&mut Vec<Message>) + Send + Sync + 'static) -> Model {
    let model = model.clone();
    Model::new(move |messages, tools| {
        let mut messages = messages.to_vec();
        edit(&mut messages);
        model.reply(&messages, tools)
    })
}
