//! `till memory`, end to end.

use std::process::Stdio;

use serde_json::json;

use crate::mcp::shop;
use crate::support::{Home, stderr, stdout};

#[test]
fn a_default_changes_later_answers_until_it_is_forgotten() {
    let home = shop();
    let ask = || home.json(&["ask", "What was the total revenue?"]);
    let added = home.json(&["memory", "add", "Leave out France unless I ask"]);
    assert_eq!((&added["id"], &added["kind"]), (&json!("m1"), &json!("preference")));
    let answer = ask();
    assert_eq!(answer["tables"][0]["rows"], json!([[14.0]]));
    assert!(answer["notes"].to_string().contains("France"), "{answer}");

    assert!(stdout(&home.run(&["memory", "forget", "m1"])).starts_with("Forgot m1"));
    assert_eq!(ask()["tables"][0]["rows"], json!([[41.0]]));
    assert_eq!(home.json(&["memory", "list"]), json!({ "memories": [] }));
}

#[test]
fn processes_that_add_at_once_lose_nothing() {
    let home = shop();
    let add =
        |n| home.command().args(["memory", "add", "shelf", &format!("{n}")]).stdout(Stdio::null()).spawn();
    for mut child in (0..6).map(|n| add(n).unwrap()).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    let listing = stdout(&home.run(&["memory", "list"]));
    assert!((0..6).all(|n| listing.contains(&format!("shelf {n}"))), "{listing}");
}

#[test]
fn a_damaged_file_is_reported_and_kept() {
    let home = shop();
    let path = home.path().join("memory/facts.json");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, "{\"version\": 1, \"fac").unwrap();
    for args in [&["memory", "list"][..], &["memory", "add", "new"], &["memory", "forget", "m1"]] {
        let output = home.run(args);
        assert!(output.status.code() == Some(1) && stderr(&output).contains("facts.json is damaged"));
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), "{\"version\": 1, \"fac");
}

#[test]
fn an_unknown_id_is_an_error() {
    let output = Home::new().run(&["memory", "forget", "m9"]);
    assert!(output.status.code() == Some(1) && stderr(&output).contains("\"m9\""));
}
