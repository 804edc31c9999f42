//! Whether a query's parts fit together, whatever the data.

use super::{Dimension, Filter, FilterOp, Metric, Query, Summary};
use crate::QueryError;

pub(crate) const MOST_DIMENSIONS: usize = 4;
const MOST_SELECTIONS: usize = 12;
const MOST_FILTERS: usize = 100;
const MOST_VALUES: usize = 2_000;

fn ensure(holds: bool, message: &str) -> Result<(), QueryError> {
    if holds { Ok(()) } else { Err(QueryError::Invalid(message.to_owned())) }
}

impl Query {
    /// Drops repeats, and adds the groupings that other parts imply.
    pub(crate) fn complete(&mut self) {
        let mut implied = Vec::new();
        let measures = |metric| self.all_metrics().any(|used| used == metric);
        if measures(Metric::Retention) && !self.is_pinned(&Dimension::Month) {
            implied.push(Dimension::Month);
        }
        if measures(Metric::CohortRetention) {
            implied.extend(
                [Dimension::Cohort, Dimension::MonthsSinceFirst]
                    .into_iter()
                    .filter(|key| !self.is_pinned(key)),
            );
        }
        let outer = self.per.iter().filter(|dimension| !self.by.contains(dimension));
        self.by = outer.chain(&self.by).cloned().chain(implied).collect();
        drop_repeats(&mut self.by);
        drop_repeats(&mut self.per);
        drop_repeats(&mut self.metrics);
    }

    /// Whether the query, or each of its compared selections, is about one value of the dimension.
    fn is_pinned(&self, dimension: &Dimension) -> bool {
        let pins = |period: Option<super::Period>, filters: &[Filter]| {
            (*dimension == Dimension::Month && period.is_some_and(super::Period::is_one_month))
                || filters.iter().any(|filter| {
                    filter.dimension == *dimension && filter.op == FilterOp::Is && filter.values.len() == 1
                })
        };
        pins(self.period, &self.filters)
            || (!self.compare.is_empty() && self.compare.iter().all(|side| pins(side.period, &side.filters)))
    }

    /// Checks a completed query.
    pub(crate) fn check(&self) -> Result<(), QueryError> {
        if self.metrics.is_empty() {
            let names: Vec<_> = Metric::ALL.iter().map(|metric| metric.name()).collect();
            return ensure(false, &format!("name at least one metric: {}", names.join(", ")));
        }
        let is_new = self.like_for_like
            || self.whole_periods
            || self.include_empty
            || self.series.is_some()
            || self.window.or(self.months).is_some()
            || self.percentile.or(self.top_percent).is_some()
            || !self.bands.is_empty()
            || !self.having_change.is_empty()
            || !self.labels.is_empty()
            || self.column.is_some()
            || self.summary == Some(Summary::Percentile)
            || self.all_metrics().any(|metric| metric >= Metric::Lines);
        ensure(!is_new, "this query uses a field or metric that the engine does not compute yet")?;
        self.check_sizes()?;
        self.all_filters().try_for_each(Filter::check)?;
        self.check_grouping()?;
        self.check_comparison()?;
        self.check_retention()
    }

    fn check_sizes(&self) -> Result<(), QueryError> {
        ensure(self.by.len() <= MOST_DIMENSIONS, &format!("group by at most {MOST_DIMENSIONS} dimensions"))?;
        let selections = self.compare.len().max(self.among.len());
        ensure(
            selections <= MOST_SELECTIONS,
            &format!("`compare` and `among` take at most {MOST_SELECTIONS} selections"),
        )?;
        let tests = self.all_filters().count().max(self.all_metrics().count());
        ensure(tests <= MOST_FILTERS, &format!("use at most {MOST_FILTERS} filters and bounds"))?;
        let values: usize = self.all_filters().map(|filter| filter.values.len()).sum();
        ensure(values <= MOST_VALUES, &format!("filters take at most {MOST_VALUES} values in all"))
    }

    fn check_grouping(&self) -> Result<(), QueryError> {
        let limit = self.top.or(self.bottom);
        ensure(
            self.top.is_none() || self.bottom.is_none(),
            "set `top` or `bottom`, not both; use two queries for both ends",
        )?;
        ensure(limit != Some(0), "`top` and `bottom` start at 1; leave them out to get every row")?;
        let grouped = !self.by.is_empty();
        ensure(
            grouped || limit.is_none(),
            "`top` and `bottom` rank groups: name them in `by`, or leave the limit out for one total",
        )?;
        ensure(grouped || self.having.is_empty(), "`having` bounds groups: name them in `by`")?;
        ensure(
            grouped || self.summary.is_none(),
            "`summary` works across groups: name them in `by`, or leave it out for one total",
        )?;
        ensure(
            self.per.is_empty() || self.per.len() < self.by.len(),
            "`per` names the outer groups only: `by` needs a further dimension to rank within them",
        )?;
        let adds_up = |metric: &Metric| metric.formula().adds_up(&self.by);
        ensure(
            self.summary != Some(Summary::Total) || self.metrics.iter().all(adds_up),
            "this metric does not add up across groups; leave out `by` and `summary` to get it for the whole",
        )
    }

