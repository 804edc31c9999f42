//! The index as its callers use it.
#![cfg(test)]

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;
use till_search::{Index, Passage, Scorer, SearchOptions, tokens};

const SCORERS: [Scorer; 2] = [Scorer::TfIdf, Scorer::Bm25];

fn garden() -> Index {
    Index::new(vec![
        Passage::new("pruning", "Pruning roses", "Prune roses in late winter, above an outward bud."),
        Passage::new(
            "watering",
            "Watering",
            "Water tomatoes deeply. Water roses at the root, in the morning.",
        ),
        Passage::new("aubergine", "Aubergine", "Needs a long, warm summer.").with_synonyms(["eggplant"]),
        Passage::new("compost", "", "Café grounds and peelings make compost by winter."),
    ])
    .unwrap()
}

fn ids(index: &Index, query: &str, options: SearchOptions) -> Vec<String> {
    index.search(query, &options).unwrap().iter().map(|hit| hit.passage.id.clone()).collect()
}

#[test]
fn stems_synonyms_and_accents_find_their_passage() {
    for scorer in SCORERS {
        let options = SearchOptions::default().with_scorer(scorer).with_limit(1);
        assert_eq!(ids(&garden(), "When is a rose pruned?", options), ["pruning"]);
        assert_eq!(ids(&garden(), "eggplants", options), ["aubergine"]);
        assert_eq!(ids(&garden(), "CAFE", options), ["compost"]);
    }
}

#[test]
fn one_shared_word_in_an_unrelated_question_is_below_the_floor() {
    let question = "Which ski resort hosts the winter olympics downhill finals next season?";
    for scorer in SCORERS {
        let options = SearchOptions::default().with_scorer(scorer);
        assert!(ids(&garden(), question, options).is_empty());
        assert_eq!(ids(&garden(), question, options.with_floor(0.0)).len(), 2);
    }
}

#[test]
fn scores_match_the_formulas_worked_by_hand() {
    let index = Index::new(vec![Passage::new("a", "", "red red fox"), Passage::new("b", "", "fox")]).unwrap();
    let score = |scorer| index.search("red", &SearchOptions::default().with_scorer(scorer)).unwrap()[0].score;
    let red = (1.0 + 2f64.ln()) * (1.0 + 1.5f64.ln());
    assert!((score(Scorer::TfIdf) - red / red.hypot(1.0)).abs() < 1e-12);
    let bm25 = 2f64.ln() * 2.0 * 2.2 / (2.0 + 1.2 * (0.25 + 0.75 * 3.0 / 2.0));
    assert!((score(Scorer::Bm25) - bm25).abs() < 1e-5);
}

#[test]
fn empty_and_odd_input_finds_nothing() {
    let blank = Index::new(vec![Passage::new("blank", "", "")]).unwrap();
    for index in [Index::new(Vec::new()).unwrap(), blank, garden()] {
        for scorer in SCORERS {
            for query in ["", "the of", "title:(\"* AND", &"é".repeat(5000)] {
                assert!(ids(&index, query, SearchOptions::default().with_scorer(scorer)).is_empty());
            }
        }
    }
    assert!(ids(&garden(), "roses", SearchOptions::default().with_limit(0)).is_empty());
}

#[test]
#[ignore = "needs Python with scikit-learn"]
fn tfidf_equals_scikit_learn() {
    // Enough passages that common terms fill several of tantivy's 128-document blocks.
    let words = |seed: usize, count: usize| -> String {
        (1..=count).map(|i| format!("w{} ", (seed * 31 + i * i * 17) % (3 + (seed + i) % 200))).collect()
    };
    let mut passages = garden().passages().to_vec();
    passages.extend((0..400).map(|n| Passage::new(n.to_string(), words(n + 7, 2), words(n, 5 + n % 60))));
    let mut queries = vec!["watering roses in winter, water".to_string(), "eggplant zebra".to_string()];
    queries.extend((0..30).map(|n| words(n * 13, 1 + n % 9)));

    let python = std::env::var("TILL_PYTHON").unwrap_or_else(|_| "python3".into());
    let mut child = Command::new(python)
        .args(["-c", include_str!("tfidf.py")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let input = json!({
        "passages": passages.iter().map(Passage::tokens).collect::<Vec<_>>(),
        "queries": queries.iter().map(|query| tokens(query)).collect::<Vec<_>>(),
    });
    child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
    let expected: Vec<Vec<f64>> = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(expected.len(), queries.len());

    let index = Index::new(passages).unwrap();
    let everything = SearchOptions::default().with_floor(0.0).with_limit(usize::MAX);
    for (query, expected) in queries.iter().zip(expected) {
        let hits = index.search(query, &everything).unwrap();
        assert_eq!(hits.len(), expected.iter().filter(|cosine| **cosine > 0.0).count(), "{query}");
        for hit in hits {
            assert!((hit.score - expected[hit.position]).abs() < 1e-12, "{query}: {hit:?}");
        }
    }
}
