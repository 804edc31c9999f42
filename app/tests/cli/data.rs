//! `till data`, end to end.
