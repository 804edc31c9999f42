//! The components that pages share. Their styles are in `assets/css/components.css`.

mod chart;

use chrono::{DateTime, SecondsFormat, Utc};
use leptos::prelude::*;

pub use self::chart::{Axis, Chart, ChartKind, ChartSpec, Series, Unit};
use super::{Html, assets, html};
pub(super) use crate::format;

/// The colour of a badge or a notice.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Info,
    Warn,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }
}

/// A decoration from `assets/vendor/lucide.svg`.
#[component]
pub fn Icon(name: &'static str) -> Html {
    let sprite = assets::url("vendor/lucide.svg");
    Html::trusted(format!(r#"<svg class="icon" aria-hidden="true"><use href="{sprite}#{name}"/></svg>"#))
}

/// A page's heading, with its actions as children.
#[component]
pub fn PageHead(
    #[prop(into)] title: String,
    #[prop(into)] about: String,
    #[prop(optional)] children: Html,
) -> Html {
    html! {
        <header class="page-head">
            <div><h1>{title}</h1><p>{about}</p></div>
            <div class="row">{children}</div>
        </header>
    }
}

#[component]
pub fn Badge(
    #[prop(into)] text: String,
    #[prop(optional)] tone: Tone,
    #[prop(optional)] icon: Option<&'static str>,
) -> Html {
    let icon = icon.map(|name| html! { <Icon name /> });
    html! { <span class=format!("badge {}", tone.class())>{icon}<span>{text}</span></span> }
}

#[component]
pub fn Notice(tone: Tone, #[prop(optional, into)] title: Option<String>, children: Html) -> Html {
    let icon = match tone {
        Tone::Good => "check",
        Tone::Plain | Tone::Info => "info",
        Tone::Warn | Tone::Bad => "warning",
    };
    let title = title.map(|title| html! { <strong>{title}</strong> });
    html! { <div class=format!("notice {}", tone.class())><Icon name=icon /><div>{title}{children}</div></div> }
}

/// Stands where a list would be, and says how to fill it.
#[component]
pub fn Empty(icon: &'static str, title: &'static str, children: Html) -> Html {
    html! { <div class="empty"><Icon name=icon /><h2>{title}</h2><div>{children}</div></div> }
}

/// One headline figure, for a `.stats` grid.
#[component]
pub fn Stat(
    #[prop(into)] label: String,
    #[prop(into)] value: String,
    #[prop(optional, into)] note: Option<String>,
) -> Html {
    let note = note.map(|note| html! { <small>{note}</small> });
    html! { <div class="card stat"><span class="eyebrow">{label}</span><strong>{value}</strong>{note}</div> }
}

/// A line of a receipt: a label, dots and a value.
#[component]
pub fn Leader(#[prop(into)] label: String, #[prop(into)] value: String) -> Html {
    html! { <div class="leader"><span>{label}</span><span>{value}</span></div> }
}

/// A moment, which the page's script puts into the reader's time zone.
#[component]
pub fn When(time: DateTime<Utc>) -> Html {
    let exact = time.to_rfc3339_opts(SecondsFormat::Secs, true);
    html! { <time data-local="" datetime=exact>{time.format("%-d %b %Y, %H:%M UTC").to_string()}</time> }
}

/// A labelled `<textarea>` that starts with `text`. Leptos does not escape that element's children.
#[component]
pub fn TextArea(name: &'static str, label: &'static str, #[prop(into)] text: String) -> Html {
    let rows = text.lines().count().clamp(2, 14);
    let escaped = if text.is_empty() { Html::default() } else { Html::render(text) };
    html! {
        <label class="field">
            <span>{label}</span>
            <textarea class="mono" name=name rows=rows spellcheck="false">{escaped}</textarea>
        </label>
    }
}

/// The `<option>`s of a `<select>`, from values and their labels.
pub fn options(choices: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>, chosen: &str) -> Html {
    fn option(value: &str, label: &str, selected: bool) -> Html {
        html! { <option value=value selected=selected>{label}</option> }
    }
    choices
        .into_iter()
        .map(|(value, label)| option(value.as_ref(), label.as_ref(), value.as_ref() == chosen))
        .collect()
}

/// A table's column.
pub struct Heading {
    title: String,
    is_number: bool,
}

impl Heading {
    pub fn text(title: impl Into<String>) -> Self {
        Self { title: title.into(), is_number: false }
    }

    pub fn number(title: impl Into<String>) -> Self {
        Self { title: title.into(), is_number: true }
    }
}

/// A table that scrolls by itself, around `<tr>`s. It suits a `.card.flush`.
#[component]
pub fn Table(
    /// Its name for screen readers.
    #[prop(into)]
    label: String,
    headings: Vec<Heading>,
    /// Whether many rows scroll too, under a fixed header.
    #[prop(optional)]
    tall: bool,
    children: Html,
) -> Html {
    let headings: Html = headings
        .into_iter()
        .map(|heading| html! { <th scope="col" class=heading.is_number.then_some("number")>{heading.title}</th> })
        .collect();
    html! {
        <div class=if tall { "table-wrap tall" } else { "table-wrap" } role="region" aria-label=label tabindex="0">
            <table><thead><tr>{headings}</tr></thead><tbody>{children}</tbody></table>
        </div>
    }
}

/// A [`Table`] of plain text.
#[component]
pub fn TextTable(#[prop(into)] label: String, headings: Vec<Heading>, rows: Vec<Vec<String>>) -> Html {
    let cell = |(index, text): (usize, String)| {
        let is_number = headings.get(index).is_some_and(|heading| heading.is_number);
        html! { <td class=is_number.then_some("number")>{text}</td> }
    };
    let rows: Html = rows
        .into_iter()
        .map(|row| html! { <tr>{row.into_iter().enumerate().map(cell).collect::<Html>()}</tr> })
        .collect();
    html! { <Table label headings tall=true>{rows}</Table> }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_text_area() {
        let markup = html! { <TextArea name="n" label="l" text="</textarea><b>" /> };
        assert!(markup.as_str().contains(">&lt;/textarea&gt;&lt;b&gt;</textarea>"), "{markup:?}");
    }
}
