//! `till runs`, end to end.
