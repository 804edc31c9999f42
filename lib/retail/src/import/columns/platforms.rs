//! What is known about each platform's export. The knowledge itself is in platforms.toml.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::import::grid::Grid;
use crate::import::{Field, RowKind};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::import) struct Platform {
    pub name: String,
    /// Headings that together only this export has.
    signs: Vec<String>,
    /// The columns that give the platform's own net sales. An empty heading leaves the field out, and fields that
    /// are not listed, or whose heading the file lacks, are found as usual.
    pub columns: BTreeMap<Field, String>,
    /// Discounts and refunds that the amounts already allow for. They are never taken off again.
    pub included: Vec<String>,
    /// The value of an order's goods. No order discount goes below it, and a refund that has already been taken
    /// out of the lines shows as their shortfall against it.
    pub subtotal: Option<String>,
    /// The discount to take off `subtotal` first.
    pub subtotal_discount: Option<String>,
    /// Whether the order's discount counts the discounts on its lines too.
    pub order_discount_includes_lines: bool,
    /// Where a refund's amount stands when the usual column is empty.
    pub refund_amount: Option<String>,
    /// Whether a row with no amount sums up the rows of its order, and so is no fault.
    pub has_summary_rows: bool,
    /// Status columns whose headings do not say so.
    pub statuses: Vec<String>,
    /// Values of its status and type columns. `*` stands for any start or end.
    sales: Vec<String>,
    refunds: Vec<String>,
    nothing: Vec<String>,
    /// Whether signs show which way money went, so that a payment below zero is the shop's own spending.
    pub is_ledger: bool,
    /// What every answer about money should say.
    pub caveat: Option<String>,
}

#[derive(Deserialize)]
struct Platforms {
    platform: Vec<Platform>,
}

static PLATFORMS: LazyLock<Platforms> = LazyLock::new(|| {
    toml::from_str(include_str!("platforms.toml")).expect("every import test reads platforms.toml")
});

impl Platform {
    pub fn recognise(grid: &Grid) -> Option<&'static Self> {
        PLATFORMS
            .platform
            .iter()
            .find(|platform| platform.signs.iter().all(|sign| find(grid, sign).is_some()))
    }

    /// What the platform means by a value of a status or type column.
    pub fn kind(&self, value: &str) -> Option<RowKind> {
        let value = value.to_lowercase();
        let fits = |pattern: &String| {
            let text = pattern.trim_matches('*').to_lowercase();
            match (pattern.starts_with('*'), pattern.ends_with('*')) {
                (true, true) => value.contains(&text),
                (true, false) => value.ends_with(&text),
                (false, true) => value.starts_with(&text),
                (false, false) => value == text,
            }
        };
        let lists = [
            (&self.nothing, RowKind::Nothing),
            (&self.refunds, RowKind::Refund),
            (&self.sales, RowKind::Sale),
        ];
        lists.into_iter().find(|(patterns, _)| patterns.iter().any(fits)).map(|(_, kind)| kind)
    }
}

/// The first of some headings, separated by `|`, that the grid has.
pub(in crate::import) fn find(grid: &Grid, headings: &str) -> Option<usize> {
    headings.split('|').find_map(|heading| grid.position(heading))
}
