//! Words that put one thing above another: "more than", "behind", "followed by".

use till_retail::{Dimension, Role};

use super::{Finding, disagrees, of_named_metric};
use crate::guardrails::draft::Draft;
use crate::guardrails::facts::{Fact, Fit};
use crate::guardrails::text::vocabulary::{GREATER, LESSER};
use crate::guardrails::text::{Label, Sentence, is_in};

const OVERTAKES: &str = "overtook overtaken overtakes overtaking";

pub(super) fn wrong_comparisons(draft: &Draft<'_>) -> Vec<Finding> {
    let mut reasons = Vec::new();
    for (_, sentence) in draft.english() {
        for list in sentence.label_lists() {
            let Some((at, order)) = comparison(sentence, list[0]) else { continue };
            let objects = list.iter().filter_map(|&object| sentence.label(object));
            let faults = objects.filter_map(|object| fault(draft, sentence, at, order, object));
            let is_certain = draft.is_plain(sentence) || is_in(sentence.word(at), OVERTAKES);
            reasons.extend(faults.map(|truth| (is_certain, disagrees(sentence, at, &truth))));
        }
    }
    reasons
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Greater,
    Lesser,
    /// Earlier in a ranking, whichever way it runs.
    Before,
}

/// The word that compares something with the label at `object`, and how it orders the two.
fn comparison(sentence: &Sentence, object: usize) -> Option<(usize, Order)> {
    let of_word = |at: usize| match sentence.word(at) {
        "ahead" | "followed" | "led" | "leads" => Some((at, Order::Before)),
        word if is_in(word, GREATER) || word == "better" => Some((at, Order::Greater)),
        word if is_in(word, LESSER) || word == "worse" => Some((at, Order::Lesser)),
        _ => sentence.direction(at).map(|sign| (at, if sign > 0.0 { Order::Greater } else { Order::Lesser })),
    };
    if let Some(at) = (object.saturating_sub(4)..object).find(|&at| sentence.word(at) == "followed") {
        let is_next = sentence.word_before(object, "the") == "by"
            && !matches!(sentence.label(object), Some(Label::Time(_)));
        return of_word(at).filter(|_| is_next);
    }
    let at = sentence.compared_by(object)?;
    match sentence.word(at) {
        "than" => (0..at)
            .rev()
            .filter(|&at| sentence.direction(at).is_none())
            .find_map(of_word)
            .filter(|(word, _)| !sentence.has(*word..at, "rather")),
        _ => of_word(at),
    }
}

fn fault(draft: &Draft<'_>, sentence: &Sentence, at: usize, order: Order, object: &Label) -> Option<String> {
    let facet = object.facet();
    let is_subject = |&label: &usize| {
        sentence.label(label).is_some_and(|label| label.facet() == facet && label != object)
            && sentence.compared_by(label).is_none()
    };
    // In "more orders in France than in Spain" the subject comes after the word.
    let end = (at..sentence.tokens.len())
        .take_while(|&at| sentence.label(at) != Some(object))
        .find(|&at| sentence.word(at) == "than")
        .unwrap_or(at);
    let subject = sentence.label((0..end).rev().find(is_subject)?)?;
    let (mut setting, overtakes) = (sentence.needs(at), is_in(sentence.word(at), OVERTAKES));
    setting.retain(|need| need.labels[0].facet() != facet);
    // Overtaking also says how things stood before the time that the sentence names.
    let when: Vec<_> =
        setting.extract_if(.., |need| overtakes && matches!(need.labels[0], Label::Time(_))).collect();
    let about = |label: &Label, rival: &Label| -> Vec<&Fact<'_>> {
        let is_about = |fact: &&Fact<'_>| {
            let is_one_abroad = *label == Label::Rest && fact.key(&Dimension::Country).is_some();
            fact.fit(label) == Fit::Yes
                && fact.fit(rival) != Fit::Yes
                && !is_one_abroad
                && draft.unmet(sentence, fact, &setting).is_none()
        };
        draft.facts.iter().filter(is_about).collect()
    };
    let (subjects, objects) = (about(subject, object), about(object, subject));
    let pairs = subjects.iter().flat_map(|a| objects.iter().map(move |b| (*a, *b)));
    let mut pairs = of_named_metric(
        pairs.filter(|(a, b)| are_comparable(a, b, &facet)).collect(),
        sentence,
        at,
        |pair| pair.0,
    );
    if (overtakes || !sentence.all().any(|at| sentence.direction(at).is_some()))
        && order != Order::Before
        && pairs.iter().any(|(a, _)| !a.is_change())
    {
        pairs.retain(|(a, _)| !a.is_change());
    }
    // With no metric named, the comparison is about the one that the query leads with.
    let leading = pairs.first().map(|(a, _)| a.metric);
    if sentence.tokens.iter().all(|token| token.metrics().is_empty())
        || is_in(sentence.word(at), "larger bigger smaller")
    {
        pairs.retain(|(a, _)| Some(a.metric) == leading);
    }
    if overtakes && !sentence.is_denied(at) && facet != Dimension::Day {
        let is_then = |a: &Fact<'_>| draft.unmet(sentence, a, &when).is_none();
        let is_pass = |(a, b): &(&Fact<'_>, &Fact<'_>)| {
            let mut earlier = pairs.iter().filter(|(old, _)| old.days.last < a.days.first).peekable();
            let is_first = earlier.peek().is_none() && pairs.iter().all(|(other, _)| other.days == a.days);
            is_then(a) && a.value > b.value && (is_first || earlier.any(|(a, b)| a.value <= b.value))
        };
        let (a, b) = pairs.iter().rfind(|(a, _)| is_then(a)).filter(|_| !pairs.iter().any(is_pass))?;
        return Some(format!(
            "the order did not change so; the {} is {}, against {}",
            a.describe(),
            a.pointed(),
            b.pointed()
        ));
    }
    let holds = |(a, b): &(&Fact<'_>, &Fact<'_>)| {
        let measures = [
            a.value - b.value,
            if a.is_change() { a.value.abs() - b.value.abs() } else { a.value - b.value },
        ];
        let is_so = |gap: f64| match order {
            Order::Greater => gap > 0.0,
            Order::Lesser => gap < 0.0,
            Order::Before if a.table.runs_up() => a.row < b.row,
            Order::Before => gap >= 0.0,
        };
        measures.into_iter().any(is_so) != sentence.is_denied(at)
    };
    let (a, b) = pairs.first().filter(|_| !pairs.iter().any(holds))?;
    Some(format!("the {} is {}, against {}", a.describe(), a.pointed(), b.pointed()))
}

/// Whether two figures measure the same thing and differ only in `facet`.
fn are_comparable(a: &Fact<'_>, b: &Fact<'_>, facet: &Dimension) -> bool {
    let is_time = *facet == Dimension::Day;
    let is_compared = |dimension: &Dimension| dimension == facet || (is_time && dimension.is_time());
    (a.metric, a.role) == (b.metric, b.role)
        && a.role != Role::Whole
        && !a.is_derived()
        && !b.is_derived()
        && !(a.value - b.value).is_nan()
        && (is_time || a.days == b.days)
        && a.keys.iter().all(|(dimension, key)| is_compared(dimension) || b.key(dimension) == Some(key))
}
