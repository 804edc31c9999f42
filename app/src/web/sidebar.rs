//! The sidebar's controls.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::{AppState, Html, WebError};

pub(super) struct Sidebar;

impl FromRequestParts<AppState> for Sidebar {
    type Rejection = WebError;

    async fn from_request_parts(_: &mut Parts, _: &AppState) -> Result<Self, WebError> {
        Ok(Self)
    }
}

impl Sidebar {
    pub(super) fn controls(&self) -> Html {
        Html::default()
    }

    pub(super) fn status(&self) -> Html {
        Html::default()
    }
}
