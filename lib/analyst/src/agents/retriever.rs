//! The Retriever, which is plain code: it finds the glossary entries that an answer rests on.

use till_agent::{Span, StageStatus};

use crate::Stage;
use crate::glossary::{Definition, Glossary};
use crate::receipts::ResultTable;
use crate::tools::definitions_of;

pub(crate) const NAME: &str = "Retriever";
const MAX_DEFINITIONS: usize = 3;

/// The entries that bear on a question, for the other agents to read.
pub(crate) fn retrieve(span: &Span, glossary: &Glossary, question: &str) -> Vec<Definition> {
    let found: Vec<_> = glossary.search(question, MAX_DEFINITIONS).into_iter().cloned().collect();
    report(span, found.iter().map(|definition| definition.title.as_str()));
    found
}

/// The entries that define what the tables measure, and then the `others`, each once.
pub(crate) fn behind(glossary: &Glossary, tables: &[ResultTable], others: &[Definition]) -> Vec<Definition> {
    let mut definitions: Vec<Definition> = Vec::new();
    for definition in definitions_of(glossary, tables.iter().map(|table| &table.table)).chain(others) {
        if definitions.iter().all(|known| known.id != definition.id) {
            definitions.push(definition.clone());
        }
    }
    definitions
}

pub(crate) fn report<'a>(span: &Span, titles: impl Iterator<Item = &'a str>) {
    let titles = titles.collect::<Vec<_>>().join(", ");
    let text = if titles.is_empty() { "none found" } else { &titles };
    Stage::Definitions.report(&span.agent(NAME), StageStatus::Done, text);
}
