//! What an answer says about how its question was read, and remembered defaults.

use till_retail::Query;
use till_rules::{Preference, Reading, RuleReader};

use crate::{SAMPLE, notation};

fn read(reader: RuleReader, question: &str) -> (Query, String) {
    match reader.read(question) {
        Reading::Steps { steps, notes, .. } => (steps[0].draft().clone(), notes.join(" ")),
        other => panic!("{question}: {other:?}"),
    }
}

fn resolved(text: &str) -> Query {
    SAMPLE.resolve(&notation::query(text, None)).unwrap()
}

#[test]
fn background_and_typos_are_reported() {
    let (query, notes) = read(RuleReader::new(&SAMPLE), "Our auditors arrive soon. Revneue in 2010?");
    assert_eq!(query, resolved("revenue @2010"));
    assert_eq!(notes, r#"Read "Revneue" as "revenue". Ignored as background: "Our auditors arrive soon"."#);
}

#[test]
fn a_refusal_names_the_word_and_keeps_the_rest_in_its_first_offer() {
    let reading = RuleReader::new(&SAMPLE).read("Top customers in Narnia in 2010");
    let Reading::Decline { reason, offers, .. } = reading else { panic!("{reading:?}") };
    assert!(reason.contains("\"Narnia\""), "{reason}");
    assert_eq!(offers[0], "Top 10 customers by revenue in 2010");
}

#[test]
fn hours_over_midnight_are_not_read_as_their_two_ends() {
    let reading = RuleReader::new(&SAMPLE).read("Revenue between 10pm and 2am");
    let Reading::Decline { reason, .. } = &reading else { panic!("{reading:?}") };
    assert!(reason.contains("\"between 10pm and 2am\""), "{reason}");
}

#[test]
fn after_one_hour_and_before_another_is_one_range() {
    let reader = RuleReader::new(&SAMPLE);
    let between = read(reader, "Revenue between 9am and 11am");
    assert_eq!(read(reader, "Revenue after 9am and before 11am").0, between.0);
}

#[test]
fn after_one_date_and_before_another_is_the_time_between() {
    let reader = RuleReader::new(&SAMPLE);
    for (limits, range) in [
        ("after March and before June 2010", "from April to May 2010"),
        ("since November 2010 but before February", "from November 2010 to January 2011"),
        ("on or after 3 May 2011 and on or before 9 May 2011", "from 3 May 2011 to 9 May 2011"),
    ] {
        assert_eq!(read(reader, &format!("Revenue {limits}")), read(reader, &format!("Revenue {range}")));
    }
}

#[test]
fn a_default_holds_unless_the_question_says_otherwise() {
    let cases = [
        ("leave out the UK unless I ask", "Top 3 countries", "revenue by:country top:3 country!=UK", true),
        ("leave out the UK unless I ask", "Revenue in the UK", "revenue country=UK", false),
        ("leave out the UK unless I ask", "Revenue in Spain", "revenue country=Spain", false),
        (
            "leave out the UK unless I ask",
            "Top 3 countries including the UK",
            "revenue by:country top:3",
            false,
        ),
        ("leave out the UK unless I ask", "Revenue across all countries", "revenue", false),
        ("Never include Spain or Italy.", "Orders in 2010", "orders @2010 country!=Spain,Italy", true),
        ("I only care about Germany", "Orders in 2010", "orders @2010 country=Germany", true),
        ("default to 2011", "How many orders?", "orders @2011", true),
        ("default to 2011", "Orders of all time", "orders", false),
        ("always use gross revenue", "Sales in 2010", "gross_revenue @2010", true),
        ("always use gross revenue", "Net sales in 2010", "revenue @2010", false),
        ("show the top 5 by default", "Top products", "revenue by:product top:5", true),
    ];
    for (memory, question, expected, is_applied) in cases {
        let preferences = [Preference::read(memory, &SAMPLE).unwrap_or_else(|| panic!("{memory}"))];
        let (query, notes) = read(RuleReader::new(&SAMPLE).with_preferences(&preferences), question);
        assert_eq!(
            (query, notes.contains("remembered default")),
            (resolved(expected), is_applied),
            "{memory}: {question}"
        );
    }
}

#[test]
fn a_fact_is_not_a_default() {
    for fact in [
        "We are based in the UK",
        "Our best market is Spain",
        "leave out wholesale orders",
        "I like tea",
        "always include the UK",
    ] {
        assert_eq!(Preference::read(fact, &SAMPLE), None, "{fact}");
    }
}

#[test]
fn a_default_is_applied_to_an_agents_query_once() {
    let preferences = [Preference::read("exclude Britain", &SAMPLE).unwrap()];
    let reader = RuleReader::new(&SAMPLE).with_preferences(&preferences);
    let mut query = notation::query("revenue", None);
    for _ in 0..2 {
        assert_eq!(reader.apply_preferences("Total revenue?", &mut query).len(), 1);
        assert_eq!(query, resolved("revenue country!=UK"));
    }
    assert!(reader.check("Total revenue?", &[query], &[]).rejections.is_empty());
}
