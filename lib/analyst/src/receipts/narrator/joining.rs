//! Makes lists and sentences of receipted text.

use till_retail::Unit;

use super::Receipted;

pub(super) fn separated(parts: impl IntoIterator<Item = Receipted>, separator: &str) -> Receipted {
    let mut all = Receipted::default();
    for part in parts.into_iter().filter(|part| !part.text.is_empty()) {
        all.append(if all.text.is_empty() { "" } else { separator });
        all.append(part);
    }
    all
}

/// "A, B and C".
pub(super) fn listed(parts: impl IntoIterator<Item = Receipted>) -> Receipted {
    let mut parts: Vec<_> = parts.into_iter().collect();
    let last = parts.pop().unwrap_or_default();
    separated([separated(parts, ", "), last], " and ")
}

/// " (A, B)", or nothing for no parts.
pub(super) fn bracketed(parts: impl IntoIterator<Item = Receipted>) -> Receipted {
    let inner = separated(parts, ", ");
    if inner.text.is_empty() { inner } else { prose![" (", inner, ")"] }
}

/// Adds the full stop, unless there are no words.
pub(super) fn sentence(words: Receipted) -> Receipted {
    if words.text.is_empty() { words } else { prose![words, "."] }
}

/// One sentence after another, with a capital for all but the first.
pub(super) fn in_turn(sentences: impl IntoIterator<Item = Receipted>) -> Receipted {
    let mut sentences = sentences.into_iter().filter(|sentence| !sentence.text.is_empty());
    let mut all = sentences.next().unwrap_or_default();
    for sentence in sentences {
        let ends_in_list = all.text.lines().last().is_some_and(|line| line.starts_with("- "));
        all.append(if ends_in_list { "\n\n" } else { " " });
        all.append(capitalised(sentence));
    }
    all
}

/// Only an ASCII letter changes, so the receipts keep their places.
pub(super) fn capitalised(mut words: Receipted) -> Receipted {
    let starts_with_figure = words.receipts.first().is_some_and(|receipt| receipt.start == 0);
    if let Some(first) = words.text.get_mut(..1).filter(|_| !starts_with_figure) {
        first.make_ascii_uppercase();
    }
    words
}

/// A number of rows: "1,249".
pub(super) fn count(rows: usize) -> String {
    Unit::Count.format(rows as f64, None)
}

/// "1st", "22nd", "99.5th".
pub(super) fn ordinal(number: &str) -> String {
    let ending = match number.parse::<u32>().map(|whole| (whole % 100 / 10, whole % 10)) {
        Ok((1, _)) | Err(_) => "th",
        Ok((_, 1)) => "st",
        Ok((_, 2)) => "nd",
        Ok((_, 3)) => "rd",
        Ok(_) => "th",
    };
    format!("{number}{ending}")
}
