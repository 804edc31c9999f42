//! The BG/NBD model of repeat purchases (Fader, Hardie and Lee, 2005).
//!
//! An active customer buys at a steady rate, and after each repeat purchase has some chance of leaving for
//! good. Across customers, rates follow a gamma distribution and the chances a beta distribution.

use statrs::distribution::{Discrete, NegativeBinomial};
use statrs::function::gamma::{digamma, ln_gamma};

use super::likelihood::maximise;
use crate::statistics::mean;

/// One customer's history, with times in weeks from their first purchase.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Habit {
    /// Purchases after the first.
    pub repeats: usize,
    /// The time of the last purchase.
    pub last: f64,
    /// The time at which the history ends.
    pub age: f64,
}

/// The parameters, under the paper's names.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Buying {
    pub r: f64,
    pub alpha: f64,
    pub a: f64,
    pub b: f64,
}

impl Buying {
    pub fn fit(habits: &[Habit]) -> Option<Self> {
        let mut habits = habits.to_vec();
        habits.sort_unstable_by(|x, y| {
            x.repeats.cmp(&y.repeats).then(x.age.total_cmp(&y.age)).then(x.last.total_cmp(&y.last))
        });
        let patterns: Vec<_> =
            habits.chunk_by(|x, y| x == y).map(|same| (same[0], same.len() as f64)).collect();
        let usual_gap =
            mean(habits.iter().map(|it| it.age))? / mean(habits.iter().map(|it| it.repeats as f64))?;
        let [r, alpha, a, b] = maximise([1.0, usual_gap, 1.0, 3.0], |[r, alpha, a, b]| {
            let (value, slopes) = Self { r, alpha, a, b }.log_likelihood(&patterns);
            (value / habits.len() as f64, slopes.map(|slope| slope / habits.len() as f64))
        })?;
        Some(Self { r, alpha, a, b })
    }

    /// With its gradient. The patterns are in the order of their repeats, which the costly terms depend on alone.
    fn log_likelihood(self, patterns: &[(Habit, f64)]) -> (f64, [f64; 4]) {
        let Self { r, alpha, a, b } = self;
        let (mut value, [mut dr, mut dalpha, mut da, mut db]) = (0.0, [0.0; 4]);
        for group in patterns.chunk_by(|x, y| x.0.repeats == y.0.repeats) {
            let (x, count) = (group[0].0.repeats as f64, group.iter().map(|it| it.1).sum::<f64>());
            let rise = |from: f64| ln_gamma(from + x) - ln_gamma(from);
            let slope = |from: f64| digamma(from + x) - digamma(from);
            value += count * (rise(r) + r * alpha.ln() + rise(b) - rise(a + b));
            dr += count * (slope(r) + alpha.ln());
            dalpha += count * r / alpha;
            da -= count * slope(a + b);
            db += count * (slope(b) - slope(a + b));

            let prior_odds = if x > 0.0 { (a / (b + x - 1.0)).ln() } else { f64::NEG_INFINITY };
            for &(Habit { last, age, .. }, count) in group {
                let (ln_age, ln_last) = ((alpha + age).ln(), (alpha + last).ln());
                // The logarithm of the odds that the customer has left, and the chance of it.
                let odds = prior_odds + (r + x) * (ln_age - ln_last);
                let lesser = (-odds.abs()).exp();
                let gone = if odds > 0.0 { 1.0 } else { lesser } / (1.0 + lesser);
                value += count * (odds.max(0.0) + lesser.ln_1p() - (r + x) * ln_age);
                dr -= count * ((1.0 - gone) * ln_age + gone * ln_last);
                dalpha -= count * (r + x) * ((1.0 - gone) / (alpha + age) + gone / (alpha + last));
                if x > 0.0 {
                    da += count * gone / a;
                    db -= count * gone / (b + x - 1.0);
                }
            }
        }
        (value, [dr, dalpha, da, db])
    }

    /// The chance that the customer has not left. Nobody leaves before a repeat purchase.
    pub fn active(self, Habit { repeats, last, age }: Habit) -> f64 {
        let (Self { r, alpha, a, b }, x) = (self, repeats as f64);
        if repeats == 0 {
            return 1.0;
        }
        1.0 / (1.0 + a / (b + x - 1.0) * ((alpha + age) / (alpha + last)).powf(r + x))
    }

    /// The expected purchases in the next `weeks`.
    ///
    /// A customer who never left would make a negative binomial number of them, and makes each only if still
    /// there after the one before. Summing over that number avoids the paper's hypergeometric function, which
    /// overflows for frequent buyers.
    pub fn expected(self, habit: Habit, weeks: f64) -> f64 {
        let (Self { r, alpha, a, b }, x) = (self, habit.repeats as f64);
        let (shape, past) = (r + x, (alpha + habit.age) / (alpha + habit.age + weeks));
        let Ok(visits) = NegativeBinomial::new(shape, past) else { return 0.0 };
        let (centre, spread) = (shape * (1.0 - past) / past, (shape * (1.0 - past)).sqrt() / past);
        // Below this the chances are too small to matter, or even to hold in a float.
        let first = (centre - 8.0 * spread).max(0.0) as u64;
        let (mut chance, mut staying, mut made, mut sum) = (visits.ln_pmf(first).exp(), 1.0, 0.0, 0.0);
        for count in 0..MOST_TERMS {
            let n = count as f64;
            if count >= first {
                sum += chance * made;
                chance *= (shape + n) / (n + 1.0) * (1.0 - past);
                if n > centre && chance * n < 1e-9 {
                    break;
                }
            }
            made += staying;
            staying *= (b + x + n) / (a + b + x + n);
        }
        self.active(habit) * sum
    }
}

const MOST_TERMS: u64 = 100_000;
