//! Order data: import, typed queries, RFM segments and clusters.
