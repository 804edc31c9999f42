//! The Gamma-Gamma model of what a purchase is worth (Fader, Hardie and Lee, 2005).
//!
//! It draws each customer's own mean towards the shop's, the more the fewer purchases they have made.

use statrs::function::gamma::{digamma, ln_gamma};

use super::likelihood::maximise;
use crate::statistics::median;

/// The parameters, under the paper's names.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spending {
    pub p: f64,
    pub q: f64,
    pub gamma: f64,
}

impl Spending {
    /// Takes each customer's number of repeat purchases and their mean value. `None` if the search does not
    /// converge, as when every purchase costs the same, or if the fitted mean is infinite.
    pub fn fit(customers: &[(usize, f64)]) -> Option<Self> {
        let mut customers: Vec<_> =
            customers.iter().map(|&(x, m)| (x as f64, m, (x as f64 * m).ln())).collect();
        customers.sort_by(|one, other| one.0.total_cmp(&other.0));
        let count = customers.len() as f64;
        let [p, q, gamma] =
            maximise([2.0, 3.0, median(customers.iter().map(|it| it.1))?], |[p, q, gamma]| {
                let (mut value, [mut dp, mut dq, mut dgamma]) = (0.0, [0.0; 3]);
                for group in customers.chunk_by(|one, other| one.0 == other.0) {
                    let (x, size) = (group[0].0, group.len() as f64);
                    value += size * (ln_gamma(p * x + q) - ln_gamma(p * x) - ln_gamma(q) + q * gamma.ln());
                    dp += size * x * (digamma(p * x + q) - digamma(p * x));
                    dq += size * (digamma(p * x + q) - digamma(q) + gamma.ln());
                    dgamma += size * q / gamma;
                    for &(_, m, ln_spent) in group {
                        let ln_both = (x * m + gamma).ln();
                        value += p * x * ln_spent - (p * x + q) * ln_both;
                        dp += x * (ln_spent - ln_both);
                        dq -= ln_both;
                        dgamma -= (p * x + q) / (x * m + gamma);
                    }
                }
                (value / count, [dp, dq, dgamma].map(|slope| slope / count))
            })?;
        // Near 1 the shop's mean, which divides by q - 1, is far above anything that was seen.
        (q > 1.2).then_some(Self { p, q, gamma })
    }

    /// The expected value of a customer's next purchase.
    pub fn expected(self, repeats: usize, mean_value: f64) -> f64 {
        let (Self { p, q, gamma }, x) = (self, repeats as f64);
        p * (gamma + x * mean_value) / (p * x + q - 1.0)
    }
}
