//! Which lines a selection holds.

use std::ops::Range;

use crate::dataset::{Batches, MISSING, day_number};
use crate::{Dataset, Dimension, Filter, FilterOp, Period, QueryError};

/// A filter as a look-up table over a dimension's codes.
#[derive(Clone)]
pub(super) struct Test {
    pub dimension: Dimension,
    listed: Vec<bool>,
    negated: bool,
}

impl Test {
    pub fn one_of(dimension: Dimension, codes: impl IntoIterator<Item = u32>) -> Self {
        let codes: Vec<_> = codes.into_iter().collect();
        let mut listed = vec![false; codes.iter().max().map_or(0, |&most| most as usize + 1)];
        codes.iter().for_each(|&code| listed[code as usize] = true);
        Self { dimension, listed, negated: false }
    }

    pub fn none_of(dimension: Dimension, codes: impl IntoIterator<Item = u32>) -> Self {
        Self { negated: true, ..Self::one_of(dimension, codes) }
    }

    fn of(data: &Dataset, Filter { dimension, op, values }: &Filter) -> Self {
        let codes = match op {
            FilterOp::Is | FilterOp::IsNot => {
                values.iter().filter_map(|key| data.code(dimension, key)).collect()
            }
            FilterOp::NameHas | FilterOp::NameLacks => {
                values.iter().flat_map(|words| data.matching_codes(words)).collect()
            }
            FilterOp::IsMissing | FilterOp::IsKnown => vec![MISSING],
        };
        let negated = matches!(op, FilterOp::IsNot | FilterOp::NameLacks | FilterOp::IsKnown);
        Self { negated, ..Self::one_of(dimension.clone(), codes) }
    }

    fn passes(&self, code: u32) -> bool {
        self.listed.get(code as usize).is_some_and(|&listed| listed) != self.negated
    }
}

/// A selection in terms of codes.
#[derive(Clone)]
pub(super) struct Scan {
    pub first_day: u32,
    pub last_day: u32,
    /// By kind of batch: whether it is read.
    pub kinds: [bool; 3],
    pub tests: Vec<Test>,
}

impl Scan {
    /// Every sale and return.
    pub fn goods() -> Self {
        Self { first_day: 0, last_day: u32::MAX, kinds: [true, true, false], tests: Vec::new() }
    }

    pub fn narrowed(mut self, data: &Dataset, period: Option<Period>, filters: &[Filter]) -> Self {
        let (first, last) = period.map(|period| period.dates(data.last_day())).unwrap_or_default();
        self.first_day = self.first_day.max(first.map_or(0, day_number));
        self.last_day = self.last_day.min(last.map_or(u32::MAX, day_number));
        self.tests.extend(filters.iter().map(|filter| Test::of(data, filter)));
        self
    }

    pub fn rows(&self, data: &Dataset) -> Result<Rows, QueryError> {
        let Batches { day, kind, .. } = &data.columns().batches;
        let start = day.partition_point(|&day| day < self.first_day) as u32;
        let end = day.partition_point(|&day| day <= self.last_day) as u32;
        let mut batches: Vec<u32> =
            (start..end).filter(|&batch| self.kinds[kind[batch as usize] as usize]).collect();
        for test in self.tests.iter().filter(|test| data.line_codes(&test.dimension).is_none()) {
            let mut codes = data.batch_codes(&test.dimension, &batches)?.into_iter();
            batches.retain(|_| codes.next().is_some_and(|code| test.passes(code)));
        }
        let mut rows = Rows { batches, spans: None };
        for test in &self.tests {
            if let Some(codes) = data.line_codes(&test.dimension) {
                rows = rows.by_line(data).keep_lines(codes, test);
            }
        }
        Ok(rows)
    }
}

/// Selected data: one row for each batch or, where lines within a batch must be told apart, for each line.
#[derive(Clone)]
pub(super) struct Rows {
    /// A batch repeats if it has several spans.
    pub batches: Vec<u32>,
    /// The selected lines of each entry of `batches`.
    spans: Option<Vec<Range<usize>>>,
}

impl Rows {
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// The same data with one row for each line.
    pub fn by_line(self, data: &Dataset) -> Self {
        let all = &data.columns().batches;
        let whole = || self.batches.iter().map(|&batch| all.lines(batch as usize)).collect();
        Self { spans: Some(self.spans.unwrap_or_else(whole)), batches: self.batches }
    }

    /// The rows whose batch passes.
    pub fn keep(&self, passes: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<_> =
            (0..self.batches.len()).filter(|&index| passes(self.batches[index] as usize)).collect();
        Self {
            batches: kept.iter().map(|&index| self.batches[index]).collect(),
            spans: self.spans.as_ref().map(|spans| kept.iter().map(|&index| spans[index].clone()).collect()),
        }
    }

    fn keep_lines(self, codes: &[u32], test: &Test) -> Self {
        let (mut batches, mut spans) = (Vec::new(), Vec::<Range<usize>>::new());
        for (&batch, whole) in self.batches.iter().zip(self.spans.into_iter().flatten()) {
            for line in whole.filter(|&line| test.passes(codes[line])) {
                match spans.last_mut() {
                    Some(span) if span.end == line && batches.last() == Some(&batch) => span.end += 1,
                    _ => {
                        batches.push(batch);
                        spans.push(line..line + 1);
                    }
                }
            }
        }
        Self { batches, spans: Some(spans) }
    }

    /// One value for each row, from one for each entry of `batches`.
    pub fn spread<T: Copy>(&self, values: Vec<T>) -> Vec<T> {
        let Some(spans) = &self.spans else { return values };
        let mut spread = Vec::with_capacity(spans.iter().map(Range::len).sum());
        for (span, value) in spans.iter().zip(values) {
            spread.resize(spread.len() + span.len(), value);
        }
        spread
    }

    /// One value for each row, from a column that batches and lines both have.
    pub fn gather<T: Copy>(&self, of_batches: &[T], of_lines: &[T]) -> Vec<T> {
        match &self.spans {
            Some(_) => self.gather_lines(of_lines),
            None => self.batches.iter().map(|&batch| of_batches[batch as usize]).collect(),
        }
    }

    fn gather_lines<T: Copy>(&self, column: &[T]) -> Vec<T> {
        self.spans.iter().flatten().map(|span| &column[span.clone()]).collect::<Vec<_>>().concat()
    }

    /// Each row's code. A dimension of lines needs rows [`by_line`](Self::by_line).
    pub fn codes(&self, data: &Dataset, dimension: &Dimension) -> Result<Vec<u32>, QueryError> {
        match data.line_codes(dimension) {
            Some(column) => Ok(self.gather_lines(column)),
            None => Ok(self.spread(data.batch_codes(dimension, &self.batches)?)),
        }
    }

    /// Each line with its batch, of rows by line.
    pub fn lines(&self) -> impl Iterator<Item = (u32, usize)> {
        let spans = self.batches.iter().zip(self.spans.iter().flatten());
        spans.flat_map(|(&batch, span)| span.clone().map(move |line| (batch, line)))
    }
}
