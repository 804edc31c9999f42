//! A question that can be answered, close to one that could not.

use till_retail::{Dataset, Dimension, FilterOp, Metric};

use super::calendar::Calendar;
use super::scan::{Item, Token};

/// Keeps the figure, the ranking or grouping, the country and the period that were understood.
pub(super) fn instead_of(items: &[Item], dataset: &Dataset) -> String {
    let tokens = || items.iter().map(|item| &item.token);
    let calendar = Calendar::of(dataset);
    let is_simple = |metric: &Metric| {
        metric.is_total() || matches!(metric, Metric::AverageOrderValue | Metric::ReturnRate)
    };
    let metric =
        tokens().find_map(|token| if let Token::Metric(metric) = token { Some(*metric) } else { None });
    let metric = metric
        .filter(|metric| is_simple(metric) && dataset.metrics().contains(metric))
        .unwrap_or(Metric::Revenue)
        .label();

    let usable = dataset.dimensions();
    let is_rows = |dimension: &Dimension| {
        usable.contains(dimension) && !matches!(dimension, Dimension::Order | Dimension::Column(_))
    };
    let is_ranked = tokens().any(Token::is_rank);
    let is_grouped =
        |at: usize| is_ranked || at > 0 && matches!(items[at - 1].token, Token::By | Token::Each);
    let rows = tokens()
        .enumerate()
        .filter(|(at, _)| is_grouped(*at))
        .filter_map(|(_, token)| token.dimension())
        .find(is_rows);
    let shape = match rows {
        Some(rows) if is_ranked && !rows.is_time() => {
            format!("What were the top 5 {} by {metric}", rows.plural())
        }
        Some(rows) => format!("Show {metric} by {}", rows.label()),
        None => format!("Show {metric} by month"),
    };

    let country = tokens().find_map(|token| match token {
        Token::Value(filter) if filter.dimension == Dimension::Country && filter.op == FilterOp::Is => {
            filter.values.first()
        }
        _ => None,
    });
    let country = country.filter(|country| {
        dataset.has_value(&Dimension::Country, country) && !tokens().any(|token| *token == Token::Exclude)
    });
    let data = till_retail::Period::between(Some(dataset.first_day()), Some(dataset.last_day()));
    let period =
        tokens().find_map(|token| if let Token::Period(dates) = token { Some(dates.period) } else { None });
    let is_plain = |period: &_| {
        matches!(calendar.unit(*period), Some(Dimension::Year | Dimension::Quarter | Dimension::Month))
    };
    let period = period
        .filter(|period| is_plain(period) && calendar.overlap(*period, data))
        .map(|period| calendar.label(period));
    let scope: String = country.into_iter().chain(&period).map(|part| format!(" in {part}")).collect();
    format!("{shape}{scope}{}", if shape.starts_with("What") { "?" } else { "." })
}
