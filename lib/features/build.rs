//! Empty, but without a build script Cargo would ignore the pinned build dependencies.

fn main() {}
