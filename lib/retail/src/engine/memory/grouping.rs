//! Groups the selected lines and aggregates each group.
//!
//! Codes are small integers, so nothing is hashed or compared: groups are found through a table with a slot for
//! every combination or, where that would be too large, by counting sort.

use std::ops::Range;

use super::rows::Rows;
use crate::dataset::{CHURN_DAYS, MISSING, NO_VALUE};
use crate::engine::source::{Key, SECONDS_IN_DAY};
use crate::engine::{QueryLimits, check_groups};
use crate::query::formula::{Aggregate, CustomerFigure, Lines, Measure, Value};
use crate::{Dimension, QueryError};

pub(super) struct Grouping<'a> {
    rows: &'a Rows<'a>,
    /// In order.
    pub keys: Vec<Key>,
    /// The position in `keys` of each run or, once a dimension tells a run's lines apart, of each line.
    groups: Vec<u32>,
    is_by_line: bool,
}

/// That a group has a value of the counted dimension, in this run.
#[derive(Clone, Copy, Default)]
struct Sighting {
    code: u32,
    group: u32,
    run: u32,
}

impl<'a> Grouping<'a> {
    pub fn new(rows: &'a Rows<'a>, by: &[Dimension], limits: &QueryLimits) -> Result<Self, QueryError> {
        let keys = Vec::from_iter((!rows.batches.is_empty()).then(Key::default));
        let mut grouping = Self { rows, keys, groups: vec![0; rows.batches.len()], is_by_line: false };
        for (position, dimension) in by.iter().enumerate() {
            limits.go_on()?;
            let codes = match rows.data.line_codes(dimension) {
                Some(column) => {
                    if !std::mem::replace(&mut grouping.is_by_line, true) {
                        grouping.groups = rows.spread(&grouping.groups);
                    }
                    rows.gather(column)
                }
                None if grouping.is_by_line => rows.spread(&rows.data.batch_codes(dimension, &rows.batches)?),
                None => rows.data.batch_codes(dimension, &rows.batches)?,
            };
            grouping.split(position, &codes)?;
        }
        Ok(grouping)
    }

    /// Splits every group by one more code.
    fn split(&mut self, position: usize, codes: &[u32]) -> Result<(), QueryError> {
        let (mut lowest, mut highest) = (u32::MAX, 0);
        for &code in codes {
            (lowest, highest) = (lowest.min(code), highest.max(code));
        }
        let Some(width) = highest.checked_sub(lowest).map(|range| range as usize + 1) else { return Ok(()) };
        let mut keys = Vec::new();
        let mut add = |group: usize, code: u32| {
            let mut key = self.keys[group];
            key[position] = code;
            keys.push(key);
            check_groups(keys.len()).map(|()| keys.len() as u32 - 1)
        };
        let slots = self.keys.len().saturating_mul(width);
        if slots <= (2 * codes.len()).max(1 << 12) {
            let mut table = vec![0; slots];
            for (group, &code) in self.groups.iter_mut().zip(codes) {
                *group = *group * width as u32 + (code - lowest);
                table[*group as usize] = 1;
            }
            for (slot, entry) in table.iter_mut().enumerate().filter(|entry| *entry.1 == 1) {
                *entry = add(slot / width, lowest + (slot % width) as u32)?;
            }
            self.groups.iter_mut().for_each(|group| *group = table[*group as usize]);
        } else {
            let rows: Vec<u32> = (0..codes.len() as u32).collect();
            let rows = counting_sort(rows, width, |row| codes[row as usize] - lowest);
            let rows = counting_sort(rows, self.keys.len(), |row| self.groups[row as usize]);
            let (mut latest, mut new_group) = (None, 0);
            for row in rows {
                let pair = (self.groups[row as usize], codes[row as usize]);
                if latest.replace(pair) != Some(pair) {
                    new_group = add(pair.0 as usize, pair.1)?;
                }
                self.groups[row as usize] = new_group;
            }
        }
        self.keys = keys;
        Ok(())
    }

    /// Calls back with a group, a run and some of its lines, until every line that a measure reads has been seen.
    pub fn visit(&self, read: Lines, mut visit: impl FnMut(usize, usize, Range<usize>)) {
        let required = read.with.map(|value| self.rows.values(value));
        let mut lines_before = 0;
        for run in 0..self.rows.batches.len() {
            let lines = self.rows.lines(run);
            let first_row = lines_before;
            lines_before += lines.len();
            if !self.rows.is_in(run, read) {
                continue;
            }
            if !self.is_by_line && required.is_none() {
                visit(self.groups[run] as usize, run, lines);
                continue;
            }
            for (row, line) in (first_row..).zip(lines) {
                if required.is_none_or(|values| values.get(line).is_some_and(|&value| value != NO_VALUE)) {
                    visit(self.groups[if self.is_by_line { row } else { run }] as usize, run, line..line + 1);
                }
            }
        }
    }

