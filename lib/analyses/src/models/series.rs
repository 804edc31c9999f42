//! Forecasts of one series: a few simple methods, a rolling backtest that chooses among them, and intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::calendar::Grain;
use crate::statistics::mean;

/// Fewer errors than this say too little about a method's spread.
const FEW_ERRORS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    LastYear,
    LastYearScaled,
    Latest,
    RecentMean,
    LongMean,
    Trend,
}

/// A series of whole days, weeks or months, oldest first.
pub(crate) struct Series<'a> {
    values: &'a [f64],
    grain: Grain,
    /// Steps in a year, in a quarter, and between two that are alike: a day is compared with its own weekday.
    year: usize,
    quarter: usize,
    cycle: usize,
    /// How many of the latest steps the backtest predicts.
    tested: usize,
}

/// One forecast of the backtest.
#[derive(Clone, Copy)]
struct Trial {
    at: usize,
    lead: usize,
    predicted: f64,
    actual: f64,
}

/// How a method did in the backtest. An error is the total absolute error over the total that happened.
pub(crate) struct Score {
    pub method: Method,
    pub steps: usize,
    pub error: f64,
    /// The error of the method to beat, on the same forecasts.
    pub baseline_error: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub value: f64,
    /// Half the width of the 80% interval.
    pub margin: f64,
}

impl<'a> Series<'a> {
    pub fn new(values: &'a [f64], grain: Grain) -> Self {
        let (year, quarter, cycle, tested) = match grain {
            Grain::Day => (364, 91, 7, 56),
            Grain::Week => (52, 13, 1, 26),
            _ => (12, 3, 1, 12),
        };
        Self { values, grain, year, quarter, cycle, tested }
    }

    /// The fewest steps of history that allow a backtest.
    pub fn shortest(grain: Grain) -> usize {
        match grain {
            Grain::Day => 21,
            Grain::Week => 8,
            _ => 6,
        }
    }

    pub fn describe(&self, method: Method) -> String {
        let step = self.grain.dimension().label();
        let alike =
            if self.grain == Grain::Day { "days on the same weekday".into() } else { format!("{step}s") };
        let last_year =
            format!("the same {} last year", if self.grain == Grain::Day { "weekday" } else { &step });
        match method {
            Method::LastYear => last_year,
            Method::LastYearScaled => format!("{last_year}, scaled by the last quarter's growth"),
            Method::Latest if self.grain == Grain::Day => "the same weekday in the latest week".into(),
            Method::Latest => format!("the latest {step}"),
            Method::RecentMean => format!("the mean of the latest three {alike}"),
            Method::LongMean => format!("the mean of up to twelve of the latest {alike}"),
            Method::Trend => format!("a straight line through up to twelve of the latest {alike}"),
        }
    }

    /// The value `lead` steps after the first `known`.
    fn predict(&self, method: Method, known: usize, lead: usize) -> Option<f64> {
        let history = &self.values[..known];
        // The known steps that lie a whole number of `gap`s before the one to predict, the latest first.
        let alike = |gap: usize| {
            let latest = (known + lead - 1).checked_sub(lead.div_ceil(gap) * gap);
            latest.into_iter().flat_map(move |latest| history[..=latest].iter().rev().step_by(gap).copied())
        };
        match method {
            Method::LastYear => alike(self.year).next(),
            Method::LastYearScaled => {
                let quarter =
                    |end: usize| Some(history[end.checked_sub(self.quarter)?..end].iter().sum::<f64>());
                let (now, then) = (quarter(known)?, quarter(known.checked_sub(self.year)?)?);
                alike(self.year).next().filter(|_| now >= 0.0 && then > 0.0).map(|value| value * now / then)
            }
            Method::Latest => alike(self.cycle).next(),
            Method::RecentMean => mean(alike(self.cycle).take(3)),
            Method::LongMean => mean(alike(self.cycle).take(12)),
            Method::Trend => {
                let points: Vec<_> = alike(self.cycle).take(12).collect();
                let (level, middle) = (mean(points.iter().copied())?, (points.len() - 1) as f64 / 2.0);
                let ages = || (0..points.len()).map(|age| middle - age as f64);
                let slope =
                    ages().zip(&points).map(|(x, y)| x * y).sum::<f64>() / ages().map(|x| x * x).sum::<f64>();
                let value = level + slope * (middle + lead.div_ceil(self.cycle) as f64);
                (points.len() >= 3).then(|| value.max(self.floor()))
            }
        }
    }

    /// A series that has never been below zero is not predicted to be.
    pub fn floor(&self) -> f64 {
        if self.values.iter().all(|&value| value >= 0.0) { 0.0 } else { f64::NEG_INFINITY }
    }

    /// The method's forecasts of the latest steps, each from only what was known `lead` steps before.
    fn trials(&self, method: Method, lead: usize) -> Vec<Trial> {
        let trial = |at: usize| {
            let predicted = self.predict(method, (at + 1).checked_sub(lead)?, lead)?;
            Some(Trial { at, lead, predicted, actual: self.values[at] })
        };
        (self.values.len().saturating_sub(self.tested)..self.values.len()).filter_map(trial).collect()
    }

