//! One row of cells, as every reader hands it over.

use std::fmt::{Display, Write};

use unicode_normalization::UnicodeNormalization;

/// One row on its way into a grid. Readers reuse it.
#[derive(Debug, Clone, Default)]
pub(in crate::import) struct Row {
    pub line: u64,
    text: String,
    /// Where each cell ends in `text`, and whether it is typed.
    cells: Vec<(usize, bool)>,
}

impl Row {
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.cells.clear();
    }

    /// Adds a cell that was written as text.
    pub fn push(&mut self, text: &str) {
        let text = text.trim_ascii();
        if text.is_ascii() {
            self.text.push_str(text);
        } else {
            push_normalised(&mut self.text, text);
        }
        self.cells.push((self.text.len(), false));
    }

    /// Adds a cell that the file stores as a number or a date, so that no dialect applies to it.
    pub fn push_typed(&mut self, value: impl Display) {
        let _ = write!(self.text, "{value}");
        self.cells.push((self.text.len(), true));
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.text == other.text
    }

    pub fn cells(&self) -> impl Iterator<Item = (&str, bool)> {
        let mut start = 0;
        self.cells
            .iter()
            .map(move |&(end, typed)| (&self.text[std::mem::replace(&mut start, end)..end], typed))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().map(|(text, _)| text).filter(|text| !text.is_empty())
    }

    /// Empty, or only a ruled line.
    pub fn is_blank(&self) -> bool {
        self.text.bytes().all(|byte| matches!(byte, b'-' | b'=' | b'+' | b':' | b'_' | b'`' | b' ' | 0x1a))
    }
}

/// Gives texts that look the same the same bytes: macOS may write é as two characters, and East Asian keyboards
/// have wide digits and letters of their own.
fn push_normalised(to: &mut String, text: &str) {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    if text.chars().all(|c| c.is_ascii() || ('！'..='～').contains(&c)) {
        to.extend(text.nfkc());
    } else {
        to.extend(text.nfc());
    }
}
