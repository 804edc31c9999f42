//! What metrics are made of: a few aggregates that any store of lines can compute.

use crate::{Dimension, LineKind, Metric, Query, Unit};

/// How a metric is worked out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Formula {
    Plain(Measure),
    Negated(Measure),
    Plus(Measure, Measure),
    Difference(Measure, Measure),
    /// Empty where the second is zero.
    Ratio(&'static Formula, &'static Formula),
    /// It follows each customer through time, so it reads lines from before the selected period too.
    History(History),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum History {
    Retention,
    CohortRetention,
    CohortValue,
    DaysBetweenOrders,
    DaysToSecondOrder,
}

/// One aggregate over some of a group's lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Measure(pub Aggregate, pub Lines);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aggregate {
    Sum(Value),
    /// The number of lines.
    Count,
    /// The number of different known values.
    Distinct(Counted),
    /// The sum of a figure over the different customers, each taken once.
    OverCustomers(CustomerFigure),
    /// The number of customers with two or more orders among the lines.
    RepeatCustomers,
    /// The time of the earliest line.
    First,
    /// The time of the latest line.
    Last,
}

/// A number on a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Value {
    Amount,
    Quantity,
    Cost,
    /// The numeric column that the query names.
    Column,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counted {
    Orders,
    Customers,
    Products,
    Days,
}

/// A figure that each customer has over the whole data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CustomerFigure {
    Recency,
    /// 1 for a customer who counts in the churn rate.
    Churned,
    /// R, F or M, by position.
    Score(usize),
}

/// The lines that a measure reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Lines {
    pub kinds: &'static [LineKind],
    pub buyers: Buyers,
    /// Only lines that have this number.
    pub with: Option<Value>,
    /// The lines of orders that were cancelled by their status, and no others.
    pub cancelled: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Buyers {
    Anyone,
    /// No guests.
    Known,
    /// Only the lines of a customer's first order in the whole data.
    New,
}

impl Lines {
    pub const SALES: Self = Self::of(&[LineKind::Sale]);
    pub const RETURNS: Self = Self::of(&[LineKind::Return]);
    pub const CHARGES: Self = Self::of(&[LineKind::Charge]);
    /// Sales and returns.
    pub const GOODS: Self = Self::of(&[LineKind::Sale, LineKind::Return]);
    pub const CANCELLED: Self = Self { cancelled: true, ..Self::SALES };

    pub const fn of(kinds: &'static [LineKind]) -> Self {
        Self { kinds, buyers: Buyers::Anyone, with: None, cancelled: false }
    }

    pub const fn by(self, buyers: Buyers) -> Self {
        Self { buyers, ..self }
    }

    pub const fn with(self, value: Value) -> Self {
        Self { with: Some(value), ..self }
    }
}

impl Counted {
    pub fn dimension(self) -> Dimension {
        match self {
            Self::Orders => Dimension::Order,
            Self::Customers => Dimension::Customer,
            Self::Products => Dimension::Product,
            Self::Days => Dimension::Day,
        }
    }
}

impl Formula {
    /// The aggregates in it, the numerator's first.
    pub fn measures(self) -> Vec<Measure> {
        match self {
            Self::Plain(measure) | Self::Negated(measure) => vec![measure],
            Self::Plus(first, second) | Self::Difference(first, second) => vec![first, second],
            Self::Ratio(above, below) => [above.measures(), below.measures()].concat(),
            Self::History(_) => Vec::new(),
        }
    }

    /// The lines that it reads.
    pub fn lines(self) -> Vec<Lines> {
        match self {
            Self::History(History::CohortValue) => vec![Lines::GOODS.by(Buyers::Known)],
            Self::History(_) => vec![Lines::SALES.by(Buyers::Known)],
            Self::Plain(_) | Self::Negated(_) | Self::Plus(..) | Self::Difference(..) | Self::Ratio(..) => {
                self.measures().iter().map(|measure| measure.1).collect()
            }
        }
    }

    /// Whether it is a sum or a count, and not a rate, an average or a date.
    pub fn is_total(self) -> bool {
        match self {
            Self::Plain(Measure(Aggregate::First | Aggregate::Last, _)) => false,
            Self::Plain(_) | Self::Negated(_) | Self::Plus(..) | Self::Difference(..) => true,
            Self::Ratio(..) | Self::History(_) => false,
        }
    }

    /// Whether its figures are always whole numbers.
    pub fn is_count(self) -> bool {
        self.is_total() && self.measures().iter().all(|measure| !matches!(measure.0, Aggregate::Sum(_)))
    }

    /// What a metric's numerator or denominator is called, and its unit.
    pub fn words(self, query: &Query) -> (String, Unit) {
        let metric = Metric::ALL.iter().find(|metric| metric.formula() == self);
        let (label, unit) = match (metric, &self.measures()[..]) {
            (Some(&metric), _) => return (query.label(metric), metric.unit()),
            (None, &[Measure(aggregate, lines)]) => match aggregate {
                Aggregate::Sum(Value::Amount) if lines.with.is_some() => {
                    ("revenue of lines with a cost", Unit::Money)
                }
                Aggregate::Sum(Value::Amount) => ("known customers' revenue", Unit::Money),
                Aggregate::Sum(_) => ("units sold", Unit::Count),
                Aggregate::Count => ("lines with a value", Unit::Count),
                Aggregate::Distinct(_) => ("known customers' orders", Unit::Count),
                Aggregate::RepeatCustomers => ("customers with two or more orders", Unit::Count),
                Aggregate::OverCustomers(CustomerFigure::Churned) => {
                    ("customers who stopped buying", Unit::Count)
                }
                Aggregate::OverCustomers(_) => ("sum over customers", Unit::Number),
                Aggregate::First | Aggregate::Last => ("date", Unit::Date),
            },
            (None, _) => ("orders, cancelled or not", Unit::Count),
        };
        (label.to_owned(), unit)
    }

    /// Whether its figures for these groups add up to its figure for all of them together.
    pub fn adds_up(self, by: &[Dimension]) -> bool {
        let splits_orders = |key: &Dimension| matches!(key, Dimension::Product | Dimension::Column(_));
        let adds_up = |Measure(aggregate, _)| match aggregate {
            Aggregate::Sum(_) | Aggregate::Count => true,
            Aggregate::Distinct(Counted::Orders) => !by.iter().any(splits_orders),
            Aggregate::Distinct(Counted::Days) => by.iter().all(Dimension::is_date),
            Aggregate::Distinct(counted) => by == [counted.dimension()],
            Aggregate::OverCustomers(_) | Aggregate::RepeatCustomers => by == [Dimension::Customer],
            Aggregate::First | Aggregate::Last => false,
        };
        self.is_total() && self.measures().into_iter().all(adds_up)
    }
}
