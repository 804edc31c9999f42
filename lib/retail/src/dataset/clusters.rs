//! Seeded k-means over customers' recency, frequency and monetary value.

use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::KMeans;
use ndarray::{Array1, Array2, Axis};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256Plus;
use serde::{Deserialize, Serialize};

use super::{CustomerRfm, Dataset, MISSING};
use crate::{Dimension, QueryError};

const SEED: u64 = 42;
const MOST_CLUSTERS: usize = 12;
/// The centres are fitted on an even sample of this many customers at most, and then applied to all.
const FITTED_CUSTOMERS: usize = 2000;

/// Customers grouped by how alike their RFM figures are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clusters {
    /// From the highest mean spend to the lowest.
    pub clusters: Vec<Cluster>,
    /// Every customer, for a scatter.
    pub points: Vec<ClusterPoint>,
}

impl Clusters {
    /// How many clusters the `cluster` dimension has.
    pub const DEFAULT_COUNT: usize = 4;
}

/// One cluster's size and its customers' means.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cluster {
    /// `Cluster 1`
    pub name: String,
    pub customers: usize,
    pub recency: f64,
    pub frequency: f64,
    pub monetary: f64,
}

/// One customer in a scatter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClusterPoint {
    /// The position in [`Clusters::clusters`].
    pub cluster: usize,
    /// The customer's figures.
    pub rfm: CustomerRfm,
}

impl Dataset {
    /// Groups the customers into `count` clusters, or fewer if they are too few or too alike.
    /// The same data always gives the same clusters.
    pub fn clusters(&self, count: usize) -> Result<Clusters, QueryError> {
        self.require(Dimension::Cluster.needs(), "clustering")?;
        if !(1..=MOST_CLUSTERS).contains(&count) {
            return Err(QueryError::Invalid(format!(
                "choose from 1 to {MOST_CLUSTERS} clusters, not {count}"
            )));
        }
        let customers = self.rfm();
        let labels = k_means(&customers, count)?;
        let mut found: Vec<_> =
            (0..count).map(|label| (label, profile(&customers, &labels, label))).collect();
        found.retain(|(_, cluster)| cluster.customers > 0);
        found.sort_by(|a, b| b.1.monetary.total_cmp(&a.1.monetary));
        let rank = |label| found.iter().position(|cluster| cluster.0 == label).unwrap_or_default();
        let points =
            customers.into_iter().zip(labels).map(|(rfm, label)| ClusterPoint { cluster: rank(label), rfm });
        let points = points.collect();
        let named = found
            .into_iter()
            .zip(1..)
            .map(|((_, cluster), rank)| Cluster { name: cluster_name(rank), ..cluster });
        Ok(Clusters { clusters: named.collect(), points })
    }

    /// By customer code: the number of the customer's default cluster.
    pub(crate) fn customer_clusters(&self) -> Result<&[u32], QueryError> {
        if let Some(numbers) = self.0.customer_clusters.get() {
            return Ok(numbers);
        }
        let mut numbers = vec![MISSING; self.columns().customer_ids.len()];
        for (customer, point) in
            self.columns().customers.scored().zip(self.clusters(Clusters::DEFAULT_COUNT)?.points)
        {
            numbers[customer] = point.cluster as u32 + 1;
        }
        Ok(self.0.customer_clusters.get_or_init(|| numbers))
    }
}

pub(super) fn cluster_name(number: u32) -> String {
    format!("Cluster {number}")
}

fn k_means(customers: &[CustomerRfm], count: usize) -> Result<Vec<usize>, QueryError> {
    let points = standard_scores(customers);
    let fitted: Vec<_> =
        (0..customers.len()).step_by(customers.len().div_ceil(FITTED_CUSTOMERS).max(1)).collect();
    let fitted = points.select(Axis(0), &fitted);
    let distinct: std::collections::HashSet<_> =
        fitted.rows().into_iter().map(|row| [row[0], row[1], row[2]].map(f64::to_bits)).collect();
    let count = count.min(distinct.len());
    if count < 2 {
        return Ok(vec![0; customers.len()]);
    }
    let model = KMeans::params_with_rng(count, Xoshiro256Plus::seed_from_u64(SEED))
        .n_runs(3)
        .tolerance(1e-2)
        .fit(&DatasetBase::from(fitted))
        .map_err(|error| QueryError::Engine(format!("clustering: {error}")))?;
    let labels: Array1<usize> = model.predict(&points);
    Ok(labels.to_vec())
}

/// Logarithms first, or a few wholesalers would get clusters to themselves.
fn standard_scores(customers: &[CustomerRfm]) -> Array2<f64> {
    let mut points = Array2::from_shape_fn((customers.len(), 3), |(row, column)| {
        let CustomerRfm { recency, frequency, monetary, .. } = customers[row];
        [f64::from(recency), f64::from(frequency), monetary.max(0.0)][column].ln_1p()
    });
    for mut column in points.columns_mut() {
        let Some(mean) = column.mean() else { continue };
        let spread = column.std(0.0).max(1e-9);
        column.mapv_inplace(|value| (value - mean) / spread);
    }
    points
}

fn profile(customers: &[CustomerRfm], labels: &[usize], label: usize) -> Cluster {
    let members: Vec<_> =
        customers.iter().zip(labels).filter(|pair| *pair.1 == label).map(|pair| pair.0).collect();
    let mean = |figure: fn(&CustomerRfm) -> f64| {
        members.iter().map(|rfm| figure(rfm)).sum::<f64>() / members.len() as f64
    };
    Cluster {
        name: String::new(),
        customers: members.len(),
        recency: mean(|rfm| rfm.recency.into()),
        frequency: mean(|rfm| rfm.frequency.into()),
        monetary: mean(|rfm| rfm.monetary),
    }
}
