//! The tests of every phase: each phase's manifest names this file, and it runs that phase's binary.

use std::process::{Command, Stdio};

fn run(args: &[&str]) -> (bool, String) {
    run_in(&tempfile::tempdir().expect("a temporary folder"), args)
}

/// Whether the phase succeeded, and what it printed, with no key and nothing imported.
fn run_in(home: &tempfile::TempDir, args: &[&str]) -> (bool, String) {
    let mut command = Command::new(env!(concat!("CARGO_BIN_EXE_", env!("CARGO_PKG_NAME"))));
    command.env_clear().env("TILL_HOME", home.path()).current_dir(home.path()).stdin(Stdio::null());
    let output = command.args(args).output().expect("the phase starts");
    let printed = [output.stdout, output.stderr].concat();
    (output.status.success(), String::from_utf8_lossy(&printed).into_owned())
}

#[test]
fn the_lesson_shows_its_failure_and_passes_its_checks() {
    let (passed, printed) = run(&[]);

    assert!(passed, "{printed}");
    for part in ["Goal", "Ground truth", "The failure", "The fix", "Check", "In the library", "✓"] {
        assert!(printed.contains(part), "no {part} in {printed}");
    }
    assert!(printed.contains("No language model is used"), "{printed}");
}

#[test]
fn a_question_of_your_own_gets_a_reply_even_if_the_script_cannot_read_it() {
    for question in ["How many orders came from France in 2011?", "Wie spät ist es?"] {
        let (passed, printed) = run(&[question]);

        assert!(passed, "{printed}");
        assert!(printed.contains("Your question") && printed.contains(question), "{printed}");
    }
}

#[test]
fn the_starter_fails_its_checker_until_it_is_done() {
    let starter = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/exercise/starter.rs"));

    let (passed, printed) = run(&["--check"]);

    assert_eq!(
        passed,
        !starter.contains("TODO"),
        "remove the TODO exactly when the checker passes: {printed}"
    );
    assert_eq!(passed, !printed.contains('✗'), "{printed}");
}

#[test]
fn a_plausible_wrong_answer_fails_the_checker() {
    let (passed, printed) = run(&["--check-wrong"]);

    assert!(!passed && printed.contains('✗'), "{printed}");
}

#[test]
fn model_calls_are_shown_whole_and_saved_as_finished_runs() {
    let home = tempfile::tempdir().expect("a temporary folder");
    let calls_a_model = env!("CARGO_PKG_NAME") != "phase0";

    let (passed, printed) = run_in(&home, &["--wire"]);

    let index = std::fs::read_to_string(home.path().join("traces/traces.jsonl")).unwrap_or_default();
    assert!(passed, "{printed}");
    assert_eq!(printed.contains("──> request") && printed.contains("\"messages\""), calls_a_model);
    assert_eq!(
        index.contains("completed") && index.contains("not a language model"),
        calls_a_model,
        "{index}"
    );
}

#[test]
fn the_script_answers_your_own_question_or_says_that_it_cannot() {
    // The questions, what the reply must hold, and what it must not.
    let (questions, wanted, unwanted): (&[&str], _, _) = match env!("CARGO_PKG_NAME") {
        "phase1" => (&["How many steaks did we sell in March?"], "cannot read \"steaks\"", "57"),
        "phase2" => (&["Revenue in 2010 apart from the UK"], "Approved", "Blocked"),
        "phase3" => (&["How many orders in 2010, and how many customers in 2011?"], "Merged", "Not answered"),
        "phase4" => {
            (&["How many orders came from France in 2010?", "And in Spain?"], "Spain", "The tool said")
        }
        "phase5" => (&["What does football mean?"], "Declined", "Explainer"),
        "phase8" => (&["Top 3 products by revenue in 2010"], "Receipt", "Blocked"),
        _ => (&["How many orders came from France in 2011?"], "France", "The tool said"),
    };

    let (_, printed) = run(questions);

    let own = printed.rsplit("Your question").next().expect("a split has a piece");
    let reply: String = own.lines().skip(2).take_while(|line| !line.contains("In the library")).collect();
    assert!(reply.contains(wanted) && !reply.contains(unwanted), "{reply}");
}

#[test]
fn the_solution_passes_its_checker() {
    let (passed, printed) = run(&["--check-solution"]);

    assert!(passed && printed.contains('✓'), "{printed}");
}
