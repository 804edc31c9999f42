//! The check of the agents' queries against the question.

use till_rules::{Grounding, RuleReader};

use crate::{SAMPLE, converse, notation};

fn check(conversation: &str, queries: &str) -> Grounding {
    let mut questions: Vec<&str> = conversation.split(" | ").collect();
    let question = questions.pop().unwrap();
    let queries: Vec<_> = queries.split(" ; ").map(|text| notation::query(text, None)).collect();
    RuleReader::new(&SAMPLE).with_turns(&converse(&SAMPLE, &questions)).check(question, &queries, &[])
}

#[test]
fn a_query_that_is_not_the_question_is_rejected_with_the_fix() {
    let ranking = "Which 5 countries earned the most in 2010?";
    let cases = [
        (ranking, "revenue by:country top:5 @2010 country=USA", "does not ask for the filter"),
        (ranking, "revenue by:country top:5", r#""period": "2010""#),
        (ranking, "revenue by:country top:5 @2011", "does not ask for the period"),
        (ranking, "revenue by:country top:5 @2010-03", "does not ask for the period"),
        (ranking, "units by:country top:5 @2010", r#""metrics": ["revenue"]"#),
        (ranking, "units revenue by:country top:5 @2010", "put it first"),
        (ranking, "revenue by:product top:5 @2010", r#""by": ["country"]"#),
        (ranking, "revenue by:country,month top:5 @2010", r#""by": ["country"]"#),
        (ranking, "revenue by:country top:10 @2010", r#""top": 5"#),
        (ranking, "revenue by:country bottom:5 @2010", r#""top": 5"#),
        (ranking, "revenue by:country top:5 @2010 revenue>5000", "does not ask for the bound"),
        ("How many orders came from Spain?", "orders", "needs the filter"),
        ("How many orders came from Spain?", "orders country!=Spain", "needs the filter"),
        ("How many orders came from Austria?", "orders country=Australia", "does not ask for the filter"),
        ("Revenue outside the UK", "revenue country=UK", r#""op":"is_not""#),
        ("Revenue in 2011?", "revenue @2011 by:month", "one total"),
        ("Revenue in 2011?", "gross_revenue @2011", r#""metrics": ["revenue"]"#),
        ("Monthly revenue in 2011", "revenue @2011 by:month top:3", "every row"),
        ("What share of revenue is Spain's?", "revenue country=Spain", "share"),
        ("Revenue in Spain in 2010 | And 2011?", "revenue @2011", "needs the filter"),
        ("Revenue in Scotland", "revenue country=UK", "does not ask for the filter"),
        ("What was our VAT in 2011?", "revenue @2011", "does not hold"),
        ("Kindly enumerate the top 3 countries of 2010", "revenue by:country top:5 @2010", r#""top": 3"#),
        ("Kindly enumerate orders from Spain in 2010", "orders @2010", "needs the filter"),
    ];
    let missed = cases.iter().filter_map(|(question, queries, words)| {
        let found = check(question, queries).rejections.join(" ");
        (!found.contains(words)).then(|| format!("{question} / {queries}: {found}"))
    });
    assert_eq!(missed.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn other_ways_to_write_the_right_query_pass() {
    let cases = [
        ("Revenue in Britain last year", "revenue country=UK @2010-01-01..2010-12-31"),
        ("Revenue this year", "revenue @2011-01-01..2011-12-09"),
        ("Revenue in 2010", "revenue orders year=2010"),
        ("Total revenue", "revenue @2009..2011"),
        ("Compare revenue in 2010 and 2011", "revenue by:year @2010..2011"),
        ("Compare revenue in 2010 and 2011", "revenue @2010 ; revenue @2011"),
        ("France or Spain: who had more orders?", "orders by:country country=France,Spain"),
        ("Orders in Spain", "orders by:country country=Spain"),
        ("Revenue in Spain in 2010 | And 2011?", "revenue @2011 country=Spain"),
        ("Orders in May 2011 | And the month before?", "orders @2011-04"),
        ("My train to Spain leaves on Monday. How many orders did we get in 2011?", "orders @2011"),
    ];
    let rejected = cases.iter().flat_map(|(question, queries)| {
        check(question, queries).rejections.into_iter().map(move |reason| format!("{question}: {reason}"))
    });
    assert_eq!(rejected.collect::<Vec<_>>(), [""; 0]);
}

/// Every reading in the tables of questions is a right query, so none may be rejected for what it has.
#[test]
fn no_intended_reading_comes_from_nowhere() {
    let mut rejected = Vec::new();
    for (conversation, expected) in crate::cases::lines().iter().filter_map(|line| line.split_once(" => ")) {
        if !expected.contains('^')
            && expected.split(' ').next().is_some_and(|word| word.parse::<till_retail::Metric>().is_ok())
        {
            let reasons = check(conversation, expected).rejections.into_iter();
            rejected.extend(
                reasons
                    .filter(|reason| reason.contains("does not ask"))
                    .map(|reason| format!("{conversation}: {reason}")),
            );
        }
    }
    assert_eq!(rejected, [""; 0]);
}

#[test]
fn a_word_that_only_a_model_knows_is_a_remark() {
    let grounding = check("Revenue from Iberia in 2011", "revenue @2011 country=Spain,Portugal");
    assert!(grounding.rejections.is_empty() && grounding.remarks[0].contains("iberia"), "{grounding:?}");
}

#[test]
fn earlier_steps_and_memory_are_sources() {
    let question = "Which country earned least, and how many orders did it place?";
    let first = SAMPLE.query(&notation::query("revenue by:country bottom:1", None)).unwrap();
    let second = [notation::query("orders country=^0", Some(&first))];
    let reader = RuleReader::new(&SAMPLE);
    assert_eq!(reader.check_step(question, &second, &[&first]), Grounding::default());
    assert_eq!(reader.check_step(question, &second, &[]).rejections.len(), 1);

    let (question, query) = ("Orders in my patch?", [notation::query("orders country=Spain", None)]);
    assert_eq!(reader.check(question, &query, &[]).rejections.len(), 1);
    assert!(
        reader.with_memory(&["My patch is Spain".into()]).check(question, &query, &[]).rejections.is_empty()
    );
}
