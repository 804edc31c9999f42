//! Which column fills which field: the user's choice, else a known layout, else headings, else content.

pub(super) mod dimensions;
pub(super) mod headings;
mod layouts;
pub(super) mod select;

use std::collections::{BTreeMap, BTreeSet};

use self::headings::Rank;
use super::grid::{Column, Grid};
use super::values::{currency, date, is_number};
use super::{Field, ImportError, Options, Setting, words};
use crate::dataset::is_country;

/// Fields found by their headings, in the order in which they claim columns.
const DETECTED: &[Field] = &[
    Field::Date,
    Field::Time,
    Field::Order,
    Field::Description,
    Field::Product,
    Field::Quantity,
    Field::Price,
    Field::Amount,
    Field::OrderTotal,
    Field::Customer,
    Field::Country,
    Field::Currency,
    Field::Status,
    Field::Type,
];
/// Each of these alone says what a line is worth.
pub(super) const MONEY: [Field; 3] = [Field::Price, Field::Amount, Field::OrderTotal];

#[derive(Debug, Default)]
pub(super) struct Mapping {
    pub columns: BTreeMap<Field, usize>,
    /// Fields for which several columns fit equally well.
    pub rivals: BTreeMap<Field, Vec<usize>>,
    /// Fields that the user or a layout has filled or left out.
    pub settled: BTreeSet<Field>,
    /// Discount columns that the amount is already net of.
    pub absorbed: Vec<usize>,
    pub layout: Option<&'static str>,
}

impl Mapping {
    pub fn detect(grid: &Grid, options: &Options) -> Self {
        let mut mapping = Self::default();
        for choice in &options.map {
            mapping.settle(grid, choice.field, choice.column.as_deref().unwrap_or_default());
        }
        // Choosing one source of money rules out the others.
        if MONEY.iter().any(|&field| mapping.has(field)) {
            mapping.settled.extend(MONEY);
        }
        if let Some(layout) = layouts::recognise(grid) {
            mapping.layout = Some(layout.name);
            layout.fields.iter().for_each(|&(field, heading)| mapping.settle(grid, field, heading));
        }
        for &field in DETECTED {
            if !mapping.settled.contains(&field) {
                mapping.find(grid, field);
            }
        }
        // Beside a unit price a wrong quantity changes revenue, so there the user is asked instead.
        if !mapping.has(Field::Quantity)
            && !mapping.has(Field::Price)
            && !mapping.settled.contains(&Field::Quantity)
        {
            let counts = |column: &Column| {
                headings::is_a_count(&column.heading) && could_hold(column, Field::Quantity, Rank::LOOSE)
            };
            let found: Vec<_> = (0..grid.columns.len())
                .filter(|&at| !mapping.uses(at) && counts(&grid.columns[at]))
                .collect();
            if let [only] = found[..] {
                mapping.columns.insert(Field::Quantity, only);
            }
        }
        mapping
    }

    pub fn get(&self, field: Field) -> Option<usize> {
        self.columns.get(&field).copied()
    }

    /// Whether some column fills the field, even if it is not yet clear which.
    pub fn has(&self, field: Field) -> bool {
        self.columns.contains_key(&field) || self.rivals.contains_key(&field)
    }

    pub fn uses(&self, column: usize) -> bool {
        self.columns
            .values()
            .chain(self.rivals.values().flatten())
            .chain(&self.absorbed)
            .any(|&used| used == column)
    }

    pub fn headings(&self, grid: &Grid) -> BTreeMap<Field, String> {
        self.columns.iter().map(|(&field, &column)| (field, grid.columns[column].heading.clone())).collect()
    }

    /// The refusal for the first field that still has rivals.
    pub fn refuse_rivals(&self, grid: &Grid) -> Result<(), ImportError> {
        let Some((&field, rivals)) = self.rivals.first_key_value() else { return Ok(()) };
        let names: Vec<_> = rivals.iter().map(|&column| grid.columns[column].heading.as_str()).collect();
        let flags: Vec<_> = names.iter().map(|name| format!("--map {field}={name:?}")).collect();
        let cause = format!(
            "in {}, the columns {} could each be the {field}",
            grid.source,
            words::quoted_list(&names)
        );
        Err(ImportError::unsettled(
            Setting::Map(field),
            cause,
            format!("Choose one with {}", flags.join(" or ")),
        ))
    }

