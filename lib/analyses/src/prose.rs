//! Text in which figures point at the cells that they came from.

/// Like `format!` with `{}` only, for parts that may be figures.
macro_rules! prose {
    ($template:literal $(, $part:expr)* $(,)?) => {
        $crate::prose::Prose::fill($template, vec![$($part.into()),*])
    };
}

/// Where one figure of a [`Report`](crate::Report)'s text came from.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figure {
    /// Its place in the text, in bytes.
    pub place: std::ops::Range<usize>,
    /// The position of its table in the report.
    pub table: usize,
    /// Its row, counted from 0.
    pub row: usize,
    /// The position of its column.
    pub column: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Prose {
    pub text: String,
    pub figures: Vec<Figure>,
}

impl Prose {
    /// Only the template is parsed, so nothing in the data can pass for a figure.
    pub fn fill(template: &'static str, parts: Vec<Self>) -> Self {
        debug_assert_eq!(template.matches("{}").count(), parts.len(), "{template}");
        let (mut prose, mut parts) = (Self::default(), parts.into_iter());
        for words in template.split("{}") {
            prose.text.push_str(words);
            prose.push(parts.next().unwrap_or_default());
        }
        prose
    }

    /// `a`, `a and b`, `a, b and c`.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let (mut list, mut items) = (Self::default(), items.into_iter().peekable());
        while let Some(item) = items.next() {
            if !list.text.is_empty() {
                list.text.push_str(if items.peek().is_some() { ", " } else { " and " });
            }
            list.push(item);
        }
        list
    }

    pub fn push(&mut self, other: Self) {
        let offset = self.text.len();
        self.text.push_str(&other.text);
        self.figures.extend(other.figures.into_iter().map(|figure| Figure {
            place: figure.place.start + offset..figure.place.end + offset,
            ..figure
        }));
    }
}

impl From<&str> for Prose {
    /// Keeps text from the data on one line.
    fn from(text: &str) -> Self {
        Self { text: text.replace(char::is_control, " "), figures: Vec::new() }
    }
}

impl From<String> for Prose {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Prose {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<Option<Prose>> for Prose {
    fn from(prose: Option<Prose>) -> Self {
        prose.unwrap_or_default()
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