    /// Every method that can be tested at these leads: the one to beat first, and with it the choice.
    ///
    /// The one to beat is last year's figure or, without a year of history, the recent mean. The best of
    /// several methods on a few trials is often only the luckiest, so another must win by a margin, which
    /// narrows as the trials grow in number.
    pub fn backtest(&self, leads: &[usize]) -> Option<(Vec<Score>, Method)> {
        use Method::*;
        let longest = self.values.len().saturating_sub(FEW_ERRORS * self.cycle).max(1);
        let mut leads: Vec<_> = leads.iter().map(|&lead| lead.min(longest).min(self.year)).collect();
        leads.dedup();
        let trials = |method| leads.iter().flat_map(|&lead| self.trials(method, lead)).collect::<Vec<_>>();
        let baseline = if trials(LastYear).is_empty() { RecentMean } else { LastYear };
        let others =
            [LastYearScaled, Latest, RecentMean, LongMean, Trend].into_iter().filter(|&it| it != baseline);
        let score = |method| {
            let (mut steps, [mut own, mut base, mut happened]) =
                (std::collections::BTreeSet::new(), [0.0; 3]);
            for Trial { at, lead, predicted, actual } in trials(method) {
                if let Some(baseline) = self.predict(baseline, at + 1 - lead, lead) {
                    steps.insert(at);
                    own += (predicted - actual).abs();
                    base += (baseline - actual).abs();
                    happened += actual.abs();
                }
            }
            let (error, baseline_error) = (own / happened, base / happened);
            (happened > 0.0).then_some(Score { method, steps: steps.len(), error, baseline_error })
        };
        let scores: Vec<_> = [score(baseline)?].into_iter().chain(others.filter_map(score)).collect();
        let gain = |score: &Score| {
            1.0 - score.error / score.baseline_error - 1.0 / (score.steps as f64 + 3.0).sqrt()
        };
        let can_predict = |score: &&Score| self.predict(score.method, self.values.len(), 1).is_some();
        // A trial or two can show only that the one to beat is far off.
        let is_tested = |score: &&Score| score.steps >= FEW_ERRORS || score.baseline_error > 0.25;
        let winners = scores.iter().filter(can_predict).filter(is_tested).filter(|score| gain(score) > 0.0);
        let chosen =
            winners.max_by(|a, b| gain(a).total_cmp(&gain(b))).map_or(baseline, |score| score.method);
        Some((scores, chosen))
    }

    /// The trials at this lead or, where the history is too short for enough of them, at the nearest that has.
    fn trials_near(&self, method: Method, lead: usize) -> Vec<Trial> {
        let mut by_lead = (1..=lead).rev().map(|lead| self.trials(method, lead));
        by_lead.find(|trials| trials.len() >= FEW_ERRORS).unwrap_or_else(|| self.trials(method, 1))
    }

    /// The forecast `lead` steps ahead. Its interval comes from the backtest's errors at that lead.
    pub fn estimate(&self, method: Method, lead: usize) -> Option<Estimate> {
        let value = self.predict(method, self.values.len(), lead)?;
        let mut trials = self.trials_near(method, lead);
        if trials.len() < FEW_ERRORS {
            trials.extend(self.trials_near(Method::RecentMean, lead));
        }
        let spread = mean(trials.iter().map(|trial| (trial.predicted - trial.actual).powi(2)))?.sqrt();
        // A total of many orders has a variance in proportion to its size, so a busy step gets a wider interval.
        let level = mean(trials.iter().map(|trial| trial.predicted.abs().max(trial.actual.abs())))?;
        let size = if level > 0.0 { (value.abs() / level).max(0.25).sqrt() } else { 1.0 };
        let student = StudentsT::new(0.0, 1.0, trials.len() as f64).ok()?;
        let is_closed = self.grain == Grain::Day
            && value == 0.0
            && self.predict(Method::LongMean, self.values.len(), lead) == Some(0.0);
        Some(Estimate {
            value,
            margin: if is_closed { 0.0 } else { student.inverse_cdf(0.9) * spread * size },
        })
    }

    /// The total of several steps. Their errors partly move together, as neighbours' did in the backtest.
    pub fn sum(&self, method: Method, steps: &[Estimate]) -> Estimate {
        let errors: Vec<_> =
            self.trials(method, 1).iter().map(|trial| trial.predicted - trial.actual).collect();
        let together = errors.windows(2).map(|two| two[0] * two[1]).sum::<f64>()
            / errors.iter().map(|e| e * e).sum::<f64>();
        // All the steps rest on one estimate of the level, so some of the error is always shared.
        let together = together.max(0.25);
        let margins = || steps.iter().map(|step| step.margin);
        let variance = (1.0 - together) * margins().map(|m| m * m).sum::<f64>()
            + together * margins().sum::<f64>().powi(2);
        Estimate { value: steps.iter().map(|step| step.value).sum(), margin: variance.sqrt() }
    }
}
