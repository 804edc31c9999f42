//! The defaults that make a question's comparison or ranking fair.

use super::{Dimension, Query, Sort, Summary};

impl Query {
    /// This query as a person would mean it. A query as written changes nothing by itself, so whoever reads a
    /// question calls this.
    ///
    /// - Compared periods are cut like for like, except in a ranking of changes between named periods.
    /// - A best or worst week, month, quarter or year is chosen among whole ones.
    /// - Weeks and longer periods with no sales are listed, ranked and averaged too.
    /// - A ranking by a rate shows the amounts behind it.
    /// - A test of absence in the last few weeks or months runs to the data's last day.
    #[must_use]
    pub fn fair(&self) -> Self {
        let mut fair = self.clone();
        let is_limited = self.top.or(self.bottom).is_some() && !self.shortened;
        let is_ranked = is_limited || matches!(self.sort, Some(Sort::Highest | Sort::Lowest));
        let periods: Vec<_> = self.compare.iter().filter_map(|side| side.period).collect();
        let ranks_named_periods = self.change.is_some()
            && !self.by.is_empty()
            && !periods.iter().any(|period| period.is_relative());
        let follows_months = self.all_metrics().any(|metric| metric.is_retention());
        fair.like_for_like |= periods.len() == self.compare.len()
            && periods.windows(2).any(|pair| pair[0] != pair[1])
            && !ranks_named_periods
            && !follows_months;

        let inner: Vec<_> = self.by.iter().filter(|key| !self.per.contains(key)).collect();
        if matches!(inner[..], [key] if key.is_calendar() && *key != Dimension::Day) {
            fair.whole_periods |= is_ranked && self.summary.is_none() && self.percentile.is_none();
            fair.include_empty |= self.summary != Some(Summary::Count)
                && self.metrics.first().is_some_and(|metric| metric.is_total());
        }

        let is_plain = self.summary.is_none()
            && self.percentile.is_none()
            && self.bands.is_empty()
            && self.change.is_none()
            && self.series.is_none();
        if is_plain && !self.by.is_empty() && self.row_order() != Sort::Key {
            let behind = self.metrics.first().into_iter().flat_map(|metric| metric.behind());
            let is_always_one = |name: &str| self.by.iter().any(|key| key.plural() == name);
            fair.metrics.extend(
                behind.filter(|metric| !self.metrics.contains(metric) && !is_always_one(metric.name())),
            );
        }

        for among in fair.among.iter_mut().filter(|among| among.keep.is_negative()) {
            among.period = among.period.map(|period| period.up_to_the_last_day());
        }
        fair
    }
}
