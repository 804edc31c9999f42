//! Sentences and their clauses, with what Markdown and earlier sentences add to them.

use std::ops::Range;

use super::vocabulary::{FALLS, HEDGES, NEGATIONS, RISES};
use super::{Figure, Hedge, Kind, Label, Token, is_in};

const CLAUSE_BREAKS: &str = ", ; : | — and but while whereas though although so because followed then which \
    versus vs against compared";
const PREPOSITIONS: &str = "in for from on by to during of at across among outside excluding (";
const ABBREVIATIONS: &str = "vs approx incl excl c e g i";

#[derive(Debug, Clone, Default)]
pub struct Sentence {
    pub tokens: Vec<Token>,
    /// The tokens of the heading or lead-in above a list, or of the sentence that a pronoun points back to.
    pub context: Vec<Token>,
    /// For a row of a Markdown table, the tokens of each header cell.
    header: Vec<Vec<Token>>,
    /// The clause of each token.
    clauses: Vec<usize>,
}

impl Sentence {
    /// Cuts tokens into sentences. A line break always ends one, and a table row is never cut.
    pub fn split(tokens: &[Token]) -> Vec<Self> {
        let mut sentences: Vec<Self> = Vec::new();
        let (mut heading, mut lead_in, mut header) = (Vec::new(), Vec::new(), Vec::new());
        for line in tokens.split(|token| token.word == "\n").filter(|line| !line.is_empty()) {
            let is_row = line[0].word == "|";
            let is_item = is_row || is_in(&line[0].word, "- — • +") || matches!(line[0].kind, Kind::Place(_));
            let has_figure = line.iter().any(|token| token.figure().is_some());
            if !is_row {
                header.clear();
            } else if header.is_empty() && !has_figure {
                header = line.split(|token| token.word == "|").map(<[Token]>::to_vec).collect();
                continue;
            }
            let parts = if is_row { vec![line] } else { cut(line) };
            for part in &parts {
                let refers_back =
                    part.iter().take(2).any(|token| is_in(&token.word, "it its they their that"));
                let context = match sentences.last() {
                    Some(last) if refers_back => [last.context.as_slice(), &last.tokens].concat(),
                    _ if is_item => [heading.as_slice(), &lead_in].concat(),
                    _ => heading.clone(),
                };
                sentences.push(Self {
                    tokens: part.to_vec(),
                    context,
                    header: header.clone(),
                    clauses: Vec::new(),
                });
            }
            let last = parts.last().copied().unwrap_or_default();
            let ending = last.last().map_or("", |token| token.word.as_str());
            if line[0].word == "#" {
                (heading, lead_in) = (line.to_vec(), Vec::new());
            } else if ending == ":" || (!is_item && ending != ".") {
                lead_in = last.to_vec();
            } else if !is_item {
                lead_in.clear();
            }
        }
        sentences
    }

    /// Finds the clauses. Call it once the numbers that are not figures have been set aside.
    pub fn find_clauses(&mut self) {
        let lists = self.label_lists();
        let mut starts = vec![false; self.tokens.len()];
        let (mut last_figure, mut in_figure_brackets) = (None, false);
        for at in 0..self.tokens.len() {
            let is_break = match self.word(at) {
                "(" => {
                    let mut inside = self.tokens[at..].iter().take_while(|token| token.word != ")");
                    in_figure_brackets = inside.any(|token| token.figure().is_some());
                    in_figure_brackets
                }
                ")" => in_figure_brackets,
                word => {
                    is_in(word, CLAUSE_BREAKS)
                        && !lists.iter().any(|list| list[0] < at && at < list[list.len() - 1])
                }
            };
            if is_break {
                (starts[at], last_figure) = (true, None);
            }
            if self.figure(at).is_some() {
                let opening = self.opening_of(at);
                match last_figure {
                    // A name between two figures goes with the first only after a preposition: "£5 in France".
                    Some(last) => {
                        let is_subject = |at: &usize| {
                            self.label(*at).is_some() && !is_in(self.word_before(*at, "the"), PREPOSITIONS)
                        };
                        starts[(last + 1..at).find(is_subject).unwrap_or(opening.max(last + 1))] = true;
                    }
                    None => starts[opening] |= self.word(opening) == "from",
                }
                last_figure = Some(at);
            }
        }
        let count = |clause: &mut usize, starts: bool| {
            *clause += usize::from(starts);
            Some(*clause)
        };
        self.clauses = starts.into_iter().scan(0, count).collect();
    }

    /// Where the words that introduce a figure start: "out of a total of about".
    fn opening_of(&self, figure: usize) -> usize {
        let introduces = |at: &usize| {
            is_in(self.word(*at), HEDGES)
                || is_in(
                    self.word(*at),
                    "from to of out total 's previous prior last year quarter month week",
                )
        };
        (0..figure).rev().take_while(introduces).last().unwrap_or(figure)
    }

