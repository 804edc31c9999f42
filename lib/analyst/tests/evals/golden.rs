use serde_json::json;
use till_analyst::evals::{EvalError, Expect, GoldenSet, save_case};
use till_analyst::{Ask, Home};
use till_retail::{Query, sample};

use crate::{analyst, set};

#[test]
fn a_plain_copy_of_a_shipped_set_is_known_by_its_rows() {
    let plain = |name| {
        let mut golden = GoldenSet::named(&Home::in_memory(), name).unwrap();
        golden.cases.truncate(3);
        golden.cases.iter_mut().for_each(|case| case.data = None);
        golden.check(&sample::dataset())
    };
    plain("sample").unwrap();
    assert!(plain("online-retail-ii").unwrap_err().to_string().contains("1,044,848 lines"));
}

#[test]
fn any_other_plain_set_is_known_by_its_keys() {
    let check = |key| {
        let case = json!({"id": "a", "kind": "ranking", "turns": ["Best?"], "expect": "answer", "ordered": true, "rows": [[key, 1]]});
        set(&[case]).unwrap().check(&sample::dataset())
    };
    check("france").unwrap();
    assert!(check("SKU-9").unwrap_err().to_string().contains("such as SKU-9"));
}

#[test]
fn a_faulty_file_is_refused_with_its_line() {
    let good = json!({"id": "a", "turns": ["Hello"], "expect": "decline"});
    for (bad, words) in [
        (good.clone(), "line 2: an earlier case has the same id"),
        (json!({"id": "b", "turns": [], "expect": "answer"}), "no turns"),
        (json!({"id": "b", "turns": ["Hi"], "expect": "answer", "row": [[1]]}), "unknown field `row`"),
        (json!({"id": "b", "turns": ["Hi"], "expect": "answer", "sql": "SELECT 1"}), "oracle.py"),
        (json!({"format": 2, "question": "Hi"}), "format 2"),
    ] {
        let message = set(&[good.clone(), bad]).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(set(&[]).is_err());
}

#[tokio::test]
async fn runs_are_saved_into_a_set_of_the_home() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    let query = Query::from_json(r#"{"metrics":["units"],"by":["product"],"top":2}"#).unwrap();
    let answer = analyst(home.clone()).ask(Ask::query(query)).await;
    let saved = save_case(&home, &answer.run_id, None, None).unwrap();
    assert_eq!(saved.case.grade(&answer).1, None);

    let refused = analyst(home.clone()).ask("What is the weather like?").await;
    save_case(&home, &refused.run_id, Some(Expect::Answer), None).unwrap();
    let cases = GoldenSet::named(&home, &saved.set).unwrap().cases;
    assert_eq!((&cases[0], cases[1].expect, &cases[1].rows), (&saved.case, Expect::Answer, &None));

    assert!(matches!(save_case(&home, "no-such-run", None, None), Err(EvalError::Unsavable { .. })));
    assert!(matches!(
        GoldenSet::named(&home, &format!("../golden/{}", saved.set)),
        Err(EvalError::Unknown { .. })
    ));
}
