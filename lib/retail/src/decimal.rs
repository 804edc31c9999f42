//! Exact amounts and quantities.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An exact number with four decimal places: an amount of money or a quantity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Decimal(i64);

impl Decimal {
    /// How many stored steps make 1.
    pub const SCALE: i64 = 10_000;
    /// Nothing.
    pub const ZERO: Self = Self(0);

    /// From ten-thousandths: `from_scaled(12_500)` is 1.25.
    pub const fn from_scaled(scaled: i64) -> Self {
        Self(scaled)
    }

    /// The number in ten-thousandths.
    pub const fn scaled(self) -> i64 {
        self.0
    }

    /// The nearest float, for printing.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::SCALE as f64
    }
}

impl From<i32> for Decimal {
    fn from(whole: i32) -> Self {
        Self(i64::from(whole) * Self::SCALE)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, scale) = (self.0.unsigned_abs(), Self::SCALE.unsigned_abs());
        let text = format!("{}{}.{:04}", if self.0 < 0 { "-" } else { "" }, size / scale, size % scale);
        f.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}
