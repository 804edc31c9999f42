//! The checker of the warm-up. Your work goes in `starter.rs`.

mod solution;
mod starter;
mod wrong;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let recall_at = checker.pick([starter::recall_at, solution::recall_at, wrong::recall_at]);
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
    checker.equal("a larger k finds nothing more here", recall_at(10, &searches), Some(0.75));
    checker.equal("every search may miss", recall_at(1, &searches[1..]), Some(0.0));
    checker.equal("an entry found twice counts once", recall_at(2, &[("vip", &["vip", "vip"])]), Some(1.0));
}
