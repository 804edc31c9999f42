//! How a metric is spread across orders, customers or other groups.

use till_retail::{Dimension, Field, Metric, Shape, Unit};

use crate::Analysis;
use crate::calendar::Grain;
use crate::error::{Result, unsupported};
use crate::report::Draft;
use crate::sheet::Sheet;
use crate::shop::Shop;
use crate::statistics::{exact, mean, quantile, sorted};

const QUANTILES: [(&str, f64); 6] = [
    ("lowest", 0.0),
    ("lower_quartile", 0.25),
    ("median", 0.5),
    ("upper_quartile", 0.75),
    ("percentile_90", 0.9),
    ("highest", 1.0),
];
const MOST_BANDS: f64 = 16.0;

pub(crate) fn run(shop: &Shop, request: &Analysis, draft: &mut Draft) -> Result<()> {
    let by = request.by.clone().unwrap_or(match request.metric {
        Some(metric) if metric == Metric::Orders || metric.needs().contains(&Field::Customer) => {
            Dimension::Customer
        }
        _ => Dimension::Order,
    });
    shop.require(by.needs())?;
    // An order's value is what it sold; its returns have ids of their own.
    let metric =
        request.metric.unwrap_or(if by == Dimension::Order { Metric::GrossRevenue } else { Metric::Revenue });
    let (label, plural, span) = (shop.label(metric), by.plural(), shop.period()?);
    shop.open(draft, metric, span)?;
    let mut query = shop.query(&[metric], std::slice::from_ref(&by), span);
    if Grain::of(&by).is_some_and(|grain| grain != Grain::Day) {
        (query.whole_periods, query.include_empty) = (true, metric.is_total());
    }
    let found = shop.run(&query)?;
    found.table.notes.iter().for_each(|note| draft.note(note));
    let values = sorted(found.rows().filter_map(|row| row.figure(0)));
    let scope = shop.scope(span);
    if values.is_empty() || found.query().by.len() > 1 {
        return unsupported(format!("there are no {plural}{scope} with a number for {label} to spread out"));
    }

    let unit = if metric.unit() == Unit::Count { Unit::Number } else { metric.unit() };
    let title = format!("{label} per {}{scope}", by.label());
    let method =
        format!("The {label} of each {}, sorted. Percentiles are interpolated linearly.", by.label());
    let mut summary = Sheet::new(format!("Spread of {title}"), &method, [found.query()])
        .figure("count", Unit::Count, format!("How many {plural} have a figure."))
        .figure("mean", unit, "The sum of their figures over their count.");
    for (name, share) in QUANTILES {
        summary =
            summary.figure(name, unit, format!("The figure {}% of the way up the list.", share * 100.0));
    }
    let [_, _, middle, ..] = QUANTILES.map(|(_, share)| quantile(&values, share));
    let (average, quantiles) =
        (mean(values.iter().copied()), QUANTILES.map(|it| cells![quantile(&values, it.1)]));
    summary.push([cells![values.len(), average], quantiles.concat()].concat());
    let summary = draft.show(summary);

    let mut bands = Sheet::new(format!("Bands of {title}"), method, [found.query()])
        .label("band")
        .figure(
            "count",
            Unit::Count,
            "Those from the band's lower edge up to, but not including, its upper edge.",
        )
        .figure("count_share", Unit::Ratio, format!("The count over all {} {plural}.", values.len()))
        .plot(Shape::Histogram, &["band", "count"]);
    let edges = edges(&values);
    let below = |edge: Option<&f64>, otherwise| {
        edge.map_or(otherwise, |&edge| values.partition_point(|&value| value < edge))
    };
    let print = |edge: &f64| shop.print(unit, *edge).trim_end_matches(".00").to_owned();
    for index in 0..=edges.len() {
        let (from, to) = (index.checked_sub(1).and_then(|index| edges.get(index)), edges.get(index));
        let count = below(to, values.len()) - below(from, 0);
        let name = match (from.map(print), to.map(print)) {
            (Some(from), Some(to)) => format!("{from} to under {to}"),
            _ if count == 0 => continue,
            (Some(from), None) => format!("{from} and over"),
            (None, to) => format!("Under {}", to.unwrap_or_default()),
        };
        bands.push(cells![name, count, count as f64 / values.len() as f64]);
    }
    draft.show(bands);

    let figure = |column| summary.figure(0, column);
    let across = summary.count(0, "count", &by.label(), &plural);
    draft.say(prose!("Across {}{}, the median for {} is {}.", across, &scope, &label, figure("median")));
    if values.len() >= 4 {
        draft.say(prose!(
            "The middle half lie between {} and {}.",
            figure("lower_quartile"),
            figure("upper_quartile")
        ));
        draft.say(prose!(
            "The top tenth starts at {}, and the highest is {}.",
            figure("percentile_90"),
            figure("highest")
        ));
        let is_skewed = middle.zip(average).is_some_and(|(middle, mean)| middle > 0.0 && mean > 1.2 * middle);
        let why = is_skewed.then(|| {
            prose!(", pulled up by the largest, so the median is the better guide to a typical one")
        });
        draft.say(prose!("The mean is {}{}.", figure("mean"), why));
    }
    draft.offer(format!("Top 10 {plural} by {label}{scope}"));
    draft.offer(format!("Anything unusual{scope}?"));
    Ok(())
}

/// Round, evenly spaced edges over the middle nine tenths, so that a few extremes do not squeeze the rest
/// into one band.
fn edges(values: &[f64]) -> Vec<f64> {
    let [low, high] = [0.05, 0.95].map(|share| quantile(values, share).unwrap_or_default());
    let least = if values.iter().all(|value| value.fract() == 0.0) { 1.0 } else { 0.01 };
    let rough = ((high - low) / MOST_BANDS).max(least);
    let power = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power);
    let [first, last] = [low, high].map(|edge| (edge / step).floor() as i64);
    (first..=last.saturating_add(1)).map(|index| exact(index as f64 * step)).collect()
}
