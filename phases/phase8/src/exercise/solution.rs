//! One solution to the exercise.

/// Whether `cell` rounds to the figure that a model `typed`, which may end in `k` or `M`.
/// A figure claims to be right to half of its last digit: "7.9M" covers 7,850,000 to 7,950,000.
pub fn supports(cell: f64, typed: &str) -> bool {
    let (digits, scale) = match (typed.strip_suffix('k'), typed.strip_suffix('M')) {
        (Some(digits), _) => (digits, 1e3),
        (_, Some(digits)) => (digits, 1e6),
        _ => (typed, 1.0),
    };
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let last_digit = scale / 10_f64.powi(decimals as i32);
    digits
        .replace(',', "")
        .parse::<f64>()
        .is_ok_and(|figure| (figure * scale - cell).abs() <= last_digit / 2.0)
}
