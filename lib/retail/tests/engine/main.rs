//! The query engine, against calculations that share no code with it.

mod dataset;
mod operations;
mod properties;
mod queries;
mod real_data;
mod shop;
