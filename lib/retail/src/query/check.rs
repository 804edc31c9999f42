//! Whether a query's parts fit together, whatever the data.

use super::{Change, Dimension, Filter, FilterOp, Metric, Query, Series, Summary};
use crate::{QueryError, Unit};

pub(crate) const MOST_DIMENSIONS: usize = 4;
const MOST_SELECTIONS: usize = 12;
const MOST_FILTERS: usize = 100;
const MOST_VALUES: usize = 2_000;
const MOST_BANDS: usize = 100;
const MOST_WINDOW: u32 = 366;
const MOST_MONTHS: u32 = 120;
const LONGEST_LABEL: usize = 60;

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
        if measures(Metric::CohortValue) {
            self.months.get_or_insert(12);
        }
        if self.series.is_some()
            && !self.by.iter().chain(&self.per).chain(&implied).any(Dimension::is_calendar)
        {
            implied.push(Dimension::Month);
        }
        let outer = self.per.iter().filter(|dimension| !self.by.contains(dimension));
        self.by = outer.chain(&self.by).cloned().chain(implied).collect();
        drop_repeats(&mut self.by);
        drop_repeats(&mut self.per);
        self.metrics.extend(self.having_change.iter().map(|bound| bound.metric));
        drop_repeats(&mut self.metrics);
        drop_repeats(&mut self.filters);
        self.compare.iter_mut().chain(&mut self.share_of).for_each(|side| drop_repeats(&mut side.filters));
        self.among.iter_mut().for_each(|among| drop_repeats(&mut among.filters));

        self.summary = self.summary.or(self.percentile.map(|_| Summary::Percentile));
        self.summary = self.summary.or((!self.bands.is_empty()).then_some(Summary::Count));
        self.change = self.change.or((!self.having_change.is_empty()).then_some(Change::Amount));
        if self.series == Some(Series::MovingAverage) {
            let usual = match self.by.iter().find(|key| key.is_calendar()) {
                Some(Dimension::Day) => 7,
                Some(Dimension::Week | Dimension::Quarter) => 4,
                _ => 3,
            };
            self.window.get_or_insert(usual);
        }
        self.whole_periods &= self.shortest_period().is_some();
        self.include_empty &= !self.by.is_empty();
        self.shortened &= self.top.or(self.bottom).is_some();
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
        self.check_sizes()?;
        self.all_filters().try_for_each(Filter::check)?;
        self.check_grouping()?;
        self.check_comparison()?;
        self.check_summary()?;
        self.check_series()?;
        self.check_metrics()?;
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
            !self.joins_sides() || self.compare.len() == 2,
            "`change` needs exactly two selections in `compare`, the earlier first",
        )?;
        let keys = if self.summary.is_some() { &self.per } else { &self.by };
        let periods_differ = matches!(&self.compare[..], [first, second] if first.period != second.period);
        ensure(
            self.change.is_none() || !periods_differ || !keys.iter().any(Dimension::is_calendar),
            "two periods share no dates to take a change over; group by month_of_year or weekday instead",
        )?;
        ensure(
            self.change.is_none() || !shares || self.counts_changes(),
            "ask for a change and a share in separate queries",
        )?;
        ensure(
            self.having_change.is_empty() || (self.joins_sides() && !self.by.is_empty()),
            "`having_change` bounds groups: name them in `by`, and two selections in `compare`",
        )?;
        ensure(
            self.labels.is_empty() || self.labels.len() == self.compare.len(),
            "`labels` takes one name for each selection in `compare`",
        )?;
        let is_short =
            |label: &String| label.chars().count() <= LONGEST_LABEL && !label.contains(char::is_control);
        ensure(
            self.labels.iter().all(is_short),
            &format!("a label is one line of at most {LONGEST_LABEL} characters"),
        )?;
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

    fn check_summary(&self) -> Result<(), QueryError> {
        let is_limited = self.top.or(self.bottom).is_some();
        ensure(
            self.percentile.is_some() == (self.summary == Some(Summary::Percentile)),
            "for a percentile, set `percentile` to a number and leave out `summary`",
        )?;
        ensure(
            self.percentile.is_none_or(|percentile| (0.0..=100.0).contains(&percentile)),
            "`percentile` runs from 0 to 100",
        )?;
        ensure(
            self.top_percent.is_none_or(|percent| percent > 0.0 && percent <= 100.0),
            "`top_percent` is over 0 and at most 100",
        )?;
        ensure(
            self.top_percent.is_none() || (!is_limited && !self.by.is_empty()),
            "`top_percent` ranks groups: name them in `by`, and leave out `top` and `bottom`",
        )?;
        let is_limited = is_limited || self.top_percent.is_some();
        ensure(
            self.bands.len() <= MOST_BANDS
                && self.bands.iter().all(|edge| edge.is_finite())
                && self.bands.is_sorted_by(|a, b| a < b),
            &format!("`bands` takes up to {MOST_BANDS} edges in rising order"),
        )?;
        ensure(
            self.bands.is_empty() || (!is_limited && self.having_change.is_empty()),
            "`bands` covers every group; leave out `top`, `bottom`, `top_percent` and `having_change`",
        )?;
        ensure(
            self.having_change.is_empty() || self.summary.is_none() || !is_limited || self.ranks_summaries(),
            "a summary with `having_change` covers every group within the bounds; leave out the limit",
        )
    }

    fn check_series(&self) -> Result<(), QueryError> {
        ensure(
            self.window.is_none_or(|window| {
                self.series == Some(Series::MovingAverage) && (2..=MOST_WINDOW).contains(&window)
            }),
            &format!("`window` goes with the series moving_average, and runs from 2 to {MOST_WINDOW}"),
        )?;
        let Some(series) = self.series else { return Ok(()) };
        let clocks: Vec<_> = self.by.iter().filter(|key| key.is_calendar()).collect();
        let [clock] = clocks[..] else {
            return ensure(
                false,
                "a series runs along one of year, quarter, month, week and day; keep one in `by`",
            );
        };
        ensure(
            self.compare.is_empty() && self.summary.is_none() && !self.share && self.share_of.is_none(),
            "ask for a series by itself, with no `compare`, share or summary",
        )?;
        ensure(
            self.change.is_none() || matches!(series, Series::Change | Series::YearChange),
            "with a series, `change` only says whether its amount or its rate ranks the rows",
        )?;
        if series == Series::RunningTotal {
            // A customer is new only once.
            let adds_up = |metric: &Metric| {
                *metric == Metric::NewCustomers || metric.formula().adds_up(std::slice::from_ref(clock))
            };
            return ensure(
                self.metrics.iter().all(adds_up),
                "this metric does not add up over time, so it has no running total; choose one such as revenue or orders",
            );
        }
        // These would pick some periods and not the ones before them.
        let picks_periods = |key: &Dimension| match key {
            Dimension::MonthOfYear => *clock != Dimension::Year,
            Dimension::Weekday | Dimension::DayOfMonth => *clock == Dimension::Day,
            Dimension::MonthsSinceFirst | Dimension::Order => true,
            other => other.is_calendar(),
        };
        let filtered = self.filters.iter().map(|filter| &filter.dimension);
        let mut keys = self.by.iter().filter(|key| *key != clock).chain(filtered);
        ensure(
            !keys.any(picks_periods),
            "a series looks back at earlier periods: select its dates with `period` alone",
        )
    }

    fn check_metrics(&self) -> Result<(), QueryError> {
        ensure(
            self.column.is_some() == self.all_metrics().any(Metric::reads_column),
            "`column` names the numeric column of the metrics column_total and column_mean; give both or neither",
        )?;
        let dates = self.all_metrics().filter(|metric| metric.unit() == Unit::Date).count();
        let shown_dates = self.metrics.iter().filter(|metric| metric.unit() == Unit::Date).count();
        let is_plain = self.change.is_none()
            && self.series.is_none()
            && self.bands.is_empty()
            && self.summary.is_none_or(|summary| summary == Summary::Count);
        ensure(
            dates == 0 || (dates == shown_dates && is_plain),
            "a date can be listed and ranked, but not bounded, averaged or changed; use recency or `among`",
        )?;
        let values_cohorts = self.all_metrics().any(|metric| metric == Metric::CohortValue);
        ensure(
            self.months.is_none_or(|months| values_cohorts && (1..=MOST_MONTHS).contains(&months)),
            &format!(
                "`months` goes with the metric cohort_value, and runs from 1 to {MOST_MONTHS}; select dates with `period`"
            ),
        )?;
        let mut keys = self.by.iter().chain(self.all_filters().map(|filter| &filter.dimension));
        let is_timed =
            self.all_periods().next().is_some() || keys.any(|key| key.is_time() && *key != Dimension::Cohort);
        ensure(
            !values_cohorts || !is_timed,
            "cohort_value covers each cohort's own first months; group or filter by cohort, not by dates",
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
            bounds().chain(&self.having).chain(&self.having_change).all(|bound| bound.value.is_finite()),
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
