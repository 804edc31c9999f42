//! The order lines behind one cell of a result.

use std::collections::HashSet;

use chrono::{NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};

use super::figures::Row;
use super::group::Key;
use super::select::{Rows, Test};
use super::{Run, layout};
use crate::dataset::{Batches, MISSING, date_of};
use crate::{Column, Dataset, Decimal, Field, LineKind, Metric, Query, QueryError, Role};

/// Some of the order lines that a figure was computed from, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinePage {
    /// How many lines there are on all pages.
    pub total: usize,
    /// The lines of this page.
    pub lines: Vec<OrderLine>,
}

/// One order line as it is stored. A return has a negative quantity and amount.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OrderLine {
    pub at: NaiveDateTime,
    pub kind: LineKind,
    pub order: Option<String>,
    pub product: Option<String>,
    pub product_name: Option<String>,
    pub customer: Option<String>,
    pub country: Option<String>,
    pub quantity: Option<f64>,
    pub amount: f64,
}

impl Dataset {
    /// The lines behind one cell of the query's table: at most `limit`, after the first `offset`.
    ///
    /// They are the lines of the cell's groups, of the kinds that its metric reads. A share has its part's lines.
    pub fn lines_behind(
        &self,
        query: &Query,
        row: usize,
        column: &str,
        offset: usize,
        limit: usize,
    ) -> Result<LinePage, QueryError> {
        let query = self.resolve(query)?;
        let run = Run::new(self, &query)?;
        let (rows, columns) = (run.result()?.rows, layout::columns(&query, &run.labels));
        let (Some(row), Some(column)) = (rows.get(row), columns.iter().find(|known| known.name == column))
        else {
            return Err(QueryError::Invalid(format!(
                "the table has no cell in row {row} and column {column:?}"
            )));
        };
        let mut lines = Vec::new();
        for (side, label) in run.sides.iter().enumerate().map(|(side, _)| (side, run.labels.get(side))) {
            if row.side.is_none_or(|own| own == side)
                && column.side.as_ref().is_none_or(|own| Some(own) == label)
            {
                lines.extend(run.lines_of(side, row, column)?);
            }
        }
        lines.sort();
        lines.dedup();
        let page =
            lines.iter().skip(offset).take(limit).map(|&(batch, line)| self.order_line(batch as usize, line));
        Ok(LinePage { total: lines.len(), lines: page.collect() })
    }

    fn order_line(&self, batch: usize, line: usize) -> OrderLine {
        let all = self.columns();
        let (batches, product) = (&all.batches, all.lines.product[line]);
        let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let time =
            NaiveTime::from_num_seconds_from_midnight_opt(batches.second[batch], 0).unwrap_or_default();
        OrderLine {
            at: date_of(batches.day[batch]).and_time(time),
            kind: match batches.kind[batch] {
                Batches::SALE => LineKind::Sale,
                Batches::RETURN => LineKind::Return,
                _ => LineKind::Charge,
            },
            order: text(all.order_ids.get(batches.order[batch])),
            product: text(all.product_codes.get(product)),
            product_name: text(all.product_names.get(product)),
            customer: text(all.customer_ids.get(batches.customer[batch])),
            country: text(all.countries.get(batches.country[batch])),
            quantity: self
                .has(Field::Quantity)
                .then(|| Decimal::from_scaled(all.lines.quantity[line]).to_f64()),
            amount: Decimal::from_scaled(all.lines.amount[line]).to_f64(),
        }
    }

    fn counts_in(&self, metric: Metric, batch: usize) -> bool {
        let (batches, customers) = (&self.columns().batches, &self.columns().customers);
        let kind = batches.kind[batch];
        let is_read = match metric {
            Metric::Revenue | Metric::Units | Metric::ReturnRate | Metric::RevenuePerCustomer => {
                kind != Batches::CHARGE
            }
            Metric::Returns | Metric::UnitsReturned => kind == Batches::RETURN,
            Metric::Charges => kind == Batches::CHARGE,
            Metric::NewCustomers => kind == Batches::SALE && customers.is_first_order(batches, batch),
            _ => kind == Batches::SALE,
        };
        is_read && (batches.customer[batch] != MISSING || !metric.needs().contains(&Field::Customer))
    }
}

impl Run<'_> {
    /// Each line with its batch.
    fn lines_of(&self, side: usize, row: &Row, column: &Column) -> Result<Vec<(u32, usize)>, QueryError> {
        let (data, query) = (self.data, self.query);
        let mut scan = self.sides[side].clone();
        if let Some(part) = query.share_of.as_ref().filter(|_| column.role != Role::Whole) {
            scan = scan.narrowed(data, part.period, &part.filters);
        }
        let own = [(side, row.key)];
        let groups = if query.summary.is_some() { &row.members[..] } else { &own };
        let keys: HashSet<Key> = groups.iter().filter(|group| group.0 == side).map(|group| group.1).collect();
        for (index, dimension) in query.by.iter().enumerate() {
            scan.tests.push(Test::one_of(dimension.clone(), keys.iter().map(|key| key[index])));
        }
        let mut rows = scan.rows(data)?.by_line(data);
        if let Some(metric) = column.metric {
            rows = rows.keep(|batch| data.counts_in(metric, batch));
        }
        lines_with_keys(data, query, &rows, &keys)
    }
}

/// Testing each dimension alone lets through combinations that are no group of the cell.
fn lines_with_keys(
    data: &Dataset,
    query: &Query,
    rows: &Rows,
    keys: &HashSet<Key>,
) -> Result<Vec<(u32, usize)>, QueryError> {
    if keys.len() == 1 || query.by.len() < 2 {
        return Ok(rows.lines().collect());
    }
    let codes =
        query.by.iter().map(|dimension| rows.codes(data, dimension)).collect::<Result<Vec<_>, _>>()?;
    let key = |row: usize| std::array::from_fn(|index| codes.get(index).map_or(MISSING, |codes| codes[row]));
    Ok(rows
        .lines()
        .enumerate()
        .filter(|(row, _)| keys.contains::<Key>(&key(*row)))
        .map(|(_, line)| line)
        .collect())
}
