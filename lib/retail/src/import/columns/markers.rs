//! Status and type columns, which say that a row is a refund, a cancelled order or no sale at all.
//!
//! They are found by their headings and by their values, and a file may have several.

use super::Mapping;
use super::headings::{self, has_word};
use super::platforms;
use crate::import::Field;
use crate::import::grid::{Column, Grid};

pub(in crate::import) const CANCELLED: &str = "cancelled canceled cancellation void voided storniert storno annule annulee cancelado cancelada annullato geannuleerd";
const FAILED: &str = "failed declined denied trash draft fehlgeschlagen abgelehnt";
pub(in crate::import) const REFUNDED: &str = "refund refunded return returned chargeback gutschrift retoure erstattung \
    erstattet ruckerstattung remboursement rembourse avoir devolucion reembolso reso rimborso retour";
/// Words of a ledger's rows that move money without selling anything.
const NOT_SALES: &str = "payout payouts withdrawal hold reserve fee fees tax conversion authorization authorisation \
    adjustment expense estimate quote quotation journal interest auszahlung gebuhr";
/// Whole values, without spaces. A column that has one of these tells kinds of row apart.
const SALES: &str = "sale sales order invoice taxinvoice salesreceipt receipt payment charge verkauf rechnung bestellung vente facture \
    venta venda vendita";
/// Whole values that say how a sale was made.
const CHANNELS: &str = "purchase sold standard regular normal new online web website store instore inperson pos retail \
    wholesale cash card creditcard debitcard delivery pickup takeaway takeout dinein subscription renewal product item service \
    cashsale creditsale salesinvoice b2b b2c";
/// Words of a status that is in order.
const COMPLETED: &str = "paid completed complete shipped delivered fulfilled succeeded success successful processing \
    pending approved settled ok closed open";
/// Words that make a status that of something other than the sale.
const OTHER_SUBJECTS: &str = "refund return dispute subscription customer account member membership email product \
    listing fulfillment fulfilment payout reason";
const NO: &[&str] =
    &["", "no", "n", "false", "f", "0", "0.0", "nein", "non", "null", "nan", "none", "na", "n/a", "-"];
const MAX_VALUES: usize = 60;

/// What a value says of its row. Where a row has several, the greatest holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::import) enum Meaning {
    Sale,
    Refund,
    Unknown,
    Failed,
    Cancelled,
    NoSale,
}

/// Whether a cell of a yes-or-no column, or of one such as "Cancelled at", says yes.
pub(in crate::import) fn is_set(text: &str) -> bool {
    !NO.iter().any(|no| no.eq_ignore_ascii_case(text)) && !text.to_lowercase().starts_with("not ")
}

/// Whether a status has one of the words, and does not deny it.
fn says(text: &str, list: &str) -> bool {
    has_word(text, list) && !has_word(text, "not no non partially requested")
}

/// What a value means in most shops.
pub(in crate::import) fn meaning(field: Field, heading: &str, text: &str) -> Meaning {
    // Under "Cancelled at" any value says yes, but under "Cancellation status" the words count.
    let is_flag = has_word(heading, CANCELLED) && !has_word(heading, "status state");
    match field {
        Field::Status if is_flag && is_set(text) => Meaning::Cancelled,
        Field::Status if is_flag || has_word(text, "partial") => Meaning::Sale,
        _ if says(text, CANCELLED) => Meaning::Cancelled,
        _ if says(text, FAILED) => Meaning::Failed,
        Field::Status => Meaning::Sale,
        _ if says(text, NOT_SALES) && !is_among(text, SALES) => Meaning::NoSale,
        _ if says(text, REFUNDED) || is_among(text, "creditnote creditmemo") => Meaning::Refund,
        _ if !is_set(text) || text == "--" || is_among(text, SALES) || is_among(text, CHANNELS) => {
            Meaning::Sale
        }
        _ => Meaning::Unknown,
    }
}

fn is_among(text: &str, list: &str) -> bool {
    headings::among(list, &headings::key(text))
}

/// Adds the status and type columns, unless the user has chosen them.
pub(super) fn find(grid: &Grid, mapping: &mut Mapping) {
    let named = mapping.platform.iter().flat_map(|platform| &platform.statuses);
    let named: Vec<_> = named.filter_map(|heading| platforms::find(grid, heading)).collect();
    for field in [Field::Type, Field::Status] {
        if mapping.settled.contains(&field) {
            continue;
        }
        let is_marker = |position: usize, column: &Column| match field {
            Field::Type => is_type(column, mapping.platform.is_some_and(|platform| platform.is_ledger)),
            _ => is_status(column) || named.contains(&position),
        };
        let mut found: Vec<_> = (grid.columns.iter().enumerate())
            .filter(|&(position, column)| {
                !mapping.uses(position) && !column.is_from_a_list() && !column.filled().is_empty()
            })
            .filter(|&(position, column)| is_marker(position, column))
            .map(|(position, column)| {
                (headings::rank(&column.heading, field).unwrap_or(headings::Rank::LOOSE), position)
            })
            .collect();
        found.sort_unstable();
        mapping.columns.extend(found.first().map(|&(_, position)| (field, position)));
        mapping.markers.extend(found.into_iter().map(|(_, position)| (field, position)));
    }
}

fn is_status(column: &Column) -> bool {
    let heading = &column.heading;
    let has_failures =
        || column.filled().iter().any(|value| says(&value.text, CANCELLED) || says(&value.text, FAILED));
    let is_known =
        |text: &str| [COMPLETED, CANCELLED, FAILED, REFUNDED].iter().any(|list| has_word(text, list));
    headings::rank(heading, Field::Status).is_some()
        || (column.filled().len() <= MAX_VALUES
            && !has_word(heading, OTHER_SUBJECTS)
            && has_failures()
            && (has_word(heading, "status") || column.share(|value| is_known(&value.text)) >= 0.6))
}

/// "Type" may as well hold kinds of product, so most headings need a telling value too.
fn is_type(column: &Column, is_ledger: bool) -> bool {
    let heading = &column.heading;
    if column.filled().len() > MAX_VALUES && !is_ledger {
        return false;
    }
    let any = |test: &dyn Fn(&str) -> bool| column.filled().iter().any(|value| test(&value.text));
    let has_sales = || any(&|text| is_among(text, SALES));
    let has_others =
        || any(&|text| meaning(Field::Type, heading, text) == Meaning::Refund || is_among(text, NOT_SALES));
    match headings::rank(heading, Field::Type) {
        Some(_) => {
            is_ledger
                || has_word(heading, "transaction event record entry document")
                || has_sales()
                || has_others()
        }
        None => !has_word(heading, OTHER_SUBJECTS) && has_sales() && has_others(),
    }
}
