//! Ties each figure to its cell.
