//! What a new user sets up first: `.env` and shell completions.

use crate::shop;
use crate::support::{Home, checkout, stdout};

#[test]
fn completions_know_commands_and_flags_in_every_shell() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = stdout(&Home::new().run(&["completions", shell]));

        assert!(script.contains("prune") && script.contains("older-than"), "{shell}");
    }
}

#[test]
fn the_example_env_file_works_as_it_is() {
    let home = shop::home();
    std::fs::copy(checkout().join(".env.example"), home.path().join(".env")).unwrap();

    assert_eq!(home.json(&["ask", "Revenue in Spain"])["tables"][0]["rows"][0][0], 115.0);
}