    fn check_comparison(&self) -> Result<(), QueryError> {
        let shares = self.share || self.share_of.is_some();
        ensure(
            self.compare.len() != 1,
            "`compare` needs two or more selections; for one, use `period` and `filters`",
        )?;
        let repeated =
            self.compare.iter().enumerate().any(|(index, side)| self.compare[..index].contains(side));
        ensure(!repeated, "two selections in `compare` are the same")?;
        ensure(
            self.change.is_none() || self.compare.len() == 2,
            "`change` needs exactly two selections in `compare`, the earlier first",
        )?;
        let keys = if self.summary.is_some() { &self.per } else { &self.by };
        let periods_differ = matches!(&self.compare[..], [first, second] if first.period != second.period);
        ensure(
            self.change.is_none() || !periods_differ || !keys.iter().any(Dimension::is_calendar),
            "two periods share no dates to take a change over; group by month_of_year or weekday instead",
        )?;
        ensure(self.change.is_none() || !shares, "ask for a change and a share in separate queries")?;
        ensure(!self.share || self.share_of.is_none(), "set `share` or `share_of`, not both")?;
        ensure(
            !self.share || !self.by.is_empty() || !self.compare.is_empty(),
            "`share` needs groups in `by`; for the share of one part, put that part in `share_of`",
        )?;
        ensure(
            !shares || self.metrics.iter().any(|metric| metric.is_total()),
            "only sums and counts have shares; choose a metric such as revenue, units, orders or customers",
        )?;
        ensure(
            self.share_of.as_ref().is_none_or(|part| part.period.is_some() || !part.filters.is_empty()),
            "`share_of` needs a period or a filter that picks the part",
        )?;
        ensure(
            self.share_of.is_none() || self.summary.is_none(),
            "with `summary`, use `share` rather than `share_of`",
        )?;
        ensure(
            !self.share || matches!(self.summary, None | Some(Summary::Total | Summary::Count)),
            "a mean or median has no share; leave out `share`, or use the summary `total` or `count`",
        )
    }

    fn check_retention(&self) -> Result<(), QueryError> {
        let splits_months =
            |key: &Dimension| matches!(key, Dimension::Week | Dimension::Day | Dimension::Order);
        let mut keys = self.by.iter().chain(self.all_filters().map(|filter| &filter.dimension));
        ensure(
            !self.all_metrics().any(Metric::is_retention) || !keys.any(splits_months),
            "retention is measured in whole months: it cannot be split by week, day or order",
        )?;
        let mut keys = self.by.iter().chain(self.all_filters().map(|filter| &filter.dimension));
        ensure(
            self.all_metrics().all(|metric| metric != Metric::Retention)
                || keys.all(|key| *key != Dimension::MonthsSinceFirst),
            "retention compares a month with the one before; for months_since_first use cohort_retention",
        )?;
        let bounds = || self.among.iter().flat_map(|among| &among.having);
        ensure(
            !bounds().any(|bound| bound.metric.is_retention()),
            "`among` cannot bound a retention metric",
        )?;
        ensure(
            bounds().chain(&self.having).all(|bound| bound.value.is_finite()),
            "a bound must be a finite number",
        )
    }
}

impl Filter {
    fn check(&self) -> Result<(), QueryError> {
        let Self { dimension, op, values } = self;
        if matches!(op, FilterOp::IsMissing | FilterOp::IsKnown) {
            return ensure(
                values.is_empty(),
                &format!("{op} takes an empty list of values; to name some, use is or is_not"),
            );
        }
        ensure(
            !values.is_empty(),
            &format!("the filter on {dimension} needs at least one value, or leave it out"),
        )?;
        ensure(
            *dimension == Dimension::Product || matches!(op, FilterOp::Is | FilterOp::IsNot),
            &format!("{op} works on product only; for {dimension}, use is or is_not"),
        )
    }
}

pub(super) fn drop_repeats<T: Clone + Eq + std::hash::Hash>(items: &mut Vec<T>) {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
}
