//! Turns text into the terms that are indexed and searched.

use std::sync::LazyLock;

use tantivy::tokenizer::{
    AsciiFoldingFilter, Language, LowerCaser, RemoveLongFilter, SimpleTokenizer, Stemmer, StopWordFilter,
    TextAnalyzer,
};

/// Longer runs of letters are hashes or encoded data, not words.
const LONGEST_WORD_BYTES: usize = 64;

/// Tantivy's English list keeps question words and pronouns. They are rare in reference text, so they would
/// weigh more than the subject of a question.
const STOP_WORDS: &str = "a about all also am an and any are as at be been being but by can could d did do does \
    for from had has have he her here his how i if in into is it its just ll m many me much my no not of on or \
    our ours please re s she should so some such t tell than that the their them then there these they this \
    those to us ve was we were what whats when where which who whom whose why will with would you your";

static ANALYZER: LazyLock<TextAnalyzer> = LazyLock::new(|| {
    TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(RemoveLongFilter::limit(LONGEST_WORD_BYTES))
        .filter(LowerCaser)
        .filter(AsciiFoldingFilter)
        .filter(StopWordFilter::remove(STOP_WORDS.split_whitespace().map(String::from)))
        .filter(Stemmer::new(Language::English))
        .build()
});

/// The search terms of `text`, in order: lower-cased, without accents or stop words, and stemmed as English.
pub fn tokens(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    ANALYZER.clone().token_stream(text).process(&mut |token| terms.push(token.text.clone()));
    terms
}
