//! From a grid and its mapping to order lines.

mod aside;
pub(super) mod currencies;
pub(super) mod dates;
mod labels;
mod money;
mod numbers;
mod reductions;
pub(super) mod rejects;
mod rows;
mod status;
mod tidy;

use chrono::NaiveDateTime;

use self::currencies::Currencies;
pub(super) use self::labels::Labels;
use self::numbers::Numbers;
use self::rejects::Rejects;
use super::columns::{Mapping, dimensions};
use super::grid::{Column, Grid};
use super::values::date::{self, Written};
use super::{Field, ImportError, Options};

/// The figures of one line, in ten-thousandths. Its ids stay in the grid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line {
    pub row: u32,
    pub at: NaiveDateTime,
    pub quantity: i64,
    /// Below zero for a return.
    pub amount: i64,
    /// A return made from an order's refunded amount, which is no row of the file.
    pub is_derived: bool,
}

/// One sheet or file on its way into a data set.
pub(super) struct Sheet {
    pub grid: Grid,
    pub mapping: Mapping,
    /// The date column, by code.
    dates: Vec<Option<Written>>,
    /// Rows that are totals or remarks, in order.
    passed_over: Vec<usize>,
    /// Whether an order's total stands on each of its rows.
    repeats_total: bool,
    pub dimensions: Vec<usize>,
    pub lines: Vec<Line>,
    /// What revenue leaves out, for the notes of answers.
    pub caveats: Vec<String>,
}

/// What reading the sheets of one import adds up.
pub(super) struct Tally {
    pub rejects: Rejects,
    pub currencies: Currencies,
    pub naive_total: i128,
}

impl Sheet {
    pub fn new(grid: Grid, mapping: Mapping) -> Self {
        let column = mapping.get(Field::Date).map(|column| &grid.columns[column]);
        let dates =
            column.iter().flat_map(|column| &column.values).map(|value| date::parse(&value.text)).collect();
        let dimensions = dimensions::of(&grid, &mapping);
        let (passed_over, lines, caveats) = Default::default();
        Self { grid, mapping, dates, passed_over, repeats_total: false, dimensions, lines, caveats }
    }

    /// Settles the shape of the table and the source of its money.
    pub fn prepare(&mut self, options: &Options) -> Result<(), ImportError> {
        if self.mapping.rivals.keys().any(|&field| field != Field::Amount) {
            self.mapping.refuse_rivals(&self.grid)?;
        }
        tidy::pass_over_totals(self);
        tidy::fill_down(self);
        money::settle(self, options)
    }

    /// Turns each row into a line or a reject. `days` is the date column by code.
    pub fn read(
        &mut self,
        days: &[Option<NaiveDateTime>],
        options: &Options,
        tally: &mut Tally,
    ) -> Result<(), ImportError> {
        let numbers = Numbers::read(self, options)?;
        let statuses = status::Statuses::read(self, &numbers, options);
        self.lines = rows::read(self, days, &numbers, &statuses, tally)?;
        statuses.apply(self);
        reductions::apply(self, &numbers)?;
        aside::note(self);
        Ok(())
    }

    /// Rows of data.
    pub fn rows_read(&self) -> u64 {
        (self.grid.rows() - self.passed_over.len()) as u64
    }

    pub fn column(&self, field: Field) -> Option<&Column> {
        self.mapping.get(field).map(|column| &self.grid.columns[column])
    }

    /// Whether units are known. Under a unit price with no quantity, each row is one unit.
    pub fn has_quantity(&self) -> bool {
        self.mapping.has(Field::Quantity) || self.mapping.has(Field::Price)
    }

    fn data_rows(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.grid.rows()).filter(|row| self.passed_over.binary_search(row).is_err())
    }

    /// Each row that continues an order, with the order's first row.
    fn continuations(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.column(Field::Order).into_iter().flat_map(|orders| {
            let mut first = vec![usize::MAX; orders.values.len()];
            self.data_rows().filter(|&row| !orders.text(row).is_empty()).filter_map(move |row| {
                let first = &mut first[orders.codes[row] as usize];
                *first = row.min(*first);
                (*first != row).then_some((row, *first))
            })
        })
    }

    /// Whether no order has two values in a column.
    fn is_per_order(&self, column: &Column) -> bool {
        self.continuations()
            .all(|(row, first)| column.text(row).is_empty() || column.codes[row] == column.codes[first])
    }

    fn note(&mut self, note: String) {
        self.grid.notes.push(note);
    }
}
