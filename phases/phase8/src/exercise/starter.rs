//! Exercise: allow honest rounding, and nothing else. Check it with `cargo run -p phase8 -- --check`.

/// Whether `cell` rounds to the figure that a model `typed`, which may end in `k` or `M`.
/// A figure claims to be right to half of its last digit: "7.9M" covers 7,850,000 to 7,950,000.
pub fn supports(cell: f64, typed: &str) -> bool {
    // TODO: this stops every rounded figure.
    typed.replace(',', "").parse() == Ok(cell)
}
