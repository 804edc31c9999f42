//! The in-memory index and its search.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use tantivy::collector::TopDocs;
use tantivy::directory::RamDirectory;
use tantivy::query::BooleanQuery;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{IndexSettings, ReloadPolicy, Searcher, TantivyDocument, Term, doc};

use crate::tfidf::TfIdf;
use crate::{Passage, tokens};

/// Sizes the writer's first term table, which grows as needed. Tantivy's usual 15 MB is slow to clear.
const WRITER_BUDGET_BYTES: usize = 500_000;

/// A failure inside the index.
#[derive(Debug, thiserror::Error)]
#[error("the search index failed: {0}")]
pub struct SearchError(String);

fn failed(cause: impl fmt::Display) -> SearchError {
    SearchError(cause.to_string())
}

/// How hits are ranked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scorer {
    /// Cosine of TF-IDF vectors, from 0 to 1.
    #[default]
    TfIdf,
    /// Tantivy's BM25, which has no upper bound.
    Bm25,
}

/// What a search returns. The default is the best 3 by TF-IDF with a relevance of at least 0.1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SearchOptions {
    /// How hits are ranked.
    pub scorer: Scorer,
    /// The most hits to return.
    pub limit: usize,
    /// The least [`Hit::relevance`] worth returning, whichever scorer ranks.
    pub floor: f64,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { scorer: Scorer::TfIdf, limit: 3, floor: 0.1 }
    }
}

impl SearchOptions {
    /// Ranks with `scorer`.
    #[must_use]
    pub fn with_scorer(self, scorer: Scorer) -> Self {
        Self { scorer, ..self }
    }

    /// Returns at most `limit` hits.
    #[must_use]
    pub fn with_limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Drops hits less relevant than `floor`. Zero keeps every passage that shares a term with the query.
    #[must_use]
    pub fn with_floor(self, floor: f64) -> Self {
        Self { floor, ..self }
    }
}

/// A passage that matches a query.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// What was found.
    pub passage: &'a Passage,
    /// Where the passage stands in the list that the index was built from.
    pub position: usize,
    /// The chosen scorer's score.
    pub score: f64,
    /// TF-IDF cosine from 0 to 1, in which query words that no passage has count against the match.
    pub relevance: f64,
}

/// A fixed set of passages, ready to search.
pub struct Index {
    passages: Vec<Passage>,
    searcher: Searcher,
    field: Field,
    tfidf: TfIdf,
}

impl Index {
    /// Indexes `passages`.
    pub fn new(passages: Vec<Passage>) -> Result<Self, SearchError> {
        let (searcher, field) = write_segment(&passages).map_err(failed)?;
        let segment = searcher.segment_readers().first().ok_or_else(|| failed("no segment was written"))?;
        let postings = segment.inverted_index(field).map_err(failed)?;
        let tfidf = TfIdf::new(postings, passages.len()).map_err(failed)?;
        Ok(Self { passages, searcher, field, tfidf })
    }

    /// The passages, in the order given.
    pub fn passages(&self) -> &[Passage] {
        &self.passages
    }

    /// The best matches for `query`, which is plain text with no operators. Ties keep the passages' order.
    pub fn search(&self, query: &str, options: &SearchOptions) -> Result<Vec<Hit<'_>>, SearchError> {
        let terms = tokens(query);
        let similarities = self.tfidf.similarities(&terms).map_err(failed)?;
        let bm25 = match options.scorer {
            Scorer::TfIdf => HashMap::new(),
            Scorer::Bm25 => self.bm25(&terms).map_err(failed)?,
        };
        let mut hits: Vec<Hit<'_>> = similarities
            .into_iter()
            .filter(|(_, similarity)| similarity.relevance >= options.floor)
            .map(|(position, similarity)| Hit {
                passage: &self.passages[position],
                position,
                score: match options.scorer {
                    Scorer::TfIdf => similarity.cosine,
                    Scorer::Bm25 => bm25.get(&position).copied().unwrap_or_default(),
                },
                relevance: similarity.relevance,
            })
            .collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(options.limit);
        Ok(hits)
    }

    fn bm25(&self, terms: &[String]) -> tantivy::Result<HashMap<usize, f64>> {
        let terms = terms.iter().map(|term| Term::from_field_text(self.field, term)).collect();
        let everything = TopDocs::with_limit(self.passages.len().max(1)).order_by_score();
        let scored = self.searcher.search(&BooleanQuery::new_multiterms_query(terms), &everything)?;
        Ok(scored.into_iter().map(|(score, address)| (address.doc_id as usize, f64::from(score))).collect())
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").field("passages", &self.passages.len()).finish_non_exhaustive()
    }
}

/// Writes one segment, so that a document's id is its passage's position.
fn write_segment(passages: &[Passage]) -> tantivy::Result<(Searcher, Field)> {
    // Passages arrive already analysed, so both scorers and `Passage::tokens` see the same terms.
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("whitespace")
        .set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    let field = schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
    let mut writer = tantivy::Index::builder()
        .schema(schema.build())
        .settings(IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() })
        .single_segment_index_writer::<TantivyDocument>(RamDirectory::create(), WRITER_BUDGET_BYTES)?;
    for passage in passages {
        writer.add_document(doc!(field => passage.tokens().join(" ")))?;
    }
    let reader = writer.finalize()?.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
    Ok((reader.searcher(), field))
}
