//! Pins the features of shared dependencies, so that polars compiles once. See `Cargo.toml`.