    /// The word at a position; empty for a figure, a label or no token.
    pub fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.word.as_str())
    }

    /// The nearest word before `at` that is not one of `skipped`.
    pub fn word_before(&self, at: usize, skipped: &str) -> &str {
        (0..at).rev().map(|at| self.word(at)).find(|word| !is_in(word, skipped)).unwrap_or_default()
    }

    /// The `N` words before `at`, nearest first.
    pub fn behind<const N: usize>(&self, at: usize) -> [&str; N] {
        super::behind(&self.tokens[..at])
    }

    pub fn label(&self, at: usize) -> Option<&Label> {
        self.tokens.get(at)?.label()
    }

    pub fn figure(&self, at: usize) -> Option<&Figure> {
        self.tokens.get(at)?.figure()
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// The positions of the figures.
    pub fn figures(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.all().filter(|&at| self.figure(at).is_some())
    }

    /// The labels of the sentence, its context and its table's header.
    pub fn labels_in_view(&self) -> impl Iterator<Item = &Label> {
        self.tokens.iter().chain(&self.context).chain(self.header.iter().flatten()).filter_map(Token::label)
    }

    /// The clause that holds a position.
    pub fn clause(&self, at: usize) -> Range<usize> {
        let own = self.clauses[at];
        self.clauses.partition_point(|&clause| clause < own)
            ..self.clauses.partition_point(|&clause| clause <= own)
    }

    /// Whether any word in `range` is in `list`.
    pub fn has(&self, mut range: Range<usize>, list: &str) -> bool {
        range.any(|at| is_in(self.word(at), list))
    }

    /// The header cell above a position in a table row.
    pub fn header_of(&self, at: usize) -> &[Token] {
        let cell = self.tokens[..at].iter().filter(|token| token.word == "|").count();
        self.header.get(cell).map_or(&[], Vec::as_slice)
    }

    /// Whether the clause denies what is said at a position.
    pub fn is_denied(&self, at: usize) -> bool {
        let start = self.clause(at).start.max(at.saturating_sub(6));
        (start..at)
            .any(|at| is_in(self.word(at), NEGATIONS) && !is_in(self.word(at + 1), "only far surprisingly"))
    }

    /// How the words around a figure loosen it.
    pub fn hedge(&self, at: usize) -> Hedge {
        match self.behind(at) {
            ["over" | "above" | "exceeded" | "exceeding" | "topped" | "passed" | ">", _] => Hedge::Over,
            ["than", "more" | "greater"] | ["least", "at"] | ["of", "upwards" | "excess"] => Hedge::Over,
            ["under" | "below" | "nearly" | "almost" | "<", _] => Hedge::Under,
            ["than", "less" | "fewer"] | ["most", "at"] | ["of", "shy" | "short"] => Hedge::Under,
            [
                "about" | "around" | "approximately" | "approx" | "roughly" | "some" | "circa" | "~" | "≈",
                _,
            ] => Hedge::About,
            ["to", "close"] | [".", "approx" | "c"] | ["near", _] => Hedge::About,
            _ if self.word(at + 1) == "+" || (self.word(at + 1), self.word(at + 2)) == ("or", "more") => {
                Hedge::Over
            }
            _ => Hedge::None,
        }
    }

    /// 1 if the word at a position says that something rose, -1 if it says that something fell.
    pub fn direction(&self, at: usize) -> Option<f64> {
        let (word, next) = (self.word(at), self.word(at + 1));
        let [before, earlier] = self.behind(at);
        let is_idiom = match word {
            "up" | "down" => {
                let particles = "made make makes making add adds added adding break breaks broken broke breaking \
                    picked pick rang racked ended signed set runner runners sum sums summed follow narrow";
                [before, earlier].iter().any(|verb| is_in(verb, particles))
                    || before == "-" && at > 1
                    || is_in(next, "to or the until")
                    || before == "or"
            }
            "fall" | "falls" | "fell" => is_in(next, "into within under outside short"),
            "lost" => next == "customers",
            _ => false,
        };
        let sign = if is_in(word, RISES) { Some(1.0) } else { is_in(word, FALLS).then_some(-1.0) };
        sign.filter(|_| !is_idiom)
    }

    /// The words around a position, to quote in a reason.
    pub fn quote(&self, at: usize) -> String {
        let around = &self.tokens[at.saturating_sub(6)..self.tokens.len().min(at + 6)];
        let spaced = |(index, token): (usize, &Token)| {
            let is_apart = index > 0 && around[index - 1].span.end < token.span.start;
            format!("{}{}", if is_apart { " " } else { "" }, token.text)
        };
        format!("\"{}\"", around.iter().enumerate().map(spaced).collect::<String>())
    }
}

fn cut(line: &[Token]) -> Vec<&[Token]> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, pair) in line.windows(2).enumerate() {
        let is_abbreviation = at > 0 && is_in(&line[at - 1].word, ABBREVIATIONS);
        if is_in(&pair[0].word, ". ! ?") && pair[0].span.end < pair[1].span.start && !is_abbreviation {
            parts.push(&line[start..=at]);
            start = at + 1;
        }
    }
    parts.push(&line[start..]);
    parts
}
