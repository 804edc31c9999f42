//! The whole team with no key: a script in place of a model, over a small corpus of invented documents.

mod script;

use std::sync::Arc;

use till_agent::ScriptedModel;

use crate::sources::{Markup, Page};
use crate::{Folder, Models, Research, ResearchError};

/// A topic that the corpus covers.
pub const TOPIC: &str = "Do size guides, return fees and product photos reduce returns?";

macro_rules! corpus {
    ($($file:literal),+) => { &[$(($file, include_str!(concat!("../../corpus/", $file)))),+] };
}

/// Each document's file name and text.
pub(crate) const CORPUS: &[(&str, &str)] = corpus!(
    "checkout.md",
    "delivery.md",
    "discounts.md",
    "email.md",
    "loyalty.md",
    "packaging.md",
    "photos.md",
    "return-fees.md",
    "size-guides.md",
    "stock.md"
);

/// The script on the corpus. It makes mistakes on purpose, so that the critic can be seen at work.
pub fn research() -> Result<Research, ResearchError> {
    with_models(Models::new(Arc::new(ScriptedModel::from_fn(script::reply))))
}

/// Models of your own on the corpus.
pub fn with_models(models: Models) -> Result<Research, ResearchError> {
    let pages = CORPUS.iter().filter_map(|(file, text)| Page::parse(file, text, Markup::Markdown).ok());
    let mut research = Research::new(Some(Folder::of(pages.collect())?.into()), Some(models))?;
    research.is_invented = true;
    Ok(research)
}
