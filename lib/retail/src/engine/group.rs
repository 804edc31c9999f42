//! Grouping and aggregation, on polars.

// polars deprecates eager aggregations in favour of its lazy engine, which takes four times as long to build.
#![expect(deprecated)]

use polars::prelude::{
    Column, DataFrame, Int64Chunked, IntoColumn, PolarsError, UInt32Chunked, UInt64Chunked,
};

use super::select::Rows;
use crate::dataset::MISSING;
use crate::query::MOST_DIMENSIONS;
use crate::{Dataset, Dimension, QueryError};

/// A group's codes, padded with zeros. The engine adds up to two dimensions to a query's own.
pub(super) type Key = [u32; MOST_DIMENSIONS + 2];

/// Kinds of batch, times guest or known customer.
const CLASSES: u64 = 6;

/// The sums of one kind of line in one group, for guests or for known customers.
pub(super) struct Sums {
    pub key: Key,
    pub kind: u32,
    pub is_known: bool,
    pub amount: i64,
    pub quantity: i64,
}

/// Splits each group by class as well, so that one pass gives sales, returns and charges.
pub(super) fn sums(data: &Dataset, rows: &Rows, by: &[Dimension]) -> Result<Vec<Sums>, QueryError> {
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let (batches, lines) = (&data.columns().batches, &data.columns().lines);
    let rows = fit(data, rows, by);
    let class =
        |batch: usize| u64::from(batches.kind[batch] * 2 + u32::from(batches.customer[batch] != MISSING));
    let classes = rows.batches.iter().map(|&batch| class(batch as usize)).collect();
    let (packing, keys) = Packing::pack(data, &rows, by, classes, CLASSES)?;
    let amounts = Int64Chunked::from_vec("amount".into(), rows.gather(&batches.amount, &lines.amount));
    let quantities =
        Int64Chunked::from_vec("quantity".into(), rows.gather(&batches.quantity, &lines.quantity));
    let aggregate = || {
        let frame = DataFrame::new_infer_height(vec![keys, amounts.into_column(), quantities.into_column()])?;
        let sums = frame.group_by(["key"])?.select(["amount", "quantity"]).sum()?;
        let figures =
            sums.column("amount_sum")?.i64()?.iter().zip(sums.column("quantity_sum")?.i64()?.iter());
        let groups =
            sums.column("key")?.u64()?.iter().flatten().zip(figures).map(|(packed, (amount, quantity))| {
                Sums {
                    key: packing.unpack(packed),
                    kind: (packed % CLASSES / 2) as u32,
                    is_known: packed % 2 == 1,
                    amount: amount.unwrap_or_default(),
                    quantity: quantity.unwrap_or_default(),
                }
            });
        Ok(groups.collect())
    };
    aggregate().map_err(engine_error)
}

/// How many different values of `counted` each group has. A missing value counts as one.
pub(super) fn distinct(
    data: &Dataset,
    rows: &Rows,
    by: &[Dimension],
    counted: &Dimension,
) -> Result<Vec<(Key, u32)>, QueryError> {
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let rows = fit(data, rows, by.iter().chain([counted]));
    let (packing, keys) = Packing::pack(data, &rows, by, vec![0; rows.batches.len()], 1)?;
    let values = UInt32Chunked::from_vec("value".into(), rows.codes(data, counted)?);
    let aggregate = || {
        let frame = DataFrame::new_infer_height(vec![keys, values.into_column()])?;
        let counts = frame.group_by(["key"])?.select(["value"]).n_unique()?;
        let keys = counts.column("key")?.u64()?.iter().flatten().map(|packed| packing.unpack(packed));
        Ok(keys.zip(counts.column("value_n_unique")?.u32()?.iter().flatten()).collect())
    };
    aggregate().map_err(engine_error)
}

/// The groups that the rows have.
pub(super) fn keys(data: &Dataset, rows: &Rows, by: &[Dimension]) -> Result<Vec<Key>, QueryError> {
    let rows = fit(data, rows, by);
    let (packing, keys) = Packing::pack(data, &rows, by, vec![0; rows.batches.len()], 1)?;
    let unique = || Ok(keys.unique()?.u64()?.iter().flatten().map(|packed| packing.unpack(packed)).collect());
    unique().map_err(engine_error)
}

/// The rows by line, if one of the dimensions needs that.
fn fit<'a>(data: &Dataset, rows: &Rows, dimensions: impl IntoIterator<Item = &'a Dimension>) -> Rows {
    let needs_lines = dimensions.into_iter().any(|dimension| data.line_codes(dimension).is_some());
    if needs_lines { rows.clone().by_line(data) } else { rows.clone() }
}

/// Several codes as the digits of one integer, which polars groups by much faster than by several columns.
struct Packing(Vec<Digit>);

#[derive(Clone, Copy, Default)]
struct Digit {
    lowest: u32,
    base: u64,
    weight: u64,
}

impl Packing {
    /// `packed` holds the lowest digit of each batch, which is below `weight`.
    fn pack(
        data: &Dataset,
        rows: &Rows,
        by: &[Dimension],
        mut packed: Vec<u64>,
        mut weight: u64,
    ) -> Result<(Self, Column), QueryError> {
        let mut digits = vec![Digit::default(); by.len()];
        let mut add = |index: usize, codes: Vec<u32>, (lowest, highest): (u32, u32), packed: &mut [u64]| {
            let digit = Digit { lowest, base: u64::from(highest - lowest) + 1, weight };
            weight = weight.checked_mul(digit.base).ok_or_else(too_many_groups)?;
            packed
                .iter_mut()
                .zip(codes)
                .for_each(|(key, code)| *key += u64::from(code - lowest) * digit.weight);
            digits[index] = digit;
            Ok::<_, QueryError>(())
        };
        let (of_lines, of_batches): (Vec<_>, Vec<_>) =
            by.iter().enumerate().partition(|(_, key)| data.line_codes(key).is_some());
        for (index, dimension) in of_batches {
            let codes = data.batch_codes(dimension, &rows.batches)?;
            let range = codes.iter().copied().min().zip(codes.iter().copied().max()).unwrap_or_default();
            add(index, codes, range, &mut packed)?;
        }
        let mut packed = rows.spread(packed);
        for (index, dimension) in of_lines {
            let highest = data.dictionary(dimension).map_or(0, |values| values.len() as u32);
            add(index, rows.codes(data, dimension)?, (0, highest), &mut packed)?;
        }
        Ok((Self(digits), UInt64Chunked::from_vec("key".into(), packed).into_column()))
    }

    fn unpack(&self, packed: u64) -> Key {
        let mut key = Key::default();
        for (code, digit) in key.iter_mut().zip(&self.0) {
            *code = digit.lowest + (packed / digit.weight % digit.base) as u32;
        }
        key
    }
}

fn too_many_groups() -> QueryError {
    QueryError::Invalid(
        "these dimensions make too many groups; use fewer in `by`, or a shorter period".into(),
    )
}

fn engine_error(error: PolarsError) -> QueryError {
    QueryError::Engine(error.to_string())
}
