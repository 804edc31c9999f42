//! One data set's present state and the states before it, in one file.

use std::path::Path;
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use super::StoreError;
use super::files::{failed, replace};
use crate::DatasetError;
use crate::import::{Options, Outline, Report};

const FORMAT: u32 = 2;
pub(super) const CURRENT: &str = "current.json";
const REMOVED: &str = "removed.json";
pub(super) const VERSION_PREFIX: &str = "v-";
/// How many changes of one data set can be undone.
const DEPTH: usize = 3;

/// What was done to a data set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// It was imported, perhaps in place of another of its name.
    Import,
    /// Files were added to it.
    Addition,
    /// Its mapping or options were corrected.
    Correction,
    /// It was removed.
    Removal,
}

/// A change that can be undone.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The data set.
    pub name: String,
    /// What was done.
    pub action: Action,
    /// Tells it from every other change. A later one has a higher number.
    pub number: u64,
    /// The data set before the change, if there was one.
    pub before: Option<Outline>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = match self.action {
            Action::Import => "import of",
            Action::Addition => "addition to",
            Action::Correction => "correction of",
            Action::Removal => "removal of",
        };
        write!(f, "the {action} {}", self.name)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Version {
    #[serde(rename = "version")]
    pub folder: String,
    pub report: Report,
    /// `None` in the first format, which has no `sources.bin` either.
    pub options: Option<Options>,
    /// The file that the data set is named after.
    pub named_after: Option<String>,
}

/// The change that led to a state.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Step {
    pub action: Action,
    pub number: u64,
    pub selected_before: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct State {
    /// `None` while the data set does not exist.
    pub version: Option<Version>,
    pub step: Option<Step>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    format: u32,
    pub now: State,
    /// The oldest first.
    pub earlier: Vec<State>,
}

impl History {
    /// A folder that has no history gives an empty one.
    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        // After a kill both files may exist, and then the data set does.
        let Some(path) =
            [CURRENT, REMOVED].into_iter().map(|name| folder.join(name)).find(|path| path.exists())
        else {
            return Ok(Self::default());
        };
        let bytes = fs::read(&path).map_err(failed(&path))?;
        let damaged = |error: serde_json::Error| DatasetError::Damaged {
            path: path.clone(),
            reason: error.to_string(),
        };
        match serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.format {
            ..FORMAT => {
                let version = Some(serde_json::from_slice(&bytes).map_err(damaged)?);
                Ok(Self { now: State { version, step: None }, ..Self::default() })
            }
            FORMAT => Ok(serde_json::from_slice(&bytes).map_err(damaged)?),
            found => Err(DatasetError::NewerFormat { path, found, supported: FORMAT }.into()),
        }
    }

    pub fn push(&mut self, state: State) {
        self.earlier.push(std::mem::replace(&mut self.now, state));
        self.earlier.drain(..self.earlier.len().saturating_sub(DEPTH));
    }

    pub fn last_change(&self, name: &str) -> Option<Change> {
        let (step, before) = (self.now.step.as_ref()?, self.earlier.last()?);
        let before = before.version.as_ref().map(|version| version.report.outline());
        Some(Change { name: name.to_owned(), action: step.action, number: step.number, before })
    }

    /// Makes this the folder's history, and deletes the versions that it does not name, such as those that a
    /// killed import left. What cannot be deleted now goes next time.
    pub fn write(mut self, folder: &Path) -> Result<(), StoreError> {
        self.format = FORMAT;
        let kept: Vec<_> =
            self.earlier.iter().chain([&self.now]).filter_map(|state| state.version.as_ref()).collect();
        let json = serde_json::to_vec_pretty(&self).map_err(io::Error::other).map_err(failed(folder))?;
        let (own, other) = if self.now.version.is_some() { (CURRENT, REMOVED) } else { (REMOVED, CURRENT) };
        replace(&folder.join(own), &json)?;
        match fs::remove_file(folder.join(other)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(failed(folder)(error)),
            _ if kept.is_empty() => return fs::remove_dir_all(folder).map_err(failed(folder)),
            _ => {}
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(VERSION_PREFIX) && kept.iter().all(|version| version.folder != name) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(())
    }
}
