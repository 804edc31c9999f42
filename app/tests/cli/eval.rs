//! `till eval`, end to end.
