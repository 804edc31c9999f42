//! A run's own folder: the pages that it read, its agents' notes and a log of their tool calls.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use serde_json::json;
use till_agent::{Hook, Span, ToolCall, ToolError, ToolRecord};

use crate::sources::Page;
use crate::text::shorten;

const NOTES: &str = "notes";
const PAGES: &str = "pages";
const TOOL_LOG_VERSION: u32 = 1;

#[derive(Debug, Clone)]
pub(crate) struct Workspace {
    root: PathBuf,
}

impl Workspace {
    pub fn create(root: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(root.join(NOTES))?;
        fs::create_dir_all(root.join(PAGES))?;
        Ok(Self { root })
    }

    /// Keeps a copy for the reader. Claims are checked against the page in memory, which no tool can change.
    pub fn keep_page(&self, page: &Page) {
        let hash =
            page.address.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        let path =
            self.root.join(PAGES).join(format!("{}-{hash:08x}.txt", crate::report::file_stem(&page.title)));
        if !path.exists() {
            let passages: Vec<_> = page.passages.iter().map(|passage| passage.text.as_str()).collect();
            warn_on(fs::write(
                path,
                format!("{}\n{}\n\n{}\n", page.title, page.address, passages.join("\n\n")),
            ));
        }
    }

    pub fn keep_notes(&self, agent: &str, notes: &str) {
        warn_on(fs::write(self.root.join(NOTES).join(format!("{agent}.md")), notes));
    }

    pub fn list(&self) -> Vec<String> {
        let in_folder = |folder| {
            let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
            entries.map(move |entry| format!("{folder}/{}", entry.file_name().display()))
        };
        let mut files: Vec<_> = [NOTES, PAGES].into_iter().flat_map(in_folder).collect();
        files.sort();
        files
    }

    pub fn read(&self, path: &str) -> Result<String, ToolError> {
        fs::read_to_string(self.resolve(path, &[NOTES, PAGES])?).map_err(ToolError::new)
    }

    pub fn write(&self, path: &str, text: &str) -> Result<(), ToolError> {
        fs::write(self.resolve(path, &[NOTES])?, text).map_err(ToolError::new)
    }

    /// Accepts only `FOLDER/NAME`, so there is no `..`, root or link by which to leave.
    fn resolve(&self, path: &str, folders: &[&str]) -> Result<PathBuf, ToolError> {
        let parts: Vec<_> = Path::new(path).components().collect();
        let is_inside = matches!(parts[..], [Component::Normal(folder), Component::Normal(_)] if folders.iter().any(|known| folder == *known));
        let full = self.root.join(path);
        if !is_inside || full.is_symlink() {
            let (path, folders) = (shorten(path, 80), folders.join("/ or "));
            return Err(ToolError::new(format!(
                "`{path}` is out of reach. Name a file directly in {folders}/."
            )));
        }
        Ok(full)
    }

    fn log(&self, span: &Span, moment: &str, tool: &str, status: serde_json::Value) {
        let line = json!({ "v": TOOL_LOG_VERSION, "moment": moment, "agent": span.agent_name(), "tool": tool, "status": status });
        let log = OpenOptions::new().create(true).append(true).open(self.root.join("tools.jsonl"));
        warn_on(log.and_then(|mut log| log.write_all(format!("{line}\n").as_bytes())));
    }
}

impl Hook for Workspace {
    fn before_tool(&self, span: &Span, call: &ToolCall) -> Result<(), ToolError> {
        self.log(span, "before", &call.name, json!(null));
        Ok(())
    }

    fn after_tool(&self, span: &Span, record: &ToolRecord) {
        self.log(span, "after", &record.call.name, json!(record.status));
    }
}

/// The report does not depend on these copies, so a full disk is no reason to lose it.
fn warn_on(written: io::Result<()>) {
    if let Err(error) = written {
        tracing::warn!("cannot write to the run's folder: {error}");
    }
}
