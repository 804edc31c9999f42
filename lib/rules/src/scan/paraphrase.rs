//! Rewords a question by the rules of `data/paraphrases.txt`, so that the grammar needs no case for each idiom.

use std::sync::LazyLock;

use super::Item;
use super::pattern::{Found, Pattern, Text};
use super::words::Word;
use crate::data;

struct Rule {
    pattern: Pattern,
    replacement: &'static str,
    note: Option<&'static str>,
}

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |line: &'static str| {
        let (pattern, rest) = line.split_once(" =>")?;
        let (replacement, note) =
            rest.split_once(" ; ").map_or((rest, None), |(words, note)| (words, Some(note)));
        Some(Rule { pattern: pattern_with_shorthands(pattern), replacement, note })
    };
    data::lines(data::PARAPHRASES).filter_map(rule).collect()
});

/// A pattern that may use the `@name` shorthands of the paraphrases.
pub(crate) fn pattern_with_shorthands(text: &str) -> Pattern {
    static SHORTHANDS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let definitions =
            data::lines(data::PARAPHRASES).filter(|line| line.starts_with('@') && !line.contains("=>"));
        definitions.filter_map(|line| line.split_once(" = ")).collect()
    });
    Pattern::new(&SHORTHANDS.iter().fold(text.to_owned(), |text, (name, words)| text.replace(name, words)))
}

/// Applies every rule, and gives the items of the result and the rules' notes.
pub(super) fn apply(mut words: Vec<Word>, scan: impl Fn(&[Word]) -> Vec<Item>) -> (Vec<Item>, Vec<String>) {
    let (mut items, mut notes) = (scan(&words), Vec::new());
    let mut rules = RULES.iter();
    loop {
        let text = Text::of(&items);
        let Some((rule, first)) = rules.find_map(|rule| Some((rule, rule.pattern.find(&text, 0)?))) else {
            return (items, notes);
        };
        let all: Vec<Found> =
            std::iter::successors(Some(first), |last| rule.pattern.find(&text, last.words.end)).collect();
        for found in all.iter().rev() {
            let replacement = rule.fill(found, &words);
            words.splice(found.words.clone(), replacement);
        }
        notes.extend(rule.note.map(str::to_owned));
        items = scan(&words);
    }
}

impl Rule {
    /// New words take the place in the question of all that they replace, so that a message can quote it.
    fn fill(&self, found: &Found, words: &[Word]) -> Vec<Word> {
        let span = super::words::span_of(&words[found.words.clone()]);
        let filled = |part: &str| {
            let number = part.strip_prefix('$').and_then(|number| number.parse::<usize>().ok());
            match number.and_then(|number| found.captures.get(number - 1)) {
                Some(capture) => words[capture.clone()].to_vec(),
                None => vec![Word {
                    text: part.to_owned(),
                    span: span.clone(),
                    after_dash: false,
                    is_typed: false,
                }],
            }
        };
        self.replacement.split_whitespace().flat_map(filled).collect()
    }
}
