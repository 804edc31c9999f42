//! Reads order files as people have them.
