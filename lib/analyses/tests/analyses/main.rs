//! The analyses on generated shops, on thin data and, where it is present, on real data.
#![cfg(test)]

mod explain_change;
mod predictions;
mod real_data;
mod shop;
mod thin_data;
mod unusual;
