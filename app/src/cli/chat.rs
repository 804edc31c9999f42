//! `till chat`.

use std::process::ExitCode;

use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _context: &Context) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`till chat` is not built yet.")
}
