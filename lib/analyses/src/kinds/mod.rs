//! One file for each analysis. Each has a `run` that adds tables, findings and offers to a draft.

pub(crate) mod anomalies;
pub(crate) mod concentration;
pub(crate) mod customer_value;
pub(crate) mod distribution;
pub(crate) mod explain_change;
pub(crate) mod forecast;
pub(crate) mod overview;
pub(crate) mod pairs;
pub(crate) mod product_review;
pub(crate) mod profile;
pub(crate) mod win_back;
