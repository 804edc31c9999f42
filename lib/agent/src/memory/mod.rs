//! Short- and long-term memory.
