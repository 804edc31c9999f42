//! The definitions that answers cite: the built-in ones and the user's own Markdown files.

mod markdown;

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use till_retail::{Column, Dimension, Metric, Query, Role, Series};
use till_search::{Index, Passage, SearchOptions, tokens};

pub use till_search::Scorer;

use markdown::id_of;

const BUILT_IN: [&str; 3] = [
    include_str!("../../data/glossary/sales.md"),
    include_str!("../../data/glossary/customers.md"),
    include_str!("../../data/glossary/reading.md"),
];

/// Definitions go into prompts, so a file of any size cannot be one.
const LARGEST_FILE_BYTES: u64 = 1 << 20;

/// Words that ask for a definition and are no part of the term.
const ASKING_WORDS: &str = "define definition mean meant explain calculate calculation compute measure count \
    work out exactly term stand considered qualify formula here till";

/// One entry of the glossary.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Definition {
    /// What a citation points to. For a metric, dimension or segment it is that name, such as `return_rate`.
    pub id: String,
    /// The term.
    pub title: String,
    /// What it means, as one paragraph.
    pub text: String,
    /// Other names of the same thing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
    /// Related words. They help a search, but the entry is not their definition.
    #[serde(skip)]
    keywords: Vec<String>,
    /// Further ids that this entry stands for.
    #[serde(skip)]
    covers: Vec<String>,
}

impl Definition {
    /// The metrics that it defines.
    pub(crate) fn metrics(&self) -> impl Iterator<Item = Metric> {
        [&self.id].into_iter().chain(&self.covers).filter_map(|id| id.parse().ok())
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.title, &self.id].into_iter().chain(&self.synonyms)
    }

    /// Whether the entry shares more than a stray word with a question: "world cup" is not about the rest of
    /// the world. One word is enough when it is a whole name or keyword.
    fn bears_on(&self, question: &[String]) -> bool {
        let own = self.passage().tokens();
        let shared: Vec<String> = question.iter().filter(|term| own.contains(term)).cloned().collect();
        shared.len() > 1
            || question.len() == 1
            || self.names().chain(&self.keywords).any(|name| tokens(name) == shared)
    }

    /// The entry as a search index holds it.
    fn passage(&self) -> Passage {
        Passage::new(&self.id, &self.title, &self.text)
            .with_synonyms(self.synonyms.iter().chain(&self.keywords))
    }
}

/// Definitions that can be fetched by id, looked up by name and searched.
#[derive(Debug)]
pub struct Glossary {
    definitions: Vec<Definition>,
    warnings: Vec<String>,
    /// Built on the first search, since many questions need only ids.
    index: OnceLock<Option<Index>>,
}

impl Glossary {
    /// The definitions that ship with Till.
    pub fn builtin() -> Self {
        let definitions = BUILT_IN.iter().flat_map(|source| markdown::parse(source, "")).collect();
        Self { definitions, warnings: Vec::new(), index: OnceLock::new() }
    }

