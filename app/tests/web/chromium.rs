//! Runs the files of `browser/`, each against a server of its own.

use crate::server::Server;
use crate::shop::{shop, with_mock};
use crate::support::Home;

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci` in tests/web/browser"]
fn asking_in_a_browser() {
    let home = shop();
    let (server, _mock) = with_mock(&home, &[]);
    server.browse("ask.test.js");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci` in tests/web/browser"]
fn history_and_evals_in_a_browser() {
    let home = Home::new();
    Server::start(&home).browse("history.test.js");
}
