//! TF-IDF with cosine similarity, whole.

use std::collections::HashMap;

// Lower-cases, drops stop words and stems, so that "orders" meets "ordered".
use till_search::tokens;

const MOST_HITS: usize = 3;
/// Something always scores best. Below this, the best is only a coincidence.
const FLOOR: f64 = 0.1;

/// A document must have more than this share of the question's weight. One shared word is not enough when
/// the question is about another.
const COVERAGE: f64 = 0.5;
/// How a definition is asked for, which says nothing of its subject. "Mean" would otherwise find k-means.
const ASKING: &str = "mean meaning define definition explain term word";

/// A weight for each term, scaled to length 1.
type Vector = HashMap<String, f64>;

pub struct TfIdf {
    /// Inverse document frequency: a term that few documents have says more about each of them.
    rarity: HashMap<String, f64>,
    /// The rarity of a term that no document has, which is the highest of all.
    unknown: f64,
    documents: Vec<Vector>,
}

impl TfIdf {
    pub fn new(texts: impl Iterator<Item = String>) -> Self {
        let counts: Vec<Vector> = texts.map(|text| term_counts(&text)).collect();
        let mut documents_with = Vector::new();
        for term in counts.iter().flat_map(HashMap::keys) {
            *documents_with.entry(term.clone()).or_default() += 1.0;
        }
        let all = counts.len() as f64;
        let rarity_of = |some: f64| ((1.0 + all) / (1.0 + some)).ln() + 1.0;
        let rarity = documents_with.into_iter().map(|(term, some)| (term, rarity_of(some))).collect();
        let mut index = Self { rarity, unknown: rarity_of(0.0), documents: Vec::new() };
        index.documents = counts.into_iter().map(|counts| index.weigh(counts)).collect();
        index
    }

    /// The positions of the best documents, with their scores from 0 to 1.
    pub fn search(&self, question: &str) -> Vec<(usize, f64)> {
        let (mut counts, asking) = (term_counts(question), term_counts(ASKING));
        counts.retain(|term, _| !asking.contains_key(term));
        let question = self.weigh(counts);
        // The squares of a vector's weights add up to 1.
        let coverage = |document: &Vector| -> f64 {
            question
                .iter()
                .filter(|(term, _)| document.contains_key(*term))
                .map(|(_, weight)| weight * weight)
                .sum()
        };
        // Both vectors have length 1, so their dot product is the cosine of the angle between them.
        let cosine = |document: &Vector| -> f64 {
            question.iter().filter_map(|(term, weight)| Some(weight * document.get(term)?)).sum()
        };
        let covering =
            self.documents.iter().enumerate().filter(|(_, document)| coverage(document) > COVERAGE);
        let mut hits: Vec<_> =
            covering.map(|(at, it)| (at, cosine(it))).filter(|hit| hit.1 >= FLOOR).collect();
        hits.sort_by(|a, b| b.1.total_cmp(&a.1));
        hits.truncate(MOST_HITS);
        hits
    }

    /// Term frequency times rarity. Dividing by the length keeps a long document from winning by bulk.
    fn weigh(&self, counts: Vector) -> Vector {
        let weigh =
            |(term, count): (String, f64)| (count * self.rarity.get(&term).unwrap_or(&self.unknown), term);
        let weights: Vec<_> = counts.into_iter().map(weigh).collect();
        let length = weights.iter().map(|(weight, _)| weight * weight).sum::<f64>().sqrt();
        weights.into_iter().map(|(weight, term)| (term, weight / length)).collect()
    }
}

fn term_counts(text: &str) -> Vector {
    let mut counts = Vector::new();
    for term in tokens(text) {
        *counts.entry(term).or_default() += 1.0;
    }
    counts
}
