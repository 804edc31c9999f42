//! `till memory`, end to end.
