//! Filters, bounds and selections in plain words.

use super::{Among, Bound, Comparison, Dimension, Filter, FilterOp, Keep, Period, Selection};
use crate::Dataset;

/// A longer list of values is cut short in words; the query itself holds them all.
const NAMED_VALUES: usize = 8;

/// `a`, `a and b`, `a, b and c`.
pub fn joined(items: impl IntoIterator<Item = String>, last: &str) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.split_last() {
        Some((end, start)) if !start.is_empty() => format!("{} {last} {end}", start.join(", ")),
        _ => items.concat(),
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Dataset {
    /// A key, with the product's name after a code.
    pub(crate) fn value_label(&self, dimension: &Dimension, key: &str) -> String {
        match self.product_name(key).filter(|_| *dimension == Dimension::Product) {
            Some(name) if name.to_uppercase() == key => name.to_owned(),
            Some(name) => format!("{key} ({name})"),
            None => key.to_owned(),
        }
    }

    /// What a filter names, without its sense: `France and Spain`, `customer 12346`, `VIP customers`.
    fn subject(&self, filter: &Filter) -> String {
        let Filter { dimension, op, values } = filter;
        let more = values.len().checked_sub(NAMED_VALUES + 1).map(|count| format!("{} more", count + 1));
        let shown = values.iter().take(NAMED_VALUES);
        if matches!(op, FilterOp::NameHas | FilterOp::NameLacks) {
            return format!(
                "products named {}",
                joined(shown.map(|words| format!("{words:?}")).chain(more), "or")
            );
        }
        let keys = joined(shown.map(|key| self.value_label(dimension, key)).chain(more), "and");
        match dimension {
            Dimension::Customer if values.is_empty() => "guests".into(),
            _ if values.is_empty() => format!("lines with no {}", dimension.label()),
            Dimension::Segment | Dimension::Cluster => format!("{keys} customers"),
            Dimension::MonthsSinceFirst => format!("month {keys} after the first order"),
            Dimension::Country | Dimension::Weekday | Dimension::MonthOfYear => keys,
            _ if dimension.is_calendar() => keys,
            _ if values.len() == 1 => format!("{} {keys}", dimension.label()),
            _ => format!("{} {keys}", dimension.plural()),
        }
    }

    pub(super) fn filter_label(&self, filter: &Filter) -> String {
        match filter.op {
            FilterOp::Is | FilterOp::NameHas | FilterOp::IsMissing => self.subject(filter),
            _ => format!("excluding {}", self.subject(filter)),
        }
    }

    fn filter_phrase(&self, filter: &Filter) -> String {
        let word = match (filter.op, &filter.dimension) {
            (FilterOp::Is, Dimension::Weekday | Dimension::Day) => "on",
            (FilterOp::Is, Dimension::Cohort) => "for",
            (FilterOp::Is, dimension) if *dimension == Dimension::Country || dimension.is_time() => "in",
            (FilterOp::Is | FilterOp::NameHas | FilterOp::IsMissing, _) => "for",
            (FilterOp::IsNot, Dimension::Country) => "outside",
            _ => "excluding",
        };
        format!("{word} {}", self.subject(filter))
    }

    /// `in Germany in Q2 2011`; empty for everything.
    pub fn selection_phrase(&self, period: Option<Period>, filters: &[Filter]) -> String {
        let phrases = filters.iter().map(|filter| self.filter_phrase(filter));
        phrases.chain(period.map(|period| period.phrase(self.last_day()))).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn selection_label(&self, selection: &Selection) -> String {
        let filters = selection.filters.iter().map(|filter| self.filter_label(filter));
        let parts: Vec<_> =
            filters.chain(selection.period.map(|period| period.label(self.last_day()))).collect();
        if parts.is_empty() { "all".into() } else { parts.join(", ") }
    }

    /// A different label for each compared selection. Code writes them, so that none can misname its lines.
    pub(crate) fn side_labels(&self, sides: &[Selection]) -> Vec<String> {
        let mut labels: Vec<String> = Vec::new();
        for side in sides {
            let mut label = self.rest_label(side, sides).unwrap_or_else(|| self.selection_label(side));
            if labels.contains(&label) {
                label = format!("{label} #{}", labels.len() + 1);
            }
            labels.push(label);
        }
        labels
    }

    /// The label of a selection that excludes exactly what the others name.
    fn rest_label(&self, side: &Selection, sides: &[Selection]) -> Option<String> {
        let ([rest], None) = (&side.filters[..], side.period) else { return None };
        let mut named = std::collections::BTreeSet::new();
        for other in sides.iter().filter(|other| *other != side) {
            let ([filter], None) = (&other.filters[..], other.period) else { return None };
            (filter.dimension == rest.dimension && filter.op == rest.op.opposite()).then_some(())?;
            named.extend(&filter.values);
        }
        (named == rest.values.iter().collect()).then_some(())?;
        match (rest.op, &rest.dimension) {
            (FilterOp::IsNot, Dimension::Country) => Some("Rest of the world".into()),
            (FilterOp::IsKnown, Dimension::Customer) => Some("known customers".into()),
            (FilterOp::IsNot, Dimension::Segment | Dimension::Cluster) => Some("everyone else".into()),
            (FilterOp::IsNot | FilterOp::NameLacks, dimension) => {
                Some(format!("other {}", dimension.plural()))
            }
            _ => None,
        }
    }

    /// A bound in words: `revenue over £10,000.00`.
    pub(crate) fn bound_label(&self, bound: &Bound) -> String {
        let comparison = match bound.op {
            Comparison::Over => "over",
            Comparison::AtLeast => "of at least",
            Comparison::Under => "under",
            Comparison::AtMost => "of at most",
            Comparison::Exactly => "of exactly",
        };
        format!(
            "{} {comparison} {}",
            bound.metric.label(),
            bound.metric.unit().format(bound.value, self.currency())
        )
    }

    pub(crate) fn among_label(&self, among: &Among) -> String {
        let start = match among.keep {
            Keep::CustomersWhoBought => "customers with a purchase",
            Keep::CustomersWhoDidNot => "customers with no purchase",
            Keep::ProductsSold => "products with a sale",
            Keep::ProductsNotSold => "products with no sale",
            Keep::OrdersWith => "orders with a sale",
            Keep::OrdersWithout => "orders with no sale",
            Keep::BoughtTogether => "other products in orders with a sale",
        };
        let bounds = joined(among.having.iter().map(|bound| self.bound_label(bound)), "and");
        let selection = self.selection_phrase(among.period, &among.filters);
        let selection = selection
            .strip_prefix("for product")
            .map_or(selection.clone(), |rest| format!("of product{rest}"));
        let label = match (bounds.is_empty(), among.keep.is_negative()) {
            (true, _) => format!("{start} {selection}"),
            (false, _) if among.keep == Keep::BoughtTogether => format!("{start} {selection} with {bounds}"),
            (false, false) => format!("{} with {bounds} {selection}", among.keep.dimension().plural()),
            (false, true) => format!("{} without {bounds} {selection}", among.keep.dimension().plural()),
        };
        label.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