    fn settle(&mut self, grid: &Grid, field: Field, heading: &str) {
        let exact = grid.headings().position(|found| found == heading);
        let column = exact.or_else(|| grid.headings().position(|found| headings::same(heading, found)));
        // A heading that this grid lacks may be meant for another file.
        if (heading.is_empty() || column.is_some()) && self.settled.insert(field) {
            self.columns.extend(column.filter(|_| !heading.is_empty()).map(|column| (field, column)));
        }
    }

    fn find(&mut self, grid: &Grid, field: Field) {
        let is_priced = self.has(Field::Price);
        if field == Field::OrderTotal && (is_priced || self.has(Field::Amount)) {
            return;
        }
        let free = || grid.columns.iter().enumerate().filter(|&(position, _)| !self.uses(position));
        let mut ranked: Vec<_> = free()
            .filter_map(|(position, column)| {
                Some((headings::rank(&column.heading, field)?, position, column))
            })
            .filter(|&(rank, _, column)| could_hold(column, field, rank))
            // Beside a unit price, a column that only sounds like a total is not worth a question.
            .filter(|&(rank, ..)| !(field == Field::Amount && is_priced && rank == Rank::LOOSE))
            .collect();
        if ranked.is_empty() {
            ranked.extend(
                free()
                    .filter(|(_, column)| shows(column, field))
                    .map(|(at, column)| (Rank::LOOSE, at, column)),
            );
        }
        ranked.sort_by_key(|&(rank, position, _)| (rank, position));
        let Some(&(best, position, column)) = ranked.first() else { return };
        let bears_on_figures = MONEY.contains(&field) || matches!(field, Field::Date | Field::Quantity);
        let differs = |other: &Column| (0..grid.rows()).any(|row| other.text(row) != column.text(row));
        let rivals = ranked[1..].iter().filter(|&&(rank, _, other)| {
            bears_on_figures && (rank.tier == best.tier || field == Field::Amount) && differs(other)
        });
        let all: Vec<_> = std::iter::once(position).chain(rivals.map(|&(_, position, _)| position)).collect();
        if all.len() > 1 {
            self.rivals.insert(field, all);
        } else {
            self.columns.insert(field, position);
        }
    }
}

/// Whether a column's content allows what its heading suggests. A few bad cells must not disqualify it.
fn could_hold(column: &Column, field: Field, rank: Rank) -> bool {
    let needed = if rank == Rank::LOOSE { 0.8 } else { 0.01 };
    let passes = |test: fn(&str) -> bool| column.share(|value| test(&value.text)) >= needed;
    match field {
        Field::Date => passes(|text| date::parse(text).is_some()),
        Field::Time => passes(|text| date::parse_time(text).is_some()),
        // A quantity that cannot be read must be refused, or every line would count as one unit.
        Field::Quantity if rank != Rank::LOOSE => !column.filled().is_empty(),
        Field::Quantity | Field::Price | Field::Amount | Field::OrderTotal => passes(is_number),
        _ => !column.filled().is_empty(),
    }
}

/// Whether a column's content alone gives it away.
fn shows(column: &Column, field: Field) -> bool {
    let mostly = |test: fn(&str) -> bool| column.share(|value| test(&value.text)) >= 0.8;
    match field {
        Field::Date => !headings::is_other_date(&column.heading) && mostly(date::is_date),
        // Two letters do not count, since FR and KR are more often a language or a market.
        Field::Currency => mostly(|text| {
            let is_two_letters = text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_alphabetic());
            !is_two_letters && currency::heading_word(text).is_some()
        }),
        // Codes do not count, since CA and DE are also states.
        Field::Country => {
            !headings::has_word(&column.heading, "origin made")
                && mostly(|text| text.len() > 3 && is_country(text))
        }
        _ => false,
    }
}
