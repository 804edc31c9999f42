//! Counts, times and costs, as pages and the terminal write them.

use till_retail::Unit;

/// `1,234,567`.
pub fn count(number: impl Into<u64>) -> String {
    let number: u64 = number.into();
    Unit::Count.format(number as f64, None)
}

/// `1 row`, `1,200 rows`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number as u64), if number == 1 { "" } else { "s" })
}

/// `840 ms`, `2.4 s`, `3 min 5 s`.
pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!("{} min {} s", milliseconds / 60_000, milliseconds / 1000 % 60),
    }
}

/// Dollars. A price that is not known is never shown as zero, and nor is a very small one.
pub fn cost(dollars: Option<f64>) -> String {
    match dollars {
        None => "unknown".to_owned(),
        Some(dollars) if dollars <= 0.0 => "$0.00".to_owned(),
        Some(dollars) if dollars < 0.0001 => "<$0.0001".to_owned(),
        Some(dollars) if dollars < 1.0 => format!("${dollars:.4}"),
        Some(dollars) => format!("${dollars:.2}"),
    }
}

/// A fraction as a whole percentage, or a dash where there is none.
pub fn percent(fraction: Option<f64>) -> String {
    match fraction {
        None => "–".to_owned(),
        // "100%" must mean all.
        Some(fraction) if (0.995..1.0).contains(&fraction) => ">99%".to_owned(),
        Some(fraction) => format!("{:.0}%", fraction * 100.0),
    }
}

/// `no_data` as `No data`.
pub fn title(name: &str) -> String {
    capitalised(&name.replace('_', " "))
}

/// A library's phrase, with a capital and a full stop.
pub fn sentence(phrase: &str) -> String {
    let text = capitalised(phrase.trim_end());
    if text.ends_with(['.', '?', '!']) { text } else { text + "." }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_figures_for_people() {
        assert_eq!([count(999_u32), count(1000_u32), count(1_044_848_u32)], ["999", "1,000", "1,044,848"]);
        assert_eq!([0.834, 0.998, 1.0].map(Some).map(percent), ["83%", ">99%", "100%"]);
        assert_eq!([duration(999), duration(2440), duration(185_000)], ["999 ms", "2.4 s", "3 min 5 s"]);
        assert_eq!(
            [None, Some(0.0), Some(0.00002), Some(0.0046), Some(12.5)].map(cost),
            ["unknown", "$0.00", "<$0.0001", "$0.0046", "$12.50"]
        );
    }
}
