//! The definitions that answers cite.
