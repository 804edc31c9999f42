//! TF-IDF cosine similarity, computed from tantivy's postings because tantivy itself scores only BM25.
//!
//! A term weighs `(1 + ln tf) x (1 + ln((1 + N) / (1 + df)))`, as in scikit-learn with `sublinear_tf`.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use tantivy::postings::{Postings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, InvertedIndexReader, TERMINATED};

/// How close one passage is to a query.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Similarity {
    /// The usual cosine, which ignores query terms that no passage has.
    pub cosine: f64,
    /// The cosine with those terms kept in the query's length. A question that is mostly about something
    /// else scores low here even if its one known word matches well.
    pub relevance: f64,
}

pub(crate) struct TfIdf {
    postings: Arc<InvertedIndexReader>,
    /// The squared length of each passage's vector.
    squared_lengths: Vec<f64>,
}

impl TfIdf {
    pub fn new(postings: Arc<InvertedIndexReader>, passages: usize) -> io::Result<Self> {
        let mut model = Self { postings: Arc::clone(&postings), squared_lengths: vec![0.0; passages] };
        let mut terms = postings.terms().stream()?;
        while let Some((_, term)) = terms.next() {
            for (passage, weight) in model.weights(term)? {
                model.squared_lengths[passage] += weight * weight;
            }
        }
        Ok(model)
    }

    /// The similarity of every passage that shares a term with the query, by the passage's position.
    pub fn similarities(&self, query: &[String]) -> io::Result<BTreeMap<usize, Similarity>> {
        let mut counts = BTreeMap::<&str, u32>::new();
        for term in query {
            *counts.entry(term).or_default() += 1;
        }
        let mut dot_products = BTreeMap::<usize, f64>::new();
        let (mut known, mut unknown) = (0.0, 0.0);
        for (term, count) in counts {
            let Some(term) = self.postings.terms().get(term)? else {
                unknown += self.weight(count, 0).powi(2);
                continue;
            };
            let in_query = self.weight(count, term.doc_freq);
            known += in_query * in_query;
            for (passage, in_passage) in self.weights(&term)? {
                *dot_products.entry(passage).or_default() += in_query * in_passage;
            }
        }
        let similarity = |passage: usize, dot: f64| {
            let cosine = |query: f64| dot / (query * self.squared_lengths[passage]).sqrt();
            Similarity { cosine: cosine(known), relevance: cosine(known + unknown) }
        };
        Ok(dot_products.into_iter().map(|(passage, dot)| (passage, similarity(passage, dot))).collect())
    }

    /// The weight of a term in each passage that has it.
    fn weights(&self, term: &TermInfo) -> io::Result<Vec<(usize, f64)>> {
        let mut postings = self.postings.read_postings_from_terminfo(term, IndexRecordOption::WithFreqs)?;
        let mut weights = Vec::with_capacity(term.doc_freq as usize);
        while postings.doc() != TERMINATED {
            weights.push((postings.doc() as usize, self.weight(postings.term_freq(), term.doc_freq)));
            postings.advance();
        }
        Ok(weights)
    }

    fn weight(&self, occurrences: u32, passages_with_term: u32) -> f64 {
        let rarity = (1.0 + self.squared_lengths.len() as f64) / (1.0 + f64::from(passages_with_term));
        (1.0 + f64::from(occurrences).ln()) * (1.0 + rarity.ln())
    }
}
