//! The last changes to a plan's queries: remembered defaults, labels, and fair comparisons.

use till_retail::Dimension;

use super::{Outcome, Plan};
use crate::calendar::Calendar;
use crate::refusal::Refusal;
use crate::scan::{Item, Token};

const MAX_STEPS: usize = 12;

impl Plan<'_> {
    /// Applies remembered defaults, and makes comparisons fair.
    pub(super) fn finish(&mut self, items: &[Item]) -> Outcome {
        if self.steps.len() > MAX_STEPS {
            return Err(Refusal::cannot(format!(
                "The question needs more than {MAX_STEPS} queries. Please ask it in parts."
            )));
        }
        for step in self.steps.iter_mut().chain(self.analysis.iter_mut().map(|request| &mut request.scope)) {
            for preference in self.reader.preferences {
                if !self.is_edit || preference.is_applied(&step.query) {
                    self.notes.extend(preference.apply(items, &mut step.query));
                }
            }
            label_sides(&mut step.query, items);
        }
        self.make_fair(self.reader.calendar(), items);
        Ok(())
    }

    fn make_fair(&mut self, calendar: Calendar, items: &[Item]) {
        let is_asked = items.iter().any(|item| item.token == Token::LikeForLike);
        let named = items.iter().map(|item| match item.token {
            Token::Period(dates) if !dates.is_relative => 1 + usize::from(dates.ends.is_some()),
            _ => 0,
        });
        let names_both = (named.sum::<usize>() > 1 || self.edits_named_periods) && !is_asked;
        let mut uncut = Vec::new();
        for step in &mut self.steps {
            let periods = || step.query.compare.iter().filter_map(|side| side.period);
            let is_uneven = periods().count() > 1 && periods().any(|period| calendar.is_partial(period));
            step.query = step.query.fair();
            step.query.like_for_like = is_uneven && (!names_both || step.query.by.is_empty());
            if is_uneven && !step.query.like_for_like {
                self.notes.push(
                    "The periods are compared as named, although the data covers one only in part.".into(),
                );
                self.offers_cut = true;
            } else if is_uneven && names_both {
                uncut.push(crate::Step::from(step.query.with(|query| query.like_for_like = false)));
            }
        }
        self.steps.extend(uncut);
    }
}

/// A side that the question names with one word for many values, such as "EU" or "mornings", keeps that name.
fn label_sides(query: &mut till_retail::Query, items: &[Item]) {
    let name = |side: &till_retail::Selection| {
        let ([filter], None) = (&side.filters[..], side.period) else { return None };
        let item =
            items.iter().find(|item| item.token == Token::Value(filter.clone()) && !item.is_pointed_at())?;
        Some(match (item.text.trim_start_matches("the "), &filter.values[..]) {
            (_, [value]) if !crate::scan::is_region(&item.text) => value.clone(),
            (short, _) if short.len() < 5 && filter.dimension == Dimension::Country => short.to_uppercase(),
            (words, _) => crate::offers::capitalised(words),
        })
    };
    let has_many = query.compare.iter().flat_map(|side| &side.filters).any(|filter| filter.values.len() > 1);
    query.labels =
        query.compare.iter().map(name).collect::<Option<_>>().filter(|_| has_many).unwrap_or_default();
}
