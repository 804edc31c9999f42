//! The closed vocabularies of a query: metrics and operators.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Dimension, Field, QueryError, Unit};

/// `Average Order-Value` as `average_order_value`: providers may change the case of an enum's value.
pub(super) fn snake_case(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// An enum whose schema is one flat list of names. A derived schema would be a union with a
/// description for each variant, which costs tokens and counts against providers' limits.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $name {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name in JSON.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl FromStr for $name {
            type Err = QueryError;

            fn from_str(text: &str) -> Result<Self, QueryError> {
                match snake_case(text).as_str() {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(QueryError::Invalid(format!(
                        "unknown {} {text:?}; choose from: {}", $what, [$($text),+].join(", ")
                    ))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                Self::ALL.len() < 10
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string", "enum": [$($text),+]})
            }
        }
    };
}

vocabulary! {
    /// What a query measures.
    Metric, "metric" {
        /// Sales less returns.
        Revenue = "revenue",
        /// Sales before returns.
        GrossRevenue = "gross_revenue",
        /// The value of return lines, as a positive amount.
        Returns = "returns",
        /// Returns over gross revenue.
        ReturnRate = "return_rate",
        /// Quantity sold less quantity returned.
        Units = "units",
        /// Quantity returned, as a positive number.
        UnitsReturned = "units_returned",
        /// The value of non-merchandise lines.
        Charges = "charges",
        /// Distinct orders with a sale.
        Orders = "orders",
        /// Distinct known customers with a sale.
        Customers = "customers",
        /// Distinct products with a sale.
        Products = "products",
        /// Gross revenue over orders.
        AverageOrderValue = "average_order_value",
        /// Gross revenue over quantity sold.
        AveragePrice = "average_price",
        /// Known customers' revenue over customers.
        RevenuePerCustomer = "revenue_per_customer",
        /// Known customers' orders over customers.
        OrdersPerCustomer = "orders_per_customer",
        /// Customers whose first order is among the selected lines.
        NewCustomers = "new_customers",
        /// The share of customers with two or more selected orders.
        RepeatRate = "repeat_rate",
        /// The share of customers whose last order is over 180 days old.
        ChurnRate = "churn_rate",
        /// The share of the month before's customers who ordered in a month.
        Retention = "retention",
        /// The share of a cohort that ordered some months after its first.
        CohortRetention = "cohort_retention",
        /// Days since a customer's last order in the whole data; a group gets its customers' mean.
        Recency = "recency",
        /// The R of RFM, from 1 to 5; a group gets its customers' mean.
        RecencyScore = "recency_score",
        /// The F of RFM.
        FrequencyScore = "frequency_score",
        /// The M of RFM.
        MonetaryScore = "monetary_score",
    }
}

impl Metric {
    /// The name in running text: `average order value`.
    pub fn label(self) -> String {
        self.name().replace('_', " ")
    }

    /// What its figures measure.
    pub fn unit(self) -> Unit {
        use Metric::*;
        match self {
            Revenue | GrossRevenue | Returns | Charges => Unit::Money,
            AverageOrderValue | AveragePrice | RevenuePerCustomer => Unit::Money,
            Units | UnitsReturned | Orders | Customers | Products | NewCustomers => Unit::Count,
            ReturnRate | RepeatRate | ChurnRate | Retention | CohortRetention => Unit::Ratio,
            Recency => Unit::Days,
            OrdersPerCustomer | RecencyScore | FrequencyScore | MonetaryScore => Unit::Number,
        }
    }

    /// Whether it is a sum over lines, so that separate groups add up to their total.
    pub fn is_additive(self) -> bool {
        use Metric::*;
        matches!(self, Revenue | GrossRevenue | Returns | Units | UnitsReturned | Charges)
    }

    /// Whether it is a sum or a count, and so has shares and is 0 for no lines.
    pub fn is_total(self) -> bool {
        self.is_additive() || self.unit() == Unit::Count
    }

    /// Whether it follows customers from month to month, and so needs whole months.
    pub(super) fn is_retention(self) -> bool {
        matches!(self, Self::Retention | Self::CohortRetention)
    }

