//! Names of data sets, which are also the names of their folders.

use super::StoreError;
use crate::sample;

const MAX_LETTERS: usize = 64;

fn is_allowed(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '-' | '_' | '.' | ' ')
}

/// Refuses a name that a data set cannot be saved under. Call it before a long import.
pub fn check_name(name: &str) -> Result<(), StoreError> {
    if name.eq_ignore_ascii_case(sample::NAME) {
        return Err(StoreError::Reserved);
    }
    let is_valid = name.starts_with(char::is_alphanumeric)
        && name.ends_with(char::is_alphanumeric)
        && name.chars().all(is_allowed)
        && name.chars().count() <= MAX_LETTERS
        && name.len() < 200;
    if is_valid { Ok(()) } else { Err(StoreError::InvalidName(name.to_owned())) }
}

/// A valid name made from a file's: `Orders 2025.csv.gz` gives `orders-2025`.
///
/// Several files can give one name, so the store numbers it where another file has taken it.
pub(crate) fn name_for(file: &str) -> String {
    let file = file.to_lowercase();
    let file = file.trim_end_matches(".gz").trim_end_matches(".zip");
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let words: Vec<_> =
        stem.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").chars().take(MAX_LETTERS * 3 / 4).collect();
    match name.trim_matches(['-', '_']) {
        name if check_name(name).is_ok() => name.to_owned(),
        _ => "orders".to_owned(),
    }
}
