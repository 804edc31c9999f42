//! TF-IDF and BM25 search over passages.
//!
//! An [`Index`] lives in memory and starts no threads, so a program can build it on every start.
//!
//! ```
//! use till_search::{Index, Passage, SearchOptions};
//!
//! let index = Index::new(vec![
//!     Passage::new("churned", "Churned", "Has not ordered for a long time.").with_synonyms(["lapsed"]),
//!     Passage::new("revenue", "Revenue", "Quantity times price, net of returns."),
//! ])?;
//! let hits = index.search("Who has lapsed?", &SearchOptions::default())?;
//! assert_eq!(hits[0].passage.id, "churned");
//! assert!(index.search("Will it rain?", &SearchOptions::default())?.is_empty());
//! # Ok::<(), till_search::SearchError>(())
//! ```

mod index;
mod passage;
mod tfidf;
mod tokens;

pub use index::{Hit, Index, Scorer, SearchError, SearchOptions};
pub use passage::Passage;
pub use tokens::tokens;
