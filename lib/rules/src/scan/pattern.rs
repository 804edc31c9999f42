//! Patterns over the words of a question, as paraphrases and the catalogue's cues write them.
//!
//! | part | matches |
//! |---|---|
//! | `a\|b_c\|<noun>` | the word "a", the words "b c", or a phrase of that [class](Token::is_of) |
//! | `#` | any one word |
//! | `a?`, `a*` | the same at most once, or up to four times |
//! | `...` | as few words of the sentence as will do |
//! | `( a )`, `$1` | "a", which is kept as a capture; the words of the first capture again |
//! | `^`, `$` | the start or the end of a sentence |
//! | `~a`, `!a` | nothing, provided that "a" comes just before, or does not come next |
//! | `+a`, `-a` | nothing, provided that the sentence has, or lacks, "a" |

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Item, Token};

const MOST_REPEATS: usize = 4;
const LONGEST_GAP: usize = 12;

type Choices = Vec<String>;

#[derive(Debug)]
enum Part {
    Words { choices: Choices, least: usize, most: usize },
    Gap,
    Open,
    Close,
    Again(usize),
    Start,
    End,
    After(Choices),
    NotBefore(Choices),
    Sentence { choices: Choices, has: bool },
}

#[derive(Debug)]
pub(crate) struct Pattern {
    parts: Vec<Part>,
    /// The first words of each part that must be spelled out. Most texts lack them, and need no search.
    needs: Vec<Choices>,
}

/// Where a pattern matched, as positions of words.
#[derive(Debug, Default)]
pub(crate) struct Found {
    pub words: Range<usize>,
    pub captures: Vec<Range<usize>>,
    /// The words that the pattern spells out, as opposed to gaps and classes.
    pub spelled: Vec<usize>,
}

/// Scanned items, word by word.
pub(crate) struct Text<'a> {
    items: &'a [Item],
    /// Each word, and the position of its item.
    words: Vec<(&'a str, usize)>,
    distinct: BTreeSet<&'a str>,
}

impl<'a> Text<'a> {
    pub fn of(items: &'a [Item]) -> Self {
        let words =
            items.iter().enumerate().flat_map(|(at, item)| item.text.split(' ').map(move |word| (word, at)));
        let words: Vec<_> = words.collect();
        Self { items, distinct: words.iter().map(|word| word.0).collect(), words }
    }

    pub fn item_of(&self, word: usize) -> Option<usize> {
        Some(self.words.get(word)?.1)
    }

    fn is_stop(&self, word: usize) -> bool {
        self.item_of(word).is_none_or(|item| self.items[item].token == Token::Stop)
    }

    fn sentence(&self, word: usize) -> Range<usize> {
        let start = (0..word).rfind(|&at| self.is_stop(at)).map_or(0, |stop| stop + 1);
        start..(word..).find(|&at| self.is_stop(at)).unwrap_or(word)
    }

    /// How many words a choice covers at a position.
    fn length(&self, choice: &str, at: usize) -> Option<usize> {
        let position = self.item_of(at)?;
        let item = &self.items[position];
        let own_words = || item.text.split(' ').count();
        if let Some(class) = choice.strip_prefix('<').and_then(|class| class.strip_suffix('>')) {
            let starts_item = self.item_of(at.wrapping_sub(1)) != Some(position);
            return (starts_item && item.token.is_of(class)).then(own_words);
        }
        let is_next = |(offset, word): (usize, &str)| {
            self.words.get(at + offset).is_some_and(|own| own.0 == word || word == "#")
        };
        // A product's name may hold any word, and is never reworded.
        let is_match =
            choice.split('_').enumerate().all(is_next) && !(item.token.is_goods() && own_words() > 1);
        is_match.then(|| choice.split('_').count())
    }

