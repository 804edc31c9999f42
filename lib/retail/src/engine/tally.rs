//! What each group's lines add up to, and every metric in terms of that.

use super::figures::Figure;
use super::group::{self, Key};
use super::retention;
use super::select::{Rows, Scan, Test};
use crate::dataset::{Batches, CHURN_DAYS, MISSING};
use crate::{Bound, Dataset, Dimension, Metric, QueryError};

/// Only the counts that the asked metrics need are filled in.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub has_sale: bool,
    /// By kind of batch, in ten-thousandths.
    amounts: [i64; 3],
    quantities: [i64; 3],
    known_revenue: i64,
    orders: u32,
    products: u32,
    customers: u32,
    known_orders: u32,
    new_customers: u32,
    repeat_customers: u32,
    churned_customers: u32,
    /// Summed over the group's customers.
    recency: u64,
    scores: [u32; 3],
    pub retention: Retained,
    pub cohort_retention: Retained,
}

/// How many of a month's customers ordered again in a later one.
#[derive(Clone, Copy, Default)]
pub(super) struct Retained {
    pub returning: u32,
    pub of: u32,
}

impl Tally {
    pub fn figure(&self, metric: Metric) -> Option<Figure> {
        let ([sales, returns, charges], [sold, returned, _]) = (self.amounts, self.quantities);
        let (exact, count) =
            (|scaled: i64| Figure::Exact(scaled.into()), |count: u32| Figure::count(count.into()));
        let per_customer = |figure: Figure| figure.over(count(self.customers));
        let retained = |retained: Retained| count(retained.returning).over(count(retained.of));
        match metric {
            Metric::Revenue => Some(exact(sales + returns)),
            Metric::GrossRevenue => Some(exact(sales)),
            Metric::Returns => Some(exact(-returns)),
            Metric::ReturnRate => exact(-returns).over(exact(sales)),
            Metric::Units => Some(exact(sold + returned)),
            Metric::UnitsReturned => Some(exact(-returned)),
            Metric::Charges => Some(exact(charges)),
            Metric::Orders => Some(count(self.orders)),
            Metric::Customers => Some(count(self.customers)),
            Metric::Products => Some(count(self.products)),
            Metric::AverageOrderValue => exact(sales).over(count(self.orders)),
            Metric::AveragePrice => exact(sales).over(exact(sold)),
            Metric::RevenuePerCustomer => per_customer(exact(self.known_revenue)),
            Metric::OrdersPerCustomer => per_customer(count(self.known_orders)),
            Metric::NewCustomers => Some(count(self.new_customers)),
            Metric::RepeatRate => per_customer(count(self.repeat_customers)),
            Metric::ChurnRate => per_customer(count(self.churned_customers)),
            Metric::Retention => retained(self.retention),
            Metric::CohortRetention => retained(self.cohort_retention),
            Metric::Recency => per_customer(Figure::count(self.recency)),
            Metric::RecencyScore => per_customer(count(self.scores[0])),
            Metric::FrequencyScore => per_customer(count(self.scores[1])),
            Metric::MonetaryScore => per_customer(count(self.scores[2])),
            _ => None,
        }
    }

    /// An empty figure is within no bound.
    pub fn is_within(&self, bounds: &[Bound]) -> bool {
        bounds.iter().all(|bound| {
            self.figure(bound.metric)
                .map(Figure::to_f64)
                .is_some_and(|figure| bound.op.holds(figure, bound.value))
        })
    }
}

/// The groups that have lines, in the order of their keys.
pub(super) struct Tallies(pub Vec<(Key, Tally)>);

impl Tallies {
    pub fn measure(
        data: &Dataset,
        scan: &Scan,
        by: &[Dimension],
        metrics: &[Metric],
    ) -> Result<Self, QueryError> {
        use Metric::*;
        let rows = scan.rows(data)?;
        let mut tallies = Self::sum(data, &rows, by)?;
        let wants = |some: &[Metric]| metrics.iter().any(|metric| some.contains(metric));
        let batches = &data.columns().batches;
        if wants(&[Orders, AverageOrderValue]) {
            let sales =
                rows.keep(|batch| batches.kind[batch] == Batches::SALE && batches.order[batch] != MISSING);
            tallies.set(group::distinct(data, &sales, by, &Dimension::Order)?, |tally| &mut tally.orders);
        }
        if wants(&[Products]) {
            let mut sales = Scan { kinds: [scan.kinds[0], false, false], ..scan.clone() };
            sales.tests.push(Test::none_of(Dimension::Product, [MISSING]));
            let counts = group::distinct(data, &sales.rows(data)?, by, &Dimension::Product)?;
            tallies.set(counts, |tally| &mut tally.products);
        }
        if metrics.iter().any(|metric| metric.needs().contains(&crate::Field::Customer)) {
            tallies.count_customers(data, &known_sales(data, &rows), by, wants)?;
        }
        for metric in [Retention, CohortRetention].into_iter().filter(|metric| metrics.contains(metric)) {
            retention::measure(data, scan, &rows, by, metric, &mut tallies)?;
        }
        Ok(tallies)
    }

