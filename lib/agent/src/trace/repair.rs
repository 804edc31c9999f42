//! Puts runs back in the index when it has lost their lines, as after a truncation or a kill during a prune.

use std::collections::HashSet;
use std::{fs, io};

use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::index::IndexWriter;
use crate::{RunId, RunStatus, RunSummary, StoreError, TraceStore};

/// What the repair needs of a line, whichever version wrote it.
#[derive(Deserialize)]
struct Listed {
    id: RunId,
    started: DateTime<Utc>,
}

impl TraceStore {
    /// Gives each ended run that has no line one, in the place where it belongs. The order matters, because
    /// a prune keeps the runs at the end.
    pub(super) fn repair_index(&self, index: &mut IndexWriter) -> Result<(), StoreError> {
        let bytes = index.read()?;
        let lines = bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
        let lines: Vec<_> = lines.map(|line| (line, serde_json::from_slice::<Listed>(line).ok())).collect();
        let listed = lines.iter().filter_map(|(_, listed)| Some(&listed.as_ref()?.id)).collect();
        let mut missing = self.unlisted_runs(&listed)?.into_iter().peekable();
        if missing.peek().is_some() {
            // A summary holds only string-keyed maps, so serialising cannot fail.
            let line_of = |run: RunSummary| serde_json::to_vec(&run).unwrap_or_default();
            let mut repaired = Vec::new();
            for (line, listed) in &lines {
                let is_earlier =
                    |run: &RunSummary| listed.as_ref().is_some_and(|next| run.started < next.started);
                repaired.extend(std::iter::from_fn(|| missing.next_if(is_earlier)).map(line_of));
                repaired.push(line.to_vec());
            }
            repaired.extend(missing.map(line_of));
            repaired.push(Vec::new());
            index.replace(&repaired.join(&b'\n'))?;
        }
        index.record_size();
        Ok(())
    }

    /// The ended runs that have a file, and neither a line nor a marker, oldest first.
    fn unlisted_runs(&self, listed: &HashSet<&RunId>) -> Result<Vec<RunSummary>, StoreError> {
        let folder = self.runs_folder();
        let files = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.map_err(StoreError::at(&folder))?,
        };
        let ids =
            files.filter_map(|file| file.ok()?.file_name().to_str()?.strip_suffix(".jsonl")?.parse().ok());
        let runs = ids.filter(|id: &RunId| !listed.contains(id)).filter_map(|id| self.summary(&id).ok());
        let mut runs: Vec<_> = runs
            .filter(|run| matches!(run.status, RunStatus::Finished | RunStatus::Interrupted))
            .filter(|run| !self.marker_path(&run.id).exists())
            .collect();
        runs.sort_by_key(|run| run.started);
        Ok(runs)
    }
}
