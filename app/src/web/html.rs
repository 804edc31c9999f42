//! A Leptos view that has been rendered.

use axum::response::{IntoResponse, Response};
use leptos::children::{ChildrenOptContainer, ToChildren};
use leptos::prelude::*;
use leptos::tachys::html::InertElement;
use leptos::tachys::html::attribute::Attribute;
use leptos::tachys::html::attribute::any_attribute::AnyAttribute;
use leptos::tachys::hydration::Cursor;
use leptos::tachys::view::{Position, PositionState};

/// Markup in which every piece of text is already escaped. Every component returns it.
///
/// Nothing is hydrated, so a view can be rendered as soon as it is built. Unlike `AnyView`, that lets it
/// borrow its data, and spares the compiler the DOM and streaming code of each view type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Html(String);

/// Renders a `view!` to [`Html`].
macro_rules! html {
    ($($view:tt)*) => { $crate::web::Html::render(::leptos::view! { $($view)* }) };
}
pub(crate) use html;

impl Html {
    pub fn render(view: impl RenderHtml) -> Self {
        // Leptos marks places for hydration with `<!>`, which would show inside a `<title>`.
        Self(view.to_html().replace("<!>", ""))
    }

    /// Markup that the caller vouches for, such as the output of a sanitiser.
    pub fn trusted(markup: String) -> Self {
        Self(markup)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl IntoResponse for Html {
    fn into_response(self) -> Response {
        axum::response::Html(self.0).into_response()
    }
}

impl<F: FnOnce() -> V, V: RenderHtml> ToChildren<F> for Html {
    fn to_children(children: F) -> Self {
        Self::render(children())
    }
}

impl<V: RenderHtml> ToChildren<ChildrenOptContainer<V>> for Html {
    fn to_children(children: ChildrenOptContainer<V>) -> Self {
        Self::render(children.0)
    }
}

// The rest lets `Html` stand inside another view, as Leptos's own pre-rendered element does.

impl Render for Html {
    type State = <InertElement as Render>::State;

    fn build(self) -> Self::State {
        InertElement::new(self.0).build()
    }

    fn rebuild(self, state: &mut Self::State) {
        InertElement::new(self.0).rebuild(state);
    }
}

impl AddAnyAttr for Html {
    type Output<A: Attribute> = Self;

    fn add_any_attr<A: Attribute>(self, _attribute: A) -> Self {
        self
    }
}

impl RenderHtml for Html {
    type AsyncOutput = Self;
    type Owned = Self;

    const MIN_LENGTH: usize = 0;

    fn html_len(&self) -> usize {
        self.0.len()
    }

    fn dry_resolve(&mut self) {}

    async fn resolve(self) -> Self {
        self
    }

    fn to_html_with_buf(self, out: &mut String, at: &mut Position, _: bool, _: bool, _: Vec<AnyAttribute>) {
        out.push_str(&self.0);
        *at = Position::NextChild;
    }

    fn hydrate<const FROM_SERVER: bool>(self, cursor: &Cursor, at: &PositionState) -> Self::State {
        InertElement::new(self.0).hydrate::<FROM_SERVER>(cursor, at)
    }

    fn into_owned(self) -> Self {
        self
    }
}
