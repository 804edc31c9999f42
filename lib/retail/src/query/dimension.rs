//! What lines are grouped and filtered by.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::words::snake_case;
use crate::Field;

/// What a query groups or filters by.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Dimension {
    /// The country written on the line.
    Country,
    /// The product's code.
    Product,
    /// The customer's id.
    Customer,
    /// The customer's RFM segment.
    Segment,
    /// The order's id.
    Order,
    /// `2011`
    Year,
    /// `2011-Q3`
    Quarter,
    /// `2011-11`
    Month,
    /// The ISO week: `2011-W07`.
    Week,
    /// `2011-11-30`
    Day,
    /// `Monday`
    Weekday,
    /// 0 to 23.
    Hour,
    /// `November`, of any year.
    MonthOfYear,
    /// The month of the customer's first order.
    Cohort,
    /// Calendar months from the customer's cohort to the line, from 0.
    MonthsSinceFirst,
    /// The customer's k-means cluster: `Cluster 1`.
    Cluster,
    /// A further text column of the imported files, by its name in snake case.
    Column(String),
}

impl Dimension {
    /// Every dimension but imported columns.
    pub const BUILT_IN: &[Self] = &[
        Self::Country,
        Self::Product,
        Self::Customer,
        Self::Segment,
        Self::Order,
        Self::Year,
        Self::Quarter,
        Self::Month,
        Self::Week,
        Self::Day,
        Self::Weekday,
        Self::Hour,
        Self::MonthOfYear,
        Self::Cohort,
        Self::MonthsSinceFirst,
        Self::Cluster,
    ];

    /// The name in JSON, which is also its column's name.
    pub fn name(&self) -> &str {
        match self {
            Self::Country => "country",
            Self::Product => "product",
            Self::Customer => "customer",
            Self::Segment => "segment",
            Self::Order => "order",
            Self::Year => "year",
            Self::Quarter => "quarter",
            Self::Month => "month",
            Self::Week => "week",
            Self::Day => "day",
            Self::Weekday => "weekday",
            Self::Hour => "hour",
            Self::MonthOfYear => "month_of_year",
            Self::Cohort => "cohort",
            Self::MonthsSinceFirst => "months_since_first",
            Self::Cluster => "cluster",
            Self::Column(name) => name,
        }
    }

    /// The name in running text: `month of year`.
    pub fn label(&self) -> String {
        match self {
            Self::MonthsSinceFirst => "months since first order".into(),
            other => other.name().replace('_', " "),
        }
    }

    /// The label for several: `countries`.
    pub fn plural(&self) -> String {
        let label = self.label();
        match (self, label.strip_suffix('y')) {
            (Self::MonthsSinceFirst, _) => label,
            (Self::MonthOfYear, _) => "months of the year".into(),
            (_, Some(stem)) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
            _ if label.ends_with(['s', 'x']) || label.ends_with("ch") => format!("{label}es"),
            _ => format!("{label}s"),
        }
    }

    /// Whether its values are stretches of the calendar, from a year to a day.
    pub fn is_calendar(&self) -> bool {
        matches!(self, Self::Year | Self::Quarter | Self::Month | Self::Week | Self::Day)
    }

    /// Whether its values have an order in time, which tables keep by default.
    pub fn is_time(&self) -> bool {
        self.is_calendar()
            || matches!(
                self,
                Self::Weekday | Self::Hour | Self::MonthOfYear | Self::Cohort | Self::MonthsSinceFirst
            )
    }

    /// The fields that a data set must have for it.
    pub fn needs(&self) -> &'static [Field] {
        match self {
            Self::Country => &[Field::Country],
            Self::Product => &[Field::Product],
            Self::Order => &[Field::Order],
            Self::Hour => &[Field::Time],
            Self::Customer | Self::Cohort | Self::MonthsSinceFirst => &[Field::Customer],
            Self::Segment | Self::Cluster => &[Field::Customer, Field::Order],
            _ => &[],
        }
    }
}

impl From<&str> for Dimension {
    /// Any unknown name is taken for an imported column; the data set says whether it has one.
    fn from(text: &str) -> Self {
        let name = snake_case(text);
        Self::BUILT_IN.iter().find(|known| known.name() == name).cloned().unwrap_or(Self::Column(name))
    }
}

impl From<String> for Dimension {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Dimension> for String {
    fn from(dimension: Dimension) -> Self {
        dimension.name().to_owned()
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl JsonSchema for Dimension {
    fn schema_name() -> Cow<'static, str> {
        "Dimension".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<_> = Self::BUILT_IN.iter().map(Self::name).collect();
        json_schema!({"type": "string", "description": format!("{}, or an imported column", names.join(", "))})
    }
}
