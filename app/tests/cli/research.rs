//! `till research`, end to end.
