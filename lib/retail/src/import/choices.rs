//! The values that options take, as they are spelled in flags, forms and JSON.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An option's value that is none of the valid ones.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{given:?} is not {what}; use {valid}")]
pub struct InvalidValue {
    given: String,
    what: &'static str,
    valid: String,
}

/// Declares an enum whose variants are spelled one way in flags, forms and JSON.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$about:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The word for it in flags and JSON.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl FromStr for $name {
            type Err = InvalidValue;

            fn from_str(text: &str) -> Result<Self, InvalidValue> {
                let found = Self::ALL.iter().find(|value| value.as_str().eq_ignore_ascii_case(text.trim()));
                found.copied().ok_or_else(|| InvalidValue {
                    given: text.to_owned(),
                    what: $what,
                    valid: [$($word),+].join(", "),
                })
            }
        }
    };
}

keywords! {
    /// What a column means.
    Field, "a field" {
        /// The order or invoice id.
        Order = "order",
        /// The product code.
        Product = "product",
        /// The product's name.
        Description = "description",
        /// Units on the line.
        Quantity = "quantity",
        /// The price of one unit.
        Price = "price",
        /// The line's total.
        Amount = "amount",
        /// The day of the order, with or without the time.
        Date = "date",
        /// The customer id.
        Customer = "customer",
        /// The country, as a name or an ISO code.
        Country = "country",
        /// The time of day, where it has a column of its own.
        Time = "time",
        /// The currency's code or sign.
        Currency = "currency",
        /// The order's status, which may say that it was cancelled.
        Status = "status",
        /// The kind of row, which may say that it is a refund.
        Type = "type",
        /// An amount to take off the line.
        Discount = "discount",
        /// A share to take off the line: 0.2, 20 or 20%.
        DiscountRate = "discount-rate",
        /// An amount to take off the order, once.
        OrderDiscount = "order-discount",
        /// The amount refunded on the order, once.
        OrderRefund = "order-refund",
        /// The order's total, counted once, in files that price no line.
        OrderTotal = "order-total",
        /// What one unit cost the shop.
        Cost = "cost",
        /// What all the line's units cost the shop.
        LineCost = "line-cost",
        /// The line's revenue less its cost.
        Profit = "profit",
        /// The customer's full name, or the first name.
        CustomerName = "customer-name",
        /// The customer's last name, where it has a column of its own.
        Surname = "surname",
        /// The customer's email address.
        Email = "email",
    }
}

impl Field {
    /// Each of these alone says what a line is worth.
    pub(super) const MONEY: [Self; 3] = [Self::Price, Self::Amount, Self::OrderTotal];
    /// Each of these alone says what a line cost, and the first that a file has is used.
    pub(super) const COSTS: [Self; 3] = [Self::Profit, Self::LineCost, Self::Cost];
    /// What is taken off the lines after they are read.
    pub(super) const REDUCTIONS: [Self; 4] =
        [Self::Discount, Self::DiscountRate, Self::OrderDiscount, Self::OrderRefund];

    /// Whether the two are the same field, or two ways to say the same thing.
    pub(super) fn stands_for(self, other: Self) -> bool {
        self == other
            || [Self::MONEY, Self::COSTS].iter().any(|all| all.contains(&self) && all.contains(&other))
    }
}

keywords! {
    /// What the rows with some status or type are.
    RowKind, "a kind of row" {
        /// They count as they are written.
        Sale = "sale",
        /// They are returns, with or without a minus.
        Refund = "refund",
        /// They are cancelled orders, which count in no figure of sales.
        Cancelled = "cancelled",
        /// They count in nothing.
        Nothing = "nothing",
    }
}

keywords! {
    /// The order of day, month and year in a date written in numbers.
    DateOrder, "a date order" {
        /// 04/03/2010 is 4 March.
        DayFirst = "dmy",
        /// 04/03/2010 is 3 April.
        MonthFirst = "mdy",
        /// 10/03/04 is 4 March 2010.
        YearFirst = "ymd",
    }
}

keywords! {
    /// The sign between whole units and fractions.
    DecimalMark, "a decimal mark" {
        /// 1,030.50
        Point = "point",
        /// 1.030,50
        Comma = "comma",
    }
}

keywords! {
    /// What it means when two sheets or files give one order id different lines.
    SameId, "a way to treat a repeated order id" {
        /// One order that is split between them: every line is kept.
        OneOrder = "one-order",
        /// The one whose dates run later holds a newer copy, which replaces the other.
        Newer = "newer",
        /// Two shops that use the same numbers: the orders are kept apart.
        Separate = "separate",
        /// The one that was named or added last replaces the other, whatever its dates, as a file of corrections does.
        LastGiven = "last-given",
    }
}

/// A column chosen by hand, written `field=Column`. `field=` leaves the field out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// The field to fill.
    pub field: Field,
    /// The column's heading, in any letter case.
    pub column: Option<String>,
}

impl Choice {
    pub(super) fn new(field: Field, column: &str) -> Self {
        Self { field, column: Some(column.to_owned()).filter(|column| !column.is_empty()) }
    }

    pub(super) fn replaces(&self, other: &Self) -> bool {
        self.field == other.field || (self.column.is_some() && self.field.stands_for(other.field))
    }

    /// As it is typed in a command.
    pub(super) fn flag(&self) -> String {
        let column = self.column.as_ref().map(|column| format!("{column:?}")).unwrap_or_default();
        format!("--map {}={column}", self.field)
    }
}

impl FromStr for Choice {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let (field, column) =
            halves(text.split_once('='), text, "a mapping", "field=Column, such as amount=Total")?;
        Ok(Self::new(field.parse()?, column))
    }
}

/// What a value of a status or type column means, written `Value=kind`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CountAs {
    /// The cell's text, in any letter case.
    pub value: String,
    /// What its rows are.
    pub kind: RowKind,
}

impl FromStr for CountAs {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let (value, kind) =
            halves(text.rsplit_once('='), text, "a rule", "Value=kind, such as Payout=nothing")?;
        Ok(Self { value: value.to_owned(), kind: kind.parse()? })
    }
}

impl fmt::Display for CountAs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.value, self.kind)
    }
}

/// The key that joins another table to the order lines, written `Column=Column`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Join {
    /// The column of the order lines.
    pub column: String,
    /// The column of the other table, or `FILE:Column` where several tables have it.
    pub key: String,
}

impl FromStr for Join {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let (column, key) = halves(text.split_once('='), text, "a join", "Column=Column, such as item=sku")?;
        Ok(Self { column: column.to_owned(), key: key.to_owned() })
    }
}

impl fmt::Display for Join {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.column, self.key)
    }
}

fn halves<'a>(
    split: Option<(&'a str, &'a str)>,
    given: &str,
    what: &'static str,
    valid: &str,
) -> Result<(&'a str, &'a str), InvalidValue> {
    let invalid = || InvalidValue { given: given.to_owned(), what, valid: valid.to_owned() };
    split.map(|(left, right)| (left.trim(), right.trim())).ok_or_else(invalid)
}
