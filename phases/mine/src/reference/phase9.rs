//! Phase 9: a scorer, golden cases, and the gate that a change must pass.
//!
//! Each task is described in `src/yours/phase9.rs`.

use crate::kit::*;

pub fn grade(expected: &Expected, outcome: &Result<Work, Stop>) -> Grade {
    let answered = outcome.as_ref().ok().filter(|work| !work.rows.is_empty());
    match (expected, answered) {
        (Expected::Refusal, None) => Grade::Right,
        (Expected::Rows(_), None) => Grade::Missed,
        (Expected::Rows(rows), Some(work))
            if work.rows == *rows && rows.iter().all(|row| work.answer.contains(&shop::money(row.pence))) =>
        {
            Grade::Right
        }
        (_, Some(_)) => Grade::Wrong,
    }
}

pub fn golden_cases() -> Vec<Case> {
    vec![
        // 3000 + 4500 + 2000, with neither the copied line nor the postage.
        Case::rows("Revenue in 2010", &[("Total", 9_500)]),
        // 7500 less a return of 1500.
        Case::rows("Revenue in Germany in 2011", &[("Total", 6_000)]),
        Case::rows("Top 2 products by revenue", &[("Teapot", 9_000), ("Mug", 6_300)]),
        Case::refusal("What was our profit in 2010?"),
    ]
}

pub fn may_ship(before: &[Grade], after: &[Grade], tolerance: usize) -> Result<(), String> {
    if before.len() != after.len() {
        return Err("the two runs do not have the same cases".to_owned());
    }
    let is_newly_wrong = |(old, new): (&Grade, &Grade)| *new == Grade::Wrong && *old != Grade::Wrong;
    if let Some(at) = before.iter().zip(after).position(is_newly_wrong) {
        return Err(format!("case {} is newly wrong", at + 1));
    }
    let right = |grades: &[Grade]| grades.iter().filter(|grade| **grade == Grade::Right).count();
    match right(before).saturating_sub(right(after)) {
        lost if lost > tolerance => Err(format!("{lost} fewer cases are right")),
        _ => Ok(()),
    }
}
