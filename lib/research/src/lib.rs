//! Research agents that write reports with checked citations.
//!
//! Agents read numbered passages and make claims about them. Code checks each claim against the stored
//! page and builds the report from those that pass, so a model never writes a link or a source.
//!
//! ```
//! use till_research::{Assignment, Mode, Outcome, Research, demo};
//!
//! # tokio::runtime::Runtime::new()?.block_on(async {
//! let research = demo::research()?; // or Research::new(sources, models)
//! let assignment = Assignment::new(demo::TOPIC, Mode::Supervised)?;
//! let report = research.start(assignment, |run| run)?.report().await;
//! assert_eq!(report.outcome, Outcome::Reported);
//! # Ok::<(), till_research::ResearchError>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `team` holds the agents' work, `citations` the check, `sources` search and fetching, `crew` the agent
//! and skill files, and `report` the result. The crate knows nothing of order data, so web text never
//! shares a context with it.

mod citations;
mod crew;
pub mod demo;
mod error;
pub mod golden;
mod mode;
mod models;
mod progress;
mod report;
mod research;
mod running;
mod sources;
mod team;
mod text;
mod workspace;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use crew::Crew;
pub use error::ResearchError;
pub use mode::Mode;
pub use models::Models;
pub use progress::LogLine;
pub use report::{Block, BlockKind, Citation, Faithfulness, Outcome, Report, Section, Source};
pub use research::{Assignment, Research};
pub use running::Running;
pub use sources::{FetchGuard, Folder, Refusal, SearchEngine, Sources, Web};

/// The kind under which history lists these runs.
pub const RUN_KIND: &str = "research";

/// A tool that panics fails alone, so the others must still get at what it held.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
