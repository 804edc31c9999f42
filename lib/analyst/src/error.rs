//! Why a run could not start. What goes wrong later is an [`Outcome`](crate::Outcome).

use till_agent::memory::MemoryError;
use till_agent::providers::SetupError;

use crate::MAX_QUESTION_CHARS;

/// Why a question was refused, or a home folder or a recorded run could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AnalystError {
    /// The question has more than [`MAX_QUESTION_CHARS`] characters.
    #[error("The question is over the limit of {} characters. Shorten it.", till_retail::Unit::Count.format(MAX_QUESTION_CHARS as f64, None))]
    QuestionTooLong,
    /// The question holds no text.
    #[error("The question is empty. Ask something, such as \"Revenue by quarter\".")]
    EmptyQuestion,
    /// A home that keeps nothing has no runs to resume or replay.
    #[error("This home is in memory only and keeps no runs. Open one on a folder.")]
    NoHistory,
    /// The run is a research report or an eval, or its first event is damaged.
    #[error("Run {0} is not a question, so it cannot be run again here. Pick another from the history.")]
    NotAQuestion(String),
    /// A later version of Till recorded the run.
    #[error("Run {run} has format version {found}, which this version of Till cannot read. Upgrade Till.")]
    NewerRun {
        /// The run's id.
        run: String,
        /// The version in its trace.
        found: u64,
    },
    /// Resuming would mix figures from two data sets in one answer.
    #[error(
        "This run began on the data set {0:?}, which has changed or is no longer selected. \
         Select it with `till data use`, or ask the question again."
    )]
    OtherData(String),
    /// The memory could not be read or written.
    #[error(transparent)]
    Memory(#[from] MemoryError),
    /// The history could not be read or written.
    #[error(transparent)]
    Traces(#[from] till_agent::StoreError),
    /// The selected data set could not be loaded.
    #[error(transparent)]
    Data(#[from] till_retail::store::StoreError),
    /// A model or the price table could not be set up.
    #[error(transparent)]
    Provider(#[from] SetupError),
}
