//! A skill: a folder with a SKILL.md, whose text an agent sees only once it loads it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::front_matter;
use crate::ResearchError;
use crate::report::Format;

const MAIN_FILE: &str = "SKILL.md";

#[derive(Debug, Clone)]
pub(crate) struct Skill {
    pub description: String,
    pub instructions: String,
    /// Its other Markdown files, by their paths inside its folder.
    pub files: BTreeMap<String, String>,
    /// The report templates among those files, by name.
    pub templates: BTreeMap<String, Template>,
    /// Present in a formatting skill.
    pub format: Option<Format>,
}

/// Other keys are let through, so that skills written for other programs load.
#[derive(Deserialize)]
struct SkillFront {
    description: String,
    format: Option<Format>,
}

/// The headings of a report, and what the writer is told to put under them.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Template {
    pub summary: String,
    pub findings: String,
    pub perspectives: String,
    pub conclusions: String,
    #[serde(skip)]
    pub guidance: String,
}

impl Skill {
    pub(super) fn read(folder: &Path) -> Result<Self, ResearchError> {
        let mut files = BTreeMap::new();
        for (name, path) in front_matter::entries(folder)? {
            let inner = front_matter::entries(&path)?
                .into_iter()
                .map(|(file, path)| (format!("{name}/{file}"), path));
            for (name, path) in
                inner.chain([(name.clone(), path.clone())]).filter(|(name, _)| name.ends_with(".md"))
            {
                files.insert(name, front_matter::read(&path)?);
            }
        }
        Self::of(folder, files)
    }

    pub(super) fn of(folder: &Path, mut files: BTreeMap<String, String>) -> Result<Self, ResearchError> {
        let main =
            files.remove(MAIN_FILE).ok_or_else(|| ResearchError::file(folder, "a skill needs a SKILL.md"))?;
        let (SkillFront { description, format }, instructions) =
            front_matter::parse(&folder.join(MAIN_FILE), &main)?;
        let mut templates = BTreeMap::new();
        for (file, text) in files.iter().filter(|_| folder.ends_with(super::REPORT_SKILL)) {
            if let Some(name) = file.strip_prefix("templates/").and_then(|name| name.strip_suffix(".md")) {
                let (headings, guidance) = front_matter::parse(&folder.join(file), text)?;
                templates.insert(name.to_owned(), Template { guidance, ..headings });
            }
        }
        Ok(Self { description, instructions, files, templates, format })
    }
}