    fn lengths(&self, choices: &Choices, at: usize) -> Vec<usize> {
        let mut lengths: Vec<usize> = choices.iter().filter_map(|choice| self.length(choice, at)).collect();
        lengths.sort_by(|one, other| other.cmp(one));
        lengths.dedup();
        lengths
    }
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let split = |choices: &str| choices.split('|').map(str::to_owned).collect();
        let part = |part: &str| match (part, part.split_at_checked(1).filter(|(_, rest)| !rest.is_empty())) {
            ("...", _) => Part::Gap,
            ("(", _) => Part::Open,
            (")", _) => Part::Close,
            ("^", _) => Part::Start,
            ("$", _) => Part::End,
            (_, Some(("$", number))) => Part::Again(number.parse().unwrap_or_default()),
            (_, Some(("~", choices))) => Part::After(split(choices)),
            (_, Some(("!", choices))) => Part::NotBefore(split(choices)),
            (_, Some((sign @ ("+" | "-"), choices))) if choices != "?" => {
                Part::Sentence { choices: split(choices), has: sign == "+" }
            }
            _ => Part::Words {
                choices: split(part.trim_end_matches(['?', '*'])),
                least: usize::from(!part.ends_with(['?', '*'])),
                most: if part.ends_with('*') { MOST_REPEATS } else { 1 },
            },
        };
        let parts: Vec<Part> = text.split_whitespace().map(part).collect();
        let needs = parts.iter().filter_map(|part| match part {
            Part::Words { choices, least: 1, .. }
                if !choices.iter().any(|choice| choice.starts_with(['<', '#'])) =>
            {
                Some(
                    choices.iter().filter_map(|choice| choice.split('_').next()).map(str::to_owned).collect(),
                )
            }
            _ => None,
        });
        Self { needs: needs.collect(), parts }
    }

    /// The first match that starts at or after a word.
    pub fn find(&self, text: &Text, from: usize) -> Option<Found> {
        if !self.needs.iter().all(|words| words.iter().any(|word| text.distinct.contains(word.as_str()))) {
            return None;
        }
        (from..text.words.len()).find_map(|start| {
            let mut found = Found { words: start..start, ..Found::default() };
            (matches(&self.parts, 0, text, start, &mut found) && self.allows(text, start)).then_some(found)
        })
    }

    /// Conditions on the sentence are the slowest to test, so they come last.
    fn allows(&self, text: &Text, start: usize) -> bool {
        self.parts.iter().all(|part| match part {
            Part::Sentence { choices, has } => {
                text.sentence(start).any(|at| !text.lengths(choices, at).is_empty()) == *has
            }
            _ => true,
        })
    }
}

/// Whether the parts match from a word on, the first of them having matched `times` already.
fn matches(parts: &[Part], times: usize, text: &Text, at: usize, found: &mut Found) -> bool {
    let Some((part, rest)) = parts.split_first() else {
        found.words.end = at;
        return !found.words.is_empty();
    };
    let go_on = |at: usize, found: &mut Found| matches(rest, 0, text, at, found);
    match part {
        Part::Words { choices, least, most } => {
            let lengths = if times < *most { text.lengths(choices, at) } else { Vec::new() };
            let Some(length) =
                lengths.into_iter().find(|length| matches(parts, times + 1, text, at + length, found))
            else {
                return times >= *least && go_on(at, found);
            };
            if choices
                .iter()
                .any(|choice| !choice.starts_with('<') && text.length(choice, at) == Some(length))
            {
                found.spelled.extend(at..at + length);
            }
            true
        }
        Part::Gap => (at..=text.sentence(at).end.min(at + LONGEST_GAP)).any(|end| go_on(end, found)),
        Part::Open => {
            found.captures.push(at..at);
            go_on(at, found) || found.captures.pop().is_none()
        }
        Part::Close => {
            found.captures.last_mut().into_iter().for_each(|capture| capture.end = at);
            go_on(at, found)
        }
        Part::Again(number) => found.captures.get(number.wrapping_sub(1)).cloned().is_some_and(|capture| {
            let word = |at: usize| text.words.get(at).map(|word| word.0);
            capture.clone().zip(at..).all(|(old, new)| word(old) == word(new))
                && go_on(at + capture.len(), found)
        }),
        Part::Start => text.is_stop(at.wrapping_sub(1)) && go_on(at, found),
        Part::End => text.is_stop(at) && go_on(at, found),
        Part::After(choices) => {
            let ends_here = |back: usize| text.lengths(choices, at - back).contains(&back);
            go_on(at, found) && (1..=at.min(LONGEST_GAP)).any(ends_here)
        }
        Part::NotBefore(choices) => text.lengths(choices, at).is_empty() && go_on(at, found),
        Part::Sentence { .. } => go_on(at, found),
    }
}
