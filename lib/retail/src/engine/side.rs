//! The rows of one selection: the query's own, or one of those that it compares.

use std::collections::BTreeMap;

use super::figures::{self, Figure, Ranking, Row, project};
use super::group::Key;
use super::tally::{Tallies, Tally};
use super::{Run, layout};
use crate::dataset::MISSING;
use crate::{Dimension, FilterOp, Metric, QueryError, Summary};

/// What measuring a selection showed beside its figures, for the notes.
#[derive(Default)]
pub(super) struct Findings {
    /// False if there is nothing to give a figure for.
    pub has_lines: bool,
    /// Dimensions that some selected lines have no value of.
    pub left_out: Vec<Dimension>,
    pub dropped_cancellations: bool,
    /// How many groups went into summaries, and how many of those have no sale.
    pub summarised: usize,
    pub summarised_without_sale: usize,
    /// The lowest and highest code of each dimension.
    pub extremes: Vec<(Dimension, [u32; 2])>,
}

impl Run<'_> {
    pub(super) fn side(&self, side: usize) -> Result<(Vec<Row>, Findings), QueryError> {
        let (mut groups, mut findings) = self.groups(side)?;
        if groups.0.is_empty() && findings.left_out.is_empty() && self.picked_nothing(side)? {
            findings.has_lines = true;
            groups.0.extend(self.query.by.is_empty().then(Default::default));
        }
        let other = self.other_tallies(side)?;
        if self.query.share_of.is_some() && other.0.is_empty() {
            findings.has_lines = false;
        }
        if !findings.has_lines {
            return Ok((Vec::new(), findings));
        }
        let row = |(key, tally): &(Key, Tally)| Row {
            side: Some(side),
            key: *key,
            figures: self.figures(key, tally, &other),
            passes: tally.is_within(&self.query.having),
            members: Vec::new(),
        };
        let mut rows: Vec<_> = groups.0.iter().map(row).collect();
        if let Some(summary) = self.query.summary {
            rows = self.summaries(side, rows, summary);
            for (_, key) in rows.iter().flat_map(|row| &row.members) {
                findings.summarised += 1;
                findings.summarised_without_sale +=
                    usize::from(groups.get(key).is_some_and(|tally| !tally.has_sale));
            }
        }
        Ok((rows, findings))
    }

    /// What a group counts as in a selection that lacks it.
    pub(super) fn absent_row(&self, findings: &Findings) -> Row {
        let is_average = matches!(self.query.summary, Some(Summary::Mean | Summary::Median));
        let zero =
            |metric: Option<Metric>| findings.has_lines && !is_average && metric.is_none_or(Metric::is_total);
        let figures = layout::side_columns(self.query)
            .into_iter()
            .map(|column| zero(column.metric).then_some(Figure::ZERO));
        let passes = self.query.summary.is_some() || Tally::default().is_within(&self.query.having);
        Row { figures: figures.collect(), passes, ..Row::default() }
    }

    fn groups(&self, side: usize) -> Result<(Tallies, Findings), QueryError> {
        let by = &self.query.by;
        let Tallies(mut groups) = Tallies::measure(self.data, &self.sides[side], by, &self.metrics)?;
        let mut findings = Findings::default();
        for (index, dimension) in by.iter().enumerate() {
            let before = groups.len();
            groups.retain(|group| group.0[index] != MISSING);
            findings.left_out.extend((groups.len() < before).then(|| dimension.clone()));
            let codes = groups.iter().map(|group| group.0[index]);
            let extremes = codes.clone().min().zip(codes.max());
            findings
                .extremes
                .extend(extremes.map(|(lowest, highest)| (dimension.clone(), [lowest, highest])));
        }
        if self.lists_only_sales() {
            let before = groups.len();
            groups.retain(|group| group.1.has_sale);
            findings.dropped_cancellations = groups.len() < before;
        }
        findings.has_lines = !groups.is_empty();
        Ok((Tallies(groups), findings))
    }

    /// A cancellation has an id like an order's, but it is not a small order.
    fn lists_only_sales(&self) -> bool {
        let names_orders = self
            .query
            .all_filters()
            .any(|filter| filter.dimension == Dimension::Order && filter.op == FilterOp::Is);
        let reads_others =
            |metric: &Metric| matches!(metric, Metric::Returns | Metric::UnitsReturned | Metric::Charges);
        self.query.by.contains(&Dimension::Order) && !names_orders && !self.metrics.iter().any(reads_others)
    }

    /// "No customer bought both" is an answer, where both selections have lines; it is not a lack of data.
    fn picked_nothing(&self, side: usize) -> Result<bool, QueryError> {
        let mut picks = self.query.among.iter().zip(&self.among_has_lines);
        if self.query.among.is_empty()
            || picks.any(|(among, has_lines)| !has_lines && !among.keep.is_negative())
        {
            return Ok(false);
        }
        let mut unpicked = self.unpicked.clone();
        if let Some(selection) = self.query.compare.get(side) {
            unpicked = unpicked.narrowed(self.data, selection.period, &selection.filters);
        }
        Ok(!unpicked.rows(self.data)?.is_empty())
    }

    /// The other term of a share: the part for `share_of`, the whole for `share`.
    fn other_tallies(&self, side: usize) -> Result<Tallies, QueryError> {
        let (data, query) = (self.data, self.query);
        if let Some(part) = &query.share_of {
            let part = self.sides[side].clone().narrowed(data, part.period, &part.filters);
            return Tallies::measure(data, &part, &query.by, &query.metrics);
        }
        let totals: Vec<_> = query.metrics.iter().copied().filter(|metric| metric.is_total()).collect();
        match (query.share, query.by.is_empty()) {
            (false, _) => Ok(Tallies(Vec::new())),
            (true, true) => Tallies::measure(data, &self.whole, &[], &totals),
            (true, false) => Tallies::measure(data, &self.sides[side], &query.per, &totals),
        }
    }

    fn figures(&self, key: &Key, tally: &Tally, other: &Tallies) -> Vec<Option<Figure>> {
        let share = |part: Option<Figure>, whole: Option<Figure>| part?.over(whole?);
        let mut figures = Vec::new();
        for &metric in &self.query.metrics {
            let own = tally.figure(metric);
            if self.query.share_of.is_some() {
                let part = other.get(key).cloned().unwrap_or_default().figure(metric);
                figures.push(part);
                figures.extend([own, share(part, own)].into_iter().filter(|_| metric.is_total()));
                continue;
            }
            figures.push(own);
            if self.query.share && metric.is_total() {
                figures.push(share(
                    own,
                    other.get(&project(key, &self.outer)).and_then(|whole| whole.figure(metric)),
                ));
            }
        }
        figures
    }

    fn summaries(&self, side: usize, rows: Vec<Row>, summary: Summary) -> Vec<Row> {
        let mut partitions: BTreeMap<Key, Vec<Row>> = BTreeMap::new();
        partitions.extend(self.outer.is_empty().then(Default::default));
        for row in rows {
            partitions.entry(project(&row.key, &self.outer)).or_default().push(row);
        }
        let width = layout::side_columns(self.query).len();
        let summarise = |(key, mut groups): (Key, Vec<Row>)| {
            let all = Figure::count(groups.len() as u64);
            groups.retain(|group| group.passes);
            if let Some((sort, count)) = self.limit().filter(|_| !self.query.ranks_summaries()) {
                Ranking { figure: 0, outer: &[] }.limit(&mut groups, sort, count);
            }
            let count = Figure::count(groups.len() as u64);
            let figures = match summary {
                Summary::Count => [Some(count), Some(all), count.over(all)].into_iter().take(width).collect(),
                _ => figures::reduce(&groups, summary, width),
            };
            Row {
                side: Some(side),
                key,
                figures,
                passes: true,
                members: groups.iter().map(|group| (side, group.key)).collect(),
            }
        };
        partitions.into_iter().map(summarise).collect()
    }
}
