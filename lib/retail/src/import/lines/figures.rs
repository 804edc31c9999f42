//! A line's cost and its further numbers.

use std::collections::HashMap;

use super::numbers::Figures;
use super::rows::{LARGEST, scaled};
use super::{Labels, Line, Made, Sheet};
use crate::Decimal;
use crate::import::columns::further::Use;
use crate::import::columns::headings::has_word;
use crate::import::values::number::divide;
use crate::import::{Choice, Field, ImportError};

/// The column that says what lines cost.
pub(in crate::import) struct Costs {
    field: Field,
    figures: Figures,
}

impl Costs {
    pub(super) fn read(sheet: &mut Sheet) -> Result<Option<Self>, ImportError> {
        let Some((field, column)) =
            Field::COSTS.into_iter().find_map(|field| Some((field, sheet.mapping.get(field)?)))
        else {
            return Ok(None);
        };
        let mut costs = Self { field, figures: Figures::read(sheet, column)? };
        if field == Field::Cost {
            let heading = sheet.grid.columns[column].heading.clone();
            let [per_unit, per_line] =
                [Field::Cost, Field::LineCost].map(|field| Choice::new(field, &heading).flag());
            sheet.mapping.columns.remove(&field);
            let Some(field) = costs.basis(sheet) else {
                sheet.uses[column] = Use::None("it is not clear which units it is the cost of");
                sheet.note(format!("{heading:?} was not used for profit. Add {per_unit} if it is the cost of one unit, or {per_line} if it is the line's"));
                return Ok(None);
            };
            sheet.note(match field {
                Field::Cost => format!(
                    "{heading:?} was read as the cost of one unit. If it is the line's, add {per_line}"
                ),
                _ => format!(
                    "{heading:?} was read as the cost of the whole line. If it is one unit's, add {per_unit}"
                ),
            });
            sheet.mapping.columns.insert(field, column);
            costs.field = field;
        }
        Ok(Some(costs))
    }

    /// Whether a column called "Cost" is per unit or per line.
    fn basis(&self, sheet: &Sheet) -> Option<Field> {
        let column = &sheet.grid.columns[self.figures.column];
        if sheet.mapping.settled.contains(&Field::Cost)
            || column.origin.is_some()
            || has_word(
                &column.heading,
                "unit per each price standard einkaufspreis ek prix unitario inkoopprijs",
            )
        {
            return sheet.has_quantity().then_some(Field::Cost);
        }
        if sheet.lines.iter().all(|line| line.quantity.abs() <= Decimal::SCALE) {
            return Some(Field::LineCost);
        }
        // Two lines of one product with different quantities show which of the two stays the same.
        let (goods, mut first, mut votes) = (Labels::of_goods(sheet), HashMap::new(), 0_i64);
        for line in sheet.lines.iter().filter(|line| line.quantity > 0 && goods.get(line.row).is_some()) {
            let Some(cost) = self.figures.value(sheet, line.row as usize).filter(|&cost| cost > 0) else {
                continue;
            };
            let (cost, units) = (cost as f64, line.quantity as f64);
            let (other_cost, other_units) = *first.entry(goods.code(line.row)).or_insert((cost, units));
            if units != other_units {
                let growth = (cost / other_cost).ln() / (units / other_units).ln();
                votes += if growth < 0.5 { 1 } else { -1 };
            }
        }
        match (votes, sheet.mapping.has(Field::Price), sheet.mapping.has(Field::Amount)) {
            (1.., ..) | (0, true, false) => Some(Field::Cost),
            (..0, ..) | (0, false, _) => Some(Field::LineCost),
            _ => None,
        }
    }

    /// Below zero on a return.
    pub fn of(&self, sheet: &Sheet, line: &Line) -> Option<Decimal> {
        let figure =
            scaled(self.figures.value(sheet, line.row as usize).filter(|value| value.abs() < LARGEST)?);
        let (amount, quantity) = (i128::from(line.amount), i128::from(line.quantity));
        let cost = match (self.field, line.made) {
            // Money was paid back, and no goods came back.
            (_, Made::PartRefund) => 0,
            (Field::Profit, Made::WholeRefund) => amount + figure,
            (Field::Profit, Made::Reversed) => amount + figure.abs(),
            (Field::Profit, _) => amount - figure,
            (Field::LineCost, _) => amount.signum() * figure.abs(),
            _ if quantity == 0 && amount > 0 => return None,
            _ => divide(figure.abs() * quantity, Decimal::SCALE.into()),
        };
        i64::try_from(cost).ok().map(Decimal::from_scaled)
    }
}

/// A numeric column that fills no field.
pub(in crate::import) struct Measure {
    figures: Figures,
    /// The rows that only repeat their order's value, in order.
    repeats: Vec<usize>,
}

impl Measure {
    pub(super) fn read_all(sheet: &mut Sheet) -> Vec<Self> {
        let mut all = Vec::new();
        for position in 0..sheet.uses.len() {
            if !matches!(sheet.uses[position], Use::Number { .. }) {
                continue;
            }
            let Ok(figures) = Figures::read(sheet, position) else {
                sheet.uses[position] = Use::None("the decimal mark is unclear; --decimal says which it is");
                continue;
            };
            let column = &sheet.grid.columns[position];
            let repeats = || sheet.continuations().map(|(row, _)| row);
            // An order's shipping on each of its lines would be added up several times.
            let is_of_order = column.origin.is_some()
                || (has_word(
                    &column.heading,
                    "order shipping freight postage delivery tip cart basket invoice",
                ) && !has_word(&column.heading, "line lineitem item value")
                    && sheet.is_per_order(column));
            let repeats: Vec<_> =
                if is_of_order || sheet.repeats_total { repeats().collect() } else { Vec::new() };
            if repeats.iter().any(|&row| figures.value(sheet, row).is_some_and(|value| value != 0)) {
                sheet.note(format!(
                    "{:?} is the same on every line of an order, and counts once an order",
                    column.heading
                ));
            }
            all.push(Self { figures, repeats });
        }
        all
    }

    pub fn column(&self) -> usize {
        self.figures.column
    }

    pub fn of(&self, sheet: &Sheet, line: &Line) -> Option<Decimal> {
        let row = line.row as usize;
        let value = self.figures.value(sheet, row).filter(|value| value.abs() < LARGEST)?;
        (!line.is_derived() && self.repeats.binary_search(&row).is_err())
            .then(|| Decimal::from_scaled(scaled(value) as i64))
    }
}
