//! Discounts and refunds that stand in columns of their own.
//!
//! Such a column may be per line or per order, an amount or a rate, and may include tax and shipping.
//! So it is taken off only when the user maps it, and otherwise named as left aside.

use std::collections::BTreeMap;

use super::numbers::{Figures, Numbers};
use super::{Line, Sheet, rows};
use crate::import::values::number::{ONE, divide};
use crate::import::{Field, ImportError, Setting};

pub(super) fn apply(sheet: &mut Sheet, numbers: &Numbers) -> Result<(), ImportError> {
    let mut lines = std::mem::take(&mut sheet.lines);
    for (&field, figures) in &numbers.0 {
        let effect = match field {
            Field::Discount | Field::DiscountRate => {
                discount_lines(sheet, &mut lines, figures, field == Field::DiscountRate);
                "it was taken off each line"
            }
            Field::OrderDiscount => {
                for (position, share) in shares(sheet, &lines, figures, field)? {
                    lines[position].amount -= share;
                }
                "it was taken off each order, shared among its lines by value"
            }
            Field::OrderRefund => {
                for (position, share) in shares(sheet, &lines, figures, field)? {
                    let line = lines[position];
                    let quantity = if share == line.amount { -line.quantity } else { 0 };
                    lines.push(Line { quantity, amount: -share, is_derived: true, ..line });
                }
                "each refund, up to the value of the order's goods, was added as return lines on the order's date"
            }
            _ => continue,
        };
        sheet.note(format!("{:?} was used: {effect}", sheet.grid.columns[figures.column].heading));
    }
    sheet.lines = lines;
    Ok(())
}

fn discount_lines(sheet: &Sheet, lines: &mut [Line], figures: &Figures, is_rate: bool) {
    let is_fraction =
        figures.values.iter().flatten().all(|number| number.is_percent || number.value.abs() <= ONE);
    for line in lines {
        let Some(number) = figures.at(sheet, line.row as usize) else { continue };
        let size = i128::from(line.amount.abs());
        let off = if is_rate || number.is_percent {
            let whole = if is_fraction && !number.is_percent { ONE } else { 100 * ONE };
            divide(size * number.value.abs().min(whole), whole)
        } else {
            rows::scaled(number.value.abs())
        };
        line.amount -= line.amount.signum() * off.min(size) as i64;
    }
}

/// Shares each order's figure among its sale lines by value, exactly. Gives each line's position and share.
fn shares(
    sheet: &Sheet,
    lines: &[Line],
    figures: &Figures,
    field: Field,
) -> Result<Vec<(usize, i64)>, ImportError> {
    let column = &sheet.grid.columns[figures.column];
    if !sheet.is_per_order(column) {
        let cause =
            format!("in {}, {:?} differs between the lines of one order", sheet.grid.source, column.heading);
        let remedy =
            format!("Give --map {field} a column with one value an order; --map discount takes one a line");
        return Err(ImportError::unsettled(Setting::Map(field), cause, remedy));
    }
    let mut orders = BTreeMap::<u32, Vec<usize>>::new();
    let ids = sheet.column(Field::Order);
    for (position, line) in lines.iter().enumerate() {
        orders.entry(ids.map_or(line.row, |ids| ids.codes[line.row as usize])).or_default().push(position);
    }
    let mut shares = Vec::new();
    for mut positions in orders.into_values() {
        let figure =
            positions.iter().find_map(|&position| figures.value(sheet, lines[position].row as usize));
        positions.retain(|&position| lines[position].amount > 0);
        let mut value: i128 = positions.iter().map(|&position| i128::from(lines[position].amount)).sum();
        let mut left = rows::scaled(figure.unwrap_or(0).abs()).min(value);
        for position in positions {
            let amount = i128::from(lines[position].amount);
            let share = divide(left.saturating_mul(amount), value);
            (left, value) = (left - share, value - amount);
            shares.extend((share > 0).then_some((position, share as i64)));
        }
    }
    Ok(shares)
}
