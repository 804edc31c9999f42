//! Two ways to group customers by recency, frequency and monetary value (RFM).

use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::KMeans;
use ndarray::{Array1, Array2};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256Plus;
use till_lesson::{say, show};
use till_retail::{CustomerRfm, Segment};
use till_shop::Shop;

const CLUSTERS: usize = 4;

/// Scores every customer, and returns whether the library scored them alike.
pub fn segments(shop: &Shop) -> bool {
    say(
        "Each customer gets three scores from 1 to 5, by how many others are strictly worse. Rules over the \
         scores give the segment, so a segment means the same thing every time.",
    );
    let customers = shop.data.rfm();
    // Fewer days since the last order is better, hence the minus.
    let recency = scores(&customers, |customer| -f64::from(customer.recency));
    let frequency = scores(&customers, |customer| f64::from(customer.frequency));
    let monetary = scores(&customers, |customer| customer.monetary);
    let ours: Vec<_> = (0..customers.len()).map(|at| [recency[at], frequency[at], monetary[at]]).collect();

    for &segment in Segment::ALL {
        show(segment.name(), ours.iter().filter(|&&scores| segment_of(scores) == segment).count());
    }
    customers
        .iter()
        .zip(ours)
        .all(|(theirs, ours)| (theirs.scores, theirs.segment) == (ours, segment_of(ours)))
}

fn scores(customers: &[CustomerRfm], measure: impl Fn(&CustomerRfm) -> f64) -> Vec<u32> {
    let mut sorted: Vec<f64> = customers.iter().map(&measure).collect();
    sorted.sort_by(f64::total_cmp);
    let worse = |customer| sorted.partition_point(|&other| other < measure(customer));
    customers.iter().map(|customer| 1 + (5 * worse(customer) / customers.len()) as u32).collect()
}

fn segment_of(scores: [u32; 3]) -> Segment {
    match scores {
        [4..=5, 4..=5, 4..=5] => Segment::Vip,
        [1..=2, 3..=5, _] => Segment::AtRisk,
        [1..=2, 1..=2, 1..=2] => Segment::Churned,
        _ => Segment::Regular,
    }
}

/// Runs k-means, and returns how many customers it placed.
pub fn clusters(shop: &Shop) -> anyhow::Result<usize> {
    say("k-means finds groups with no rules, by distance. Pounds would swamp days and orders, so we take \
         logarithms and then scale each column alike. A fixed seed makes the result repeat.");
    let customers = shop.data.rfm();
    let measures = |c: &CustomerRfm| [f64::from(c.recency), f64::from(c.frequency), c.monetary.max(0.0)];
    let mut points =
        Array2::from_shape_fn((customers.len(), 3), |(row, at)| measures(&customers[row])[at].ln_1p());
    for mut column in points.columns_mut() {
        let (mean, spread) = (column.mean().unwrap_or_default(), column.std(0.0));
        column.mapv_inplace(|value| (value - mean) / spread);
    }

    let k_means =
        KMeans::params_with_rng(CLUSTERS, Xoshiro256Plus::seed_from_u64(7)).n_runs(1).tolerance(1e-2);
    let labels: Array1<usize> = k_means.fit(&DatasetBase::from(points.clone()))?.predict(&points);

    let mut placed = 0;
    for cluster in 0..CLUSTERS {
        let members: Vec<_> = customers.iter().zip(&labels).filter(|(_, label)| **label == cluster).collect();
        let mean = |at: usize| {
            members.iter().map(|(member, _)| measures(member)[at]).sum::<f64>() / members.len() as f64
        };
        let (count, days, orders, spend) = (members.len(), mean(0), mean(1), crate::pounds(mean(2)));
        let summary =
            format!("{count} customers; on average {days:.0} days ago, {orders:.1} orders, {spend}");
        show(&format!("Cluster {}", cluster + 1), summary);
        placed += count;
    }
    Ok(placed)
}
