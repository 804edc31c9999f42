//! The folder that holds the runs.
//!
//! ```text
//! runs/ID.jsonl            the run's events
//! traces.jsonl             one summary line for each run that has ended
//! traces.lock              held while that file is written
//! traces.size              its size when it was last written, to notice that it has lost lines
//! open/ID                  an empty file for each run that has no such line yet, locked while the run is alive
//! approvals/ID/CALL.json   decisions, which any process may write
//! ```

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use serde_json::Value;

use super::index::{IndexWriter, has_shrunk};
use super::log::{LogReader, LogWriter, RunLock};
use crate::{Event, EventKind, RunId, RunSummary, StoreError};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(50);

/// Stored runs. Any number of processes can use the same folder at once.
#[derive(Debug, Clone)]
pub struct TraceStore {
    root: PathBuf,
}

impl TraceStore {
    /// The store in this folder, which is made when the first run starts.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A run's events so far.
    pub fn events(&self, id: &RunId) -> Result<Vec<Event>, StoreError> {
        self.reader(id)?.read_new()
    }

    /// A run's summary as of now.
    pub fn summary(&self, id: &RunId) -> Result<RunSummary, StoreError> {
        let mut reader = self.reader(id)?;
        let is_live = reader.is_live()?;
        RunSummary::of(&reader.read_new()?, is_live).ok_or_else(|| no_start(&reader))
    }

    /// What the run was started with.
    pub fn input(&self, id: &RunId) -> Result<Value, StoreError> {
        let mut reader = self.reader(id)?;
        match reader.read_new()?.into_iter().next().map(|event| event.kind) {
            Some(EventKind::RunStarted { input, .. }) => Ok(input),
            _ => Err(no_start(&reader)),
        }
    }

    /// What the run finished with; `None` if it has not finished.
    pub fn output(&self, id: &RunId) -> Result<Option<Value>, StoreError> {
        Ok(match self.events(id)?.pop().map(|event| event.kind) {
            Some(EventKind::RunFinished { output, .. }) => Some(output),
            _ => None,
        })
    }

    /// Whether a process holds the run. A waiting run that is not live needs a resume to go on.
    pub fn is_live(&self, id: &RunId) -> Result<bool, StoreError> {
        self.reader(id)?.is_live()
    }

    /// The events after number `after_seq` (0 for all), as any process writes them. The stream ends
    /// when no process holds the run any more.
    pub fn follow(&self, id: &RunId, after_seq: u64) -> BoxStream<'static, Result<Event, StoreError>> {
        let reader = match self.reader(id) {
            Ok(reader) => reader,
            Err(error) => return stream::iter([Err(error)]).boxed(),
        };
        let events =
            stream::try_unfold((reader, VecDeque::new()), move |(mut reader, mut unsent)| async move {
                loop {
                    if let Some(event) = unsent.pop_front() {
                        return Ok(Some((event, (reader, unsent))));
                    }
                    let is_live = reader.is_live()?;
                    unsent.extend(reader.read_new()?.into_iter().filter(|event| event.seq > after_seq));
                    match (unsent.is_empty(), is_live) {
                        (true, true) => tokio::time::sleep(FOLLOW_INTERVAL).await,
                        (true, false) => return Ok(None),
                        (false, _) => {}
                    }
                }
            });
        events.boxed()
    }

    pub(crate) fn create(&self, id: &RunId) -> Result<LogWriter, StoreError> {
        make_parent(&self.log_path(id))?;
        make_parent(&self.marker_path(id))?;
        LogWriter::create(self.log_path(id), &self.marker_path(id), id)
    }

    pub(crate) fn reopen(&self, id: &RunId) -> Result<(LogWriter, Vec<Event>), StoreError> {
        let (reader, marker) = (self.reader(id)?, self.marker_path(id));
        make_parent(&marker)?;
        // Under the lock, so that a listing that found the run interrupted cannot remove the marker.
        let _index = self.lock_index()?;
        let was_closed = !marker.exists();
        let reopened = RunLock::take(&marker, id).and_then(|lock| LogWriter::reopen(reader, lock, id));
        if reopened.is_err() && was_closed {
            self.unmark_open(id);
        }
        reopened
    }

    /// Moves a run from the open ones to the index.
    pub(crate) fn close(&self, summary: &RunSummary) -> Result<(), StoreError> {
        let mut index = self.lock_index()?;
        index.append(summary)?;
        self.unmark_open(&summary.id);
        Ok(())
    }

    /// A marker that stays behind does no harm: the next listing removes it.
    pub(super) fn unmark_open(&self, id: &RunId) {
        let _ = fs::remove_file(self.marker_path(id));
    }

    /// Locks the index, and repairs it if it has lost lines.
    pub(super) fn lock_index(&self) -> Result<IndexWriter, StoreError> {
        let mut index = IndexWriter::lock(self.index_path())?;
        if has_shrunk(&self.index_path()) {
            self.repair_index(&mut index)?;
        }
        Ok(index)
    }

    pub(super) fn index_path(&self) -> PathBuf {
        self.root.join("traces.jsonl")
    }

    pub(super) fn open_folder(&self) -> PathBuf {
        self.root.join("open")
    }

    pub(super) fn marker_path(&self, id: &RunId) -> PathBuf {
        self.open_folder().join(id.as_str())
    }

    pub(super) fn runs_folder(&self) -> PathBuf {
        self.root.join("runs")
    }

    pub(super) fn log_path(&self, id: &RunId) -> PathBuf {
        self.runs_folder().join(format!("{id}.jsonl"))
    }

    fn reader(&self, id: &RunId) -> Result<LogReader, StoreError> {
        LogReader::open(self.log_path(id), self.marker_path(id), id)
    }
}

pub(super) fn make_parent(path: &Path) -> Result<&Path, StoreError> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).map(|()| parent).map_err(StoreError::at(parent))
}

fn no_start(reader: &LogReader) -> StoreError {
    StoreError::Damaged(format!("{} does not begin with the start of a run", reader.path().display()))
}
