//! Agents and skills as files. The built-in ones are in this crate's `agents/` and `skills/`.

mod front_matter;
mod skill;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use till_agent::providers::ModelSpec;

pub(crate) use skill::{Skill, Template};

use crate::ResearchError;
use crate::report::Format;
use crate::team::ToolName;

const REPORT_SKILL: &str = "report";
const DEFAULT_TEMPLATE: &str = "survey";

macro_rules! embed {
    ($folder:literal: $($file:literal),+) => { &[$(($file, include_str!(concat!("../../", $folder, $file)))),+] };
}
type Files = &'static [(&'static str, &'static str)];

const ROLES: Files = embed!("agents/": "editor.md", "judge.md", "lead.md", "planner.md", "reader.md", "reflector.md", "researcher.md", "writer.md");
const SKILLS: &[(&str, Files)] = &[
    ("joplin", embed!("skills/joplin/": "SKILL.md")),
    (
        REPORT_SKILL,
        embed!("skills/report/": "SKILL.md", "templates/source-summary.md", "templates/survey.md", "templates/technical-rundown.md"),
    ),
];

/// The definitions of the agents and their skills.
#[derive(Debug, Clone)]
pub struct Crew {
    agents: BTreeMap<String, Definition>,
    skills: BTreeMap<String, Skill>,
}

/// One agent's file.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Definition {
    /// The file's name is what counts; the key is accepted because other programs' agent files have it.
    #[serde(default)]
    pub name: String,
    pub description: String,
    #[serde(default)]
    pub tools: Vec<ToolName>,
    #[serde(default)]
    pub model: ModelChoice,
    pub max_turns: Option<u32>,
    #[serde(default)]
    pub skills: Vec<String>,
    #[serde(skip)]
    pub instructions: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum ModelChoice {
    Cheap,
    #[default]
    Strong,
    Named(ModelSpec),
}

impl TryFrom<String> for ModelChoice {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.as_str() {
            "cheap" => Ok(Self::Cheap),
            "strong" => Ok(Self::Strong),
            spec => spec.parse().map(Self::Named).map_err(|error| format!("{error}, or cheap or strong")),
        }
    }
}

impl Default for Crew {
    /// The built-in agents and skills.
    fn default() -> Self {
        let mut crew = Self { agents: BTreeMap::new(), skills: BTreeMap::new() };
        for (name, files) in SKILLS {
            let files = files.iter().map(|(file, text)| ((*file).to_owned(), (*text).to_owned()));
            let skill = Skill::of(Path::new(name), files.collect()).expect("a valid built-in skill");
            crew.skills.insert((*name).to_owned(), skill);
        }
        for (file, text) in ROLES {
            crew.add_agent(Path::new(file), text).expect("a valid built-in agent");
        }
        crew
    }
}

impl Crew {
    /// The built-in crew with the files of `folder/agents` and `folder/skills`, which need not exist.
    ///
    /// A file replaces the built-in one of its name. Any other agent is a specialist, to whom a plan may
    /// give a step.
    pub fn load(folder: &Path) -> Result<Self, ResearchError> {
        let mut crew = Self::default();
        for (name, path) in
            front_matter::entries(&folder.join("skills"))?.into_iter().filter(|(_, path)| path.is_dir())
        {
            let mut skill = Skill::read(&path)?;
            // Built-in templates stay, so that a report can always fall back on one.
            for (name, template) in
                crew.skills.remove(&name).into_iter().flat_map(|built_in| built_in.templates)
            {
                skill.templates.entry(name).or_insert(template);
            }
            crew.skills.insert(name, skill);
        }
        for (_, path) in
            front_matter::entries(&folder.join("agents"))?.iter().filter(|(name, _)| name.ends_with(".md"))
        {
            crew.add_agent(path, &front_matter::read(path)?)?;
        }
        Ok(crew)
    }

    fn add_agent(&mut self, path: &Path, text: &str) -> Result<(), ResearchError> {
        let (front, instructions): (Definition, _) = front_matter::parse(path, text)?;
        if let Some(unknown) = front.skills.iter().find(|skill| !self.skills.contains_key(*skill)) {
            let known = self.skills.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(ResearchError::file(
                path,
                format!("there is no skill called {unknown:?}; use one of {known}"),
            ));
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.agents.insert(name.clone(), Definition { name, instructions, ..front });
        Ok(())
    }

    pub(crate) fn agents(&self) -> impl Iterator<Item = &Definition> {
        self.agents.values()
    }

    /// A built-in role, which a file can replace but never remove.
    pub(crate) fn role(&self, name: &'static str) -> &Definition {
        &self.agents[name]
    }

    pub(crate) fn specialists(&self) -> impl Iterator<Item = &Definition> {
        self.agents()
            .filter(|agent| ROLES.iter().all(|(file, _)| file.strip_suffix(".md") != Some(&agent.name)))
    }

    /// The skills that an agent declares, which are all that it can load.
    pub(crate) fn skills_of(&self, agent: &Definition) -> BTreeMap<String, Skill> {
        let declared = self.skills.iter().filter(|(name, _)| agent.skills.contains(name));
        declared.map(|(name, skill)| (name.clone(), skill.clone())).collect()
    }

    pub(crate) fn templates(&self) -> &BTreeMap<String, Template> {
        &self.skills[REPORT_SKILL].templates
    }

    pub(crate) fn default_template(&self) -> &Template {
        &self.templates()[DEFAULT_TEMPLATE]
    }

    pub(crate) fn formats(&self) -> impl Iterator<Item = (&str, &Format)> {
        self.skills.iter().filter_map(|(name, skill)| Some((name.as_str(), skill.format.as_ref()?)))
    }
}
