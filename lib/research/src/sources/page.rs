//! A document as numbered passages of plain text: the only thing that a claim can cite.

use std::sync::{Arc, LazyLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use dom_smoothie::{Config, Readability, TextMode};
use encoding_rs::Encoding;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::text::{one_line, sentences, share, shorten, terms};

/// In bytes. Short passages keep prompts small, and keep a claim close to the words that it cites.
const LONGEST_PASSAGE: usize = 700;
const LONGEST_TITLE: usize = 160;
/// The HTML parser takes quadratic time in the depth, and no real page comes near this.
const DEEPEST_MARKUP: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Markup {
    Plain,
    Markdown,
    Html,
}

#[derive(Debug)]
pub(crate) struct Page {
    /// A URL, or a path inside the folder of sources.
    pub address: String,
    pub title: String,
    pub passages: Vec<Passage>,
}

#[derive(Debug)]
pub(crate) struct Passage {
    /// The nearest heading above it, or nothing.
    pub heading: String,
    pub text: String,
}

/// One passage of a stored page.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub page: Arc<Page>,
    index: usize,
}

impl Page {
    /// The error says why the document has nothing to cite.
    pub fn parse(address: &str, text: &str, markup: Markup) -> Result<Self, &'static str> {
        let mut page = Self { address: address.to_owned(), title: String::new(), passages: Vec::new() };
        match markup {
            Markup::Plain => page.read_plain(text),
            Markup::Markdown => page.read_markdown(text),
            Markup::Html => page.read_html(text)?,
        }
        page.title = shorten(if page.title.trim().is_empty() { address } else { &page.title }, LONGEST_TITLE);
        if page.passages.is_empty() { Err("it has no readable text") } else { Ok(page) }
    }

    fn read_plain(&mut self, text: &str) {
        let lines: Vec<_> = text.lines().collect();
        for paragraph in lines.split(|line| line.trim().is_empty()) {
            self.add("", &paragraph.join(" "));
        }
    }

    fn read_html(&mut self, html: &str) -> Result<(), &'static str> {
        if depth(html) > DEEPEST_MARKUP {
            return Err("its markup is nested too deeply");
        }
        let config = Config { text_mode: TextMode::Markdown, ..Config::default() };
        let article = Readability::new(html, None, Some(config)).and_then(|mut reader| reader.parse());
        let article = article.map_err(|_| "it has no readable text")?;
        self.title = article.title;
        self.read_markdown(&article.text_content);
        Ok(())
    }

    fn read_markdown(&mut self, markdown: &str) {
        let (mut heading, mut block) = (String::new(), String::new());
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for event in Parser::new_ext(markdown, options) {
            match event {
                Event::Text(text) | Event::Code(text) => block.push_str(&text),
                Event::SoftBreak | Event::HardBreak => block.push(' '),
                Event::End(TagEnd::TableCell) => block.push_str(" | "),
                Event::End(TagEnd::MetadataBlock(_)) => block.clear(),
                Event::End(TagEnd::Heading(_)) => {
                    heading = shorten(&std::mem::take(&mut block), LONGEST_TITLE);
                    if self.title.is_empty() {
                        self.title.clone_from(&heading);
                    }
                }
                Event::Start(Tag::List(_) | Tag::CodeBlock(_) | Tag::Heading { .. })
                | Event::End(
                    TagEnd::Paragraph
                    | TagEnd::Item
                    | TagEnd::CodeBlock
                    | TagEnd::TableHead
                    | TagEnd::TableRow,
                ) => self.add(&heading, std::mem::take(&mut block).trim_end_matches(" | ")),
                _ => {}
            }
        }
    }

    /// Adds a paragraph, cut between sentences if it is long, and between words only if a sentence is.
    fn add(&mut self, heading: &str, paragraph: &str) {
        let paragraph = one_line(paragraph);
        let pieces = sentences(&paragraph).into_iter().flat_map(|sentence| {
            if sentence.len() > 2 * LONGEST_PASSAGE { sentence.split(' ').collect() } else { vec![sentence] }
        });
        let mut texts: Vec<String> = Vec::new();
        for piece in pieces {
            match texts.last_mut().filter(|text| text.len() + piece.len() < LONGEST_PASSAGE) {
                Some(text) => text.extend([" ", piece]),
                None => texts.push(shorten(piece, 2 * LONGEST_PASSAGE)),
            }
        }
        let readable = texts.into_iter().filter(|text| text.contains(char::is_alphanumeric));
        self.passages.extend(readable.map(|text| Passage { heading: heading.to_owned(), text }));
    }

    pub fn excerpts(self: &Arc<Self>) -> impl Iterator<Item = Excerpt> {
        (0..self.passages.len()).map(|index| Excerpt { page: Arc::clone(self), index })
    }

    /// The `limit` passages that bear most on `focus`, in the page's order. Ties go to the earlier.
    pub fn best_excerpts(self: &Arc<Self>, focus: &str, limit: usize) -> Vec<Excerpt> {
        let focus = terms(focus);
        let mut scored: Vec<_> =
            self.excerpts().map(|excerpt| (share(&focus, &terms(excerpt.text())), excerpt)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut best: Vec<_> = scored.into_iter().take(limit).map(|(_, excerpt)| excerpt).collect();
        best.sort_by_key(|excerpt| excerpt.index);
        best
    }
}

impl Excerpt {
    pub fn text(&self) -> &str {
        &self.page.passages[self.index].text
    }

    /// The page's title and the passage's heading.
    pub fn place(&self) -> String {
        let (title, heading) = (&self.page.title, &self.page.passages[self.index].heading);
        if title.contains(heading.as_str()) { title.clone() } else { format!("{title}: {heading}") }
    }
}

impl PartialEq for Excerpt {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.page.address == other.page.address
    }
}

/// An estimate of how deeply elements nest, made without parsing.
fn depth(html: &str) -> usize {
    const NEED_NO_END: &str =
        "area base br col dd dt embed hr img input li link meta option p source td th tr wbr";
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("<(/?)([a-zA-Z][a-zA-Z0-9]*)(?:[ \t\r\n][^<>]*)?>").expect("a valid pattern")
    });
    let (mut depth, mut deepest) = (0_usize, 0);
    for (whole, [slash, name]) in TAG.captures_iter(html).map(|tag| tag.extract()) {
        if !whole.ends_with("/>") && !NEED_NO_END.split(' ').any(|known| known.eq_ignore_ascii_case(name)) {
            depth = if slash.is_empty() { depth + 1 } else { depth.saturating_sub(1) };
            deepest = deepest.max(depth);
        }
    }
    deepest
}

/// Text from bytes: by their byte order mark, else `charset`, else the detector's answer.
pub(super) fn decode(bytes: &[u8], charset: Option<&str>) -> String {
    let detect = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Allow)
    };
    let named = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
    named.unwrap_or_else(detect).decode(bytes).0.into_owned()
}
