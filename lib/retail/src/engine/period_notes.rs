//! Notes on periods that are cut, incomplete or empty.

use chrono::Datelike;

use super::notes::{count, day};
use super::{Outcome, Run, calendar};
use crate::dataset::date_of;
use crate::query::{capitalised, joined};
use crate::{Dimension, FilterOp, Period, Sort, Summary};

impl Run<'_> {
    /// What `like_for_like` and `whole_periods` left out.
    pub(super) fn cut_periods(&self) -> Vec<String> {
        let (data, query, mut notes) = (self.data, self.query, Vec::new());
        if query.like_for_like {
            let periods: Vec<_> = query.compare.iter().filter_map(|side| side.period).collect();
            let dates = || periods.iter().map(|period| period.dates(data.last_day()));
            let ends = dates().any(|dates| dates.1 == Some(data.last_day()));
            // A period that starts with the data on the first of a month has lost nothing there.
            let starts = dates().any(|dates| dates.0 == Some(data.first_day()))
                && (!ends || data.first_day().day() != 1);
            let edges = [
                starts.then(|| format!("starts on {}", day(data.first_day()))),
                ends.then(|| format!("ends on {}", day(data.last_day()))),
            ];
            let days: Vec<_> = periods.iter().map(|period| period.label(data.last_day())).collect();
            notes.push(format!(
                "The data {}, so the periods are compared like for like: {}.",
                joined(edges.into_iter().flatten(), "and"),
                days.join(" against ")
            ));
        }
        let Some(clock) = query.shortest_period() else { return notes };
        let left_out: Vec<_> = self
            .trimmed
            .iter()
            .flat_map(|side| &side.left_out)
            .map(|&days| calendar::label(data, days))
            .collect();
        if !left_out.is_empty() {
            let verb = if left_out.len() == 1 { "is" } else { "are" };
            let periods = joined(left_out, "and");
            notes.push(format!("Only whole {} count, so {periods} {verb} left out.", clock.plural()));
        }
        if self.trimmed.iter().any(|side| side.has_no_whole) {
            notes.push(format!(
                "There is no whole {} in these dates, so incomplete ones count.",
                clock.label()
            ));
        }
        notes
    }

    /// Whether a ranking or an average over the calendar counts the periods with no lines.
    pub(super) fn empty_periods(&self, outcome: &Outcome) -> Option<String> {
        let query = self.query;
        let is_average = matches!(query.summary, Some(Summary::Mean | Summary::Median | Summary::Percentile));
        let is_ranking = query.summary.is_none() && query.row_order() != Sort::Key;
        let ([clock], true) = (&query.by[..], is_average || is_ranking) else { return None };
        if !clock.is_calendar() || !query.metrics[0].is_total() {
            return None;
        }
        if *clock == Dimension::Day && !query.include_empty {
            return Some("This uses trading days: days with no lines are left out.".to_owned());
        }
        let measured = self.sides.iter().zip(&outcome.findings).filter(|side| side.1.has_lines);
        let empty: usize = measured
            .map(|(scan, side)| {
                calendar::date_keys(self.data, scan, &query.by).len().saturating_sub(side.groups)
            })
            .sum();
        let periods = if empty == 1 { clock.label() } else { clock.plural() };
        let verb = if query.include_empty { "counts" } else { "leaves out" };
        (empty > 0).then(|| format!("This {verb} {} {periods} with no sales.", count(empty)))
    }

    /// Named periods that the data covers in part, and first or last groups that the data or the selection cuts.
    pub(super) fn partial_periods(&self, outcome: &Outcome) -> Vec<String> {
        let (data, last_day) = (self.data, self.data.last_day());
        let filters = self
            .query
            .all_filters()
            .filter(|filter| filter.dimension.is_calendar() && filter.op == FilterOp::Is);
        let named = filters.flat_map(|filter| &filter.values).filter_map(|key| key.parse().ok());
        let mut notes: Vec<_> =
            self.query.all_periods().chain(named).filter_map(|period| self.cut_by_data(period)).collect();
        for (scan, findings) in self.sides.iter().zip(&outcome.findings) {
            let keys = findings.extremes.iter().flat_map(|(dimension, codes)| {
                codes.map(|code| data.source().key(dimension, code).to_string())
            });
            for period in keys.filter_map(|key| key.parse::<Period>().ok()) {
                let (first, last) = period.dates(last_day);
                let is_cut = (scan.first_day > 0 && first < Some(date_of(scan.first_day)))
                    || (scan.last_day < u32::MAX && last > Some(date_of(scan.last_day)));
                let by_selection = || {
                    format!(
                        "{} is only partly inside the selected period.",
                        capitalised(&period.label(last_day))
                    )
                };
                notes.extend(self.cut_by_data(period).or_else(|| is_cut.then(by_selection)));
            }
        }
        notes
    }

    pub(super) fn cut_by_data(&self, period: Period) -> Option<String> {
        let (start, end) = (self.data.first_day(), self.data.last_day());
        let (first, last) = period.dates(end);
        let (first, last) = (first.unwrap_or(start), last.unwrap_or(end));
        let reason = match (first < start, last > end) {
            _ if last < start || first > end => return None,
            (true, true) => format!("runs from {} to {}", day(start), day(end)),
            (true, false) => format!("starts on {}", day(start)),
            (false, true) => format!("ends on {}", day(end)),
            (false, false) => return None,
        };
        Some(format!(
            "The data covers only part of {}: it {reason}.",
            period.label(end).trim_start_matches("up to and including ")
        ))
    }
}