    pub fn get(&self, key: &Key) -> Option<&Tally> {
        self.0.binary_search_by(|group| group.0.cmp(key)).ok().map(|index| &self.0[index].1)
    }

    /// Changes the group whose key is the first `width` codes of this one.
    pub fn update(&mut self, mut key: Key, width: usize, change: impl FnOnce(&mut Tally)) {
        key[width..].fill(0);
        if let Ok(index) = self.0.binary_search_by(|group| group.0.cmp(&key)) {
            change(&mut self.0[index].1);
        }
    }

    fn set(&mut self, counts: Vec<(Key, u32)>, field: fn(&mut Tally) -> &mut u32) {
        for (key, count) in counts {
            self.update(key, key.len(), |tally| *field(tally) = count);
        }
    }

    fn sum(data: &Dataset, rows: &Rows, by: &[Dimension]) -> Result<Self, QueryError> {
        let mut sums = group::sums(data, rows, by)?;
        sums.sort_unstable_by_key(|sums| sums.key);
        let groups = sums.chunk_by(|a, b| a.key == b.key).map(|classes| {
            let mut tally = Tally::default();
            for class in classes {
                tally.has_sale |= class.kind == Batches::SALE;
                tally.amounts[class.kind as usize] += class.amount;
                tally.quantities[class.kind as usize] += class.quantity;
                tally.known_revenue +=
                    if class.is_known && class.kind != Batches::CHARGE { class.amount } else { 0 };
            }
            (classes[0].key, tally)
        });
        Ok(Self(groups.collect()))
    }

    fn count_customers(
        &mut self,
        data: &Dataset,
        sales: &Rows,
        by: &[Dimension],
        wants: impl Fn(&[Metric]) -> bool,
    ) -> Result<(), QueryError> {
        use Metric::*;
        let (batches, customers) = (&data.columns().batches, &data.columns().customers);
        let ordered = || sales.keep(|batch| batches.order[batch] != MISSING);
        let (width, by_customer) = (by.len(), [by, &[Dimension::Customer]].concat());
        self.set(group::distinct(data, sales, by, &Dimension::Customer)?, |tally| &mut tally.customers);
        if wants(&[OrdersPerCustomer]) {
            self.set(group::distinct(data, &ordered(), by, &Dimension::Order)?, |tally| {
                &mut tally.known_orders
            });
        }
        if wants(&[NewCustomers]) {
            let first_orders = sales.keep(|batch| customers.is_first_order(batches, batch));
            self.set(group::distinct(data, &first_orders, by, &Dimension::Customer)?, |tally| {
                &mut tally.new_customers
            });
        }
        if wants(&[RepeatRate]) {
            for (key, orders) in group::distinct(data, &ordered(), &by_customer, &Dimension::Order)? {
                self.update(key, width, |tally| tally.repeat_customers += u32::from(orders >= 2));
            }
        }
        if wants(&[ChurnRate, Recency, RecencyScore, FrequencyScore, MonetaryScore]) {
            for key in group::keys(data, sales, &by_customer)? {
                let customer = key[width] as usize;
                self.update(key, width, |tally| {
                    tally.churned_customers += u32::from(customers.recency[customer] > CHURN_DAYS);
                    tally.recency += u64::from(customers.recency[customer]);
                    tally
                        .scores
                        .iter_mut()
                        .zip(&customers.scores)
                        .for_each(|(sum, scores)| *sum += scores[customer]);
                });
            }
        }
        Ok(())
    }
}

pub(super) fn known_sales(data: &Dataset, rows: &Rows) -> Rows {
    let batches = &data.columns().batches;
    rows.keep(|batch| batches.kind[batch] == Batches::SALE && batches.customer[batch] != MISSING)
}
