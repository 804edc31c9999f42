//! Deterministic checks that stand between a model's draft and the reader.
//!
//! [`review`] fills a draft's pointers, runs every [`Check`] and gives the text with its receipts, or reasons
//! that the model can act on. The checks share one reading of the draft: `text` finds its figures, names, dates
//! and what each figure is said of, `facts` says what each cell is about, and `checks` compare the two.

mod checks;
mod draft;
mod excuses;
mod facts;
mod measures;
mod text;

use std::fmt;

use serde::{Deserialize, Serialize};
use till_retail::Dataset;

use self::draft::Draft;
use crate::glossary::Definition;
use crate::receipts::{Receipted, ResultTable};

/// What a draft may rest on. Memory and earlier turns are deliberately no part of it.
#[derive(Debug, Clone, Copy)]
pub struct Evidence<'a> {
    question: &'a str,
    tables: &'a [ResultTable],
    dataset: &'a Dataset,
    definitions: &'a [Definition],
}

impl<'a> Evidence<'a> {
    /// A question and the tables that `dataset` gave for it.
    pub fn new(question: &'a str, tables: &'a [ResultTable], dataset: &'a Dataset) -> Self {
        Self { question, tables, dataset, definitions: &[] }
    }

    /// Adds the definitions that were retrieved, which the draft may cite as `[id]` and take figures from.
    #[must_use]
    pub fn with_definitions(self, definitions: &'a [Definition]) -> Self {
        Self { definitions, ..self }
    }
}

/// One guardrail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    /// The draft says nothing, or gives none of the figures that were found.
    EmptyAnswer,
    /// A pointer leads to no cell.
    BrokenPointer,
    /// A figure is larger than the whole data set could give.
    ImplausibleMagnitude,
    /// A typed figure is in no cell, nor in the question or a definition.
    UnsupportedFigure,
    /// A real figure stands under another row, period or metric than its own.
    WrongLabel,
    /// A word such as "led", "second" or "not in the top 5" disagrees with the rows.
    WrongRank,
    /// A word such as "rose" or "more than" disagrees with the figures.
    WrongDirection,
    /// A segment, country, product or column does not exist.
    UnknownName,
    /// A part is set against a total that includes it.
    OverlappingGroups,
    /// A source is cited that was not retrieved.
    UnretrievedCitation,
}

impl Check {
    /// Every check, in the order that [`review`] reports them.
    pub const ALL: &[Self] = &[
        Self::EmptyAnswer,
        Self::BrokenPointer,
        Self::ImplausibleMagnitude,
        Self::UnsupportedFigure,
        Self::WrongLabel,
        Self::WrongRank,
        Self::WrongDirection,
        Self::UnknownName,
        Self::OverlappingGroups,
        Self::UnretrievedCitation,
    ];

    /// The name in traces and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::EmptyAnswer => "empty_answer",
            Self::BrokenPointer => "broken_pointer",
            Self::ImplausibleMagnitude => "implausible_magnitude",
            Self::UnsupportedFigure => "unsupported_figure",
            Self::WrongLabel => "wrong_label",
            Self::WrongRank => "wrong_rank",
            Self::WrongDirection => "wrong_direction",
            Self::UnknownName => "unknown_name",
            Self::OverlappingGroups => "overlapping_groups",
            Self::UnretrievedCitation => "unretrieved_citation",
        }
    }

    /// Runs this check alone. No violations means that it passed.
    pub fn run(self, draft: &str, evidence: &Evidence<'_>) -> Vec<Violation> {
        self.violations(&Draft::read(draft, *evidence))
    }

    fn violations(self, draft: &Draft<'_>) -> Vec<Violation> {
        let mut reasons = match self {
            Self::EmptyAnswer => checks::empty_answer(draft),
            Self::BrokenPointer => draft.broken_pointers.clone(),
            Self::ImplausibleMagnitude => checks::implausible_magnitude(draft),
            Self::UnsupportedFigure => checks::unsupported_figure(draft),
            Self::WrongLabel => checks::wrong_label(draft),
            Self::WrongRank => checks::wrong_rank(draft),
            Self::WrongDirection => checks::wrong_direction(draft),
            Self::UnknownName => checks::unknown_name(draft),
            Self::OverlappingGroups => checks::overlapping_groups(draft),
            Self::UnretrievedCitation => checks::unretrieved_citation(draft),
        };
        reasons.dedup();
        reasons.into_iter().take(MOST_REASONS).map(|reason| Violation { check: self, reason }).collect()
    }
}

/// Reasons go back into a prompt, and a few of a kind are enough to act on.
const MOST_REASONS: usize = 3;

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why a check stopped a draft.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{check}: {reason}")]
#[non_exhaustive]
pub struct Violation {
    /// The check that failed.
    pub check: Check,
    /// What is wrong and how to mend it, written for the model.
    pub reason: String,
}

/// Fills the draft's pointers and runs every check. Typed figures that match their cell get receipts too.
pub fn review(draft: &str, evidence: &Evidence<'_>) -> Result<Receipted, Vec<Violation>> {
    let draft = Draft::read(draft, *evidence);
    let violations: Vec<_> = Check::ALL.iter().flat_map(|check| check.violations(&draft)).collect();
    if violations.is_empty() { Ok(draft.receipted()) } else { Err(violations) }
}

/// Fills the draft's pointers and checks nothing, to measure what the checks are worth.
pub fn fill(draft: &str, tables: &[ResultTable]) -> Receipted {
    draft::fill(draft, tables).draft
}
