//! The table that lets a reference solution stand in for any task that you have not finished.

use std::path::{Path, PathBuf};

use crate::kit::*;

/// Gives each task a field and a method of its name. A task marked `[parts]` builds on other tasks, so it
/// receives the table as its first argument; the method passes that on.
macro_rules! parts {
    (@type $table:ident) => { &Parts };
    ($($phase:ident::$task:ident $([$table:ident])? ($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        /// One function for each task. `parts.dispatch(..)` calls your `dispatch` if it passes its checker,
        /// and the reference solution if not. It is `Copy`, so a closure can keep one: `let parts = *parts;`.
        #[derive(Clone, Copy)]
        #[allow(clippy::type_complexity, reason = "each type is the signature of a task")]
        pub struct Parts {
            $(pub $task: fn($(parts!(@type $table),)? $($type),*) -> $result,)*
        }

        impl Parts {
            /// The reference solutions.
            pub const REFERENCE: Self = Self { $($task: crate::reference::$phase::$task,)* };
            /// Your functions, finished or not.
            pub const YOURS: Self = Self { $($task: crate::yours::$phase::$task,)* };

            $(pub fn $task(&self, $($argument: $type),*) -> $result {
                (self.$task)($({ let $table = self; $table },)? $($argument),*)
            })*
        }
    };
}

parts! {
    phase0::revenue(lines: &[Line]) -> i64;
    phase0::query[parts](lines: &[Line], query: &Query) -> Vec<Row>;
    phase1::call_model(endpoint: &Endpoint, messages: &[Message], tools: &[Tool]) -> Result<Reply, Stop>;
    phase1::query_tool[parts](lines: Vec<Line>) -> Tool;
    phase1::dispatch(tools: &[Tool], call: &ToolCall) -> Result<String, String>;
    phase1::run[parts](agent: &Agent, question: &str) -> Result<String, Stop>;
    phase2::ask_json(model: &Model, system: &str, prompt: &str, schema: &Value, accept: Accept) -> Result<Value, Stop>;
    phase2::review[parts](critic: &Model, question: &str, attempt: Attempt) -> Result<Work, Stop>;
    phase2::as_tool[parts](agent: Agent, description: &str) -> Tool;
    phase3::waves(steps: &[Step]) -> Result<Vec<Vec<usize>>, String>;
    phase3::plan[parts](planner: &Model, question: &str) -> Result<Vec<Step>, Stop>;
    phase3::run_plan[parts](steps: &[Step], worker: Worker) -> Vec<Result<String, Stop>>;
    phase3::merge(writer: &Model, question: &str, steps: &[Step], results: &[Result<String, Stop>]) -> Result<String, Stop>;
    phase4::window(turns: &[Turn], budget: usize) -> usize;
    phase4::compact[parts](summariser: &Model, memory: &mut Memory, budget: usize) -> Result<(), Stop>;
    phase4::recall(file: &Path) -> Result<Vec<String>, String>;
    phase4::remember_tool[parts](file: PathBuf) -> Tool;
    phase5::search(docs: &[Doc], question: &str, floor: f64) -> Vec<Hit>;
    phase5::check_citations(answer: &str, sources: &[Doc]) -> Result<(), String>;
    phase5::answer_from[parts](model: &Model, sources: &[Doc], question: &str) -> Result<String, Stop>;
    phase6::handle(tools: &[Tool], message: &Value) -> Option<Value>;
    phase6::exchange(pipe: &Pipe, requests: &[(&str, Value)]) -> Vec<Result<Value, String>>;
    phase6::remote_tools[parts](pipe: &Pipe) -> Result<Vec<Tool>, String>;
    phase7::refund_tool[parts](lines: Vec<Line>, ledger: Ledger) -> Tool;
    phase7::policy(call: &ToolCall) -> Verdict;
    phase7::gated_dispatch[parts](gate: &Gate, tools: &[Tool], call: &ToolCall) -> Result<String, String>;
    phase8::fill(draft: &str, rows: &[Row]) -> Result<String, String>;
    phase8::check_figures(draft: &str, known: &str) -> Result<(), String>;
    phase8::check_labels(draft: &str, rows: &[Row]) -> Result<(), String>;
    phase8::judge[parts](judge: &Model, question: &str, rows: &[Row], answer: &str) -> Result<(), Stop>;
    phase8::write_up[parts](writer: &Model, judge: &Model, question: &str, rows: &[Row]) -> Result<String, Stop>;
    phase9::grade(expected: &Expected, outcome: &Result<Work, Stop>) -> Grade;
    phase9::golden_cases() -> Vec<Case>;
    phase9::may_ship(before: &[Grade], after: &[Grade], tolerance: usize) -> Result<(), String>;
    capstone::pipeline[parts](team: &Team, question: &str) -> Result<String, Stop>;
    capstone::librarian(model: Model, shelf: Shelf, person: Person) -> Agent;
}
