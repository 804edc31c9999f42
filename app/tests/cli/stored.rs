//! What a user stored must open in every later release.
//!
//! `format-1/` is a home that the first release wrote. Never renew it: add a folder for each new format.
//! Its invented orders are £9 from France and £30 from Spain in 2024, and £13.50 from Spain in 2025.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Home, checkout, stdout};

const RUN: &str = "20261225-171858-766d8538";

fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

#[test]
fn a_home_in_format_1_opens_whole() {
    let home = Home::new();
    copy_folder(&checkout().join("app/tests/cli/format-1"), home.path()).unwrap();
    let rows = |args: &[&str]| home.json(args)["tables"][0]["rows"].take();

    assert!(home.json(&["runs", "list"]).to_string().contains(RUN));
    assert!(stdout(&home.run(&["runs", "show", RUN])).contains("£39.00"));
    assert!(stdout(&home.run(&["eval", "list"])).contains("shop"));
    assert_eq!(home.json(&["eval", "--golden", "saved-shop-48a186"])["cases"][0]["verdict"], "right");
    // The remembered default leaves out France, and the session's last question was about revenue.
    assert_eq!(rows(&["ask", "Revenue"]), json!([[43.5]]));
    assert_eq!(rows(&["ask", "And in 2025?", "--session", "s"]), json!([[13.5]]));
}
