//! Locks and whole-file writes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use super::{Store, StoreError};
use crate::DatasetError;

/// Held by a writer from start to end, so that two additions cannot both build on the same version.
const WRITER_LOCK: &str = ".writer.lock";
/// Shared by readers, and held alone only while versions are switched and deleted.
const VERSIONS_LOCK: &str = ".lock";

impl Store {
    pub(super) fn lock_for_writing(&self) -> Result<File, StoreError> {
        self.lock(WRITER_LOCK)
    }

    pub(super) fn lock_out_readers(&self) -> Result<File, StoreError> {
        self.lock(VERSIONS_LOCK)
    }

    /// A folder that cannot be locked, such as a read-only one, can still be read.
    pub(super) fn lock_for_reading(&self) -> Option<File> {
        let lock = File::open(self.folder.join("sets").join(VERSIONS_LOCK)).ok()?;
        lock.lock_shared().ok().map(|()| lock)
    }

    /// Locks stand on empty files of their own, since on Windows a lock also bars reading and renaming.
    fn lock(&self, name: &str) -> Result<File, StoreError> {
        let folder = self.folder.join("sets");
        fs::create_dir_all(&folder).map_err(failed(&folder))?;
        let path = folder.join(name);
        let lock =
            File::options().create(true).truncate(false).write(true).open(&path).map_err(failed(&path))?;
        lock.lock().map_err(failed(&path))?;
        Ok(lock)
    }
}

pub(super) fn failed(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |source| DatasetError::Io { path: path.to_owned(), source }.into()
}

pub(super) fn write(path: &Path, mut content: impl Read) -> Result<(), StoreError> {
    let mut write = || {
        let mut file = io::BufWriter::with_capacity(1 << 18, File::create(path)?);
        io::copy(&mut content, &mut file)?;
        file.flush()?;
        file.get_ref().sync_all()
    };
    write().map_err(failed(path))
}

/// Replaces a file all at once. The caller holds the lock, so the draft's name is free.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let draft = path.with_extension("draft");
    write(&draft, bytes)?;
    fs::rename(&draft, path).map_err(failed(path))?;
    path.parent().into_iter().for_each(sync_folder);
    Ok(())
}

/// Makes a folder's entries survive a power cut, on the systems that allow it.
pub(super) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
