//! A folder of documents, read once and searched with tantivy.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use till_search::{Index, Passage, Scorer, SearchOptions};

use super::page::{Excerpt, Markup, Page, decode};
use crate::ResearchError;
use crate::text::terms;

const MOST_FILES: usize = 5_000;
const LARGEST_FILE_BYTES: u64 = 5_000_000;

/// The Markdown, text and HTML files under a folder. Agents read this copy, never the disk.
#[derive(Debug)]
pub struct Folder {
    pages: Vec<Arc<Page>>,
    /// One for each passage of the index, in its order.
    excerpts: Vec<Excerpt>,
    index: Index,
    skipped: Vec<String>,
}

impl Folder {
    /// Reads and indexes the folder, which blocks. Hidden files are left out and links are not followed.
    pub fn open(root: &Path) -> Result<Self, ResearchError> {
        let (mut pages, mut skipped) = (Vec::new(), Vec::new());
        for (path, markup) in documents(root, &mut skipped)? {
            let address = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            match read(&path, &address, markup) {
                Ok(page) => pages.push(page),
                Err(reason) => skipped.push(format!("{address}: {reason}")),
            }
        }
        if pages.is_empty() {
            let reason = "it holds no readable .md, .txt or .html file; choose another folder";
            return Err(ResearchError::file(root, reason));
        }
        Ok(Self { skipped, ..Self::of(pages)? })
    }

    pub(crate) fn of(pages: Vec<Page>) -> Result<Self, ResearchError> {
        let pages: Vec<_> = pages.into_iter().map(Arc::new).collect();
        let excerpts: Vec<_> = pages.iter().flat_map(Page::excerpts).collect();
        let passages = excerpts.iter().map(|excerpt| Passage::new("", excerpt.place(), excerpt.text()));
        let index =
            Index::new(passages.collect()).map_err(|error| ResearchError::Setting(error.to_string()))?;
        Ok(Self { pages, excerpts, index, skipped: Vec::new() })
    }

    /// The documents that could not be read, each with the reason.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    pub(crate) fn page(&self, address: &str) -> Option<Arc<Page>> {
        self.pages.iter().find(|page| page.address == address).cloned()
    }

    pub(crate) fn search(&self, query: &str, limit: usize) -> Result<Vec<Excerpt>, String> {
        let options =
            SearchOptions::default().with_scorer(Scorer::Bm25).with_floor(0.03).with_limit(limit * 8);
        let hits = self.index.search(query, &options).map_err(|error| error.to_string())?;
        // One shared word is chance when the query has several.
        let wanted = terms(query);
        let needed = if wanted.len() > 2 { 2 } else { 1 };
        let bears_on_query = |excerpt: &&Excerpt| {
            terms(&format!("{} {}", excerpt.place(), excerpt.text())).intersection(&wanted).count() >= needed
        };
        let found = hits.iter().filter_map(|hit| self.excerpts.get(hit.position));
        Ok(found.filter(bears_on_query).take(limit).cloned().collect())
    }
}

fn documents(root: &Path, skipped: &mut Vec<String>) -> Result<Vec<(PathBuf, Markup)>, ResearchError> {
    fs::read_dir(root)
        .map_err(|error| ResearchError::file(root, format!("{error}; name a folder of documents")))?;
    let (mut found, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let entries =
            fs::read_dir(&folder).inspect_err(|error| skipped.push(format!("{}: {error}", folder.display())));
        for entry in entries.into_iter().flatten().flatten() {
            let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
            match markup_of(&path) {
                _ if entry.file_name().to_string_lossy().starts_with('.') => {}
                _ if kind.is_dir() => folders.push(path),
                Some(markup) if kind.is_file() => found.push((path, markup)),
                Some(_) => {
                    skipped.push(format!("{}: it is not an ordinary file", entry.file_name().display()))
                }
                None => {}
            }
        }
        if found.len() > MOST_FILES {
            let reason = format!("it holds more than {MOST_FILES} documents; choose a folder inside it");
            return Err(ResearchError::file(root, reason));
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(found)
}

fn markup_of(path: &Path) -> Option<Markup> {
    match path.extension()?.to_str()?.to_lowercase().as_str() {
        "md" | "markdown" => Some(Markup::Markdown),
        "txt" | "text" | "rst" => Some(Markup::Plain),
        "html" | "htm" | "xhtml" => Some(Markup::Html),
        _ => None,
    }
}

fn read(path: &Path, address: &str, markup: Markup) -> Result<Page, String> {
    if fs::metadata(path).is_ok_and(|file| file.len() > LARGEST_FILE_BYTES) {
        return Err(format!("it is larger than {} MB", LARGEST_FILE_BYTES / 1_000_000));
    }
    let text = decode(&fs::read(path).map_err(|error| error.to_string())?, None);
    if text.contains('\0') {
        return Err("it is not text".to_owned());
    }
    Ok(Page::parse(address, &text, markup)?)
}
