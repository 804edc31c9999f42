//! Columns that say a row was cancelled, or is a refund written without a minus.

use super::Sheet;
use super::numbers::Numbers;
use crate::import::columns::headings;
use crate::import::grid::Column;
use crate::import::{Field, Options, words};

pub(super) const CANCELLED: &str = "cancelled canceled void voided failed declined trash draft storniert annule \
    annulee cancelado cancelada annullato geannuleerd";
pub(super) const REFUNDED: &str = "refund refunded return returned chargeback gutschrift retoure erstattung \
    erstattet remboursement rembourse avoir devolucion reembolso reso rimborso retour";
const NO: &[&str] =
    &["", "no", "n", "false", "f", "0", "0.0", "nein", "non", "null", "nan", "none", "na", "n/a", "-"];

/// Whether a cell of a yes-or-no column, or of one such as "Cancelled at", says yes.
pub(super) fn is_set(text: &str) -> bool {
    !NO.iter().any(|no| no.eq_ignore_ascii_case(text)) && !text.to_lowercase().starts_with("not ")
}

/// Whether a status has one of the words, and does not deny it.
pub(super) fn says(text: &str, list: &str) -> bool {
    headings::has_word(text, list) && !headings::has_word(text, "not no non partially partial requested")
}

/// What each value of the status column and of the type column does to its rows.
#[derive(Default)]
pub(super) struct Statuses {
    cancelled: Vec<bool>,
    refund: Vec<bool>,
}

impl Statuses {
    pub fn read(sheet: &mut Sheet, numbers: &Numbers, options: &Options) -> Self {
        let by_code = |field, test: &dyn Fn(&Column, &str) -> bool| -> Vec<bool> {
            let Some(column) = sheet.column(field) else { return Vec::new() };
            column.values.iter().map(|value| test(column, &value.text)).collect()
        };
        let mut statuses = Self {
            cancelled: by_code(Field::Status, &|column, text| {
                if headings::has_word(&column.heading, CANCELLED) {
                    is_set(text)
                } else {
                    says(text, CANCELLED)
                }
            }),
            refund: by_code(Field::Type, &|_, text| {
                says(text, REFUNDED) || matches!(headings::key(text).as_str(), "creditnote" | "creditmemo")
            }),
        };
        let is_negative = |row| {
            let figures = [Field::Quantity, Field::Price, Field::Amount]
                .into_iter()
                .filter_map(|field| numbers.get(field));
            figures.filter_map(|figures| figures.value(sheet, row)).any(|value| value < 0)
        };
        let cancelled: Vec<_> =
            (0..sheet.grid.rows()).filter(|&row| statuses.is_cancelled(sheet, row)).collect();
        // Where a cancellation is a line of its own that reverses the sale, dropping either would be wrong.
        let why = match cancelled.iter().any(|&row| is_negative(row)) {
            true => "the file reverses them with negative lines",
            false if options.count_cancelled && !cancelled.is_empty() => "--count-cancelled was given",
            false => return statuses,
        };
        let (heading, rows) = (heading(sheet, Field::Status), words::count(cancelled.len() as u64, "row"));
        sheet.note(format!("{heading:?} marks {rows} as cancelled, and was left aside because {why}"));
        statuses.cancelled.clear();
        statuses
    }

    pub fn is_cancelled(&self, sheet: &Sheet, row: usize) -> bool {
        is_marked(&self.cancelled, sheet, Field::Status, row)
    }

    pub fn apply(&self, sheet: &mut Sheet) {
        let mut lines = std::mem::take(&mut sheet.lines);
        let (mut cancelled, mut refunds) = (0, 0);
        for line in &mut lines {
            if self.is_cancelled(sheet, line.row as usize) {
                line.amount = 0;
                cancelled += 1;
            } else if line.amount > 0 && is_marked(&self.refund, sheet, Field::Type, line.row as usize) {
                (line.quantity, line.amount) = (-line.quantity, -line.amount);
                refunds += 1;
            }
        }
        sheet.lines = lines;
        if cancelled > 0 {
            let (heading, rows) = (heading(sheet, Field::Status), words::count(cancelled, "row"));
            sheet.note(format!(
                "{heading:?} was used: it marks {rows} as cancelled or failed, kept as adjustments that count in \
                 nothing. --count-cancelled counts them as sales"
            ));
        }
        if refunds > 0 {
            let (heading, rows) = (heading(sheet, Field::Type), words::count(refunds, "row"));
            sheet.note(format!(
                "{heading:?} was used: it marks {rows} with no minus sign as refunds, read as returns"
            ));
        }
    }
}

fn is_marked(marks: &[bool], sheet: &Sheet, field: Field, row: usize) -> bool {
    !marks.is_empty() && sheet.column(field).is_some_and(|column| marks[column.codes[row] as usize])
}

fn heading(sheet: &Sheet, field: Field) -> String {
    sheet.column(field).map(|column| column.heading.clone()).unwrap_or_default()
}
