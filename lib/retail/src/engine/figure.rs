//! One figure, and the arithmetic on it.

use crate::Decimal;

/// Sums and counts stay exact, in ten-thousandths, until a division or the table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Figure {
    Exact(i64),
    Real(f64),
}

/// One figure for each group; `None` is an empty cell.
pub(super) type Figures = Vec<Option<Figure>>;

impl Figure {
    pub const ZERO: Self = Self::Exact(0);

    pub fn whole(number: i64) -> Self {
        number.checked_mul(Decimal::SCALE).map_or(Self::Real(number as f64), Self::Exact)
    }

    pub fn count(count: usize) -> Self {
        Self::whole(count as i64)
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Exact(scaled) => Decimal::from_scaled(scaled).to_f64(),
            Self::Real(real) => real,
        }
    }

    /// Empty for a zero denominator.
    pub fn over(self, denominator: Self) -> Option<Self> {
        let ratio = match (self, denominator) {
            (Self::Exact(above), Self::Exact(below)) => above as f64 / below as f64,
            _ => self.to_f64() / denominator.to_f64(),
        };
        // Adding zero turns a negative zero into a plain one.
        ratio.is_finite().then_some(Self::Real(ratio + 0.0))
    }

    pub fn plus(self, other: Self) -> Self {
        let exact = match (self, other) {
            (Self::Exact(a), Self::Exact(b)) => a.checked_add(b),
            _ => None,
        };
        exact.map_or_else(|| Self::Real(self.to_f64() + other.to_f64()), Self::Exact)
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(match other {
            Self::Exact(scaled) => Self::Exact(scaled.saturating_neg()),
            Self::Real(real) => Self::Real(-real),
        })
    }

    pub fn sum(figures: &[Self]) -> Self {
        figures.iter().fold(Self::ZERO, |total, &figure| total.plus(figure))
    }

    pub fn mean(figures: &[Self]) -> Option<Self> {
        Self::sum(figures).over(Self::count(figures.len()))
    }

    /// By linear interpolation between the two nearest figures, so that the 50th is the median.
    pub fn percentile(figures: &mut [Self], percentile: f64) -> Option<Self> {
        let place = figures.len().checked_sub(1)? as f64 * percentile / 100.0;
        let mut nth =
            |n: f64| *figures.select_nth_unstable_by(n as usize, |a, b| a.to_f64().total_cmp(&b.to_f64())).1;
        let (below, above) = (nth(place.floor()), nth(place.ceil()));
        match place.fract() {
            0.5 => Self::mean(&[below, above]),
            part => Some(Self::Real(below.to_f64() + part * above.minus(below).to_f64())),
        }
    }
}

/// Combines two columns cell by cell. The result is empty where either is.
pub(super) fn combine(a: &Figures, b: &Figures, with: impl Fn(Figure, Figure) -> Option<Figure>) -> Figures {
    a.iter().zip(b).map(|(&a, &b)| with(a?, b?)).collect()
}

/// The amount of each change, and its rate. A rise from below zero is a positive rate.
pub(super) fn changes(before: &Figures, after: &Figures) -> [Figures; 2] {
    let amounts = combine(after, before, |after, before| Some(after.minus(before)));
    let size = |figure: Figure| if figure.to_f64() < 0.0 { Figure::ZERO.minus(figure) } else { figure };
    let rates = combine(&amounts, before, |amount, before| amount.over(size(before)));
    [amounts, rates]
}
