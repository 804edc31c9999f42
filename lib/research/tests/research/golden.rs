//! The gate: the script's scores on the golden set may not fall more than 5% below the baseline.

use till_research::golden::Evaluation;
use till_research::{Mode, demo};

#[tokio::test]
async fn the_golden_set_holds_its_baseline() {
    let baseline = Evaluation::parse(include_str!("../../golden/baseline.json")).unwrap();
    let mut now =
        Evaluation::run(&demo::research().unwrap(), Mode::Supervised, |run| run, |_| {}).await.unwrap();
    assert_eq!(now.cases.len(), 25);
    assert_eq!(now.regressions(&baseline, 0.05), Vec::<String>::new());

    for (factor, regressions) in [(0.96, 0), (0.94, 1)] {
        now.scores.citation_support = baseline.scores.citation_support * factor;
        assert_eq!(now.regressions(&baseline, 0.05).len(), regressions);
    }
}

#[test]
fn a_baseline_from_a_later_version_is_refused() {
    assert!(Evaluation::parse(r#"{"v": 2}"#).unwrap_err().to_string().contains("later version"));
}
