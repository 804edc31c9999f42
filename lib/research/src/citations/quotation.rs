//! Finds a quotation in a passage. What is kept is always the page's own words, in whole sentences.

use crate::text::{fold, sentences, share, terms};

const MOST_SENTENCES: usize = 3;
const FEWEST_WORDS: usize = 3;

/// The sentences of `passage` that hold `quote`. Widening it brings back a "not" that was cut off.
pub(super) fn locate(quote: &str, passage: &str) -> Option<String> {
    let quote = fold(quote);
    let quote = bare(&quote);
    let is_long_enough = quote.split(' ').count() >= FEWEST_WORDS || quote.chars().count() >= 15;
    if !is_long_enough || !holds(&fold(passage), quote) {
        return None;
    }
    runs(passage, usize::MAX).into_iter().find(|run| holds(&fold(run), quote))
}

/// The runs of sentences that could be the quotation for `claim`, likeliest and shortest first.
pub(super) fn candidates(claim: &str, passage: &str) -> Vec<String> {
    let claim = terms(claim);
    let mut scored: Vec<_> =
        runs(passage, MOST_SENTENCES).into_iter().map(|run| (share(&claim, &terms(&run)), run)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, run)| run).collect()
}

/// Every run of at most `longest` sentences, shortest first.
fn runs(passage: &str, longest: usize) -> Vec<String> {
    let sentences = sentences(passage);
    let lengths = 1..=longest.min(sentences.len());
    lengths.flat_map(|length| sentences.windows(length).map(|run| run.join(" "))).collect()
}

/// Folded text without the marks that are put around a quotation.
pub(super) fn bare(text: &str) -> &str {
    text.trim_matches(['"', '\'', '.', ',', ';', ':', '…', ' '])
}

/// Whether `part` is in `text` as whole words and numbers, so that `4%` is not found in `14%` or `1.4%`.
pub(super) fn holds(text: &str, part: &str) -> bool {
    fn goes_on(mut beyond: impl Iterator<Item = char>) -> bool {
        match beyond.next() {
            Some('.' | ',') => beyond.next().is_some_and(char::is_numeric),
            next => next.is_some_and(|c| c.is_ascii_alphanumeric()),
        }
    }
    text.match_indices(part).any(|(start, _)| {
        !goes_on(text[..start].chars().rev()) && !goes_on(text[start + part.len()..].chars())
    })
}
