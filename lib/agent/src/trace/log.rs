//! One run's file: a line of JSON per event.
//!
//! The writer holds an exclusive lock on the run's marker, an empty file beside it. The system drops the lock
//! however the process ends, so it says exactly whether the run is alive, unlike a process id or a heartbeat.
//! The run's own file is never locked, because on Windows that would also keep readers out.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::parse_versioned;
use crate::{Event, EventKind, RunId, StoreError};

/// The mark of a live run, for as long as this exists.
pub(super) struct RunLock(File);

impl RunLock {
    /// Creates the marker if need be, and locks it. Readers hold a shared lock for a moment, so it waits a little.
    pub fn take(marker: &Path, id: &RunId) -> Result<Self, StoreError> {
        let opened = File::options().write(true).create(true).truncate(false).open(marker);
        let file = opened.map_err(StoreError::at(marker))?;
        for _ in 0..50 {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(cause)) => return Err(StoreError::at(marker)(cause)),
            }
        }
        Err(StoreError::StillRunning(id.clone()))
    }

    fn is_held(marker: &Path) -> io::Result<bool> {
        let file = match File::open(marker) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
            opened => opened?,
        };
        match file.try_lock_shared() {
            Ok(()) => file.unlock().map(|()| false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for RunLock {
    fn drop(&mut self) {
        // Closing would not release the lock while a child that is being spawned shares the descriptor.
        let _ = self.0.unlock();
    }
}

/// Appends to a run's file, and marks the run as alive for as long as it exists.
pub(crate) struct LogWriter {
    file: File,
    path: PathBuf,
    _lock: RunLock,
}

impl LogWriter {
    /// The file comes first, so that an id which is taken leaves the other run's marker alone.
    pub(super) fn create(path: PathBuf, marker: &Path, id: &RunId) -> Result<Self, StoreError> {
        let file = File::create_new(&path).map_err(StoreError::at(&path))?;
        Ok(Self { file, path, _lock: RunLock::take(marker, id)? })
    }

    /// Takes over an unfinished run, and gives its events so far.
    pub(super) fn reopen(
        mut reader: LogReader,
        lock: RunLock,
        id: &RunId,
    ) -> Result<(Self, Vec<Event>), StoreError> {
        let events = reader.read_new()?;
        let path = reader.path;
        if events.last().is_some_and(|event| matches!(event.kind, EventKind::RunFinished { .. })) {
            return Err(StoreError::AlreadyFinished(id.clone()));
        }
        // A lost event may have been a write, which a resume would then make again.
        if reader.skipped_lines > 0
            || events.is_empty()
            || (1..).zip(&events).any(|(seq, event)| event.seq != seq)
        {
            return Err(StoreError::Damaged(format!("events are missing from {}", path.display())));
        }
        // Drop a torn last line, so that the next event starts a line of its own.
        let cut = || {
            let mut file = File::options().write(true).open(&path)?;
            file.set_len(reader.offset)?;
            file.seek(SeekFrom::End(0)).map(|_| file)
        };
        Ok((Self { file: cut().map_err(StoreError::at(&path))?, path, _lock: lock }, events))
    }

    /// One unbuffered write, so that an event survives a kill. There is no fsync.
    pub fn append(&mut self, line: &str) -> Result<(), StoreError> {
        self.file.write_all(line.as_bytes()).map_err(StoreError::at(&self.path))
    }
}

/// Reads a run's file, also while it grows.
pub(super) struct LogReader {
    file: File,
    path: PathBuf,
    marker: PathBuf,
    /// The end of the last whole line read.
    offset: u64,
    skipped_lines: usize,
}

impl LogReader {
    pub fn open(path: PathBuf, marker: PathBuf, id: &RunId) -> Result<Self, StoreError> {
        match File::open(&path) {
            Ok(file) => Ok(Self { file, path, marker, offset: 0, skipped_lines: 0 }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(StoreError::NotFound(id.clone())),
            Err(cause) => Err(StoreError::Io { path, cause }),
        }
    }

    /// Whether a writer holds the run. Ask before reading: if not, what is read next is all there is.
    pub fn is_live(&self) -> Result<bool, StoreError> {
        RunLock::is_held(&self.marker).map_err(StoreError::at(&self.marker))
    }

    /// The events since the last call. A line with no end yet is left for later.
    pub fn read_new(&mut self) -> Result<Vec<Event>, StoreError> {
        let mut bytes = Vec::new();
        self.file
            .seek(SeekFrom::Start(self.offset))
            .and_then(|_| self.file.read_to_end(&mut bytes))
            .map_err(StoreError::at(&self.path))?;
        let mut events = Vec::new();
        for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            match parse_versioned(line, &self.path, |event: &Event| event.v)? {
                Some(event) => events.push(event),
                None => {
                    tracing::warn!(path = %self.path.display(), "skipped a damaged line of a trace");
                    self.skipped_lines += 1;
                }
            }
            self.offset += line.len() as u64;
        }
        Ok(events)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
