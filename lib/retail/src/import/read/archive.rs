//! Zip and gzip. Members go to unnamed temporary files, so that a kill leaves nothing behind.

use std::io::{self, BufReader, Read, Seek, Write};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::workbook::{self, Kind};
use super::{Found, Source};
use crate::import::job::{Job, check};
use crate::import::{ImportError, Skipped};

const MAX_DEPTH: usize = 3;
const MAX_MEMBERS: usize = 5_000;
/// Orders pack about 5 to 30 times. What passes both of these is refused without unpacking the rest.
const MAX_RATIO: u64 = 200;
const RATIO_APPLIES_FROM: u64 = 256 << 20;
/// Members that are known to hold no table.
const OTHER_FILES: &[&str] =
    &["pdf", "png", "jpg", "jpeg", "gif", "md", "html", "htm", "xml", "doc", "docx", "names"];

pub(super) fn gzip(source: &Source, job: &Job, found: &mut Found) -> Result<(), ImportError> {
    let member = unpack(source, source.name.clone(), MultiGzDecoder::new(source.reader()?), job)?;
    super::any(&member, job, found)
}

pub(super) fn zip(source: &Source, job: &Job, found: &mut Found) -> Result<(), ImportError> {
    let mut archive =
        ZipArchive::new(BufReader::new(source.reader()?)).map_err(|error| source.damaged(error))?;
    check(&source.name, archive.len() <= MAX_MEMBERS, || format!("it holds over {MAX_MEMBERS} files"))?;
    let declared = u64::try_from(archive.decompressed_size().unwrap_or(0)).unwrap_or(u64::MAX);
    check_ratio(source, declared)?;
    let names: Result<Vec<_>, _> = archive.file_names().map(|name| name.map(String::from)).collect();
    let names = names.map_err(|error| source.damaged(error))?;
    if let Some(kind) = Kind::of_archive(&names) {
        measure_workbook(source, &mut archive, &names, kind, job)?;
        if kind == Kind::Ods {
            let content = archive.by_name("content.xml").map_err(|error| source.damaged(error))?;
            super::ods::check_size(source, BufReader::new(content), job)?;
        }
        return workbook::read(source, kind, job, found);
    }
    let mut members: Vec<_> = names.iter().enumerate().filter(|(_, name)| !is_clutter(name)).collect();
    members.sort_by_key(|&(_, name)| name);
    for (position, path) in members {
        let name = format!("{}/{path}", source.name);
        let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
        if OTHER_FILES.contains(&extension.as_str()) {
            found.skipped.push(Skipped { source: name, reason: "it is not a table".to_owned() });
            continue;
        }
        let packed = archive.by_index(position).map_err(|error| {
            ImportError::unreadable(&name, format!("{error}. Unpack the archive and import its files"))
        })?;
        let member = unpack(source, name, packed, job)?;
        if member.size() == 0 {
            found.skipped.push(Skipped { source: member.name, reason: "it is empty".to_owned() });
            continue;
        }
        let before = found.grids.len();
        super::any(&member, job, found)?;
        found.grids[before..].iter_mut().for_each(|grid| grid.is_member = true);
    }
    Ok(())
}

/// Folders, and what operating systems add to an archive.
fn is_clutter(path: &str) -> bool {
    let file = path.rsplit('/').next().unwrap_or_default();
    file.is_empty() || file.starts_with('.') || file == "Thumbs.db" || path.starts_with("__MACOSX/")
}

/// Unpacks a workbook to nowhere. Its reader has no limits, and declared sizes can be false.
fn measure_workbook(
    source: &Source,
    archive: &mut ZipArchive<impl Read + Seek>,
    names: &[String],
    kind: Kind,
    job: &Job,
) -> Result<(), ImportError> {
    for (position, name) in names.iter().enumerate() {
        let member = archive.by_index(position).map_err(|error| source.damaged(error))?;
        let bytes = copy(source, member, &mut io::sink(), job)?;
        if kind != Kind::Xlsx || name.ends_with("sharedStrings.xml") {
            job.hold(&source.name, bytes)?;
        }
    }
    Ok(())
}

fn unpack(source: &Source, name: String, packed: impl Read, job: &Job) -> Result<Source, ImportError> {
    if source.depth >= MAX_DEPTH {
        return Err(source.error("it is packed too many times over. Unpack it first"));
    }
    let mut file =
        tempfile::tempfile().map_err(|error| source.error(format!("no temporary file: {error}")))?;
    copy(source, packed, &mut file, job)?;
    Ok(Source { name, file, depth: source.depth + 1 })
}

fn copy(source: &Source, mut from: impl Read, to: &mut impl Write, job: &Job) -> Result<u64, ImportError> {
    let (mut buffer, mut total) = (vec![0; 256 << 10], 0);
    loop {
        let count = from.read(&mut buffer).map_err(|error| source.damaged(error))?;
        if count == 0 {
            return Ok(total);
        }
        total += count as u64;
        job.unpack(&source.name, count as u64)?;
        if total > RATIO_APPLIES_FROM {
            check_ratio(source, total)?;
        }
        to.write_all(&buffer[..count]).map_err(|error| source.error(format!("cannot unpack it: {error}")))?;
    }
}

fn check_ratio(source: &Source, unpacked: u64) -> Result<(), ImportError> {
    let within = unpacked <= RATIO_APPLIES_FROM || unpacked / MAX_RATIO <= source.size();
    check(&source.name, within, || {
        format!("it unpacks to over {MAX_RATIO} times its size, which is the limit")
    })
}
