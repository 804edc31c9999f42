//! Looks phrases up in the vocabulary.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use till_retail::Metric;

use super::token::Token;
use super::words::Word;
use crate::data;

pub(super) static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::new);

#[derive(Default)]
pub(super) struct Lexicon {
    /// Every phrase and its meaning, by the words that it can start with.
    phrases: HashMap<String, Vec<(String, Token)>>,
    /// Every word of every phrase, and whether it is part of the name of a figure or a dimension.
    pub words: HashMap<String, bool>,
    function_words: HashSet<String>,
}

impl Lexicon {
    fn new() -> Self {
        let mut lexicon = Self::default();
        let mut name = "";
        for line in data::lines(data::VOCABULARY) {
            let phrases;
            (name, phrases) =
                line.split_once(" = ").filter(|_| !line.starts_with(' ')).unwrap_or((name, line.trim()));
            let Some(token) = Token::from_name(name) else { continue };
            for phrase in phrases.trim_end_matches(',').split(", ") {
                lexicon.add(phrase, &token);
                if name == "function" {
                    lexicon.function_words.extend(phrase.split([' ', '|']).map(str::to_owned));
                }
            }
        }
        for &metric in Metric::ALL.iter().filter(|metric| !metric.reads_column()) {
            // The grammar reads "orders per customer" itself, since it may also be a median or a list.
            metric
                .synonyms()
                .iter()
                .filter(|phrase| !phrase.ends_with("per customer"))
                .for_each(|phrase| lexicon.add(phrase, &Token::Metric(metric)));
        }
        lexicon
    }

    fn add(&mut self, phrase: &str, token: &Token) {
        for word in first_words(phrase) {
            self.phrases.entry(word.to_owned()).or_default().push((phrase.to_owned(), token.clone()));
        }
        for word in phrase.split([' ', '|', '?']).filter(|word| word.len() > 3) {
            *self.words.entry(word.to_owned()).or_default() |= token.is_head() && !phrase.contains(' ');
        }
    }

    /// The length and meaning of the longest phrase that the words start with; of equals, the first listed.
    pub fn longest(&self, words: &[Word]) -> Option<(usize, Token)> {
        let first = &words.first()?.text;
        if let Some(name) = first.strip_prefix('<').and_then(|name| name.strip_suffix('>')) {
            return Some((1, Token::from_name(name).unwrap_or(Token::Unknown)));
        }
        let found = self
            .phrases
            .get(first)?
            .iter()
            .rev()
            .filter_map(|(phrase, token)| Some((length(phrase, words)?, token)));
        found.max_by_key(|found| found.0).map(|(length, token)| (length, token.clone()))
    }

    pub fn is_function(&self, text: &str) -> bool {
        text.split(' ').all(|word| self.function_words.contains(word))
    }
}

fn first_words(phrase: &str) -> Vec<&str> {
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

/// Whether one word is a typo for another: two letters swapped, or one dropped or doubled. Any other change
/// mostly gives a real word, as "stopped" for "shopped", so it counts only for a long word that `is_name`.
/// The first letter must be right, so that "males" is not "sales".
pub(super) fn is_typo(typed: &str, meant: &str, is_name: bool) -> bool {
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
        && (is_name && meant_length > 5 || consonants(typed) == consonants(meant));
    let is_other_form = typed.starts_with(meant) || typed.ends_with("ed") != meant.ends_with("ed");
    is_name && meant_length >= 7 && !is_other_form || is_swap || is_doubled || is_dropped
}

/// A word without its vowels and doubled letters.
fn consonants(word: &str) -> Vec<char> {
    let mut letters: Vec<char> = word.chars().collect();
    letters.dedup();
    letters.retain(|letter| !"aeiou".contains(*letter));
    letters
}
