//! Research agents that write reports with checked citations.
