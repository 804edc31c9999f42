//! A part set against a total that includes it, as if the two were separate.

use till_retail::{FilterOp, Role};

use super::Finding;
use crate::guardrails::draft::{Draft, Misfit, Stated, Verdict};
use crate::guardrails::facts::{Fact, Fit};
use crate::guardrails::text::vocabulary::WHOLE;
use crate::guardrails::text::{self, Label, Token};

const ADVICE: &str =
    "Compare with a selection that excludes the part (op is_not), or say that the total includes it.";

/// Whether a total was called "the rest of the world" or "outside the UK".
pub(super) fn is_overlap(misfit: &Misfit) -> bool {
    matches!(misfit, Misfit::Label(label, Fit::Silent) if label.excludes())
}

pub(in crate::guardrails) fn overlapping_groups(draft: &Draft<'_>) -> Vec<Finding> {
    let mut reasons = Vec::new();
    let question = text::read(&draft.evidence.question.into(), &draft.names);
    let asks_for_rest = question.iter().filter_map(Token::label).any(|label| *label == Label::Rest);
    let has_rest =
        draft.facts.iter().any(|fact| fact.filters.iter().any(|filter| filter.op == FilterOp::IsNot));
    for stated in draft.figures.iter().filter(|_| draft.is_english) {
        let sentence = &draft.sentences[stated.sentence];
        let text = &sentence.tokens[stated.at].text;
        match &stated.verdict {
            Verdict::Misplaced(fact, misfit) if is_overlap(misfit) => {
                let (what, quote) = (draft.facts[*fact].describe(), sentence.quote(stated.at));
                let reason =
                    format!("{text} is the {what}, which leaves nothing out, but {quote} says that it does.");
                let is_certain = draft.is_plain(sentence) || !draft.is_telling(sentence, stated.at);
                reasons.push((is_certain, format!("{reason} {ADVICE}")));
            }
            Verdict::Cell(whole) => {
                let whole = &draft.facts[*whole];
                let with_fact =
                    |other: &Stated| Some((other.sentence, draft.fact_at(other.sentence, other.at)?));
                let mut stated_facts = draft.figures.iter().filter_map(with_fact);
                let Some((other, part)) = stated_facts.find(|(_, part)| is_part_of(part, whole)) else {
                    continue;
                };
                let is_opposed = other == stated.sentence
                    && sentence
                        .has(sentence.all(), "versus vs against compared than while whereas behind ahead")
                    && !sentence.has(sentence.all(), WHOLE);
                let stands_in_for_rest = asks_for_rest
                    && !has_rest
                    && whole.role != Role::Whole
                    && !draft.text().to_lowercase().contains("includ");
                if is_opposed || stands_in_for_rest {
                    let reason = format!(
                        "{text} includes the {}, so the two are not separate groups.",
                        part.describe()
                    );
                    reasons.push((stands_in_for_rest, format!("{reason} {ADVICE}")));
                }
            }
            _ => {}
        }
    }
    reasons
}

/// Whether two figures measure the same over the same days, one for some of the other's lines.
fn is_part_of(part: &Fact<'_>, whole: &Fact<'_>) -> bool {
    let is_alike = part.metric == whole.metric && part.days == whole.days && part.unit == whole.unit;
    let are_levels = part.role == Role::Value && matches!(whole.role, Role::Value | Role::Whole);
    let is_narrower = part.filters.len() > whole.filters.len() || part.keys.len() > whole.keys.len();
    is_alike
        && !whole.is_derived()
        && !part.is_derived()
        && are_levels
        && is_narrower
        && whole.table.query.summary.is_none()
        && whole.filters.iter().all(|filter| part.filters.contains(filter))
        && whole.keys.iter().all(|(dimension, _)| part.key(dimension).is_some())
        && part.narrowed_by().any(|dimension| whole.narrowed_by().all(|own| own != dimension))
}
