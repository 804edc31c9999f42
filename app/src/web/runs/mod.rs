//! The Run history page.

use axum::Router;
use axum::routing::get;
use leptos::prelude::*;

use crate::web::ui::{Empty, PageHead};
use crate::web::{AppState, Asset, Html, Section, Shell, assets, html};

/// The styles and scripts that this section's pages link to.
pub const ASSETS: &[Asset] = assets![];

pub fn routes() -> Router<AppState> {
    Router::new().route("/runs", get(page))
}

async fn page(shell: Shell) -> Html {
    let content = html! {
        <PageHead title="Run history" about="" />
        <Empty icon="history" title="Not built yet"><p>"This page is still to come."</p></Empty>
    };
    shell.page(Section::Runs, "Run history", content)
}
