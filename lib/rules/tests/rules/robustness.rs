//! No text causes a panic or much work, and no unknown word is passed over.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use till_retail::{Metric, Query};
use till_rules::{Preference, Reading, RuleReader};

use crate::{SAMPLE, cases, converse};

/// The words of the question tables, and numbers and marks at the edge of what they can be.
fn words() -> Vec<String> {
    let edges = "0 -1 1e999 99999999999999999999 0000 9999 31/02/2011 2011-13 q0 w99 5000 '00 . , \" ' ’ - £ % é 日本 İ 0th 25:00";
    let lines = cases::lines();
    let questions = lines.iter().filter_map(|line| Some(line.split_once("=> ")?.0));
    questions
        .flat_map(str::split_whitespace)
        .chain(std::iter::repeat_n(edges, 20).flat_map(str::split_whitespace))
        .map(str::to_owned)
        .collect()
}

fn exercise(text: &str) {
    let mut questions: Vec<&str> = text.split('|').collect();
    questions.insert(0, "Top 3 products in Spain in March 2011");
    let turns = converse(&SAMPLE, &questions);
    RuleReader::new(&SAMPLE).with_turns(&turns).check(text, &[Query::new(Metric::Revenue)], &[]);
    Preference::read(text, &SAMPLE);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_characters_are_survived(text in "\\PC{0,40}|[a-z0-9'’.,:/£\"é -]{0,40}") {
        exercise(&text);
    }

    #[test]
    fn any_order_of_words_is_survived(words in prop::collection::vec(select(words()), 1..10)) {
        exercise(&words.join(" "));
    }
}

#[test]
fn an_unknown_word_inside_a_request_is_never_passed_over() {
    let reader = RuleReader::new(&SAMPLE);
    let lines = cases::lines();
    let questions = lines.iter().filter_map(|line| Some(line.split_once(" => ")?.0));
    let is_one_clause = |question: &&str| {
        !question.trim_end_matches(['?', '.']).contains(['.', ',', '|', ':', '?', '!', '-'])
    };
    for (index, question) in questions.filter(is_one_clause).enumerate() {
        let mut words: Vec<&str> = question.split(' ').collect();
        words.insert(index % words.len(), "zorblat");
        let reading = reader.read(&words.join(" "));
        assert!(!matches!(reading, Reading::Steps { .. }), "{words:?}: {reading:?}");
    }
}

#[test]
fn the_longest_questions_stay_quick() {
    let start = Instant::now();
    for part in
        ["a", "1,", "mug ", "top 5 of ", "zorblat ", "2011 and France, ", "it. ", "the best month of "]
    {
        for length in [400, 10_000] {
            exercise(&part.repeat(length / part.len()));
        }
    }
    assert!(start.elapsed() < Duration::from_secs(120), "{:?}", start.elapsed());
}
