//! The critic: code that decides whether stored pages support a claim. No model takes part.
//!
//! It reads words, not meaning, so it errs towards refusing. `docs/research.md` lists what it misses.

mod clauses;
mod figures;
mod quotation;

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sources::Excerpt;
use crate::text::{fold, one_line, sentences, share, shorten, terms};
use clauses::{differ, direction, mentions, negated, plain_terms};
use figures::figures;
use quotation::{bare, holds};

const LONGEST_CLAIM: usize = 700;
/// The least share of a claim's words that its passages must have, and its quotations. With a lower bar
/// for quotations, a small model's claim passes beside a real sentence that hardly bears on it.
const WORDS_IN_PASSAGE: f64 = 0.6;
const WORDS_IN_QUOTATION: f64 = 0.5;

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?ix) (?: \b[a-z][a-z0-9+.-]*:// | \bwww\. | \bmailto: | \]\( ) [^\s)>"]*[^\s)>".,;]
        | \b[a-z0-9][a-z0-9.@-]*\.(?: [a-z]{2,}/[^\s)>"]* | (?:com|org|net|edu|gov|info|io|co|uk|ai|dev|example)\b )"#;
    Regex::new(pattern).expect("a valid pattern")
});
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["«]([^"»]+)["»]|(?:^|\s)'([^']+ [^']+)'(?:$|[\s.,;])"#).expect("a valid pattern")
});
static MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^| )(?:\[\^?[0-9]+(?:, ?[0-9]+)*\])+").expect("a valid pattern"));

/// A claim as a researcher offers it.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Claim {
    /// The number of the passage that says it.
    pub passage: usize,
    /// One sentence, close to the passage's words.
    pub claim: String,
    /// The words of the passage that support it, copied exactly.
    pub quote: Option<String>,
}

/// A claim that has passed, with the page's own words.
#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub claim: String,
    pub quote: String,
    pub excerpt: Excerpt,
}

/// Why a claim is sent back, in words for the model that made it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("write one or two sentences")]
    Length,
    #[error("it must cite a number from the list that you were given")]
    NoSource,
    #[error("the quotation “{0}” is not in the page; copy it exactly from one passage, or leave it out")]
    Quotation(String),
    #[error("the link {0} is not in the quotation; write no links, as the sources are listed for you")]
    Link(String),
    #[error("the figure {0} is not in the quotation; use only the figures that it gives")]
    Figure(String),
    #[error("the source gives {0} for something else; keep to its wording")]
    Misplaced(String),
    #[error("the name {0} is not in the page")]
    Name(String),
    #[error("it reverses the source, or adds or drops a negation")]
    Reversed,
    #[error("the source does not say this; keep closer to its words")]
    Unrelated,
}

impl Fault {
    /// The reason for a report's reader, which repeats nothing that was invented.
    pub fn summary(&self) -> &'static str {
        match self {
            Self::Length => "it was empty or too long",
            Self::NoSource => "it cited nothing that this run had read",
            Self::Quotation(_) => "its quotation is not in the page",
            Self::Link(_) => "it gave a link that is not in the quotation",
            Self::Figure(_) => "it gave a figure that is not in the quotation",
            Self::Misplaced(_) => "the source gives its figure for something else",
            Self::Name(_) => "it gave a name that is not in the page",
            Self::Reversed => "it reverses or negates the source",
            Self::Unrelated => "the source does not say it",
        }
    }
}

/// A model's sentence on one line, less its own citation marks: only code numbers the sources.
pub(crate) fn tidy(text: &str) -> String {
    MARKER.replace_all(&one_line(text), "").trim().to_owned()
}

/// Checks a claim against the passages that its author was shown, which are numbered from 1.
///
/// A claim with no quotation gets the sentences of its passage that support it, since small models point
/// better than they copy. An exact quotation under the wrong number is given the right one.
pub(crate) fn verify(claim: &Claim, shown: &[Excerpt]) -> Result<Finding, Fault> {
    let text = tidy(&claim.claim);
    let cited = claim.passage.checked_sub(1).and_then(|index| shown.get(index));
    let finding = |excerpt: &Excerpt, quote| Finding { claim: text.clone(), quote, excerpt: excerpt.clone() };
    let candidates = match claim.quote.as_deref().filter(|quote| !quote.trim().is_empty()) {
        Some(quote) => {
            let mut excerpts = cited.into_iter().chain(shown);
            let found = excerpts
                .find_map(|excerpt| Some(finding(excerpt, quotation::locate(quote, excerpt.text())?)));
            vec![found.ok_or_else(|| Fault::Quotation(shorten(quote, 80)))?]
        }
        None => {
            let excerpt = cited.ok_or(Fault::NoSource)?;
            quotation::candidates(&text, excerpt.text())
                .into_iter()
                .map(|quote| finding(excerpt, quote))
                .collect()
        }
    };
    let mut first_fault = None;
    for candidate in candidates {
        match check(&text, &[&candidate]) {
            Ok(()) => return Ok(candidate),
            Err(fault) => first_fault = first_fault.or(Some(fault)),
        }
    }
    Err(first_fault.unwrap_or(Fault::Unrelated))
}