    /// The fields that a data set must have for it.
    pub fn needs(self) -> &'static [Field] {
        use Metric::*;
        match self {
            Revenue | GrossRevenue | Returns | ReturnRate | Charges => &[],
            Units | UnitsReturned | AveragePrice => &[Field::Quantity],
            Orders | AverageOrderValue => &[Field::Order],
            Products => &[Field::Product],
            OrdersPerCustomer | RepeatRate | FrequencyScore => &[Field::Customer, Field::Order],
            Customers | RevenuePerCustomer | NewCustomers | ChurnRate | Retention | CohortRetention
            | Recency | RecencyScore | MonetaryScore => &[Field::Customer],
        }
    }
}

vocabulary! {
    /// How a [`Filter`](super::Filter) tests its values.
    FilterOp, "filter op" {
        /// One of the values.
        Is = "is",
        /// None of the values.
        IsNot = "is_not",
        /// The product's name has all the words of one of the values.
        NameHas = "name_has",
        /// The opposite of `NameHas`.
        NameLacks = "name_lacks",
        /// The line has no value, as a guest has no customer.
        IsMissing = "is_missing",
        /// The line has a value.
        IsKnown = "is_known",
    }
}

impl FilterOp {
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Is => Self::IsNot,
            Self::IsNot => Self::Is,
            Self::NameHas => Self::NameLacks,
            Self::NameLacks => Self::NameHas,
            Self::IsMissing => Self::IsKnown,
            Self::IsKnown => Self::IsMissing,
        }
    }
}

vocabulary! {
    /// How a [`Bound`](super::Bound) compares a figure with its value.
    Comparison, "bound op" {
        /// `>`
        Over = "over",
        /// `>=`
        AtLeast = "at_least",
        /// `<`
        Under = "under",
        /// `<=`
        AtMost = "at_most",
        /// `=`
        Exactly = "exactly",
    }
}

vocabulary! {
    /// The order of a table's rows.
    Sort, "sort" {
        /// By the first metric, highest first.
        Highest = "highest",
        /// By the first metric, lowest first.
        Lowest = "lowest",
        /// By the keys, ascending.
        Key = "key",
    }
}

vocabulary! {
    /// Which of the two change columns ranks the rows.
    Change, "change" {
        /// The second figure minus the first.
        Amount = "amount",
        /// That amount over the size of the first figure.
        Rate = "rate",
    }
}

vocabulary! {
    /// One figure across a query's groups.
    Summary, "summary" {
        /// How many groups there are.
        Count = "count",
        /// The mean of each metric.
        Mean = "mean",
        /// The median of each metric.
        Median = "median",
        /// The sum of each metric.
        Total = "total",
    }
}

vocabulary! {
    /// What an [`Among`](super::Among) keeps.
    Keep, "keep" {
        /// Customers with a sale in the selection.
        CustomersWhoBought = "customers_who_bought",
        /// Known customers with none.
        CustomersWhoDidNot = "customers_who_did_not",
        /// Products with a sale in the selection.
        ProductsSold = "products_sold",
        /// Products with none.
        ProductsNotSold = "products_not_sold",
        /// Whole orders with a sale in the selection.
        OrdersWith = "orders_with",
        /// Orders with none.
        OrdersWithout = "orders_without",
        /// The other products in orders with a sale in the selection.
        BoughtTogether = "bought_together",
    }
}

impl Keep {
    /// The dimension whose values it picks.
    pub fn dimension(self) -> Dimension {
        match self {
            Self::CustomersWhoBought | Self::CustomersWhoDidNot => Dimension::Customer,
            Self::ProductsSold | Self::ProductsNotSold => Dimension::Product,
            Self::OrdersWith | Self::OrdersWithout | Self::BoughtTogether => Dimension::Order,
        }
    }

    /// Whether it keeps what is absent from the selection.
    pub fn is_negative(self) -> bool {
        matches!(self, Self::CustomersWhoDidNot | Self::ProductsNotSold | Self::OrdersWithout)
    }
}
