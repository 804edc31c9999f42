//! One run's file: a line of JSON per event.
//!
//! The writer holds an exclusive lock on the file. The system drops it however the process ends, so
//! the lock, unlike a process id or a heartbeat, says exactly whether the run is alive.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::parse_versioned;
use crate::{Event, EventKind, RunId, StoreError};

/// Appends to a run's file, and marks the run as alive for as long as it exists.
pub(crate) struct LogWriter {
    file: File,
    path: PathBuf,
}

impl LogWriter {
    pub(super) fn create(path: PathBuf) -> Result<Self, StoreError> {
        let file =
            File::options().append(true).create_new(true).open(&path).map_err(StoreError::at(&path))?;
        file.lock().map_err(StoreError::at(&path))?;
        Ok(Self { file, path })
    }

    /// Takes over an unfinished run, and gives its events so far.
    pub(super) fn reopen(path: PathBuf, id: &RunId) -> Result<(Self, Vec<Event>), StoreError> {
        let mut reader = LogReader::open(path.clone(), id)?;
        let file = File::options().append(true).open(&path).map_err(StoreError::at(&path))?;
        if !lock_after_readers(&file).map_err(StoreError::at(&path))? {
            return Err(StoreError::StillRunning(id.clone()));
        }
        let writer = Self { file, path };
        let events = reader.read_new()?;
        if events.last().is_some_and(|event| matches!(event.kind, EventKind::RunFinished { .. })) {
            return Err(StoreError::AlreadyFinished(id.clone()));
        }
        // A lost event may have been a write, which a resume would then make again.
        if reader.skipped_lines > 0
            || events.is_empty()
            || (1..).zip(&events).any(|(seq, event)| event.seq != seq)
        {
            return Err(StoreError::Damaged(format!("events are missing from {}", writer.path.display())));
        }
        // Drop a torn last line, so that the next event starts a line of its own.
        writer.file.set_len(reader.offset).map_err(StoreError::at(&writer.path))?;
        Ok((writer, events))
    }

    /// One unbuffered write, so that an event survives a kill. There is no fsync.
    pub fn append(&mut self, line: &str) -> Result<(), StoreError> {
        self.file.write_all(line.as_bytes()).map_err(StoreError::at(&self.path))
    }
}

impl Drop for LogWriter {
    fn drop(&mut self) {
        // Closing would not release the lock while a child that is being spawned shares the descriptor.
        let _ = self.file.unlock();
    }
}

/// Takes the writer's lock, allowing for readers, which hold a shared one for a moment.
fn lock_after_readers(file: &File) -> io::Result<bool> {
    for _ in 0..50 {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(false)
}

/// Reads a run's file, also while it grows.
pub(super) struct LogReader {
    file: File,
    path: PathBuf,
    /// The end of the last whole line read.
    offset: u64,
    skipped_lines: usize,
}

impl LogReader {
    pub fn open(path: PathBuf, id: &RunId) -> Result<Self, StoreError> {
        match File::open(&path) {
            Ok(file) => Ok(Self { file, path, offset: 0, skipped_lines: 0 }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(StoreError::NotFound(id.clone())),
            Err(cause) => Err(StoreError::Io { path, cause }),
        }
    }

    /// Whether a writer holds the file. Ask before reading: if not, what is read next is all there is.
    pub fn is_live(&self) -> Result<bool, StoreError> {
        match self.file.try_lock_shared() {
            Ok(()) => self.file.unlock().map(|()| false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) => Err(error),
        }
        .map_err(StoreError::at(&self.path))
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
