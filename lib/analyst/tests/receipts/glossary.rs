//! Looking up, searching and extending the glossary.

use std::fs;

use till_analyst::glossary::{Glossary, Scorer};
use till_analyst::{Analyst, Home};
use till_retail::{Dimension, Metric, Query, Series};

use crate::support::{SAMPLE, shop};

fn defined<'a>(glossary: &'a Glossary, question: &str) -> Option<&'a str> {
    glossary.define(question).map(|definition| definition.id.as_str())
}

#[test]
fn recall_at_3() {
    let glossary = Glossary::builtin();
    let cases = include_str!("retrieval.tsv").lines().filter_map(|line| line.split_once('\t'));
    let (unrelated, labelled): (Vec<_>, Vec<_>) = cases.partition(|(id, _)| *id == "-");
    for scorer in [Scorer::TfIdf, Scorer::Bm25] {
        let search = |question| glossary.search_with(question, 3, scorer);
        let missed: Vec<_> = labelled
            .iter()
            .filter(|(id, question)| search(question).iter().all(|hit| hit.id != *id))
            .collect();
        let cited: Vec<_> = unrelated.iter().filter(|(_, question)| !search(question).is_empty()).collect();
        println!(
            "{scorer:?}: found {} of {}, missed {missed:?}; {} of {} unrelated cite something {cited:?}",
            labelled.len() - missed.len(),
            labelled.len(),
            cited.len(),
            unrelated.len()
        );
        assert!(missed.len() * 100 <= labelled.len() * 15);
        assert!(cited.is_empty());
    }
}

#[test]
fn a_term_is_defined_however_it_is_asked() {
    let glossary = Glossary::builtin();
    for (question, id) in [
        ("What is a VIP?", "vip"),
        ("How is AOV calculated?", "average_order_value"),
        ("what does lapsed mean", "churned"),
        ("Define churn", "churn_rate"),
        ("What does churned mean?", "churned"),
        ("What counts as an at risk customer?", "at_risk"),
        ("What's the definition of gross revenue?", "gross_revenue"),
        ("return_rate", "return_rate"),
        ("What is gross margin?", "margin"),
        ("What does like for like mean?", "like_for_like"),
        ("What is an inactive customer?", "inactive_customers"),
        ("What is ARPU?", "revenue_per_customer"),
    ] {
        assert_eq!(defined(&glossary, question), Some(id), "{question}");
    }
}

#[test]
fn an_unknown_term_finds_no_neighbour() {
    let glossary = Glossary::builtin();
    for question in
        ["What is gross weight?", "What is a Platinum customer?", "conversion rate", "What is it?", ""]
    {
        assert_eq!(defined(&glossary, question), None, "{question}");
    }
}

#[test]
fn every_name_leads_to_its_own_entry() {
    let glossary = Glossary::builtin();
    for definition in glossary.definitions() {
        assert_eq!(glossary.get(&definition.id), Some(definition));
        for name in definition.synonyms.iter().chain([&definition.title]) {
            assert_eq!(defined(&glossary, name), Some(definition.id.as_str()), "{name}");
        }
    }
}

#[test]
fn every_metric_dimension_and_series_has_an_entry() {
    let glossary = Glossary::builtin();
    let metrics = Metric::ALL.iter().map(|metric| metric.name());
    let series = Series::ALL.iter().map(|series| series.name());
    for name in metrics.chain(series).chain(Dimension::BUILT_IN.iter().map(Dimension::name)) {
        assert!(glossary.get(name).is_some(), "data/glossary has no entry for {name}");
    }
}

#[test]
fn a_name_means_the_same_metric_to_the_glossary_as_to_the_reader() {
    let glossary = Glossary::builtin();
    for metric in Metric::ALL {
        let (own, phrases) = (glossary.get(metric.name()).unwrap(), metric.synonyms());
        let others = glossary.definitions().iter().filter(|entry| *entry != own);
        let taken =
            others.flat_map(|entry| &entry.synonyms).find(|name| phrases.contains(&name.to_lowercase()));
        assert_eq!(taken, None, "the reader takes this for {metric}");
    }
}

#[tokio::test]
async fn a_definition_says_when_the_selected_data_cannot_give_the_figure() {
    let with_no_customers = shop("Order,Date,Amount\n1,2011-03-14,5.00\n2,2011-03-15,7.00\n");
    for (dataset, is_lacking) in [(with_no_customers, true), (SAMPLE.clone(), false)] {
        let answer = Analyst::new(Home::in_memory(), dataset).ask("Define repeat rate").await.answer;
        assert!(answer.starts_with("Repeat rate: "), "{answer}");
        assert_eq!(answer.contains("has no customer column"), is_lacking, "{answer}");
    }
}

#[test]
fn a_query_cites_what_it_measures() {
    let glossary = Glossary::builtin();
    let query = r#"{"metrics":["orders"],"by":["country"],"share":true,
        "filters":[{"dimension":"segment","op":"is","values":["At-Risk"]}]}"#;
    let cited = glossary.for_query(&Query::from_json(query).unwrap());
    let ids: Vec<_> = cited.iter().map(|definition| definition.id.as_str()).collect();
    assert_eq!(ids, ["orders", "at_risk", "segment", "share"]);
}

#[test]
fn users_add_definitions_and_hear_what_was_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("ours.md", b"# Terms\r\n## Peak season\r\nAlso: golden quarter\r\n\r\nOctober to\r\nDecember.\r\n## Revenue\nGross.");
    write("trade-account.md", b"A shop that resells our goods.");
    write("broken.md", b"\xff\xfe");
    write("notes.txt", b"# Ignored\nNot Markdown.");

    let glossary = Glossary::load(folder.path());
    assert_eq!(glossary.define("What is the golden quarter?").unwrap().text, "October to December.");
    assert_eq!(glossary.search("who resells?", 3)[0].id, "trade_account");
    assert_eq!(glossary.get("revenue"), Glossary::builtin().get("revenue"));
    assert_eq!(glossary.definitions().len(), Glossary::builtin().definitions().len() + 2);
    let [broken, taken] = glossary.warnings() else { panic!("{:?}", glossary.warnings()) };
    assert!(broken.contains("broken.md") && taken.contains("\"Revenue\""));
    assert!(Glossary::load(&folder.path().join("absent")).warnings().is_empty());
}
