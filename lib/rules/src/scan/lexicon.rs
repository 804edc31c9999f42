//! Looks phrases up in the vocabulary.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::token::Token;
use super::vocabulary;
use super::words::Word;

pub(super) static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::new);

/// Every phrase of the vocabulary, by the words that it can start with.
pub(super) struct Lexicon {
    meanings: Vec<Vec<Token>>,
    phrases: HashMap<&'static str, Vec<(&'static str, usize)>>,
    /// Every word of every phrase: what a slip of the keys may have been aimed at.
    pub words: Vec<&'static str>,
}

impl Lexicon {
    fn new() -> Self {
        let mut lexicon = Self { meanings: Vec::new(), phrases: HashMap::new(), words: Vec::new() };
        for (tokens, phrases) in vocabulary::entries() {
            for phrase in phrases.split(", ") {
                for word in first_words(phrase) {
                    lexicon.phrases.entry(word).or_default().push((phrase, lexicon.meanings.len()));
                }
            }
            lexicon.meanings.push(tokens);
            lexicon.words.extend(phrases.split([' ', '|', '?', ',']).filter(|word| word.len() > 3));
        }
        lexicon
    }

    /// The length and meaning of the longest phrase that the words start with; of equals, the first listed.
    pub fn longest(&self, words: &[Word]) -> Option<(usize, &[Token])> {
        let phrases = self.phrases.get(words.first()?.text.as_str())?;
        let found =
            phrases.iter().rev().filter_map(|&(phrase, meaning)| Some((length(phrase, words)?, meaning)));
        found.max_by_key(|found| found.0).map(|(length, meaning)| (length, self.meanings[meaning].as_slice()))
    }
}

fn first_words(phrase: &'static str) -> Vec<&'static str> {
    let mut words = Vec::new();
    for part in phrase.split(' ') {
        words.extend(part.trim_end_matches('?').split('|'));
        if !part.ends_with('?') {
            break;
        }
    }
    words
}

/// How many of the words a phrase covers. In a phrase, `a|b` is either word and `a?` may be left out.
pub(super) fn length(phrase: &str, words: &[Word]) -> Option<usize> {
    if phrase.is_empty() {
        return Some(0);
    }
    let (part, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    let mut choices = part.trim_end_matches('?').split('|');
    let taken = words.split_first().filter(|(word, _)| choices.any(|choice| choice == word.text));
    let taken = taken.and_then(|(_, others)| length(rest, others)).map(|length| length + 1);
    taken.or_else(|| part.ends_with('?').then(|| length(rest, words)).flatten())
}

/// Whether one word is a slip for another: two letters swapped, or one dropped or doubled, or in a
/// long word any one change. The first letter must be right, so that "males" is not "sales".
pub(super) fn is_typo(typed: &str, meant: &str) -> bool {
    let (typed_length, meant_length) = (typed.len(), meant.len());
    if typed_length < 4 || meant_length < 4 || typed_length.abs_diff(meant_length) > 1 {
        return false;
    }
    if typed.bytes().next() != meant.bytes().next() || strsim::osa_distance(typed, meant) != 1 {
        return false;
    }
    let is_swap = typed_length == meant_length && strsim::levenshtein(typed, meant) == 2;
    let is_doubled = typed_length > meant_length
        && meant_length > 4
        && typed.as_bytes().windows(2).any(|pair| pair[0] == pair[1]);
    let is_dropped = typed_length < meant_length
        && !meant.starts_with(typed)
        && (meant_length > 5 || consonants(typed).eq(consonants(meant)));
    meant_length >= 7 || is_swap || is_doubled || is_dropped
}

fn consonants(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|letter| !"aeiou".contains(*letter))
}
