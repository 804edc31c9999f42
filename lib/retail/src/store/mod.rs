//! The data sets that a user has imported, and which of them is selected.
//!
//! ```text
//! data/selected                  the selected data set's name
//! data/sets/NAME/current.json    the format's version, the import's report and the name of
//! data/sets/NAME/v-XXXXXX/       the folder with the lines, and rejects.csv if there are any
//! ```
//!
//! A new version is written beside the old one and takes over when `current.json` is renamed into place, so
//! a failure or a kill leaves the earlier data set whole. A lock file keeps readers from losing a version
//! while they load it.

mod name;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::name::check_name;
pub(crate) use self::name::name_for;
use crate::import::{Imported, Report};
use crate::{Dataset, DatasetError, sample};

const FORMAT: u32 = 1;
const CURRENT: &str = "current.json";
const REJECTS: &str = "rejects.csv";
const VERSION_PREFIX: &str = "v-";

/// Why a data set could not be stored, found or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The name cannot be a folder's.
    #[error(
        "{0:?} cannot name a data set; use up to 64 letters, digits, spaces, dots, - and _, starting and ending with a letter or digit"
    )]
    InvalidName(String),
    /// The name is the sample's.
    #[error("\"sample\" is the generated shop, which cannot be replaced or removed; choose another name")]
    Reserved,
    /// No data set has the name.
    #[error("there is no data set {name:?}; choose one of these with `till data use`: {}", available.join(", "))]
    NotFound {
        /// The name asked for.
        name: String,
        /// The names that exist.
        available: Vec<String>,
    },
    /// Its files cannot be read or written, are damaged, or come from a later version of Till.
    #[error(transparent)]
    Dataset(#[from] DatasetError),
}

/// A data set in a [`Store`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// Whether questions go to it.
    pub selected: bool,
    /// Whether it is the generated shop.
    pub is_sample: bool,
    /// The report of its import, unless that cannot be read.
    pub report: Option<Report>,
    /// Why it cannot be read.
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Current {
    format: u32,
    version: String,
    report: Report,
}

