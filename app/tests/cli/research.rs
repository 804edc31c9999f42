//! `till research`.

use std::fs;
use std::time::Duration;

use serde_json::json;
use till_mock::{Mock, Turn};

use crate::support::{Home, json, stderr, stdout};

const FACT: &str = "Returns fell 4% after the shop added size guides.";

fn with_sources() -> Home {
    let home = Home::new();
    fs::create_dir(home.path().join("papers")).expect("a folder");
    fs::write(home.path().join("papers/trial.md"), format!("# A trial\n\n{FACT}")).expect("a file");
    home
}

#[test]
fn the_demonstration_is_labelled_saved_and_recorded() {
    let home = Home::new();
    let output = home.run(&["research", "--demo", "-o", "out", "--json"]);
    let (report, log) = (json(&output), stderr(&output));
    assert!(output.status.success() && log.contains("the figure 14% is not in the quotation"), "{log}");
    let markdown = report["report"].as_str().unwrap();
    for words in ["invented", "a script, not a language model", "Returns fell 4%", "## Dropped claims"] {
        assert!(markdown.contains(words), "{markdown}");
    }
    assert!(!markdown.contains("14%") && !markdown.contains("https://"));
    assert_eq!((&report["mode"], &report["cost_usd"]), (&json!("supervised"), &json!(0.0)));
    assert_eq!(fs::read_to_string(home.path().join(report["path"].as_str().unwrap())).unwrap(), markdown);

    let shown = stdout(&home.run(&["runs", "show", report["run_id"].as_str().unwrap()]));
    assert!(
        ["planner", "researcher-3", "calls load_skill", "tokens in"]
            .iter()
            .all(|words| shown.contains(words)),
        "{shown}"
    );
}

#[test]
fn a_folder_alone_gives_a_brief_and_neither_says_what_to_add() {
    let home = with_sources();
    for name in ["size-guides.md", "size-guides-2.md"] {
        let output = home.run(&["research", "size", "guides", "--sources", "papers"]);
        assert!(output.status.success() && stdout(&output).contains("Extractive brief"));
        assert!(fs::read_to_string(home.path().join("reports").join(name)).unwrap().contains(FACT));
    }
    let nothing = home.json(&["research", "tidal power", "--sources", "papers"]);
    assert_eq!(
        [&nothing["outcome"], &nothing["report"], &nothing["path"]],
        [&json!("nothing_found"), &json!(""), &json!(null)]
    );

    for (args, status, words) in [
        (&["research", "returns"][..], 1, "--sources DIR"),
        (&["research", "returns", "--sources", "absent"], 1, "name a folder"),
        (
            &["research", "returns", "--sources", "papers", "-o", "papers/trial.md"],
            1,
            "Choose another folder",
        ),
        (&["research", "returns", "--mode", "solo"], 2, "plan-reflect"),
        (&["research"], 2, "TOPIC"),
    ] {
        let output = home.run(args);
        assert!(
            output.status.code() == Some(status) && stderr(&output).contains(words),
            "{args:?}: {}",
            stderr(&output)
        );
    }
}

/// Searches, cites 14% and is sent back, cites 4%, and then takes `pause` to write.
fn researcher(pause: Duration) -> Mock {
    Mock::start(move |seen| {
        let save = |claim: &str| {
            Turn::call("save_to_report", json!({ "claims": [{ "passage": 1, "claim": claim }] }))
        };
        let statements = json!([{ "findings": [1], "text": "Size guides cut returns by 4%." }]);
        match seen.turn() {
            _ if seen.tools().is_empty() => {
                Turn::text(json!({ "summary": statements, "perspectives": [], "conclusions": statements }))
                    .after(pause)
            }
            0 => Turn::call("web_search", json!({ "query": "returns" })).with_thinking(),
            1 => save(&FACT.replace('4', "14")),
            2 => save(FACT),
            _ => Turn::text("Done"),
        }
    })
}

#[test]
fn each_wire_format_accepts_the_agents_requests() {
    let (home, mock) = (with_sources(), researcher(Duration::ZERO));
    for model in ["anthropic:claude-haiku-5-5", "openai:gpt-6-luna"] {
        let args = ["research", "returns", "--sources", "papers", "--json", "--model", model];
        let report = json(&home.command().envs(mock.environment()).args(args).output().unwrap());
        assert_eq!(
            (&report["outcome"], &report["turns"], mock.rejections()),
            (&json!("reported"), &json!(5), Vec::new()),
            "{report}"
        );
        assert!(report["cost_usd"].as_f64().unwrap() > 0.0);
    }
    let output = home
        .command()
        .envs(mock.environment())
        .args(["research", "returns", "--model", "openai:gpt-6-luna"])
        .output();
    assert!(stderr(&output.unwrap()).contains("nothing to search"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_what_has_passed() {
    use std::process::{Command, Stdio};

    let (home, mock) = (with_sources(), researcher(Duration::from_secs(600)));
    let args = [
        "research",
        "returns",
        "--sources",
        "papers",
        "--json",
        "-q",
        "--model",
        "anthropic:claude-haiku-5-5",
    ];
    let mut till = home.command().envs(mock.environment()).args(args).stdout(Stdio::piped()).spawn().unwrap();
    while mock.requests().len() < 5 {
        assert_eq!(till.try_wait().unwrap(), None, "till ended before its last model call");
        std::thread::sleep(Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", till.id())]).status().unwrap();
    let output = till.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &json(&output)["outcome"]), (Some(1), &json!("partial")));
    assert!(fs::read_to_string(home.path().join("reports/returns.md")).unwrap().contains(FACT));
}

#[test]
fn compare_sets_the_modes_side_by_side() {
    let home = Home::new();
    let compared = home.json(&["research", "compare", "--demo"]);
    let reports = compared["reports"].as_array().unwrap();
    let modes: Vec<_> = reports
        .iter()
        .filter(|report| report["outcome"] == "reported")
        .map(|report| &report["mode"])
        .collect();
    assert_eq!(modes, ["basic", "team", "plan-reflect", "team-plan-reflect", "supervised"]);
    let table = stdout(&home.run(&["research", "--demo", "compare", "--modes", "team,basic"]));
    let row = table.lines().find(|line| line.contains("basic")).unwrap();
    assert!(row.contains(&format!(" {} ", reports[0]["words"])) && !table.contains("supervised"), "{table}");
}

#[test]
fn eval_exits_1_below_its_baseline() {
    let home = Home::new();
    let mut baseline = home.json(&["research", "eval"]);
    baseline["scores"]["plan_coverage"] = json!(baseline["scores"]["plan_coverage"].as_f64().unwrap() * 1.1);
    fs::write(home.path().join("baseline.json"), baseline.to_string()).unwrap();
    let output = home.run(&["research", "eval", "--baseline", "baseline.json"]);
    assert!(output.status.code() == Some(1) && stdout(&output).contains("Regression: plan coverage fell"));

    let other_mode = home.run(&["research", "eval", "--mode", "basic", "--baseline", "baseline.json"]);
    assert!(!other_mode.status.success() && stderr(&other_mode).contains("Add --mode supervised"));
}
