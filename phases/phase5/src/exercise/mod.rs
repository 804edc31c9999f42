//! The checker of the exercise. Your work goes in `starter.rs`.

mod solution;
mod starter;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let recall_at = if checker.is_solution() { solution::recall_at } else { starter::recall_at };
    let searches: [(&str, &[&str]); 4] = [
        ("vip", &["vip", "segment"]),
        ("churned", &["churn_rate", "recency", "churned"]),
        ("returns", &["revenue", "returns"]),
        ("cohort", &[]),
    ];
    checker.equal("at 1, only first places count", recall_at(1, &searches), Some(0.25));
    checker.equal("at 2, second places count too", recall_at(2, &searches), Some(0.5));
    checker.equal("a search that found nothing is a miss", recall_at(3, &searches), Some(0.75));
    checker.equal("with no searches there is no score", recall_at(3, &[]), None);
}
