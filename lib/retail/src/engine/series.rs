//! Figures along a time series: changes, running totals and moving averages.

use std::collections::{BTreeSet, HashMap};

use super::Run;
use super::calendar::{self, Days, covered, days_of, is_inside};
use super::figure::{self, Figure, Figures};
use super::frame::Frame;
use super::source::{Key, Scan};
use crate::dataset::{date_code, day_number};
use crate::query::same_point;
use crate::{Dimension, Period, QueryError, Role, Series};

/// The periods of one series.
struct Timeline<'a> {
    run: &'a Run<'a>,
    clock: &'a Dimension,
    /// The clock's position in a key.
    position: usize,
    /// The selected days, and all the data's.
    selected: Days,
    known: Days,
}

impl Run<'_> {
    fn timeline(&self) -> Option<Timeline<'_>> {
        let (position, clock) = self.query.by.iter().enumerate().find(|(_, key)| key.is_calendar())?;
        let (selected, known) =
            (covered(self.data, &self.sides[0]), (self.data.first_day(), self.data.last_day()));
        Some(Timeline { run: self, clock, position, selected, known })
    }

    /// The scans and groups that hold the lines behind one cell of a series.
    pub(super) fn behind_series(&self, key: Key, role: Role) -> Vec<(Scan, Vec<Key>)> {
        let (scan, own) = (&self.sides[0], (self.sides[0].clone(), vec![key]));
        let Some((timeline, series)) = self.timeline().zip(self.query.series) else { return vec![own] };
        let code = key[timeline.position];
        let since = |first: u32| (first..=code).map(|code| timeline.at(key, code)).collect();
        let earlier = timeline.earlier_days(series, code).map(|(_, _, (first, last))| {
            let base = timeline.at(key, date_code(timeline.clock, first));
            (scan.between(day_number(first), day_number(last)), vec![base])
        });
        match role {
            Role::Earlier => Vec::from_iter(earlier),
            Role::Change | Role::ChangeRate => earlier.into_iter().chain([own]).collect(),
            Role::RunningTotal => vec![(scan.clone(), since(date_code(timeline.clock, timeline.selected.0)))],
            Role::MovingAverage => {
                let first = (code + 1).saturating_sub(self.query.window.unwrap_or(1));
                vec![(scan.between(0, scan.last_day), since(first))]
            }
            _ => vec![own],
        }
    }

    /// The columns that follow each shown metric's own.
    pub(super) fn series(
        &self,
        series: Series,
        groups: &Frame,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Vec<Figures>>, QueryError> {
        let timeline =
            self.timeline().ok_or_else(|| QueryError::Engine("a series has no calendar dimension".into()))?;
        let keys = &groups.keys[..];
        let shown = &groups.columns[..self.query.metrics.len()];
        Ok(match series {
            Series::RunningTotal => shown.iter().map(|own| vec![timeline.running_total(keys, own)]).collect(),
            Series::MovingAverage => {
                timeline.moving_averages(keys, notes)?.into_iter().map(|means| vec![means]).collect()
            }
            Series::Change | Series::YearChange => {
                let with_changes = |(before, own): (Figures, &Figures)| {
                    let [amounts, rates] = figure::changes(&before, own);
                    vec![before, amounts, rates]
                };
                timeline
                    .earlier_figures(series, keys, notes)?
                    .into_iter()
                    .zip(shown)
                    .map(with_changes)
                    .collect()
            }
        })
    }
}

