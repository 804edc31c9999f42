//! Order data: import, typed queries, RFM segments and clusters.

pub mod import;
pub mod sample;
pub mod store;
