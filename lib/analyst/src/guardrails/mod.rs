//! Deterministic checks on drafts.
