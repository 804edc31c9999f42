//! Reports on disk, under a home's `traces/evals/`.

use std::cmp::Reverse;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use till_agent::RunId;

use super::error::parse_versioned;
use super::{EvalError, EvalReport, EvalSummary};
use crate::Home;

/// Each report has its summary in a file beside it, so that listing reads little.
const SUMMARY: &str = ".summary.json";

/// The evals of a home. One in memory keeps none.
#[derive(Debug, Clone)]
pub struct EvalStore {
    folder: Option<PathBuf>,
}

impl EvalStore {
    /// Reads and writes nothing yet.
    pub fn new(home: &Home) -> Self {
        Self { folder: home.path().map(|home| home.join("traces").join("evals")) }
    }

    /// Stores a report under its id.
    pub fn save(&self, report: &EvalReport) -> Result<(), EvalError> {
        let (Some(folder), id) = (&self.folder, &report.summary.id) else { return Ok(()) };
        id.parse::<RunId>().map_err(|_| unknown(id))?;
        report.save(&folder.join(format!("{id}.json")))?;
        write_json(&folder.join(format!("{id}{SUMMARY}")), &report.summary)
    }

    /// The stored evals, newest first. One that cannot be read is logged and left out.
    pub fn list(&self) -> Vec<EvalSummary> {
        let files = self.folder.iter().flat_map(fs::read_dir).flatten().flatten().map(|file| file.path());
        let readable = |path: PathBuf| read_json(&path).inspect_err(|error| tracing::warn!("{error}")).ok();
        let mut summaries: Vec<EvalSummary> =
            files.filter(|path| path.to_string_lossy().ends_with(SUMMARY)).filter_map(readable).collect();
        summaries.sort_by_key(|summary| Reverse(summary.started));
        summaries
    }

    /// The report with this id. The id is never taken for a path.
    pub fn load(&self, id: &str) -> Result<EvalReport, EvalError> {
        let path = self
            .folder
            .as_ref()
            .zip(id.parse::<RunId>().ok())
            .map(|(folder, id)| folder.join(format!("{id}.json")));
        read_json(&path.filter(|path| path.is_file()).ok_or_else(|| unknown(id))?)
    }
}

impl EvalReport {
    /// Writes the report as JSON, replacing the file whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), EvalError> {
        write_json(path, self)
    }
}

fn unknown(id: &str) -> EvalError {
    EvalError::Unknown { what: "eval", name: id.to_owned(), choices: Vec::new() }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, EvalError> {
    parse_versioned(&fs::read_to_string(path).map_err(EvalError::io(path))?, path.display().to_string())
}

fn write_json(path: &Path, document: &impl Serialize) -> Result<(), EvalError> {
    write_atomically(path, &format!("{:#}\n", json!(document)))
}

pub(super) fn write_atomically(path: &Path, text: &str) -> Result<(), EvalError> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || {
        // A device or a pipe, such as /dev/stdout, must not be replaced by a file.
        if path.exists() && !path.is_file() {
            return fs::write(path, text);
        }
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(EvalError::io(path))
}
