//! Each known customer's purchases, and what the models expect of them.

use chrono::NaiveDate;
use till_retail::{Filter, Metric, Query};

use crate::calendar::{Span, plus_days};
use crate::error::{Result, unsupported};
use crate::models::buying::{Buying, Habit};
use crate::models::spending::Spending;
use crate::orders::{ANY_AMOUNT, Orders, reversals};
use crate::shop::Shop;
use crate::statistics::mean;

const FEWEST_DAYS: i64 = 56;
const FEWEST_CUSTOMERS: usize = 30;
const FEWEST_REPEATING: usize = 10;
const YEAR: i64 = 365;

/// A purchase is a customer's day with a sale, and its value is that day's gross revenue.
pub(crate) struct Purchases {
    /// In the order of their ids.
    pub customers: Vec<Customer>,
    pub inputs: Vec<Query>,
}

pub(crate) struct Customer {
    pub id: String,
    /// Oldest first.
    pub purchases: Vec<(NaiveDate, f64)>,
}

impl Customer {
    pub fn during(&self, span: Span) -> &[(NaiveDate, f64)] {
        let start = self.purchases.partition_point(|purchase| purchase.0 < span.first);
        let rest = &self.purchases[start..];
        &rest[..rest.partition_point(|purchase| purchase.0 <= span.last)]
    }
}

pub(crate) fn value_of(purchases: &[(NaiveDate, f64)]) -> f64 {
    purchases.iter().map(|purchase| purchase.1).sum()
}

impl Purchases {
    /// Leaves out the orders that were reversed within the span.
    pub fn read(shop: &Shop, span: Span) -> Result<Self> {
        let known = shop.narrowed(Filter::guests().complement());
        let sales = Orders::read(&known, span, Metric::GrossRevenue, ANY_AMOUNT)?;
        let mut reversed = reversals(shop)?;
        reversed.retain(|_, reversal| reversal.reversed_at.date() <= span.last);
        let mut customers: Vec<Customer> = Vec::new();
        for sale in sales.list.into_iter().filter(|sale| !reversed.contains_key(&sale.id)) {
            match customers.last_mut().filter(|customer| customer.id == sale.customer) {
                Some(customer) => match customer.purchases.last_mut().filter(|last| last.0 == sale.day) {
                    Some(same_day) => same_day.1 += sale.amount,
                    None => customer.purchases.push((sale.day, sale.amount)),
                },
                None => {
                    customers.push(Customer { id: sale.customer, purchases: vec![(sale.day, sale.amount)] })
                }
            }
        }
        Ok(Self { customers, inputs: sales.inputs })
    }

    /// Fits both models to the history, and predicts the `days` after it.
    pub fn value(&self, history: Span, days: i64) -> Result<Valuation<'_>> {
        let known: Vec<_> = self.customers.iter().filter(|it| !it.during(history).is_empty()).collect();
        let habit = |customer: &&Customer| {
            let purchases = customer.during(history);
            let (first, last) = (purchases[0].0, purchases[purchases.len() - 1].0);
            let weeks = |day: NaiveDate| (day - first).num_days() as f64 / 7.0;
            Habit { repeats: purchases.len() - 1, last: weeks(last), age: weeks(history.last) }
        };
        let habits: Vec<_> = known.iter().map(habit).collect();
        let repeat_value = |customer: &&Customer| mean(customer.during(history)[1..].iter().map(|it| it.1));
        let values: Vec<_> = known.iter().map(repeat_value).collect();
        let repeating: Vec<_> = habits
            .iter()
            .zip(&values)
            .filter_map(|(habit, value)| Some((habit.repeats, (*value)?)))
            .collect();
        if history.days() < FEWEST_DAYS
            || known.len() < FEWEST_CUSTOMERS
            || repeating.len() < FEWEST_REPEATING
        {
            return unsupported(format!(
                "an estimate of customer value needs {FEWEST_DAYS} days of history and {FEWEST_CUSTOMERS} \
                 customers, of whom {FEWEST_REPEATING} have bought on a second day. Here the numbers are {}, {} and {}",
                history.days(),
                known.len(),
                repeating.len()
            ));
        }
        let Some(buying) = Buying::fit(&habits) else {
            return unsupported(
                "the model of repeat purchases did not converge on these customers, so any estimate would be \
                 arbitrary. A longer period or fewer filters may help",
            );
        };
        let spending = Spending::fit(&repeating);
        let usual = mean(repeating.iter().map(|customer| customer.1)).unwrap_or_default();
        let season = self.season(history, days);
        let estimates = known.into_iter().zip(habits).zip(values).map(|((customer, habit), value)| {
            let purchase_value = match &spending {
                Some(spending) => spending.expected(habit.repeats, value.unwrap_or_default()),
                None => value.unwrap_or(usual),
            };
            let purchases = buying.expected(habit, days as f64 / 7.0);
            let revenue = purchases * purchase_value * season.unwrap_or(1.0);
            Estimate { customer, active: buying.active(habit), purchases, purchase_value, revenue }
        });
        Ok(Valuation { estimates: estimates.collect(), buying, spending, season })
    }

    /// How busy the coming days were a year ago, beside an average day of the last year. Whole years count as 1.
    fn season(&self, history: Span, days: i64) -> Option<f64> {
        let year = Span::ending(history.last, YEAR);
        let revenue = |span| self.customers.iter().map(|it| value_of(it.during(span))).sum::<f64>();
        let same_days = Span { last: plus_days(year.first, days % YEAR - 1), ..year };
        let years = (days / YEAR) as f64 + revenue(same_days) / revenue(year);
        (history.days() >= YEAR && years.is_finite()).then(|| years * YEAR as f64 / days as f64)
    }
}

pub(crate) struct Valuation<'a> {
    pub estimates: Vec<Estimate<'a>>,
    pub buying: Buying,
    /// `None` if it did not fit. Each customer's own mean then stands in.
    pub spending: Option<Spending>,
    /// `None` with under a year of history.
    pub season: Option<f64>,
}

pub(crate) struct Estimate<'a> {
    pub customer: &'a Customer,
    pub active: f64,
    pub purchases: f64,
    pub purchase_value: f64,
    /// Adjusted for the season, where that is known.
    pub revenue: f64,
}
