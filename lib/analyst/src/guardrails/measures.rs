//! Whether the words around a figure call it what it is: revenue and not refunds, orders and not customers.

use till_retail::{Dimension, Metric, Role, Summary, Unit};

use super::facts::Fact;
use super::text::vocabulary::{FALLS, GREATER, LESSER, RISES};
use super::text::{Label, Sentence, Token, is_in};

const CHANGES: &str = "change changed changes difference differ differs differed gap added extra additional moved \
    shed improved improvement swing delta than by short";

const AVERAGES: &str = "average averaged averages averaging mean median typical typically per each";

/// The words that call the figure at `at` something that `fact` is not.
pub(super) fn wrong_measure(sentence: &Sentence, at: usize, fact: &Fact<'_>) -> Option<String> {
    let metric = fact.metric.filter(|_| fact.role != Role::Count)?;
    let in_view = || sentence.tokens.iter().chain(&sentence.context).chain(sentence.header_of(at));
    let says_average = in_view().any(|token| token.word.split(' ').any(|word| is_in(word, AVERAGES)));
    let is_average = matches!(fact.table.query.summary, Some(Summary::Mean | Summary::Median));
    if is_average && !says_average {
        return Some("a total".into());
    }
    let clause = sentence.clause(at);
    let says_change = |token: &Token| {
        [RISES, FALLS, GREATER, LESSER, CHANGES]
            .iter()
            .any(|words| token.word.split('_').any(|word| is_in(word, words)))
    };
    let is_dated = clause.clone().any(|at| matches!(sentence.label(at), Some(Label::Time(_))));
    let is_signed = sentence.figure(at).is_some_and(|figure| figure.sign.is_some());
    if fact.role == Role::Change && !in_view().any(says_change) && (is_dated || !is_signed) {
        return Some("a total, not a change".into());
    }
    if !is_average
        && metric.is_total()
        && fact.role == Role::Value
        && sentence.has(clause.start..at + 3, "averaged averaging")
    {
        return Some("an average".into());
    }
    let named = noun_after(sentence, at, fact).unwrap_or_else(|| nouns_around(sentence, at, fact, metric));
    let means = |token: &&Token| {
        let per_something = [Metric::AverageOrderValue, Metric::RevenuePerCustomer, Metric::AveragePrice];
        token.metrics().contains(&metric)
            || (says_average && token.metrics() == [Metric::Revenue] && per_something.contains(&metric))
            || (is_average
                && metric == Metric::Revenue
                && per_something.iter().any(|other| token.metrics().contains(other)))
    };
    let gross = named.iter().find(|token| token.metrics() == [Metric::GrossRevenue]);
    let is_net_called_gross = metric == Metric::Revenue
        && gross.is_some()
        && !in_view().any(|token| token.word.starts_with("net"))
        && sentence.figures().count() == 1
        && !sentence.has(sentence.all(), "not");
    let wrong = if is_net_called_gross { gross } else { named.first().filter(|_| !named.iter().any(means)) };
    wrong.map(|token| format!("\"{}\"", token.text))
}

/// "414 orders", "£5 in refunds", "84% of all units": what follows a figure settles what it is.
fn noun_after<'s>(sentence: &'s Sentence, at: usize, fact: &Fact<'_>) -> Option<Vec<&'s Token>> {
    let fillers = "in of worth all total our the distinct different active unique known more fewer";
    let start = (at + 1..sentence.tokens.len()).find(|&at| !is_in(sentence.word(at), fillers))?;
    let nouns: Vec<&Token> =
        sentence.tokens[start..].iter().take(3).take_while(|token| !token.metrics().is_empty()).collect();
    let first = nouns.first()?;
    let counts = first.metrics()[0].unit() == Unit::Count;
    let is_bare = !sentence.has(at + 1..start, "in of");
    let settles = match fact.unit {
        Unit::Ratio => fact.role == Role::Share && !is_bare,
        Unit::Money => (!counts && !is_bare) || (counts && is_bare && first.word.ends_with('s')),
        _ => counts && is_bare,
    };
    settles.then_some(nouns)
}

/// The words for metrics like the fact's since the figure before, or failing that anywhere before it.
fn nouns_around<'s>(sentence: &'s Sentence, at: usize, fact: &Fact<'_>, metric: Metric) -> Vec<&'s Token> {
    let is_alike = |token: &Token| token.metrics().iter().any(|said| said.unit() == metric.unit());
    let header: Vec<&Token> = sentence.header_of(at).iter().filter(|token| is_alike(token)).collect();
    if !header.is_empty() {
        return header;
    }
    // Customers and products are mostly what a sentence is about, and only sometimes what it counts.
    let measures = |at: &usize| {
        let token = &sentence.tokens[*at];
        let is_thing = match token.metrics().first() {
            Some(Metric::Customers | Metric::Products) => true,
            Some(Metric::Orders) => {
                fact.key(&Dimension::Order).is_some() || !fact.table.query.among.is_empty()
            }
            _ => token.word == "items",
        };
        let is_counted = is_in(sentence.word_before(*at, "active"), "most fewest by")
            || sentence.behind(*at) == ["of", "number"]
            || (is_in(sentence.word(at + 1), ": count") && fact.keys.is_empty());
        is_alike(token) && (!is_thing || is_counted || token.metrics().contains(&metric))
    };
    let start =
        sentence.figures().rfind(|&other| other < at).map_or(0, |other| sentence.clause(other).end.min(at));
    let near: Vec<usize> = (start..sentence.clause(at).end).filter(measures).collect();
    let found = if near.is_empty() { (0..start).filter(measures).collect() } else { near };
    found.into_iter().map(|at| &sentence.tokens[at]).collect()
}