/// Checks a sentence against the quotations of the findings that it cites.
pub(crate) fn check(text: &str, cited: &[&Finding]) -> Result<(), Fault> {
    if !text.contains(char::is_alphanumeric) || text.chars().count() > LONGEST_CLAIM {
        return Err(Fault::Length);
    }
    if cited.is_empty() {
        return Err(Fault::NoSource);
    }
    if cited.iter().any(|finding| bare(&fold(&finding.quote)) == bare(&fold(text))) {
        return Ok(());
    }
    let joined = |part: fn(&Finding) -> String| {
        cited.iter().map(|finding| part(finding)).collect::<Vec<_>>().join("; ")
    };
    let quotes = joined(|finding| finding.quote.clone());
    let passages = joined(|finding| format!("{}; {}", finding.excerpt.place(), finding.excerpt.text()));
    check_links(text, &quotes)?;
    check_quoted_words(text, &passages)?;
    check_figures(text, &quotes, &passages)?;
    check_names(text, cited)?;
    check_sense(text, &quotes)?;
    check_wording(text, &quotes, &passages)
}

fn check_links(text: &str, quotes: &str) -> Result<(), Fault> {
    let is_quoted = |link: &str| LINK.find_iter(quotes).any(|quoted| quoted.as_str() == link);
    let invented = LINK.find_iter(text).find(|link| !is_quoted(link.as_str()));
    invented.map_or(Ok(()), |link| Err(Fault::Link(shorten(link.as_str().trim_start_matches("]("), 80))))
}

fn check_quoted_words(text: &str, passages: &str) -> Result<(), Fault> {
    let (text, passages) = (fold(text), fold(passages));
    let mut quoted = QUOTED.captures_iter(&text).map(|found| found.extract::<1>().1[0]);
    quoted
        .find(|words| !holds(&passages, bare(words)))
        .map_or(Ok(()), |words| Err(Fault::Quotation(shorten(words, 80))))
}

fn check_figures(text: &str, quotes: &str, passages: &str) -> Result<(), Fault> {
    let (quoted, nearby) = (mentions(quotes), mentions(passages));
    for mention in mentions(text) {
        // A year often stands in the heading or an earlier sentence.
        let is_year = mention.figure.is_year();
        let homes: Vec<_> = if is_year { &nearby } else { &quoted }
            .iter()
            .filter(|home| home.figure.equals(&mention.figure))
            .collect();
        if homes.is_empty() {
            return Err(Fault::Figure(mention.text().to_owned()));
        }
        if !is_year && !homes.iter().any(|home| mention.agrees_with(text, home, &nearby)) {
            return Err(Fault::Misplaced(mention.text().to_owned()));
        }
    }
    Ok(())
}

fn check_names(text: &str, cited: &[&Finding]) -> Result<(), Fault> {
    let is_in_pages = |name: &str| {
        let name = name.to_lowercase();
        let name = name.strip_suffix('s').unwrap_or(&name);
        cited.iter().map(|finding| &finding.excerpt.page).any(|page| {
            let texts = page.passages.iter().flat_map(|passage| [&passage.text, &passage.heading]);
            [&page.title, &page.address]
                .into_iter()
                .chain(texts)
                .any(|text| text.to_lowercase().contains(name))
        })
    };
    let later_words = sentences(text).into_iter().flat_map(|sentence| {
        sentence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).skip(1)
    });
    let mut names =
        later_words.filter(|word| word.starts_with(char::is_uppercase) && !terms(word).is_empty());
    names.find(|name| !is_in_pages(name)).map_or(Ok(()), |name| Err(Fault::Name(name.to_owned())))
}

fn check_sense(text: &str, quotes: &str) -> Result<(), Fault> {
    let (denied, denied_in_quotes) = (negated(text), negated(quotes));
    let affirms = |text: &str, denied: &[Vec<String>], words: &Vec<String>| {
        let terms = terms(text);
        words.first().is_some_and(|word| terms.contains(word))
            && !denied.iter().flatten().any(|other| words.contains(other))
    };
    let adds_negation =
        denied.iter().any(|words| denied_in_quotes.is_empty() || affirms(quotes, &denied_in_quotes, words));
    let drops_negation = denied_in_quotes.iter().any(|words| affirms(text, &denied, words));
    if adds_negation || drops_negation || differ(direction(text), direction(quotes)) {
        Err(Fault::Reversed)
    } else {
        Ok(())
    }
}

fn check_wording(text: &str, quotes: &str, passages: &str) -> Result<(), Fault> {
    let (quotes, passages) = (terms(quotes), terms(passages));
    // Sentence by sentence, so that a true one cannot carry an invented one.
    let is_close = sentences(text).into_iter().map(plain_terms).all(|words| {
        share(&words, &passages) >= WORDS_IN_PASSAGE && share(&words, &quotes) >= WORDS_IN_QUOTATION
    });
    if is_close { Ok(()) } else { Err(Fault::Unrelated) }
}

/// Unchecked text made fit to show: without its links, and without any figure that `known` lacks.
pub(crate) fn mask(text: &str, known: &str) -> String {
    let mut text = LINK.replace_all(&shorten(text, LONGEST_CLAIM), "(link removed)").into_owned();
    let known = figures(known);
    for figure in figures(&text).into_iter().rev() {
        if !known.iter().any(|other| other.equals(&figure)) {
            text.replace_range(figure.place, "(figure removed)");
        }
    }
    text
}

/// A rejected claim made fit to show. Words in quotation marks go too, as they may be the invention.
pub(crate) fn mask_rejected(text: &str) -> String {
    mask(&QUOTED.replace_all(&text.replace(['“', '”'], "\""), " (quotation removed) "), "")
}

/// Whether two sentences are attempts at the same claim, whatever their figures.
pub(crate) fn are_alike(a: &str, b: &str) -> bool {
    let (a, b) = (plain_terms(&LINK.replace_all(a, "")), plain_terms(&LINK.replace_all(b, "")));
    share(&a, &b).min(share(&b, &a)) >= 0.8
}

#[cfg(test)]
mod tests;
