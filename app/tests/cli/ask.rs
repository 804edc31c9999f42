//! `till ask`, end to end.
