//! Golden sets, verdicts, eval runs and baselines.

mod golden;
mod grading;
mod running;
mod shipped;

use serde_json::Value;
use till_analyst::evals::{EvalError, GoldenSet};
use till_analyst::{Analyst, Home};

fn set(cases: &[Value]) -> Result<GoldenSet, EvalError> {
    GoldenSet::parse("test", &cases.iter().map(|case| format!("{case}\n")).collect::<String>())
}

fn analyst(home: Home) -> Analyst {
    Analyst::new(home, till_retail::sample::dataset())
}
