//! TF-IDF and BM25 search over passages.
