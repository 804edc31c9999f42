//! Figures that are in no cell, in the wrong one, or beyond what the data could give.

use till_retail::{Metric, Role, Totals, Unit};

use super::overlap::is_overlap;
use crate::guardrails::draft::{Draft, Misfit, Stated, Verdict};
use crate::guardrails::facts::Fact;
use crate::guardrails::text::{Sentence, Written};

pub(in crate::guardrails) fn unsupported_figure(draft: &Draft<'_>) -> Vec<String> {
    let unsupported = draft.figures.iter().filter(|stated| matches!(stated.verdict, Verdict::Unsupported));
    let reason = |stated: &Stated| {
        let sentence = &draft.sentences[stated.sentence];
        let advice = match meant(draft, sentence, stated.at) {
            Some(fact) => format!("The {} is {}.", fact.describe(), fact.pointed()),
            None => "Point at a cell, or leave it out; never calculate or count.".into(),
        };
        format!(
            "{} in {} is in no result cell. {advice}",
            sentence.tokens[stated.at].text,
            sentence.quote(stated.at)
        )
    };
    unsupported.map(reason).collect()
}

pub(in crate::guardrails) fn wrong_label(draft: &Draft<'_>) -> Vec<String> {
    let reason = |stated: &Stated| {
        let Verdict::Misplaced(fact, misfit) = &stated.verdict else { return None };
        let (sentence, fact) = (&draft.sentences[stated.sentence], &draft.facts[*fact]);
        let fault = match misfit {
            _ if is_overlap(misfit) => return None,
            Misfit::Label(label, _) => {
                let said = sentence
                    .tokens
                    .iter()
                    .chain(&sentence.context)
                    .find(|token| token.label() == Some(label));
                format!("it is said of {}", said.map_or("something else", |token| &token.text))
            }
            Misfit::Measure(words) => format!("it is given as {words}"),
            Misfit::RowUnnamed => "the sentence does not name that row".into(),
        };
        let instead = meant(draft, sentence, stated.at).filter(|_| matches!(misfit, Misfit::Label(..)));
        let advice =
            instead.map_or("Say what it is.".into(), |meant| format!("That figure is {}.", meant.pointed()));
        let text = &sentence.tokens[stated.at].text;
        Some(format!(
            "{text} is the {}, but in {} {fault}. {advice}",
            fact.describe(),
            sentence.quote(stated.at)
        ))
    };
    draft.figures.iter().filter_map(reason).collect()
}

/// The one cell that fits what a figure is said of.
fn meant<'d>(draft: &'d Draft<'_>, sentence: &Sentence, at: usize) -> Option<&'d Fact<'d>> {
    let (figure, needs) = (sentence.figure(at)?, sentence.needs(at));
    let mut fitting = draft.facts.iter().filter(|fact| {
        figure.suits(fact.unit, fact.table.currency.as_deref())
            && draft.unmet(sentence, fact, &needs).is_none()
    });
    fitting.next().filter(|_| fitting.next().is_none())
}

pub(in crate::guardrails) fn implausible_magnitude(draft: &Draft<'_>) -> Vec<String> {
    let dataset = draft.evidence.dataset;
    let reason = |stated: &Stated| {
        let sentence = &draft.sentences[stated.sentence];
        let (size, metric) = match stated.verdict {
            // A cell is checked too, since a table can come from an attached server.
            Verdict::Cell(fact) | Verdict::Misplaced(fact, _) => {
                let fact = &draft.facts[fact];
                (
                    fact.value.abs(),
                    fact.metric.filter(|_| fact.role != Role::Count && fact.unit != Unit::Ratio)?,
                )
            }
            Verdict::Unsupported => typed_measure(sentence, stated.at)?,
            Verdict::Excused => return None,
        };
        let most = ceiling(metric, &dataset.info().totals).filter(|most| size > most * 1.001)?;
        Some(format!(
            "{} is more than the whole data set holds ({}). Use the figure in the table.",
            sentence.tokens[stated.at].text,
            metric.unit().format(most, dataset.currency())
        ))
    };
    draft.figures.iter().filter_map(reason).collect()
}

/// The size of a typed figure and the metric that bounds it.
fn typed_measure(sentence: &Sentence, at: usize) -> Option<(f64, Metric)> {
    let figure = sentence.figure(at)?;
    let named = |at: usize| sentence.tokens.get(at)?.metrics().first().copied();
    let metric = match figure.written {
        Written::Money(_) => Metric::Revenue,
        Written::Bare => named(at + 1).or_else(|| (0..at).rev().find_map(named))?,
        Written::Percent if sentence.word(at + 1) == "of" => Metric::RepeatRate,
        _ => return None,
    };
    Some((figure.size, metric))
}

/// The most that a metric can be for any selection of the data.
fn ceiling(metric: Metric, totals: &Totals) -> Option<f64> {
    Some(match metric {
        // Charges of both signs net out in their total, which so bounds nothing.
        Metric::Charges => return None,
        Metric::Orders => totals.orders as f64,
        Metric::Customers | Metric::NewCustomers => totals.customers as f64,
        Metric::Products => totals.products as f64,
        Metric::Units | Metric::UnitsReturned => totals.units.to_f64() + 2.0 * totals.units_returned.to_f64(),
        // No share of a whole passes 100%.
        Metric::RepeatRate => 1.0,
        _ if metric.is_additive() => totals.gross_revenue.to_f64() + totals.returns.to_f64(),
        _ => return None,
    })
}
