//! Which of the remaining columns questions can group and filter by.

use super::{Mapping, headings};
use crate::import::Field;
use crate::import::grid::{Column, Grid};
use crate::import::values::{date, looks_like_data};

pub(in crate::import) const MAX_DIMENSIONS: usize = 40;
const MAX_VALUES: usize = 50_000;
const MAX_MEAN_BYTES: usize = 80;
/// Contact details and free text are not stored.
const PRIVATE: &str = "street address address1 address2 phone telephone mobile fax email mail note notes comment \
    comments message url ip reference references iban pan token strasse adresse telefon";
/// A column of numbers under one of these words holds labels.
const LABELS: &str = "store shop branch location warehouse region channel category department seller vendor \
    supplier employee zip postcode postal size filiale";

pub(in crate::import) fn of(grid: &Grid, mapping: &Mapping) -> Vec<usize> {
    let is_label =
        |position| [Field::Status, Field::Type].iter().any(|&field| mapping.get(field) == Some(position));
    (0..grid.columns.len())
        .filter(|&position| {
            (!mapping.uses(position) || is_label(position)) && is_dimension(&grid.columns[position])
        })
        .collect()
}

fn is_dimension(column: &Column) -> bool {
    let values = column.filled();
    let bytes: usize = values.iter().map(|value| value.text.len()).sum();
    let is_data =
        |text: &str| looks_like_data(text) || (text.len() <= 11 && date::parse_time(text).is_some());
    let holds_labels = || {
        headings::has_word(&column.heading, LABELS)
            && column.share(|value| value.text.bytes().all(|byte| byte.is_ascii_digit())) > 0.5
    };
    (1..=MAX_VALUES).contains(&values.len())
        && bytes <= MAX_MEAN_BYTES * values.len()
        && !headings::has_word(&column.heading, PRIVATE)
        && (column.share(|value| is_data(&value.text)) < 0.5 || holds_labels())
}
