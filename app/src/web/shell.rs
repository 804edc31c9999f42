//! The frame around every page.

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;
use leptos::prelude::*;

use super::sidebar::Sidebar;
use super::ui::Icon;
use super::{AppState, Asset, Html, WebError, ask, assets, cookie, data, evals, html, research, runs};

/// A part of the app, with its place in the navigation.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Ask,
    Runs,
    Evals,
    Data,
    Research,
}

impl Section {
    pub(super) const ALL: [Self; 5] = [Self::Ask, Self::Runs, Self::Evals, Self::Data, Self::Research];

    /// The styles and scripts that only this section's pages link to.
    pub(super) fn assets(self) -> &'static [Asset] {
        match self {
            Self::Ask => ask::ASSETS,
            Self::Runs => runs::ASSETS,
            Self::Evals => evals::ASSETS,
            Self::Data => data::ASSETS,
            Self::Research => research::ASSETS,
        }
    }

    fn link(self, current: Self) -> Html {
        let (path, icon, label) = match self {
            Self::Ask => ("/", "ask", "Ask"),
            Self::Runs => ("/runs", "history", "Run history"),
            Self::Evals => ("/evals", "evals", "Evals"),
            Self::Data => ("/data", "data", "Data"),
            Self::Research => ("/research", "research", "Research"),
        };
        html! { <a href=path aria-current=(self == current).then_some("page")><Icon name=icon />{label}</a> }
    }
}

/// The reader's choice of colours. The page's script keeps it in a cookie.
#[derive(Clone, Copy)]
pub(super) struct Theme(&'static str);

impl Theme {
    const CHOICES: [(&str, &str, &str); 3] =
        [("auto", "auto", "Follow the system"), ("light", "sun", "Light"), ("dark", "moon", "Dark")];

    pub(super) fn of(headers: &HeaderMap) -> Self {
        let chosen = cookie(headers, "till_theme");
        Self(["light", "dark"].into_iter().find(|&name| chosen == Some(name)).unwrap_or("auto"))
    }

    fn buttons(self) -> Html {
        let button = |(name, icon, label): (&str, &'static str, &str)| {
            let pressed = (name == self.0).to_string();
            html! {
                <button type="button" data-set-theme=name title=label aria-label=label aria-pressed=pressed>
                    <Icon name=icon />
                </button>
            }
        };
        let buttons: Html = Self::CHOICES.into_iter().map(button).collect();
        html! { <div class="themes" role="group" aria-label="Theme">{buttons}</div> }
    }
}

/// Take this as a handler's argument to reply with a whole page.
pub struct Shell {
    theme: Theme,
    sidebar: Sidebar,
}

impl FromRequestParts<AppState> for Shell {
    type Rejection = WebError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, WebError> {
        Ok(Self {
            theme: Theme::of(&parts.headers),
            sidebar: Sidebar::from_request_parts(parts, state).await?,
        })
    }
}

impl Shell {
    pub fn page(&self, section: Section, title: &str, content: Html) -> Html {
        let body = html! {
            <a class="skip button" href="#main">"Skip to the content"</a>
            {self.aside(section)}
            <div class="frame">
                {self.top_bar()}
                <main id="main" tabindex="-1">{content}</main>
            </div>
        };
        document(title, self.theme, section.assets(), body)
    }

    fn aside(&self, current: Section) -> Html {
        let links: Html = Section::ALL.into_iter().map(|section| section.link(current)).collect();
        html! {
            <aside id="sidebar" class="sidebar" popover="auto" aria-label="Navigation and settings">
                <div class="row spread">
                    <Brand />
                    <MenuButton icon="close" label="Close the menu" />
                </div>
                <nav aria-label="Main">{links}</nav>
                <hr />
                {self.sidebar.controls()}
                <footer>{self.theme.buttons()}</footer>
            </aside>
        }
    }

    fn top_bar(&self) -> Html {
        html! {
            <header class="topbar">
                <MenuButton icon="menu" label="Menu" />
                <span class="row narrow-only"><Brand /></span>
                {self.sidebar.status()}
            </header>
        }
    }
}

#[component]
fn Brand() -> Html {
    html! { <a class="brand" href="/"><img src=assets::url("favicon.svg") alt="" />"Till"</a> }
}

#[component]
fn MenuButton(icon: &'static str, label: &'static str) -> Html {
    html! {
        <button class="button quiet square narrow-only" popovertarget="sidebar" aria-label=label>
            <Icon name=icon />
        </button>
    }
}

/// A page that is one slip of paper and tells nothing about the shop, for errors and signing in.
pub(super) fn lone_slip(title: &str, theme: Theme, content: Html) -> Html {
    let body =
        html! { <main class="alone"><div class="slip-shadow"><div class="slip">{content}</div></div></main> };
    document(title, theme, &[], body)
}

fn document(title: &str, theme: Theme, own_assets: &[Asset], body: Html) -> Html {
    let links: Html = assets::LINKED.iter().chain(own_assets).map(link).collect();
    let page = html! {
        <html lang="en" data-theme=theme.0>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{format!("{title} · Till")}</title>
                <link rel="icon" href=assets::url("favicon.svg") />
                {links}
            </head>
            <body>{body}<div id="toasts" class="toasts" role="alert"></div></body>
        </html>
    };
    Html::trusted(format!("<!doctype html>{}", page.as_str()))
}

fn link(asset: &Asset) -> Html {
    let url = assets::url(asset.path);
    match asset.path.rsplit('.').next() {
        Some("css") => html! { <link rel="stylesheet" href=url /> },
        Some("js") => html! { <script type="module" src=url></script> },
        _ => Html::default(),
    }
}
