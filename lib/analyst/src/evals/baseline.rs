//! Comparing an eval with an earlier one.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::error::parse_versioned;
use super::store::write_atomically;
use super::{DataStamp, EvalError, EvalReport, Verdict};

/// The verdicts of an earlier eval. A whole report reads as one too.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Baseline {
    format: u32,
    data: DataStamp,
    cases: Vec<Attempt>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Attempt {
    id: String,
    verdict: Verdict,
}

/// A case whose worst verdict differs between two evals.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CaseChange {
    pub id: String,
    /// `None` if the earlier eval did not ask it.
    pub before: Option<Verdict>,
    pub after: Verdict,
}

/// A reason to fail an eval.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Regression {
    /// The rate of right answers, over the cases that both evals have, fell by more than the tolerance.
    Drop { before: f64, after: f64 },
    /// A case is wrong that was not.
    NewlyWrong { id: String },
}

impl fmt::Display for Regression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drop { before, after } => {
                write!(f, "right answers fell from {:.1}% to {:.1}%", before * 100.0, after * 100.0)
            }
            Self::NewlyWrong { id } => write!(f, "{id} is newly wrong"),
        }
    }
}

impl From<&EvalReport> for Baseline {
    fn from(report: &EvalReport) -> Self {
        let cases = report.cases.iter().map(|case| Attempt { id: case.id.clone(), verdict: case.verdict });
        Self { format: report.summary.format, data: report.summary.data.clone(), cases: cases.collect() }
    }
}

impl Baseline {
    /// Reads a baseline or a report.
    pub fn load(path: &Path) -> Result<Self, EvalError> {
        parse_versioned(&fs::read_to_string(path).map_err(EvalError::io(path))?, path.display().to_string())
    }

    /// Writes it with one case on each line and nothing that varies between runs, to keep in version control.
    pub fn save(&self, path: &Path) -> Result<(), EvalError> {
        let cases: Vec<_> = self.cases.iter().map(|case| json!(case).to_string()).collect();
        let (format, data, cases) = (self.format, json!(self.data), cases.join(",\n"));
        write_atomically(path, &format!("{{\"format\":{format},\"data\":{data},\"cases\":[\n{cases}\n]}}\n"))
    }

    /// Refuses other data, or cases of which it has none. Call it before a costly eval.
    pub fn check(&self, eval: &super::Eval) -> Result<(), EvalError> {
        let (data, ids) = eval.subject();
        self.check_subject(&data, ids)
    }

    fn check_subject<'a>(
        &self,
        data: &DataStamp,
        mut ids: impl Iterator<Item = &'a str>,
    ) -> Result<(), EvalError> {
        if !self.data.is_same_data(data) {
            return Err(EvalError::OtherBaseline(format!("it was made on {}, not on {data}", self.data)));
        }
        let known = self.verdicts();
        let shares_a_case = ids.any(|id| known.contains_key(id));
        shares_a_case
            .then_some(())
            .ok_or_else(|| EvalError::OtherBaseline("it has none of these cases".into()))
    }

    /// The cases of a later eval that went differently, by id.
    pub fn changes(&self, report: &EvalReport) -> Vec<CaseChange> {
        let (before, later) = (self.verdicts(), Self::from(report));
        let worst = |verdicts: &Vec<Verdict>| verdicts.iter().copied().max();
        let changes = later.verdicts().into_iter().filter_map(|(id, after)| {
            Some(CaseChange {
                id: id.to_owned(),
                before: before.get(id).and_then(worst),
                after: worst(&after)?,
            })
        });
        changes.filter(|change| change.before != Some(change.after)).collect()
    }

    /// What got worse. `tolerance` is the drop in the rate of right answers that still passes.
    pub fn regressions(&self, report: &EvalReport, tolerance: f64) -> Result<Vec<Regression>, EvalError> {
        self.check_subject(&report.summary.data, report.cases.iter().map(|case| case.id.as_str()))?;
        let later = Self::from(report);
        let (before, after) = (self.right_rate_beside(&later), later.right_rate_beside(self));
        // Without the margin, rounding would fail a drop of exactly the tolerance.
        let drop = (before - after > tolerance + 1e-9).then_some(Regression::Drop { before, after });
        let wrong = self.changes(report).into_iter().filter(|change| change.after == Verdict::Wrong);
        Ok(drop.into_iter().chain(wrong.map(|change| Regression::NewlyWrong { id: change.id })).collect())
    }

    /// Over the cases that the other has too.
    fn right_rate_beside(&self, other: &Self) -> f64 {
        let others = other.verdicts();
        let shared: Vec<_> = self.cases.iter().filter(|case| others.contains_key(case.id.as_str())).collect();
        shared.iter().filter(|case| case.verdict == Verdict::Right).count() as f64 / shared.len() as f64
    }

    fn verdicts(&self) -> BTreeMap<&str, Vec<Verdict>> {
        let mut verdicts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        self.cases.iter().for_each(|case| verdicts.entry(case.id.as_str()).or_default().push(case.verdict));
        verdicts
    }
}
