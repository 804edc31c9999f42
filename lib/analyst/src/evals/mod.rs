//! Scores answers against golden cases.
