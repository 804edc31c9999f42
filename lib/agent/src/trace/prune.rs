//! Removing old runs.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use super::parse_versioned;
use crate::{RunId, RunSummary, StoreError, TraceStore};

impl TraceStore {
    /// Removes these runs with their decisions, and gives the ids of those that went. A run that has not
    /// ended, or that has been resumed, stays.
    pub fn remove(&self, ids: &[RunId]) -> Result<Vec<RunId>, StoreError> {
        let path = self.index_path();
        if ids.is_empty() || !path.exists() {
            return Ok(Vec::new());
        }
        let mut index = self.lock_index()?;
        index.record_size();
        let ended: Vec<_> = ids.iter().filter(|id| !self.marker_path(id).exists()).cloned().collect();
        let is_removed: HashSet<_> = ended.iter().collect();

        let mut kept = Vec::new();
        for line in index.read()?.split_inclusive(|byte| *byte == b'\n') {
            let summary = parse_versioned(line, &path, |summary: &RunSummary| summary.v)?;
            if summary.is_none_or(|summary| !is_removed.contains(&summary.id)) {
                kept.extend_from_slice(line);
            }
        }
        // The lines go first, so that every listed run opens. After a kill the index is smaller than its
        // recorded size, and the runs whose files are left are listed again.
        index.replace(&kept)?;
        for id in &ended {
            remove_if_present(&self.log_path(id), |path| fs::remove_file(path))?;
            remove_if_present(&self.decisions_folder(id), |path| fs::remove_dir_all(path))?;
        }
        index.record_size();
        Ok(ended)
    }
}

fn remove_if_present(path: &Path, remove: fn(&Path) -> io::Result<()>) -> Result<(), StoreError> {
    match remove(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(StoreError::at(path)),
    }
}