    pub fn measure(&self, Measure(aggregate, read): Measure) -> Result<Vec<i64>, QueryError> {
        let columns = self.rows.data.columns();
        let (batches, customers) = (&columns.batches, &columns.customers);
        let batch = |run: usize| self.rows.batches[run] as usize;
        let time =
            |run| i64::from(batches.day[batch(run)]) * SECONDS_IN_DAY + i64::from(batches.second[batch(run)]);
        let reads_batches = self.rows.are_whole_batches() && !self.is_by_line && read.with.is_none();
        let mut totals = vec![0; self.keys.len()];
        match aggregate {
            Aggregate::Sum(value @ (Value::Amount | Value::Quantity)) if reads_batches => {
                let sums = if value == Value::Amount { &batches.amount } else { &batches.quantity };
                self.visit(read, |group, run, _| totals[group] += sums[batch(run)]);
            }
            Aggregate::Sum(value) => {
                let values = self.rows.values(value);
                self.visit(read, |group, _, lines| {
                    totals[group] += if lines.end == lines.start + 1 {
                        values[lines.start]
                    } else {
                        values[lines].iter().sum()
                    };
                });
            }
            Aggregate::Count => {
                self.visit(read, |group, _, lines| totals[group] += (lines.end - lines.start) as i64)
            }
            // Runs are in the order of time.
            Aggregate::First => self.visit(read, |group, run, _| {
                if totals[group] == 0 {
                    totals[group] = time(run);
                }
            }),
            Aggregate::Last => self.visit(read, |group, run, _| totals[group] = time(run)),
            Aggregate::Distinct(counted) => {
                self.each_distinct(&counted.dimension(), read, |group, _| totals[group] += 1)?;
            }
            Aggregate::OverCustomers(figure) => {
                self.each_distinct(&Dimension::Customer, read, |group, customer| {
                    totals[group] += i64::from(match figure {
                        CustomerFigure::Recency => customers.recency[customer],
                        CustomerFigure::Churned => u32::from(customers.recency[customer] > CHURN_DAYS),
                        CustomerFigure::Score(axis) => customers.scores[axis][customer],
                    });
                })?
            }
            Aggregate::RepeatCustomers => {
                // By group: the customer at hand, and their first order until a second one has been counted.
                let mut latest = vec![(MISSING, None); self.keys.len()];
                for Sighting { code, group, run } in self.sightings(&Dimension::Customer, read)? {
                    let (order, state) = (batches.order[batch(run as usize)], &mut latest[group as usize]);
                    if order != MISSING && state.0 != code {
                        *state = (code, Some(order));
                    } else if order != MISSING && state.1.take_if(|first| *first != order).is_some() {
                        totals[group as usize] += 1;
                    }
                }
            }
        }
        Ok(totals)
    }

    /// Calls back once for each group and each known value that it has.
    fn each_distinct(
        &self,
        counted: &Dimension,
        read: Lines,
        mut visit: impl FnMut(usize, usize),
    ) -> Result<(), QueryError> {
        let mut latest = vec![MISSING; self.keys.len()];
        for Sighting { code, group, .. } in self.sightings(counted, read)? {
            if std::mem::replace(&mut latest[group as usize], code) != code {
                visit(group as usize, code as usize);
            }
        }
        Ok(())
    }

    /// In the order of their codes, so that missing values come first.
    fn sightings(&self, counted: &Dimension, read: Lines) -> Result<Vec<Sighting>, QueryError> {
        let (data, mut sightings) = (self.rows.data, Vec::new());
        let (mut lowest, mut highest) = (u32::MAX, 0);
        let mut add = |code: u32, group: usize, run: usize| {
            (lowest, highest) = (lowest.min(code), highest.max(code));
            sightings.push(Sighting { code, group: group as u32, run: run as u32 });
        };
        if let Some(codes) = data.line_codes(counted) {
            self.visit(read, |group, run, lines| codes[lines].iter().for_each(|&code| add(code, group, run)));
        } else {
            let codes = data.batch_codes(counted, &self.rows.batches)?;
            self.visit(read, |group, run, _| add(codes[run], group, run));
        }
        Ok(counting_sort(sightings, highest.saturating_sub(lowest) as usize + 1, |sighting| {
            sighting.code - lowest
        }))
    }
}

/// A stable sort by a rank that is below `ranks`.
fn counting_sort<T: Copy + Default>(items: Vec<T>, ranks: usize, rank: impl Fn(T) -> u32) -> Vec<T> {
    let mut places = vec![0u32; ranks];
    items.iter().for_each(|&item| places[rank(item) as usize] += 1);
    let mut next = 0;
    places.iter_mut().for_each(|place| next += std::mem::replace(place, next));
    let mut sorted = vec![T::default(); items.len()];
    for item in items {
        let place = &mut places[rank(item) as usize];
        sorted[*place as usize] = item;
        *place += 1;
    }
    sorted
}
