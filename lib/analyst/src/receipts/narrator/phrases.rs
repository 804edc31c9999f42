//! The English for metrics, keys and selections.

use till_retail::{
    Among, Bound, Comparison, Dataset, Dimension, Filter, FilterOp, Keep, Metric, Period, Selection, Unit,
    joined,
};

use crate::receipts::table::shortened;

/// A metric as the subject of a sentence, with its verb: "returns came to".
pub(super) fn subject(metric: Metric) -> (String, &'static str) {
    match metric {
        Metric::Units => ("units sold".into(), "came to"),
        Metric::Returns | Metric::Charges | Metric::UnitsReturned | Metric::OrdersPerCustomer => {
            (metric.label(), "came to")
        }
        _ if metric.unit() == Unit::Count => (format!("the number of {}", metric.label()), "was"),
        _ if takes_article(metric) => (format!("the {}", metric.label()), "was"),
        _ => (metric.label(), "was"),
    }
}

fn takes_article(metric: Metric) -> bool {
    let label = metric.label();
    label.starts_with("average") || label.ends_with("rate") || label.ends_with("score")
}

/// What stands before and after a figure to say what it measures: "a return rate of 5%", "414 orders".
pub(super) fn around_figure(metric: Metric, figure: Option<f64>) -> (String, String) {
    let label = metric.label();
    match metric.unit() {
        Unit::Count if figure == Some(1.0) => (String::new(), format!(" {}", singular(&label))),
        Unit::Count => (String::new(), format!(" {label}")),
        _ if metric == Metric::OrdersPerCustomer => (String::new(), format!(" {label}")),
        _ if metric.is_additive() => (String::new(), format!(" in {label}")),
        _ if label.starts_with("average") => (format!("an {label} of "), String::new()),
        _ if takes_article(metric) => (format!("a {label} of "), String::new()),
        _ => (format!("{label} of "), String::new()),
    }
}

fn singular(counted: &str) -> String {
    counted.strip_suffix('s').map_or_else(|| counted.replace("units", "unit"), String::from)
}

/// "had the highest revenue", "sold the fewest units".
pub(super) fn superlative(metric: Metric, lowest: bool, of_products: bool) -> String {
    let verb = match metric {
        Metric::Units if of_products => "sold",
        Metric::Units => "accounted for",
        _ => "had",
    };
    let counted = metric.unit() == Unit::Count || metric == Metric::OrdersPerCustomer;
    let degree = match (counted, lowest) {
        (true, false) => "most",
        (true, true) => "fewest",
        (false, false) => "highest",
        (false, true) => "lowest",
    };
    format!("{verb} the {degree} {}", metric.label())
}

/// Words selections, which need the data for product names and relative dates.
#[derive(Clone, Copy)]
pub(super) struct Phrases<'a>(pub &'a Dataset);

