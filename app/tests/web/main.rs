//! Starts the built `till serve` and uses it over HTTP, and through a browser.

mod access;
mod server;
#[path = "../support/mod.rs"]
mod support;
