//! Requests that are not for figures: definitions, a description of the data, memory and export.

use super::Reading;
use super::scan::{Item, Token};

pub(super) fn read(question: &str, items: &[Item]) -> Option<Reading> {
    let is_noise = |item: &&Item| {
        matches!(item.token, Token::Aside | Token::Stop) || item.is("please|,|ok|okay|so|and|\"")
    };
    let (Some(first), Some(last)) =
        (items.iter().find(|item| !is_noise(item)), items.iter().rfind(|item| !is_noise(item)))
    else {
        return Some(Reading::Describe);
    };
    let request = question.get(first.span.start..last.span.end)?;
    let request = strip_any(request, "can you |could you |would you |please ").unwrap_or(request);
    let request = strip_any(request, "please ").unwrap_or(request);
    remember(request)
        .or_else(|| export(request))
        .or_else(|| describe(request))
        .or_else(|| define(request, items))
}

/// The text after the first of the `a|b|c` that it starts with, in any case.
fn strip_any<'t>(text: &'t str, openings: &str) -> Option<&'t str> {
    openings.split('|').find_map(|opening| {
        let (start, rest) = text.split_at_checked(opening.len())?;
        start.eq_ignore_ascii_case(opening).then_some(rest)
    })
}

fn strip_any_end<'t>(text: &'t str, endings: &str) -> Option<&'t str> {
    endings.split('|').find_map(|ending| {
        let (rest, end) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(rest)
    })
}

fn has_only(text: &str, allowed: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| allowed.split_whitespace().any(|known| known.eq_ignore_ascii_case(word)))
}

fn has_any(text: &str, wanted: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric())
        .any(|word| !word.is_empty() && has_only(word, wanted))
}

fn remember(request: &str) -> Option<Reading> {
    let asked = strip_any(
        request,
        "remember that |remember to |remember: |remember, |remember |keep in mind that |note that ",
    );
    let standing =
        || strip_any(request, "from now on|in future|going forward|always |by default").map(|_| request);
    let text = asked.or_else(standing)?.trim();
    (!text.is_empty()).then(|| Reading::Remember { text: text.to_owned() })
}

fn export(request: &str) -> Option<Reading> {
    const WORDS: &str = "export save download write give send get have put can could i me it that this these those the last \
                         previous result results table tables answer list rows data as to in into out a an of csv file spreadsheet now for";
    (has_only(request, WORDS) && has_any(request, "export csv download")).then_some(Reading::Export)
}

fn describe(request: &str) -> Option<Reading> {
    const WORDS: &str = "what whats s which how is in are there the this our my your do does can could you i we me have has hold \
                         holds contain contains cover covers available know about tell describe show summarise summarize give an \
                         overview of data dataset set columns fields metrics dimensions ask answer questions kind kinds sort help \
                         first last earliest latest start end and date dates range period time far back go loaded with things";
    let is_about_it = has_any(request, "data dataset columns fields dimensions help ask questions")
        || has_any(request, "can") && has_any(request, "do answer");
    (has_only(request, WORDS) && is_about_it).then_some(Reading::Describe)
}

fn define(request: &str, items: &[Item]) -> Option<Reading> {
    let framed = |openings, endings| strip_any_end(strip_any(request, openings)?, endings);
    let openings = "define |explain what is meant by |explain |definition of |meaning of |what is meant by |what do you mean by |\
                    what is the definition of |what's the definition of |what is the meaning of |what counts as |who counts as |\
                    what makes someone |what makes a customer |how do you define |how do we define |how do you calculate |\
                    how do we calculate |how do you work out |how do you measure |how do you count ";
    let surely = framed("what does |what do |explain what ", " mean| means| stand for| measure| is")
        .or_else(|| {
            framed(
                "how is |how are |explain how ",
                " is calculated| is defined| calculated| defined| computed| measured| worked out| counted",
            )
        })
        .or_else(|| strip_any(request, openings));
    let has_selection = items.iter().any(|item| match &item.token {
        Token::Value(filter) => {
            !matches!(filter.dimension, till_retail::Dimension::Segment | till_retail::Dimension::Customer)
        }
        token => {
            token.is_term()
                || token.is_rank()
                || matches!(token, Token::Pointer(_) | Token::AllTime | Token::Absent(_) | Token::Change(_))
        }
    });
    // "What is revenue" asks for a meaning, and "what is the revenue" for a figure.
    let bare = || {
        let term = strip_any(request, "what is |what's |what’s |what are |whats ")?;
        let is_figure = strip_any(term, "the |our |my |total |average |an average |a typical ").is_some();
        let is_meaningful =
            |item: &&Item| !matches!(item.token, Token::Filler | Token::Stop | Token::Aside | Token::Ask(_));
        let mut words = items.iter().filter(is_meaningful);
        let is_one_term = words.all(|item| {
            matches!(item.token, Token::Metric(_) | Token::Value(_) | Token::Noun(..) | Token::Unknown)
        });
        (!is_figure
            && is_one_term
            && term.split_whitespace().count() <= 4
            && !has_any(term, "for in from by and"))
        .then_some(term)
    };
    let term = surely.or_else(bare).filter(|_| !has_selection)?;
    let term =
        strip_any(term, "a |an |the ").unwrap_or(term).trim_matches(|letter: char| !letter.is_alphanumeric());
    Some(Reading::Define { term: term.to_owned() })
}