/// A home's `data` folder. All methods block.
#[derive(Debug, Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// Nothing is created until a data set is saved or selected.
    pub fn open(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The imported data sets by name, then the sample.
    pub fn list(&self) -> Result<Vec<Entry>, StoreError> {
        let selected = self.selected()?;
        let entry = |name: String| {
            let report = self.report(&name);
            let problem = report.as_ref().err().map(ToString::to_string);
            Entry {
                selected: name == selected,
                is_sample: name == sample::NAME,
                report: report.ok(),
                problem,
                name,
            }
        };
        Ok(self.names().into_iter().map(entry).collect())
    }

    /// Whether a data set has this name.
    pub fn contains(&self, name: &str) -> bool {
        name == sample::NAME || (check_name(name).is_ok() && self.set_folder(name).join(CURRENT).exists())
    }

    /// The selected data set's name; the sample's until another is selected.
    pub fn selected(&self) -> Result<String, StoreError> {
        let path = self.folder.join("selected");
        match fs::read_to_string(&path) {
            Ok(name) => Ok(name.trim().to_owned()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(sample::NAME.to_owned()),
            Err(error) => Err(failed(&path)(error)),
        }
    }

    /// Sends questions to this data set from now on.
    pub fn select(&self, name: &str) -> Result<(), StoreError> {
        let _lock = self.lock_for_writing()?;
        if name != sample::NAME {
            self.check_readable(name)?;
        }
        self.write_selection(name)
    }

    /// A cheap token that changes whenever [`load_selected`](Self::load_selected) would give other data.
    pub fn revision(&self) -> String {
        let name = self.selected().unwrap_or_default();
        let version = (name != sample::NAME).then(|| self.current(&name).ok()).flatten();
        format!("{name}/{}", version.map(|current| current.version).unwrap_or_default())
    }

    /// The selected data set. One that is missing or damaged is an error, never a silent return to the sample.
    pub fn load_selected(&self) -> Result<Dataset, StoreError> {
        self.load(&self.selected()?)
    }

    /// The data set of this name.
    pub fn load(&self, name: &str) -> Result<Dataset, StoreError> {
        if name == sample::NAME {
            return Ok(sample::dataset());
        }
        // A folder that cannot be locked, such as a read-only one, can still be read.
        let _lock = File::open(self.lock_path()).and_then(|lock| lock.lock_shared().map(|()| lock));
        Ok(Dataset::load(&self.version_folder(name)?)?)
    }

    /// The report of a data set's import.
    pub fn report(&self, name: &str) -> Result<Report, StoreError> {
        if name == sample::NAME { Ok(sample::report()) } else { Ok(self.current(name)?.report) }
    }

    /// The CSV file of the rows that its import rejected, if there were any.
    pub fn rejects(&self, name: &str) -> Option<PathBuf> {
        Some(self.version_folder(name).ok()?.join(REJECTS)).filter(|path| path.exists())
    }

    /// Stores a data set under its name, in place of any other of that name, and selects it.
    ///
    /// A damaged one is replaced, but one in a newer format is left alone.
    pub fn save(&self, imported: Imported) -> Result<Report, StoreError> {
        let Imported { dataset, report, rejects } = imported;
        check_name(dataset.name())?;
        let _lock = self.lock_for_writing()?;
        let earlier = self.check_readable(dataset.name());
        if let Err(newer @ StoreError::Dataset(DatasetError::NewerFormat { .. })) = earlier {
            return Err(newer);
        }
        let folder = self.set_folder(dataset.name());
        fs::create_dir_all(&folder).map_err(failed(&folder))?;
        let mut staged =
            tempfile::Builder::new().prefix(VERSION_PREFIX).tempdir_in(&folder).map_err(failed(&folder))?;
        dataset.save(staged.path())?;
        if let Some(mut rejects) = rejects {
            let path = staged.path().join(REJECTS);
            File::create(&path)
                .and_then(|mut file| io::copy(&mut rejects, &mut file))
                .map_err(failed(&path))?;
        }
        sync_folder(staged.path());
        let version = staged.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let current = Current { format: FORMAT, version, report };
        let json = serde_json::to_vec_pretty(&current).map_err(io::Error::other).map_err(failed(&folder))?;
        replace(&folder.join(CURRENT), &json)?;
        staged.disable_cleanup(true);
        self.write_selection(dataset.name())?;
        remove_versions(&folder, Some(&current.version));
        Ok(current.report)
    }

    /// Deletes a data set. If it was selected, the sample is.
    pub fn remove(&self, name: &str) -> Result<(), StoreError> {
        check_name(name)?;
        let _lock = self.lock_for_writing()?;
        if !self.contains(name) {
            return Err(self.not_found(name));
        }
        if self.selected()? == name {
            self.write_selection(sample::NAME)?;
        }
        let folder = self.set_folder(name);
        fs::remove_file(folder.join(CURRENT)).map_err(failed(&folder))?;
        remove_versions(&folder, None);
        let _ = fs::remove_dir(&folder);
        Ok(())
    }

    fn names(&self) -> Vec<String> {
        let folders = fs::read_dir(self.folder.join("sets")).into_iter().flatten().flatten();
        let mut names: Vec<_> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
        names.retain(|name| name != sample::NAME && self.contains(name));
        names.sort();
        names.push(sample::NAME.to_owned());
        names
    }

    fn current(&self, name: &str) -> Result<Current, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        if !self.contains(name) {
            return Err(self.not_found(name));
        }
        let path = self.set_folder(name).join(CURRENT);
        let bytes = fs::read(&path).map_err(failed(&path))?;
        let damaged = |error: serde_json::Error| DatasetError::Damaged {
            path: path.clone(),
            reason: error.to_string(),
        };
        match serde_json::from_slice(&bytes).map_err(damaged)? {
            Versioned { format: ..=FORMAT } => Ok(serde_json::from_slice(&bytes).map_err(damaged)?),
            Versioned { format: found } => {
                Err(DatasetError::NewerFormat { path, found, supported: FORMAT }.into())
            }
        }
    }

    fn check_readable(&self, name: &str) -> Result<(), StoreError> {
        Dataset::read_info(&self.version_folder(name)?)?;
        Ok(())
    }

    fn not_found(&self, name: &str) -> StoreError {
        StoreError::NotFound { name: name.to_owned(), available: self.names() }
    }

    fn set_folder(&self, name: &str) -> PathBuf {
        self.folder.join("sets").join(name)
    }

    fn version_folder(&self, name: &str) -> Result<PathBuf, StoreError> {
        Ok(self.set_folder(name).join(self.current(name)?.version))
    }

    fn write_selection(&self, name: &str) -> Result<(), StoreError> {
        replace(&self.folder.join("selected"), format!("{name}\n").as_bytes())
    }

    fn lock_path(&self) -> PathBuf {
        self.folder.join("sets").join(".lock")
    }

    fn lock_for_writing(&self) -> Result<File, StoreError> {
        let (folder, path) = (self.folder.join("sets"), self.lock_path());
        fs::create_dir_all(&folder).map_err(failed(&folder))?;
        let lock = File::options().create(true).append(true).open(&path).map_err(failed(&path))?;
        lock.lock().map_err(failed(&path))?;
        Ok(lock)
    }
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |source| DatasetError::Io { path: path.to_owned(), source }.into()
}

/// Replaces a file all at once. The caller holds the lock, so the draft's name is free.
fn replace(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let draft = path.with_extension("draft");
    let write = || {
        let mut file = File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().map_err(failed(path))?;
    path.parent().into_iter().for_each(sync_folder);
    Ok(())
}

/// Makes a folder's entries survive a power cut, on the systems that allow it.
fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Removes replaced versions, and those that a killed import left. What fails now goes next time.
fn remove_versions(folder: &Path, keep: Option<&str>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(VERSION_PREFIX) && Some(name) != keep)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
