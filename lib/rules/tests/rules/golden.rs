//! The reader and the grounding check on Online Retail II.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;
use till_retail::import::{Options, import};
use till_retail::{Dataset, Query, Table};
use till_rules::RuleReader;

use crate::converse;

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

static REAL: LazyLock<Dataset> = LazyLock::new(|| {
    let shared = std::env::var_os("TILL_SHARED").map_or_else(|| checkout().join("../shared"), PathBuf::from);
    let files = ["year_2009_2010.parquet", "year_2010_2011.parquet"];
    let files = files.map(|name| shared.join("data/online-retail-ii").join(name));
    import(&files, &Options::default(), &|_| {}).expect("the real data").dataset
});

fn json_lines(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(checkout().join("golden").join(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn turns(case: &Value) -> Vec<&str> {
    case["turns"].as_array().unwrap().iter().filter_map(Value::as_str).collect()
}

#[test]
#[ignore = "needs the real data"]
fn real_data_reference_queries_pass_the_grounding_check() {
    let (cases, references) = (json_lines("online-retail-ii.jsonl"), json_lines("reference-queries.jsonl"));
    let mut faults = Vec::new();
    for reference in &references {
        let mut questions = turns(cases.iter().find(|case| case["id"] == reference["id"]).unwrap());
        let question = questions.pop().unwrap();
        let queries: Vec<Query> = serde_json::from_value(reference["queries"].clone()).unwrap();
        let earlier: Vec<Table> =
            queries[..queries.len() - 1].iter().map(|query| REAL.query(query).unwrap()).collect();
        let turns = converse(&REAL, &questions);
        let grounding =
            RuleReader::new(&REAL).with_turns(&turns).check(question, &queries, &Vec::from_iter(&earlier));
        faults.extend(grounding.rejections.iter().map(|reason| format!("{}: {reason}", reference["id"])));
    }
    assert!(references.len() == 114 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the real data"]
fn real_data_names_are_not_taken_for_ordinary_words() {
    assert_eq!(crate::cases::count_faults(&REAL, include_str!("real_names.txt")), 0);
}
