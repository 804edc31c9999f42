//! The rule reader.
