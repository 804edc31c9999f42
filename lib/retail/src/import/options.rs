//! What a user can tell an import, where the files alone do not settle it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Settings of one import. Everything is detected from the files unless it is set here.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The data set's name. By default it comes from the first file's name.
    pub name: Option<String>,
    /// Columns chosen by hand.
    pub map: Vec<Choice>,
    /// How to read a date such as 04/03/2010.
    pub date_order: Option<DateOrder>,
    /// How to read a number such as 1,030.
    pub decimal_mark: Option<DecimalMark>,
    /// The ISO code of the currency, for files that name none.
    pub currency: Option<String>,
    /// Of files with several currencies, the one to import. Other rows are set aside as rejects.
    pub only_currency: Option<String>,
    /// Product codes of postage, fees and the like. A final `*` matches any ending.
    pub charge_codes: Vec<String>,
    /// Product codes of lines that count in nothing. A final `*` matches any ending.
    pub adjustment_codes: Vec<String>,
    /// Import the good rows and set the bad ones aside, instead of refusing.
    pub skip_bad_rows: bool,
    /// The sheets to read. By default, every sheet that holds order lines.
    pub sheets: Vec<String>,
    /// The encoding of text files, by its WHATWG label, such as `windows-1250`.
    pub encoding: Option<String>,
    /// What one order id with different lines in two sheets or files means.
    pub same_id: Option<SameId>,
    /// Count lines whose status says cancelled or failed as sales.
    pub count_cancelled: bool,
    /// Sizes beyond which a file is refused.
    pub limits: Limits,
}

/// Sizes beyond which a file is refused. The defaults are far above any shop's export.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one file: 2 GiB.
    pub file_bytes: u64,
    /// Bytes that all archives and workbooks unpack to: 4 GiB.
    pub unpacked_bytes: u64,
    /// Columns in one sheet or file: 1,000.
    pub columns: usize,
    /// Bytes in one cell: 128 KiB.
    pub cell_bytes: usize,
    /// Bytes of memory for the cells of all files, at 4 a cell plus each distinct value: 1.5 GiB.
    pub memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 2 << 30,
            unpacked_bytes: 4 << 30,
            columns: 1_000,
            cell_bytes: 128 << 10,
            memory_bytes: 3 << 29,
        }
    }
}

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
        /// The later one holds a newer copy, which replaces the earlier.
        Newer = "newer",
        /// Two shops that use the same numbers: the orders are kept apart.
        Separate = "separate",
    }
}

/// A column chosen by hand, written `field=Column`. `field=` leaves the field out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choice {
    /// The field to fill.
    pub field: Field,
    /// The column's heading, in any letter case.
    pub column: Option<String>,
}

impl FromStr for Choice {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let (field, column) = text.split_once('=').ok_or_else(|| InvalidValue {
            given: text.to_owned(),
            what: "a mapping",
            valid: "field=Column, such as amount=Total".to_owned(),
        })?;
        let column = Some(column.trim()).filter(|name| !name.is_empty());
        Ok(Self { field: field.parse()?, column: column.map(str::to_owned) })
    }
}
