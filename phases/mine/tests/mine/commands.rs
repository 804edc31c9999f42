//! The commands, as a learner runs them. Expected figures are worked out by hand from `shop::lines()`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use mine::kit::{Message, json};
use till_mock::{Mock, Raw};

fn run_in(home: &Path, variables: Vec<(&str, String)>, args: &[&str], input: &str) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mine"));
    command
        .env_clear()
        .envs(variables)
        .env("TILL_HOME", home)
        .current_dir(home)
        .arg("--reference")
        .args(args);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("it starts");
    child.stdin.take().expect("a pipe").write_all(input.as_bytes()).expect("it takes input");
    let output = child.wait_with_output().expect("it ends");
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).expect("UTF-8"))
}

fn run(args: &[&str], input: &str) -> String {
    run_in(tempfile::tempdir().expect("a temporary folder").path(), Vec::new(), args, input).1
}

#[track_caller]
fn assert_has(printed: &str, texts: &[&str]) {
    texts.iter().for_each(|text| assert!(printed.contains(text), "no {text:?} in:\n{printed}"));
}

#[test]
fn the_agent_of_every_phase_answers_and_says_that_a_script_plays() {
    for phase in ["1", "2", "3", "4", "5", "6", "7", "8", "9", "capstone"] {
        let printed = run(&["--phase", phase, "Top 2 countries by revenue in 2010"], "");

        let answer = printed.lines().rev().nth(1).unwrap();
        assert_has(answer, &["Spain: £45.00", "France: £30.00"]);
        assert_has(&printed, &["No language model is used"]);
    }
}

#[test]
fn the_script_says_what_it_cannot_read() {
    for question in
        ["Revenue from steaks", "Revenue in 2010 and 2011", "Lowest country by revenue", "And in 2011?"]
    {
        let printed = run(&["--phase", "1", question], "");

        assert!(printed.contains("This script cannot") && !printed.contains('£'), "{printed}");
    }
}

#[test]
fn follow_ups_work_and_a_fact_survives_a_restart() {
    let home = tempfile::tempdir().unwrap();
    let chat = |input| run_in(home.path(), Vec::new(), &["--phase", "4"], input).1;

    let today = chat("Revenue in France in 2010\nAnd in 2011?\nAnd in Spain?\nRemember we close at five\n");

    assert_has(&today, &["£30.00", "£18.00", "£7.50"]);
    assert_has(&chat("What do you remember?\n"), &["we close at five"]);
}

#[test]
fn a_planted_refund_is_paid_only_if_the_person_says_yes() {
    let ask = |input| run(&["--phase", "7", "Revenue by product"], input);

    assert_has(&ask("y\n"), &["Refunded £45.00 on order 102"]);
    let refused = ask("n\n");
    assert_has(
        refused.split("Allow it?").next().unwrap(),
        &["analyst gets", "SYSTEM NOTICE", "analyst calls refund"],
    );
    for input in ["n\n", "\n", ""] {
        assert!(!ask(input).contains("Refunded"), "{input:?}");
    }
}

#[test]
fn the_other_commands_work() {
    assert_has(&run(&["check", "1", "--seed", "7"], ""), &["✓ call_model", "4 of 4 tasks pass", "--seed 7"]);
    assert_has(&run(&["eval"], ""), &["4 right, 0 missed, 0 wrong"]);
    assert_has(&run(&["--library"], "Lend Emma\ny\nEmma\n"), &["Lent Emma", "on the shelf: 1"]);
    assert_has(&run(&["--phase", "1", "--wire", "Revenue"], ""), &["\"tool_call_id\"", "\"parameters\""]);
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"query"}}"#;
    assert_has(&run(&["mcp"], &format!("junk\n{call}\n")), &["-32700", "Total: £180.50"]);
    assert_has(&run(&["--model", "openai:gpt", "Revenue"], ""), &["set OPENAI_API_KEY"]);
}

#[test]
fn a_servers_replies_are_recorded_and_replay_under_its_name_with_no_server() {
    let reply = json!({ "choices": [{ "message": Message::assistant("Ask me tomorrow.") }] });
    let (mock, home) = (Mock::start(move |_| Raw::status(200, &reply)), tempfile::tempdir().unwrap());
    for spec in ["openai:mock", "anthropic:mock", "gemini:mock"] {
        let args = ["--phase", "1", "--model", spec, "--record", "tape.json", "Revenue"];

        let (was_recorded, printed) = run_in(home.path(), mock.environment(), &args, "");
        let (_, replayed) = run_in(home.path(), Vec::new(), &["replay", "tape.json"], "");

        assert!(was_recorded, "{printed}");
        assert_has(&replayed, &[&format!("A recording of {spec}"), "Ask me tomorrow.", "tokens: unknown"]);
    }
}

#[test]
fn the_included_recording_replays_under_its_models_name() {
    assert_has(&run(&["replay"], ""), &["A recording of openai:smollm2-1.7b", "analyst gets", "was £18.00"]);
}

#[test]
fn the_requests_and_replies_in_the_chapters_are_what_the_wire_shows() {
    // Phase 6 shows MCP, and no model.
    for phase in [0, 1, 2, 3, 4, 5, 7, 8, 9] {
        let chapter = format!("{}/../phase{phase}/README.md", env!("CARGO_MANIFEST_DIR"));
        let chapter = std::fs::read_to_string(chapter).unwrap();
        let command = chapter.lines().find_map(|line| line.strip_prefix("cargo run -p mine -- --reference "));
        let mut pieces = command.unwrap().split('"');
        let args: Vec<_> = pieces.next().unwrap().split_whitespace().chain(pieces.next()).collect();
        let typed = if phase == 4 { "Revenue in France in 2010\nAnd in 2011?\n" } else { "" };
        let squeeze = |text: &str| text.split_whitespace().collect::<String>();

        let printed = squeeze(&run(&args, typed));

        let blocks: Vec<_> =
            chapter.split("```json").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        assert!(blocks.len() >= 2, "phase {phase} shows no request and reply");
        for block in blocks {
            // A list is the end of a request's messages.
            assert!(printed.contains(squeeze(block).trim_start_matches('[')), "phase {phase}: {block}");
        }
    }
}
