//! The data sets that a user has imported.
