//! Each customer's recency, frequency and monetary value, scores and segment.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Batches, Dataset, MISSING, date_of, month_number};
use crate::Decimal;

/// A customer whose last order is older than this counts in the churn rate.
pub(crate) const CHURN_DAYS: u32 = 180;

/// A customer's RFM segment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Segment {
    /// R of 2 or less, F of 3 or more.
    #[serde(rename = "At-Risk")]
    AtRisk,
    /// R, F and M all 2 or less.
    Churned,
    /// None of the others.
    Regular,
    /// R, F and M all 4 or more.
    #[serde(rename = "VIP")]
    Vip,
}

impl Segment {
    /// Every segment, in the order of their names.
    pub const ALL: &[Self] = &[Self::AtRisk, Self::Churned, Self::Regular, Self::Vip];

    /// Its key in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::AtRisk => "At-Risk",
            Self::Churned => "Churned",
            Self::Regular => "Regular",
            Self::Vip => "VIP",
        }
    }

    fn of(r: u32, f: u32, m: u32) -> Self {
        match (r, f, m) {
            (4.., 4.., 4..) => Self::Vip,
            (..=2, 3.., _) => Self::AtRisk,
            (..=2, ..=2, ..=2) => Self::Churned,
            _ => Self::Regular,
        }
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One customer's figures over the whole data, as of the day after its last day.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CustomerRfm {
    /// The customer's id.
    pub customer: String,
    /// Days since the last order.
    pub recency: u32,
    /// Orders.
    pub frequency: u32,
    /// Revenue, net of returns.
    pub monetary: f64,
    /// R, F and M, each from 1 (worst fifth) to 5.
    pub scores: [u32; 3],
    /// The segment that the scores give.
    pub segment: Segment,
}

/// Columns by customer code. Guests, and customers who never bought, have a cohort of [`MISSING`].
#[derive(Default)]
pub(crate) struct Customers {
    pub recency: Vec<u32>,
    pub frequency: Vec<u32>,
    pub monetary: Vec<i64>,
    pub scores: [Vec<u32>; 3],
    pub cohort: Vec<u32>,
    pub first_batch: Vec<u32>,
}

impl Customers {
    pub(super) fn score(batches: &Batches, count: usize, last_day: u32) -> Self {
        let zeros = || vec![0; count];
        let (recency, frequency, cohort, first_batch) = (zeros(), zeros(), zeros(), zeros());
        let mut all = Self {
            recency,
            frequency,
            monetary: vec![0; count],
            scores: Default::default(),
            cohort,
            first_batch,
        };
        let mut orders = Vec::new();
        for batch in 0..batches.len() {
            let (customer, kind) = (batches.customer[batch] as usize, batches.kind[batch]);
            if customer == MISSING as usize || kind == Batches::CHARGE {
                continue;
            }
            all.monetary[customer] += batches.amount[batch];
            if kind == Batches::SALE {
                if all.cohort[customer] == MISSING {
                    all.cohort[customer] = month_number(date_of(batches.day[batch]));
                    all.first_batch[customer] = batch as u32;
                }
                all.recency[customer] = last_day + 1 - batches.day[batch];
                orders.push((batches.order[batch], customer));
            }
        }
        orders.sort_unstable();
        orders.dedup();
        orders.iter().filter(|pair| pair.0 != MISSING).for_each(|pair| all.frequency[pair.1] += 1);
        all.scores = [
            all.fifths(|customer| -i64::from(all.recency[customer])),
            all.fifths(|customer| i64::from(all.frequency[customer])),
            all.fifths(|customer| all.monetary[customer]),
        ];
        all
    }

    /// `1 + floor(5 x customers strictly worse / all customers)`, so that ties share a score.
    fn fifths(&self, merit: impl Fn(usize) -> i64) -> Vec<u32> {
        let mut ranked: Vec<_> = self.scored().map(&merit).collect();
        ranked.sort_unstable();
        let mut scores = vec![0; self.cohort.len()];
        for customer in self.scored() {
            let worse = ranked.partition_point(|&other| other < merit(customer));
            scores[customer] = 1 + (5 * worse / ranked.len()) as u32;
        }
        scores
    }

    /// The codes of customers with a sale.
    pub fn scored(&self) -> impl Iterator<Item = usize> {
        (0..self.cohort.len()).filter(|&customer| self.cohort[customer] != MISSING)
    }

    pub fn segment(&self, customer: usize) -> Option<Segment> {
        let [r, f, m] = &self.scores;
        (self.cohort[customer] != MISSING).then(|| Segment::of(r[customer], f[customer], m[customer]))
    }

    /// Whether a batch belongs to its customer's first order.
    pub fn is_first_order(&self, batches: &Batches, batch: usize) -> bool {
        let (customer, order) = (batches.customer[batch] as usize, batches.order[batch]);
        let first = self.first_batch[customer] as usize;
        self.cohort[customer] != MISSING
            && (batch == first || (order != MISSING && order == batches.order[first]))
    }
}

impl Dataset {
    /// Every customer with a sale, in the order of their ids.
    pub fn rfm(&self) -> Vec<CustomerRfm> {
        let (ids, all) = (&self.columns().customer_ids, &self.columns().customers);
        let row = |customer: usize| {
            Some(CustomerRfm {
                segment: all.segment(customer)?,
                customer: ids.get(customer as u32).to_owned(),
                recency: all.recency[customer],
                frequency: all.frequency[customer],
                monetary: Decimal::from_scaled(all.monetary[customer]).to_f64(),
                scores: all.scores.each_ref().map(|scores| scores[customer]),
            })
        };
        all.scored().filter_map(row).collect()
    }
}
