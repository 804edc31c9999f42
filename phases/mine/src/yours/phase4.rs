//! Phase 4: a window, a summary, and facts that outlast the process.
//!
//! Read phases/phase4/README.md first. Check your work with `cargo run -p mine -- check 4`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::kit::*;

/// The longest summary, in characters.
pub const SUMMARY_LENGTH: usize = 400;

/// How many of the latest turns fit in `budget`, going by `turn.tokens()`.
///
/// No turn is skipped to make room for an older one. A follow-up needs the very latest turn, so that one is
/// always kept, whatever it costs.
pub fn window(turns: &[Turn], budget: usize) -> usize {
    todo!("window")
}

/// Moves the turns that `parts.window` does not keep out of `memory.turns` and into `memory.summary`.
///
/// - `summariser.ask(system, prompt)` writes the new summary, from the old one and the turns that leave.
///   A `Turn` prints with `{turn}`.
/// - A model may ramble, so cut its summary to `SUMMARY_LENGTH` characters.
/// - If no turn has to leave, do not call the model. If the call fails, leave `memory` as it was.
pub fn compact(parts: &Parts, summariser: &Model, memory: &mut Memory, budget: usize) -> Result<(), Stop> {
    todo!("compact")
}

/// The facts in `file`, which holds a JSON array of strings.
///
/// A file that does not exist holds no facts. A file that cannot be read or parsed is an error.
pub fn recall(file: &Path) -> Result<Vec<String>, String> {
    todo!("recall")
}

/// The tool named `remember`, with one required string argument, `fact`.
///
/// - It adds the fact to the end of `file`, unless it is there already. The file's folder exists.
/// - A missing or blank fact is an error. So is a file that `parts.recall` cannot read: do not overwrite it.
///
/// The closure outlives this function, so it cannot borrow `parts`. Copy that first: `let parts = *parts;`.
pub fn remember_tool(parts: &Parts, file: PathBuf) -> Tool {
    todo!("remember_tool")
}
