//! Whether the words around a figure call it what it is: revenue and not refunds, orders and not customers.

use till_retail::{Dimension, Metric, Role, Summary, Unit};

use super::facts::Fact;
use super::text::vocabulary::{FALLS, GREATER, LESSER, RISES, dimension_noun};
use super::text::{Days, Label, Sentence, Token, is_in};

const CHANGES: &str = "change changed changes difference differ differs differed gap added extra additional moved \
    improved improvement worsened swing delta than short versus vs compared";

const AVERAGES: &str = "average averaged averages averaging mean median typical typically per each";

/// What the words around the figure at `at` make of it, if that is something that `fact` is not.
pub(super) fn wrong_measure(sentence: &Sentence, at: usize, fact: &Fact<'_>) -> Option<String> {
    let fault = altered(sentence, at)
        .or_else(|| wrong_kind(sentence, at, fact))
        .or_else(|| wrong_extent(sentence, at, fact));
    fault.map(String::from).or_else(|| wrong_metric(sentence, at, fact))
}

/// Whether the sentence, its context or its table's header has any of `words`, also within a phrase.
fn says(sentence: &Sentence, at: usize, words: &str) -> bool {
    let mut in_view = sentence.tokens.iter().chain(&sentence.context).chain(sentence.header_of(at));
    in_view.any(|token| token.word.split([' ', '_']).any(|word| is_in(word, words)))
}

fn is_average(fact: &Fact<'_>) -> bool {
    matches!(fact.table.query.summary, Some(Summary::Mean | Summary::Median))
}

/// A sign or a letter set against a pointer would change the figure that code wrote: `-{..}`, `{..}k`.
fn altered(sentence: &Sentence, at: usize) -> Option<&'static str> {
    let (before, after) = sentence.tokens.split_at(at);
    let [figure, rest @ ..] = after else { return None };
    let has_suffix = rest.first().is_some_and(|next| {
        next.span.start == figure.span.end && (next.word == "%" || next.word.starts_with(char::is_alphabetic))
    });
    let has_minus = matches!(before, [.., earlier, minus]
        if minus.word == "-" && minus.span.end == figure.span.start && earlier.span.end < minus.span.start);
    (has_suffix || has_minus).then_some("another figure, by the sign or letter set against it")
}

/// A total, an average and a change are not one another.
fn wrong_kind(sentence: &Sentence, at: usize, fact: &Fact<'_>) -> Option<&'static str> {
    let clause = sentence.clause(at);
    // A verb that is not in the lists could mean either direction, so it does not count as a word for change.
    if fact.is_change() {
        let is_dated = clause.clone().any(|at| matches!(sentence.label(at), Some(Label::Time(_))));
        let is_signed = sentence.figure(at).is_some_and(|figure| figure.sign.is_some());
        let says_change =
            [RISES, FALLS, GREATER, LESSER, CHANGES].iter().any(|words| says(sentence, at, words));
        return (!says_change && (is_dated || !is_signed))
            .then_some("something other than a change; write \"rose by\" or \"fell by\"");
    }
    if is_average(fact) {
        return (!says(sentence, at, AVERAGES)).then_some("a total, not an average");
    }
    let is_per = |at: usize| {
        let noun = dimension_noun(sentence.word(at + 1)).filter(|noun| fact.key(noun).is_none());
        is_in(sentence.word(at), "per a each every")
            && noun.is_some()
            && !is_in(sentence.word(at + 2), "earlier ago before later")
    };
    let says_average = sentence.has(clause.start..at, "average averaged averaging median") || is_per(at + 1);
    let is_total = fact.role == Role::Value && fact.metric.is_some_and(Metric::is_total);
    (is_total && says_average).then_some("an average, not a total")
}

/// One year's figure is not that of all time, nor one country's that of the world.
fn wrong_extent(sentence: &Sentence, at: usize, fact: &Fact<'_>) -> Option<&'static str> {
    let clause = sentence.clause(at);
    let says_all = |nouns: &str| {
        clause.clone().any(|at| sentence.word(at) == "all" && sentence.has(at + 1..at + 3, nouns))
    };
    let is_filtered = fact.filters.iter().any(|filter| filter.dimension == Dimension::Country);
    if fact.role != Role::Value
        || !fact.keys.is_empty()
        || clause.clone().any(|at| sentence.label(at).is_some())
    {
        None
    } else if says_all("time years") && !fact.is_same(fact.days, Days::ALWAYS) {
        Some("the figure for all time")
    } else {
        let says_world = says_all("countries markets") || sentence.has(clause.clone(), "worldwide globally");
        let names_country = sentence.labels_in_view().any(|label| label.facet() == Dimension::Country);
        (is_filtered && says_world && !names_country).then_some("the figure for all countries")
    }
}

fn wrong_metric(sentence: &Sentence, at: usize, fact: &Fact<'_>) -> Option<String> {
    let metric = fact.metric.filter(|_| fact.role != Role::Count)?;
    let named = noun_after(sentence, at, fact).unwrap_or_else(|| nouns_around(sentence, at, fact, metric));
    // "Average spend" can be any of these.
    let revenue_per = [Metric::AverageOrderValue, Metric::RevenuePerCustomer, Metric::AveragePrice];
    let means = |token: &&Token| {
        let said = token.metrics();
        said.contains(&metric)
            || (said == [Metric::Revenue] && revenue_per.contains(&metric) && says(sentence, at, AVERAGES))
            || (is_average(fact)
                && metric == Metric::Revenue
                && revenue_per.iter().any(|other| said.contains(other)))
    };
    let is_unqualified = match metric {
        Metric::UnitsReturned => {
            sentence.has(sentence.clause(at), "sold bought") && !says(sentence, at, "returned returns back")
        }
        Metric::NewCustomers => {
            sentence.word(at + 1) == "customers"
                && !says(sentence, at, "new first gained acquired acquisition")
        }
        _ => false,
    };
    if is_unqualified {
        return Some(format!("something other than {}", metric.label()));
    }
    // "Revenue before returns" names revenue and still means something else.
    let is_net =
        metric == Metric::Revenue && sentence.figures().count() == 1 && !says(sentence, at, "net not");
    let gross = named.iter().find(|token| is_net && token.metrics() == [Metric::GrossRevenue]);
    let wrong = gross.or(named.first().filter(|_| !named.iter().any(means)));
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
