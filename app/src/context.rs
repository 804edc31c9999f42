//! What every command starts from: the home folder and the output format.

use std::path::{Path, PathBuf};

use anyhow::Context as _;

#[derive(Clone, Debug)]
pub struct Context {
    /// Holds `data/`, `memory/` and `traces/`.
    pub home: PathBuf,
    /// Whether stdout carries one JSON document instead of text.
    pub json: bool,
}

impl Context {
    pub fn new(home: Option<PathBuf>, json: bool) -> anyhow::Result<Self> {
        let home = home
            .filter(|home| !home.as_os_str().is_empty())
            .or_else(checkout_under_cargo_run)
            .or_else(|| Some(directories::BaseDirs::new()?.data_dir().join("till")))
            .context("Cannot find your data folder. Set TILL_HOME to a folder that Till may write to.")?;
        Ok(Self { home: std::path::absolute(home)?, json })
    }
}

/// Cargo sets this variable for the program that it runs, as well as for the compiler.
fn checkout_under_cargo_run() -> Option<PathBuf> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    (std::env::var_os("CARGO_MANIFEST_DIR")? == package).then(|| package.parent())?.map(Path::to_owned)
}
