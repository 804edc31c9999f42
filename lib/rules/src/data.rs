//! The reader's word lists. Each file starts with a description of its format.

pub(crate) const VOCABULARY: &str = include_str!("../data/vocabulary.txt");
pub(crate) const PARAPHRASES: &str = include_str!("../data/paraphrases.txt");
pub(crate) const ORDINARY_WORDS: &str = include_str!("../data/ordinary.txt");
pub(crate) const REGIONS: &str = include_str!("../data/regions.txt");
pub(crate) const CATALOGUE: &str = include_str!("../data/catalogue.txt");

/// The lines of a file that are neither comments nor empty.
pub(crate) fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Whether the paraphrases or the catalogue use a word, which is then no typo.
pub(crate) fn has_word(word: &str) -> bool {
    [PARAPHRASES, CATALOGUE]
        .iter()
        .any(|file| file.split(|letter: char| !letter.is_alphabetic()).any(|own| own == word))
}