impl Phrases<'_> {
    /// A key as a noun: "the Netherlands", "customer 14646", "November 2011".
    pub fn name(self, dimension: &Dimension, key: &str) -> String {
        let key = shortened(key);
        let calendar = || key.parse::<Period>().map_or(key.clone(), |period| period.label(self.0.last_day()));
        match dimension {
            Dimension::Country if takes_the(&key) => format!("the {key}"),
            Dimension::Product => match self.0.product_name(&key) {
                Some(name) if !name.is_empty() && !name.eq_ignore_ascii_case(&key) => {
                    format!("{} ({key})", shortened(name))
                }
                _ => format!("product {key}"),
            },
            Dimension::Customer | Dimension::Order => format!("{dimension} {key}"),
            Dimension::Segment => format!("the {key} segment"),
            Dimension::Cohort => format!("the {} cohort", calendar()),
            Dimension::MonthsSinceFirst => format!("month {key}"),
            Dimension::Hour => format!("the {key:0>2}:00 hour"),
            Dimension::Column(_) => format!("{} {key}", dimension.label()),
            _ if dimension.is_calendar() => calendar(),
            _ => key,
        }
    }

    /// Keys as a place or time: "in France and Spain", "on Monday", "for customer 14646".
    pub fn place(self, dimension: &Dimension, keys: &[String]) -> String {
        let preposition = match dimension {
            Dimension::Day | Dimension::Weekday => "on",
            Dimension::MonthsSinceFirst => "at",
            Dimension::Product
            | Dimension::Customer
            | Dimension::Order
            | Dimension::Cohort
            | Dimension::Column(_) => "for",
            _ => "in",
        };
        format!("{preposition} {}", self.names(dimension, keys))
    }

    fn names(self, dimension: &Dimension, keys: &[String]) -> String {
        const MOST: usize = 8;
        let named = keys.iter().take(MOST).map(|key| self.name(dimension, key));
        joined(named.chain((keys.len() > MOST).then(|| "others".into())), "and")
    }

    /// A selection as it follows a noun, with a leading space: " in Germany in 2011". Empty for everything.
    pub fn scope(self, filters: &[Filter], period: Option<Period>, among: &[Among]) -> String {
        let filters = filters.iter().map(|filter| self.filter(filter));
        let parts = filters.chain(period.map(|period| period.phrase(self.0.last_day())));
        let picked = joined(among.iter().map(|among| self.among(among)), "and");
        let picked = picked.replace("and among those who", "and who");
        parts.chain((!among.is_empty()).then_some(picked)).map(|part| format!(" {part}")).collect()
    }

    /// One side of a comparison, with a leading space.
    pub fn side(self, selection: &Selection) -> String {
        let scope = self.scope(&selection.filters, selection.period, &[]);
        match scope.strip_prefix(" from").filter(|_| selection.filters.is_empty()) {
            // "From £5 from January to March to £7" would be hard to follow.
            Some(range) => format!(" for{range}"),
            None if scope.is_empty() => " overall".into(),
            None => scope,
        }
    }

    /// "at least 50 orders and revenue over £10,000.00".
    pub fn bounds(self, bounds: &[Bound]) -> String {
        let bound = |bound: &Bound| {
            let comparison = match bound.op {
                Comparison::Over => "more than".into(),
                Comparison::Under => "less than".into(),
                other => other.name().replace('_', " "),
            };
            let figure = bound.metric.unit().format(bound.value, self.0.currency());
            let (before, after) = around_figure(bound.metric, Some(bound.value));
            let days = if bound.metric.unit() == Unit::Days { " days" } else { "" };
            format!("{before}{comparison} {}{days}{after}", figure.trim_end_matches(".00"))
        };
        joined(bounds.iter().map(bound), "and")
    }

    fn filter(self, Filter { dimension, op, values }: &Filter) -> String {
        let quoted = || joined(values.iter().map(|words| format!("\"{}\"", shortened(words))), "or");
        match (op, dimension) {
            (FilterOp::Is, _) => self.place(dimension, values),
            (FilterOp::IsNot, Dimension::Country | Dimension::Segment) => {
                format!("outside {}", self.names(dimension, values))
            }
            (FilterOp::IsNot, _) => format!("excluding {}", self.names(dimension, values)),
            (FilterOp::NameHas, _) => format!("for products with {} in the name", quoted()),
            (FilterOp::NameLacks, _) => format!("for products without {} in the name", quoted()),
            (FilterOp::IsMissing, Dimension::Customer) => "from guests".into(),
            (FilterOp::IsKnown, Dimension::Customer) => "from known customers".into(),
            (FilterOp::IsMissing, _) => format!("on lines with no {}", dimension.label()),
            _ => format!("on lines with a known {}", dimension.label()),
        }
    }

    fn among(self, among: &Among) -> String {
        let scope = self.scope(&among.filters, among.period, &[]);
        let goods = scope.strip_prefix(" for").unwrap_or(&scope);
        let sales = match among.having.is_empty() {
            true => format!("sales{scope}"),
            false => format!("{}{scope}", self.bounds(&among.having)),
        };
        match among.keep {
            Keep::CustomersWhoBought if among.having.is_empty() => format!("among those who bought{goods}"),
            Keep::CustomersWhoDidNot if among.having.is_empty() => {
                format!("among those who did not buy{goods}")
            }
            Keep::BoughtTogether => format!("when bought together with{goods}"),
            keep if keep.is_negative() => format!("among {} without {sales}", keep.dimension().plural()),
            keep => format!("among {} with {sales}", keep.dimension().plural()),
        }
    }
}

fn takes_the(country: &str) -> bool {
    country.starts_with("United ")
        || ["lands", "Republic", "Indies", "Community", "Philippines"]
            .iter()
            .any(|end| country.ends_with(end))
        || ["UK", "USA", "US", "UAE"].contains(&country)
}
