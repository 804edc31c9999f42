//! The analyses on generated shops, on thin data and, where it is present, on real data.
#![cfg(test)]

mod explain_change;
mod predictions;
mod shop;
mod unusual;
