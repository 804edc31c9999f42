//! The agent that you build through the workbook. Your work goes in `src/yours/`.
//!
//! [`kit`] holds the types that you are given, [`reference`] one solution to each task, and [`script`] what
//! plays the model when there is none.

#[cfg(feature = "course")]
pub mod checks;
pub mod kit;
mod parts;
pub mod reference;
pub mod script;
#[allow(unused_variables, unused_imports, dead_code, reason = "a task that is not started uses nothing")]
#[allow(clippy::todo, reason = "`todo!` marks a task that is not started")]
pub mod yours;

/// Compiles the Rust examples of the primer and the chapters.
#[cfg(doctest)]
#[doc = include_str!("../../primer.md")]
#[doc = include_str!("../../phase3/README.md")]
struct Examples;
