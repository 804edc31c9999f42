//! Names every column that would change revenue and was not used.

use super::Sheet;
use super::status::{self, CANCELLED, REFUNDED};
use crate::import::columns::headings::has_word;
use crate::import::grid::Column;
use crate::import::values::is_number;
use crate::import::values::number::{self, ONE};
use crate::import::{DecimalMark, Field, words};

pub(super) const DISCOUNT: &str = "discount discounts disc coupon promotion rebate voucher rabatt nachlass remise \
    descuento desconto sconto korting";
const EXTRAS: &str =
    "shipping postage freight delivery tax taxes vat gst mwst tva iva fee fees versand versandkosten";
const UNPAID: &str = "pending unpaid hold unavailable expired";

/// A note for the report, and one for every answer about money if revenue is surely affected.
type Remark = (String, Option<String>);

pub(super) fn note(sheet: &mut Sheet) {
    let (mut remarks, mut extras) = (Vec::new(), Vec::new());
    let unsettled = format!("{UNPAID} {}", if sheet.mapping.has(Field::OrderRefund) { "" } else { REFUNDED });
    for (position, column) in sheet.grid.columns.iter().enumerate() {
        let has = |list| has_word(&column.heading, list);
        if sheet.mapping.get(Field::Status) == Some(position) {
            remarks.extend(statuses(sheet, column, &unsettled));
        } else if sheet.mapping.uses(position) || has("code name id ids zip postal phone address fulfillment")
        {
            continue;
        } else if has("status") {
            remarks.extend(statuses(sheet, column, &format!("{unsettled} {CANCELLED}")));
        } else if has(DISCOUNT) {
            remarks.extend(discounts(sheet, column));
        } else if has(REFUNDED) || has("refunds returns") || has(CANCELLED) {
            remarks.extend(refunds(sheet, column));
        } else if has(EXTRAS) && !has("date") && column.share(|value| is_number(&value.text)) > 0.9 {
            extras.extend(sales_where(sheet, column, is_nonzero).map(|_| column.heading.as_str()));
        }
    }
    if !extras.is_empty() {
        remarks.push((format!("left aside as shipping, tax or fees: {}", words::quoted_list(extras)), None));
    }
    for (note, caveat) in remarks {
        sheet.note(note);
        sheet.caveats.extend(caveat);
    }
}

fn statuses(sheet: &Sheet, column: &Column, list: &str) -> Option<Remark> {
    let marks = |text: &str| has_word(text, list) && !has_word(text, "not no");
    let (heading, rows) = (&column.heading, sales_where(sheet, column, marks)?);
    let values =
        words::quoted_list(column.filled().iter().map(|value| &*value.text).filter(|text| marks(text)));
    Some((
        format!("{heading:?} says {values} on {rows}. That was left aside, and they count as sales"),
        Some(format!("Revenue includes lines whose {heading:?} is {values}.")),
    ))
}

fn discounts(sheet: &Sheet, column: &Column) -> Option<Remark> {
    let (heading, rows) = (&column.heading, sales_where(sheet, column, is_nonzero)?);
    if [Field::Discount, Field::DiscountRate, Field::OrderDiscount]
        .iter()
        .any(|&field| sheet.mapping.has(field))
    {
        return Some((
            format!("{heading:?} was left aside, since another column of discounts was used"),
            None,
        ));
    }
    let flag = format!("--map {}={heading:?}", discount_field(sheet, column));
    Some(match sheet.column(Field::Amount).filter(|_| !sheet.mapping.has(Field::Price)) {
        Some(Column { heading: amount, .. }) => (
            format!(
                "{heading:?} was left aside, and {amount:?} is taken as it stands. If that is before discounts, add {flag}"
            ),
            None,
        ),
        None => (
            format!(
                "{heading:?} has a discount on {rows} and was left aside, so revenue is before it. {flag} takes it off"
            ),
            Some(format!("Revenue is before the discounts in {heading:?}.")),
        ),
    })
}

fn discount_field(sheet: &Sheet, column: &Column) -> Field {
    let has = |list| has_word(&column.heading, list);
    let is_rate = |text: &str| text.ends_with('%') || value(text).is_some_and(|value| value.abs() < ONE);
    let is_named_rate = column.heading.contains('%') || has("rate percent percentage pct");
    if is_named_rate || (!has("amount") && column.filled().iter().all(|value| is_rate(&value.text))) {
        Field::DiscountRate
    } else if sheet.mapping.has(Field::Order) && sheet.is_per_order(column) && !has("line lineitem item") {
        Field::OrderDiscount
    } else {
        Field::Discount
    }
}

fn refunds(sheet: &Sheet, column: &Column) -> Option<Remark> {
    let heading = &column.heading;
    let rows = sales_where(sheet, column, |text| status::is_set(text) && value(text) != Some(0))?;
    let mut note = format!("{heading:?} is set on {rows} and was left aside, so they count in full");
    if has_word(heading, "amount total value refunded refund")
        && column.share(|value| is_number(&value.text)) > 0.9
    {
        note += &format!(". --map order-refund={heading:?} takes it off");
    }
    Some((note, Some(format!("Revenue leaves aside the column {heading:?}."))))
}

/// How many rows that count as sales pass a test, in words, if any do.
fn sales_where(sheet: &Sheet, column: &Column, test: impl Fn(&str) -> bool) -> Option<String> {
    let passes: Vec<_> = column.values.iter().map(|value| test(&value.text)).collect();
    let rows =
        sheet.lines.iter().filter(|line| line.amount > 0 && passes[column.codes[line.row as usize] as usize]);
    Some(rows.count() as u64).filter(|&rows| rows > 0).map(|rows| words::count(rows, "row"))
}

fn value(text: &str) -> Option<i128> {
    DecimalMark::ALL.iter().find_map(|&mark| number::parse(text, mark)).map(|number| number.value)
}

fn is_nonzero(text: &str) -> bool {
    value(text).is_some_and(|value| value != 0)
}