impl Timeline<'_> {
    fn at(&self, mut key: Key, code: u32) -> Key {
        key[self.position] = code;
        key
    }

    fn codes(&self, keys: &[Key]) -> BTreeSet<u32> {
        keys.iter().map(|key| key[self.position]).collect()
    }

    /// The same groups on other days, which may lie outside the query's period.
    fn tally(&self, (first, last): Days) -> Result<Frame, QueryError> {
        let Run { meter, query, sides, .. } = self.run;
        meter.tally(&sides[0].between(day_number(first), day_number(last)), &query.by, &query.metrics)
    }

    fn running_total(&self, keys: &[Key], own: &Figures) -> Figures {
        let mut totals: HashMap<Key, Figure> = HashMap::new();
        let add = |(&key, figure): (&Key, &Option<Figure>)| {
            let total = totals.entry(self.at(key, 0)).or_insert(Figure::ZERO);
            *total = total.plus((*figure)?);
            Some(*total)
        };
        keys.iter().zip(own).map(add).collect()
    }

    fn moving_averages(&self, keys: &[Key], notes: &mut Vec<String>) -> Result<Vec<Figures>, QueryError> {
        let Run { data, meter, query, .. } = self.run;
        let back = query.window.unwrap_or(1) - 1;
        let is_whole = |&code: &u32| {
            days_of(data, self.clock, code).is_some_and(|own| is_inside(own, self.selected))
                && days_of(data, self.clock, code.saturating_sub(back))
                    .is_some_and(|first| first.0 >= self.known.0)
        };
        let (whole, short): (BTreeSet<u32>, BTreeSet<u32>) = self.codes(keys).into_iter().partition(is_whole);
        if !short.is_empty() {
            notes
                .push(format!("A moving average is empty unless all its {} are whole.", self.clock.plural()));
        }
        let history = self.tally((self.known.0, self.selected.1))?;
        let mut columns = Vec::new();
        for (column, &metric) in query.metrics.iter().enumerate() {
            let zero = meter.zero(metric);
            let mean = |&key: &Key| {
                meter.limits.go_on()?;
                let window = whole.get(&key[self.position]).into_iter().flat_map(|&code| code - back..=code);
                let figures = window.filter_map(|code| history.figure(&self.at(key, code), column, zero));
                Ok(Figure::mean(&figures.collect::<Vec<_>>()))
            };
            columns.push(keys.iter().map(mean).collect::<Result<_, QueryError>>()?);
        }
        Ok(columns)
    }

    /// For each metric, what each group is compared with. A period that is covered in part meets the same days of the
    /// earlier one.
    fn earlier_figures(
        &self,
        series: Series,
        keys: &[Key],
        notes: &mut Vec<String>,
    ) -> Result<Vec<Figures>, QueryError> {
        let Run { data, meter, query, .. } = self.run;
        let mut frames = vec![self.tally((self.known.0, self.selected.1))?];
        // By period: the frame that holds the earlier one, and its code.
        let mut bases: HashMap<u32, (usize, u32)> = HashMap::new();
        for code in self.codes(keys) {
            let Some((own, whole, earlier)) = self.earlier_days(series, code) else {
                notes.push("A change is empty where the data does not cover the earlier period.".to_owned());
                continue;
            };
            if !whole {
                frames.push(self.tally(earlier)?);
                let [own, earlier] = [own, earlier].map(|days| calendar::label(data, days));
                notes.push(format!("The change for {own} is measured from the same days before: {earlier}."));
            }
            bases.insert(code, (if whole { 0 } else { frames.len() - 1 }, date_code(self.clock, earlier.0)));
        }
        let column = |(column, &metric)| {
            let zero = meter.zero(metric);
            let earlier = |&key: &Key| {
                let &(frame, code) = bases.get(&key[self.position])?;
                frames[frame].figure(&self.at(key, code), column, zero)
            };
            keys.iter().map(earlier).collect()
        };
        Ok(query.metrics.iter().enumerate().map(column).collect())
    }

    /// A period's selected days, whether they are all of it, and the earlier days, if the data has them all.
    fn earlier_days(&self, series: Series, code: u32) -> Option<(Days, bool, Days)> {
        let data = self.run.data;
        let period = days_of(data, self.clock, code)?;
        let before = if series == Series::Change {
            days_of(data, self.clock, code - 1)?
        } else {
            let earlier = Period::between(Some(period.0), Some(period.1)).year_before(self.known.1)?;
            let (first, last) = earlier.dates(self.known.1);
            first.zip(last)?
        };
        let own = (period.0.max(self.selected.0), period.1.min(self.selected.1));
        let earlier = (same_point(own.0, period, before)?, same_point(own.1, period, before)?);
        is_inside(earlier, self.known).then_some((own, own == period, earlier))
    }
}
