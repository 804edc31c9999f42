//! The shipped golden sets, through the whole rule path.

use std::path::{Path, PathBuf};

use till_analyst::evals::{GoldenSet, Prompt, Verdict};
use till_analyst::{Analyst, Ask, Home};
use till_retail::import::{Options, import};
use till_retail::{Dataset, sample};

async fn faults(name: &str, dataset: Dataset) -> Result<Vec<String>, Box<dyn std::error::Error>> {
    let analyst = Analyst::new(Home::in_memory(), dataset);
    let cases = GoldenSet::named(analyst.home(), name)?.cases;
    assert!(cases.len() >= 130);
    let mut faults = Vec::new();
    for case in &cases {
        let mut last = None;
        for turn in &case.turns {
            let Prompt::Question(turn) = turn else { return Err("a turn that is no question".into()) };
            last = Some(analyst.ask(Ask::question(turn).session(&case.id)).await);
        }
        let answer = last.ok_or("a case with no turns")?;
        if let (Verdict::Missed | Verdict::Wrong, reason) = case.grade(&answer) {
            faults.push(format!("{}: {reason:?}: {:.200} {:?}", case.id, answer.answer, answer.plan));
        }
    }
    Ok(faults)
}

#[tokio::test]
async fn every_golden_case_of_the_sample_is_right() {
    assert_eq!(faults("sample", sample::dataset()).await.unwrap(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs the real data"]
async fn real_data_golden_cases_are_all_right() {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let shared = std::env::var_os("TILL_SHARED").map_or_else(beside, PathBuf::from);
    let files = ["year_2009_2010.parquet", "year_2010_2011.parquet"];
    let files = files.map(|name| shared.join("data/online-retail-ii").join(name));
    let dataset = import(&files, &Options::default(), &|_| {}).unwrap().dataset;
    assert_eq!(faults("online-retail-ii", dataset).await.unwrap(), [""; 0]);
}