    /// The built-in definitions and those in the `.md` files of `folder`, which need not exist.
    ///
    /// A file or entry that cannot be used is skipped and named in [`Glossary::warnings`].
    pub fn load(folder: &Path) -> Self {
        let mut glossary = Self::builtin();
        let mut files = match fs::read_dir(folder) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
            Err(error) => {
                if error.kind() != io::ErrorKind::NotFound {
                    glossary.warnings.push(format!("Could not read {}: {error}.", folder.display()));
                }
                Vec::new()
            }
        };
        files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")));
        files.sort();
        for file in files {
            if let Err(error) = glossary.add_file(&file) {
                glossary.warnings.push(format!(
                    "Skipped {}: {error}. A glossary file is UTF-8 Markdown of at most 1 MB.",
                    file.display()
                ));
            }
        }
        glossary
    }

    fn add_file(&mut self, file: &Path) -> io::Result<()> {
        if fs::metadata(file)?.len() > LARGEST_FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let name = file.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
        for definition in markdown::parse(&fs::read_to_string(file)?, &name) {
            // Figures follow the built-in meaning, so citing another under the same name would mislead.
            if self.get(&definition.id).is_some() {
                self.warnings.push(format!(
                    "Skipped \"{}\" in {}: that term is already defined. Give yours another heading.",
                    definition.title,
                    file.display()
                ));
            } else {
                self.definitions.push(definition);
            }
        }
        Ok(())
    }

    /// Every definition, the built-in ones first.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    /// What [`Glossary::load`] skipped, in sentences for the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The definition with this id, or of the metric, dimension or segment with this name.
    pub fn get(&self, id: &str) -> Option<&Definition> {
        let id = id_of(id);
        self.definitions.iter().find(|definition| definition.id == id || definition.covers.contains(&id))
    }

    /// The definitions that a query's figures rest on: its metrics, its operations and its customer groups.
    pub fn for_query(&self, query: &Query) -> Vec<&Definition> {
        let mut ids: Vec<&str> = query.all_metrics().map(|metric| metric.name()).collect();
        for filter in query.all_filters() {
            match filter.dimension {
                Dimension::Segment => ids.extend(filter.values.iter().map(String::as_str)),
                Dimension::Customer if filter.values.is_empty() => ids.push("guests"),
                _ => {}
            }
        }
        // Nobody needs a country or a month defined, but these groups are Till's own.
        let dimensions = query.by.iter().chain(query.all_filters().map(|filter| &filter.dimension));
        let made = [Dimension::Segment, Dimension::Cohort, Dimension::Cluster, Dimension::OrderType];
        ids.extend(dimensions.filter(|dimension| made.contains(dimension)).map(Dimension::name));
        let operations = [
            (query.share || query.share_of.is_some(), "share"),
            (query.change.is_some(), "change"),
            (query.like_for_like, "like_for_like"),
            (query.whole_periods, "partial_period"),
            (query.percentile.is_some(), "percentile"),
            (!query.bands.is_empty(), "bands"),
            (query.top_percent.is_some(), "top_percent"),
        ];
        ids.extend(operations.into_iter().filter_map(|(is_used, id)| is_used.then_some(id)));
        ids.extend(query.series.map(Series::name));
        let mut seen = HashSet::new();
        ids.into_iter()
            .filter_map(|id| self.get(id))
            .filter(|definition| seen.insert(&definition.id))
            .collect()
    }

    /// The definitions behind one column of a query's table: its metric's, and its operation's.
    pub fn for_column(&self, column: &Column, query: &Query) -> Vec<&Definition> {
        let operation = match column.role {
            Role::Share => Some("share"),
            Role::Change | Role::ChangeRate => Some("change"),
            Role::RunningTotal | Role::MovingAverage => query.series.map(Series::name),
            _ if !query.bands.is_empty() => Some("bands"),
            _ => query.percentile.map(|_| "percentile"),
        };
        let fairness = query.like_for_like.then_some("like_for_like");
        let ids = [column.metric.map(Metric::name), operation, fairness];
        ids.into_iter().flatten().filter_map(|id| self.get(id)).collect()
    }

    /// The definition of a term, given alone or in a question such as "How is AOV calculated?".
    ///
    /// The whole term must be an entry's title or synonym, or a phrase that questions can use for a metric:
    /// "gross weight" finds nothing, not gross revenue.
    pub fn define(&self, question: &str) -> Option<&Definition> {
        let asking = tokens(ASKING_WORDS);
        let term_of = |text: &str| -> Vec<String> {
            tokens(text).into_iter().filter(|token| !asking.contains(token)).collect()
        };
        let term = term_of(question);
        if term.is_empty() {
            return None;
        }
        // "Churn" and "churned" share a stem but not a meaning, so a name as written wins. Among equals the
        // last wins, which is the user's own.
        let written = format!("_{}_", id_of(question));
        self.definitions
            .iter()
            .flat_map(|definition| definition.names().map(move |name| (definition, name)))
            .filter(|(_, name)| term_of(name) == term)
            .max_by_key(|(_, name)| written.contains(&format!("_{}_", id_of(name))))
            .map(|(definition, _)| definition)
            .or_else(|| {
                let is_meant =
                    |metric: &&Metric| metric.synonyms().iter().any(|phrase| term_of(phrase) == term);
                self.get(Metric::ALL.iter().find(is_meant)?.name())
            })
    }

    /// Up to `limit` definitions that bear on `question`, best first by TF-IDF. An unrelated question gets none.
    pub fn search(&self, question: &str, limit: usize) -> Vec<&Definition> {
        self.search_with(question, limit, Scorer::TfIdf)
    }

    /// [`Glossary::search`] with a choice of scorer.
    pub fn search_with(&self, question: &str, limit: usize, scorer: Scorer) -> Vec<&Definition> {
        // An answer without background definitions is still right, so a failure is logged and not passed on.
        let log =
            |error: &till_search::SearchError| tracing::warn!(%error, "the glossary cannot be searched");
        let index = self.index.get_or_init(|| {
            Index::new(self.definitions.iter().map(Definition::passage).collect()).inspect_err(log).ok()
        });
        let options = SearchOptions::default().with_limit(usize::MAX).with_scorer(scorer);
        let hits = index.as_ref().and_then(|index| index.search(question, &options).inspect_err(log).ok());
        let terms = tokens(question);
        let found = hits.into_iter().flatten().map(|hit| &self.definitions[hit.position]);
        found.filter(|definition| definition.bears_on(&terms)).take(limit).collect()
    }
}
