//! Rows of figures, and what is done across them: ranking, summaries and changes.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::group::Key;
use crate::{Decimal, Sort, Summary};

/// Sums and counts stay exact, in ten-thousandths, until a division or the table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Figure {
    Exact(i128),
    Real(f64),
}

impl Figure {
    pub const ZERO: Self = Self::Exact(0);

    pub fn count(count: u64) -> Self {
        Self::Exact(i128::from(count) * i128::from(Decimal::SCALE))
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Exact(scaled) => scaled as f64 / Decimal::SCALE as f64,
            Self::Real(real) => real,
        }
    }

    /// Empty for a zero denominator.
    pub fn over(self, denominator: Self) -> Option<Self> {
        let ratio = match (self, denominator) {
            (Self::Exact(above), Self::Exact(below)) => above as f64 / below as f64,
            _ => self.to_f64() / denominator.to_f64(),
        };
        // Adding zero turns a negative zero into a plain one.
        ratio.is_finite().then_some(Self::Real(ratio + 0.0))
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exact(a), Self::Exact(b)) => Self::Exact(a + b),
            _ => Self::Real(self.to_f64() + other.to_f64()),
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Exact(scaled) => Self::Exact(-scaled),
            Self::Real(real) => Self::Real(-real),
        }
    }

    /// The amount of the change, and its rate. A rise from below zero is a positive rate.
    fn change_to(self, after: Self) -> [Option<Self>; 2] {
        let amount = after.plus(self.negated());
        [Some(amount), amount.over(if self.to_f64() < 0.0 { self.negated() } else { self })]
    }
}

/// A row of the result before its keys are spelt out.
#[derive(Clone, Default)]
pub(super) struct Row {
    /// `None` where the row sets both selections side by side.
    pub side: Option<usize>,
    pub key: Key,
    pub figures: Vec<Option<Figure>>,
    /// Whether it is within the query's bounds.
    pub passes: bool,
    /// For a summary: the selection and key of each group in it.
    pub members: Vec<(usize, Key)>,
}

/// The codes at these positions.
pub(super) fn project(key: &Key, positions: &[usize]) -> Key {
    std::array::from_fn(|index| positions.get(index).map_or(0, |&position| key[position]))
}

/// Sorts and cuts rows by one of their figures, within each selection and each value of the outer keys.
pub(super) struct Ranking<'a> {
    pub figure: usize,
    pub outer: &'a [usize],
}

impl Ranking<'_> {
    fn partition(&self, row: &Row) -> (Option<usize>, Key) {
        (row.side, if self.outer.is_empty() { Key::default() } else { project(&row.key, self.outer) })
    }

    /// Empty figures come last, and ties go by key.
    pub fn sort(&self, rows: &mut Vec<Row>, sort: Sort) {
        let merit = |row: &Row| match (sort, row.figures[self.figure]) {
            (Sort::Key, _) => 0.0,
            (_, None) => f64::INFINITY,
            (Sort::Highest, Some(figure)) => -figure.to_f64(),
            (Sort::Lowest, Some(figure)) => figure.to_f64(),
        };
        let mut ranked: Vec<_> =
            rows.drain(..).map(|row| ((self.partition(&row), merit(&row), row.key), row)).collect();
        ranked.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        rows.extend(ranked.into_iter().map(|(_, row)| row));
    }

    /// A row with an empty figure has no rank, so it is in no top or bottom list.
    pub fn limit(&self, rows: &mut Vec<Row>, sort: Sort, count: u32) {
        rows.retain(|row| row.figures[self.figure].is_some());
        self.sort(rows, sort);
        let (mut current, mut seen) = (None, 0);
        rows.retain(|row| {
            let partition = Some(self.partition(row));
            (current, seen) = (partition, if partition == current { seen + 1 } else { 1 });
            seen <= count
        });
    }
}

/// Reduces groups to one row, whose `width` figures each come from the groups that have that figure.
pub(super) fn reduce(groups: &[Row], summary: Summary, width: usize) -> Vec<Option<Figure>> {
    let column = |index: usize| {
        let mut figures: Vec<_> = groups.iter().filter_map(|row| row.figures[index]).collect();
        if summary == Summary::Median && !figures.is_empty() {
            figures.sort_by(|a, b| a.to_f64().total_cmp(&b.to_f64()));
            figures = figures[(figures.len() - 1) / 2..=figures.len() / 2].to_vec();
        }
        let total = figures.iter().fold(Figure::ZERO, |total, &figure| total.plus(figure));
        if summary == Summary::Total { Some(total) } else { total.over(Figure::count(figures.len() as u64)) }
    };
    (0..width).map(column).collect()
}

/// Sets two selections side by side: each figure becomes before, after, change and rate.
/// `absent` stands in for a group that a selection lacks.
pub(super) fn changes(sides: [Vec<Row>; 2], absent: [Row; 2]) -> Vec<Row> {
    let mut pairs: BTreeMap<Key, [Option<Row>; 2]> = BTreeMap::new();
    for (side, rows) in sides.into_iter().enumerate() {
        for row in rows {
            let key = row.key;
            pairs.entry(key).or_default()[side] = Some(row);
        }
    }
    let joined = pairs.iter().map(|(&key, pair)| {
        let [before, after] = [0, 1].map(|side| pair[side].as_ref().unwrap_or(&absent[side]));
        let figures = before.figures.iter().zip(&after.figures).flat_map(|(&before, &after)| {
            let [amount, rate] =
                before.zip(after).map_or([None; 2], |(before, after)| before.change_to(after));
            [before, after, amount, rate]
        });
        let members = [&before.members[..], &after.members].concat();
        Row { side: None, key, figures: figures.collect(), passes: before.passes && after.passes, members }
    });
    joined.collect()
}
