//! Hands the sheets' lines to the data set's builder.

use std::collections::HashSet;

use super::Field;
use super::columns::further::Use;
use super::columns::{headings, private};
use super::lines::{Labels, Sheet};
use crate::{DatasetBuilder, DatasetError, Decimal, Dimension, Line, LineFigures};

const MAX_DIMENSIONS: usize = 40;
const MAX_NUMBERS: usize = 20;

/// The names of the data set's further columns, which its sheets may have in any order or lack.
pub(super) struct Further {
    pub dimensions: Vec<String>,
    pub numbers: Vec<String>,
}

impl Further {
    /// Also marks the columns that are beyond the limits as not used.
    pub fn of(sheets: &mut [Sheet]) -> Self {
        let (mut dimensions, mut numbers) = (Vec::new(), Vec::new());
        for sheet in sheets {
            for (column, used) in sheet.grid.columns.iter().zip(&mut sheet.uses) {
                let name = Dimension::column_name(&column.heading);
                let join = |names: &mut Vec<String>, limit: usize| {
                    if !names.contains(&name) && names.len() < limit {
                        names.push(name.clone());
                    }
                    names.contains(&name)
                };
                let is_number = matches!(used, Use::Number { .. }) && join(&mut numbers, MAX_NUMBERS);
                let groups = used.groups() && join(&mut dimensions, MAX_DIMENSIONS);
                if !is_number && !groups && !matches!(used, Use::None(_)) {
                    *used = Use::None("beyond the limit of 40 dimensions and 20 numbers");
                }
            }
        }
        Self { dimensions, numbers }
    }
}

/// `renamed` has the codes of the orders whose ids need the sheet's name.
pub(super) fn feed(
    sheet: &Sheet,
    renamed: &HashSet<usize>,
    further: &Further,
    builder: &mut DatasetBuilder,
) -> Result<(), DatasetError> {
    let [orders, products, names, customers, countries] =
        [Field::Order, Field::Product, Field::Description, Field::Customer, Field::Country]
            .map(|field| Labels::of(sheet, field));
    let columns = &sheet.grid.columns;
    let is_named = |at: usize, name: &str| Dimension::column_name(&columns[at].heading) == name;
    // A numeric column groups in every sheet if it does in one, or its lines there would have no value.
    let labels = |name: &String| {
        let found =
            (0..columns.len()).find(|&at| !matches!(sheet.uses[at], Use::None(_)) && is_named(at, name));
        found.map(|at| Labels::of_dimension(&columns[at])).unwrap_or_default()
    };
    let dimensions: Vec<_> = further.dimensions.iter().map(labels).collect();
    let measures: Vec<_> = further
        .numbers
        .iter()
        .map(|name| sheet.measures.iter().find(|measure| is_named(measure.column(), name)))
        .collect();
    let (codes_by_name, has_quantity) = (products.codes_by_name(&names), sheet.has_quantity());
    let (mut extras, mut numbers) = (Vec::new(), Vec::new());
    for line in &sheet.lines {
        let row = line.row;
        extras.clear();
        extras.extend(dimensions.iter().map(|labels| labels.get(row).unwrap_or_default()));
        numbers.clear();
        numbers.extend(measures.iter().map(|measure| measure.and_then(|measure| measure.of(sheet, line))));
        let is_renamed = !renamed.is_empty() && renamed.contains(&orders.code(row));
        let own_id = orders.get(row).filter(|_| is_renamed).map(|id| format!("{id} ({})", sheet.grid.source));
        let whole = Line {
            at: line.at,
            amount: Decimal::from_scaled(line.amount),
            quantity: has_quantity.then_some(Decimal::from_scaled(line.quantity)),
            price: None,
            order: own_id.as_deref().or(orders.get(row)),
            product: products.get(row).or_else(|| codes_by_name.get(&names.code(row))?.as_deref()),
            description: names.get(row),
            customer: customers.get(row),
            country: countries.get(row),
            extras: &extras,
        };
        let cost = sheet.costs.as_ref().and_then(|costs| costs.of(sheet, line));
        builder.push_with(&whole, LineFigures { cost, numbers: &numbers })?;
        if let Some(&amount) = (line.amount == 0).then(|| sheet.cancelled.get(&row)).flatten() {
            builder.push_cancelled(&Line { amount: Decimal::from_scaled(amount), ..whole })?;
        }
    }
    feed_contacts(sheet, &customers, builder);
    Ok(())
}

/// An id that is itself a name or an email address is recorded as one too, so that it is hidden from models.
fn feed_contacts(sheet: &Sheet, customers: &Labels, builder: &mut DatasetBuilder) {
    let Some(ids) = sheet.column(Field::Customer) else { return };
    let [names, surnames, emails] =
        [Field::CustomerName, Field::Surname, Field::Email].map(|field| Labels::of(sheet, field));
    let are_names = headings::has_word(&ids.heading, "name username kundenname")
        || (private::is_name(&ids.heading)
            && ids.share(|value| value.text.contains(|c: char| c.is_ascii_digit())) < 0.5);
    // Each customer's latest line that has a name, and the latest that has an email address.
    let mut latest = vec![None; customers.values.len()];
    for line in &sheet.lines {
        let rows: &mut [Option<(_, u32)>; 2] = latest[customers.code(line.row)].get_or_insert_default();
        for (row, labels) in rows.iter_mut().zip([&names, &emails]) {
            *row = (*row).max(labels.get(line.row).map(|_| (line.at, line.row)));
        }
    }
    for (id, [named, mailed]) in
        customers.values.iter().zip(latest).filter_map(|(id, rows)| id.as_deref().zip(rows))
    {
        let name = named.map(|(_, row)| {
            [names.get(row), surnames.get(row)].into_iter().flatten().collect::<Vec<_>>().join(" ")
        });
        let name = Some(id).filter(|id| are_names && !id.contains('@')).or(name.as_deref());
        let email = mailed.and_then(|(_, row)| emails.get(row)).or(Some(id).filter(|id| id.contains('@')));
        if name.or(email).is_some() {
            builder.set_contact(id, name, email);
        }
    }
}
