//! The catalogue of example questions in `data/catalogue.txt`. It recognises analyses and supplies offers.

use std::collections::HashSet;
use std::sync::LazyLock;

use till_analyses::Analysis;
use till_search::{Index, Passage, SearchOptions};

use crate::data;
use crate::scan::{Item, Pattern, Text, Token, pattern_with_shorthands};

/// How close a wording must be to the question to be offered.
const LEAST_RELEVANCE: f64 = 0.05;

#[derive(Debug, Default)]
pub(crate) struct Entry {
    /// The question, with `{metric}` and `{scope}` still to fill.
    pub ask: &'static str,
    pub analysis: Option<Analysis>,
    wordings: Vec<&'static str>,
    cues: Vec<Pattern>,
    /// The stems of the words of all its wordings.
    stems: HashSet<String>,
}

pub(crate) static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries: Vec<Entry> = Vec::new();
    for (key, text) in data::lines(data::CATALOGUE).filter_map(|line| line.split_once(": ")) {
        entries.extend((key == "ask").then(|| Entry { ask: text, ..Entry::default() }));
        let Some(entry) = entries.last_mut() else { continue };
        match key {
            "analysis" => entry.analysis = serde_json::from_str(text).ok(),
            "cue" => entry.cues.push(pattern_with_shorthands(text)),
            _ => {
                entry.wordings.push(text);
                entry.stems.extend(till_search::tokens(text));
            }
        }
    }
    entries
});

static INDEX: LazyLock<Option<Index>> = LazyLock::new(|| {
    let passage = |entry: &Entry| {
        Passage::new(
            entry.ask,
            "",
            entry
                .wordings
                .iter()
                .flat_map(|text| text.split('{').map(|part| part.rsplit('}').next().unwrap_or(part)))
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    Index::new(ENTRIES.iter().map(passage).collect()).ok()
});

impl Entry {
    /// Whether its wordings use all these words, which then add nothing to a request for it.
    pub fn uses(&self, text: &str) -> bool {
        till_search::tokens(text).iter().all(|stem| self.stems.contains(stem))
    }

    /// The items without the words that ask for this entry's analysis, if they have any.
    pub fn cued(&self, items: &[Item]) -> Option<Vec<Item>> {
        let text = Text::of(items);
        let found: Vec<_> = self.cues.iter().filter_map(|cue| cue.find(&text, 0)).collect();
        let mut rest = (!found.is_empty()).then(|| items.to_vec())?;
        for at in found.iter().flat_map(|found| &found.spelled).filter_map(|&word| text.item_of(word)) {
            rest[at].token = Token::Filler;
        }
        Some(rest)
    }
}

/// The entries nearest to some words, best first, each with its relevance from 0 to 1.
pub(crate) fn nearest(words: &str) -> Vec<(&'static Entry, f64)> {
    let options = SearchOptions::default().with_limit(6).with_floor(LEAST_RELEVANCE);
    let hits = INDEX.iter().filter_map(|index| index.search(words, &options).ok()).flatten();
    hits.map(|hit| (&ENTRIES[hit.position], hit.relevance)).collect()
}
