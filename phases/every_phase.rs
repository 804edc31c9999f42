//! The tests of every phase: each phase's manifest names this file, and it runs that phase's binary.

use std::process::{Command, Stdio};

/// Whether the phase succeeded, and what it printed, with no key and nothing imported.
fn run(args: &[&str]) -> (bool, String) {
    let home = tempfile::tempdir().expect("a temporary folder");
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
fn the_solution_passes_its_checker() {
    let (passed, printed) = run(&["--check-solution"]);

    assert!(passed && printed.contains('✓'), "{printed}");
}
