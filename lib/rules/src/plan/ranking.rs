//! Requests about the winners of a ranking, such as "how many orders did our top customer place".

use std::ops::Range;

use till_retail::{Dimension, Filter, Metric, Query};

use super::{Outcome, Plan};
use crate::reading::{Link, Purpose};
use crate::refusal::Refusal;
use crate::scan::{Item, Token};
use crate::slots::Slots;

impl Plan<'_> {
    /// "And how much did each spend" adds a column to the ranking before it. Tells whether it did.
    pub(super) fn add_as_columns(&mut self, slots: &Slots, items: &[Item]) -> bool {
        let [Link { step, dimension, row: None, purpose: Purpose::Keep }] = &slots.links[..] else {
            return false;
        };
        let Some(ranking) = self.steps.get_mut(*step).map(|step| &mut step.query) else { return false };
        let metrics = if slots.query.metrics.is_empty() { &slots.fallback } else { &slots.query.metrics };
        let rest = slots.query.with(|rest| {
            rest.metrics.clear();
            rest.by.retain(|key| key != dimension);
        });
        let scope = Query::default()
            .with(|scope| (scope.period, scope.filters) = (ranking.period, ranking.filters.clone()));
        let fits = items.iter().any(|item| item.token == Token::Each)
            && rest == scope
            && slots.rank.is_none()
            && slots.subject.is_none()
            && ranking.compare.is_empty()
            && ranking.per.is_empty()
            && !metrics.is_empty();
        let added: Vec<Metric> =
            metrics.iter().copied().filter(|metric| fits && !ranking.metrics.contains(metric)).collect();
        ranking.metrics.extend(added);
        fits
    }

    /// Answers the ranking inside a clause first. Where only one of the two names a period, it is about both.
    pub(super) fn with_nested(&mut self, mut items: Vec<Item>, range: Range<usize>) -> Outcome<Slots> {
        let has = |items: &[Item], token: Token| items.iter().any(|item| item.token == token);
        let is_all_time = |items: &[Item]| has(items, Token::AllTime) || has(items, Token::Everything);
        let mut inner = self.parse(&items[range.clone()], None)?;
        let is_timeless = is_all_time(&items[range.clone()]);
        let (Some(dimension), Some(rank)) = (inner.subject.clone(), &inner.rank) else {
            return Err(Refusal::Word(items[range.start].clone()));
        };
        let is_single = rank.only_last || rank.count.map_or(rank.is_singular, |count| count == 1);
        // The step is filled in below, once the ranking has been added.
        let link = Link {
            step: 0,
            dimension: dimension.clone(),
            row: is_single.then_some(0),
            purpose: Purpose::Keep,
        };
        let span = items[range.start].span.start..items[range.end - 1].span.end;
        items.splice(range, [Item { token: Token::Rows(link), text: "ranking".into(), span }]);
        let mut outer = self.parse(&items, None)?;

        let is_share = outer.links.iter().any(|link| link.purpose == Purpose::Share);
        if inner.query.all_periods().next().is_none() && !is_timeless {
            inner.query.period = outer.query.period;
        }
        if outer.query.all_periods().next().is_none()
            && !is_all_time(&items)
            && (is_share || !dimension.is_calendar())
        {
            outer.query.period = inner.query.period;
        }
        exchange_filters(&mut inner, &mut outer, &dimension, is_share);
        if outer.rank.is_some()
            && has(&items, Token::Each)
            && let Some(each) = outer.also_each.take()
        {
            outer.show_each(each);
        }
        self.notes.extend(inner.add_steps(&mut self.steps)?);
        outer
            .links
            .iter_mut()
            .filter(|link| link.dimension == dimension)
            .for_each(|link| link.step = self.steps.len() - 1);
        Ok(outer)
    }
}

/// A clause takes the filters of the ranking inside it, but for those on what is `ranked`. For a share,
/// each takes all of the other's, so that the part and the whole are of the same lines.
fn exchange_filters(inner: &mut Slots, outer: &mut Slots, ranked: &Dimension, is_share: bool) {
    let unsaid = |own: &[Filter], other: &[Filter]| -> Vec<Filter> {
        let is_new = |filter: &&Filter| !own.iter().any(|own| own.dimension == filter.dimension);
        other.iter().filter(is_new).cloned().collect()
    };
    if is_share {
        let added = unsaid(&inner.query.filters, &outer.query.filters);
        inner.query.filters.extend(added);
        if inner.fallback.is_empty() && outer.query.metrics.first() == Some(&Metric::Returns) {
            inner.fallback.push(Metric::Returns);
        }
    }
    let mut added = unsaid(&outer.query.filters, &inner.query.filters);
    added.retain(|filter| is_share || filter.dimension != *ranked);
    outer.query.filters.extend(added);
}
