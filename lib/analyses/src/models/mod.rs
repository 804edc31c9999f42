//! The statistical models. They see numbers only, never the data set.

pub(crate) mod buying;
mod likelihood;
pub(crate) mod series;
pub(crate) mod spending;
