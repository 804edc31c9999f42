//! What a coming period is likely to bring, by the method that did best on the shop's own history.

use till_retail::{Dimension, Metric, Query, Shape, Unit};

use crate::Analysis;
use crate::calendar::{Grain, Span, day_label, plus_days};
use crate::error::{Result, invalid, unsupported};
use crate::models::series::{Estimate, Method, Score, Series};
use crate::prose::{Prose, capitalised};
use crate::report::Draft;
use crate::sheet::Sheet;
use crate::shop::Shop;
use crate::statistics::total;

const SHOWN_HISTORY: usize = 24;
const FURTHEST_DAYS: i64 = 2 * 366;
const INTERVAL: &str =
    "An end of the 80% interval, from the method's errors in the backtest at the same distance ahead.";

pub(crate) fn run(shop: &Shop, request: &Analysis, draft: &mut Draft) -> Result<()> {
    let metric = request.metric.unwrap_or(Metric::Revenue);
    let label = shop.label(metric);
    if !metric.is_total() {
        return unsupported(format!(
            "only sums and counts can be forecast, and {label} is neither. Try revenue, units or orders"
        ));
    }
    let mut history = shop.period()?;
    let (grain, target) = target(shop, request, history)?;
    if request.target.is_none() && request.days.or(request.months).is_none() {
        let (label, last) = (target.label(), day_label(history.last));
        draft.note(format!("No period was named, so this is {label}, the first to start after {last}."));
    }
    if target.last <= history.last {
        history.last = plus_days(target.first, -1);
        draft.note(format!(
            "The data already covers {}, so the forecast uses only what came before it.",
            target.label()
        ));
    }
    let (step, mut steps) = (grain.dimension().label(), grain.whole_in(history));
    if !steps.is_empty() {
        shop.open(draft, metric, history)?;
    }
    let (mut values, source) = shop.series(metric, grain, &steps)?;
    // The time before a product's launch, or a country's first order, says nothing about its level.
    let idle = values.iter().take_while(|&&value| value == 0.0).count();
    values.drain(..idle);
    steps.drain(..idle);

    let fitted_to = steps.last().map_or(history.last, |last| last.last);
    if (target.last - fitted_to).num_days() > FURTHEST_DAYS {
        return unsupported("a forecast reaches at most two years past the history. Name a nearer period");
    }
    let ahead = grain.whole_in(Span { first: plus_days(fitted_to, 1), last: target.last });
    let needed = Series::shortest(grain).max(ahead.len());
    let series = Series::new(&values, grain);
    let leads: Vec<_> = (1..=ahead.len()).filter(|lead| ahead[lead - 1].first >= target.first).collect();
    let Some((scores, method)) = series.backtest(&leads).filter(|_| steps.len() >= needed) else {
        let shorter = if grain == Grain::Day { "" } else { " A forecast by a shorter step needs less." };
        return unsupported(format!(
            "a forecast of {} needs at least {needed} whole {step}s of history with recent {label}{}, and the data has {}.{shorter}",
            target.label(),
            shop.subject(),
            steps.len()
        ));
    };
    let estimates: Vec<_> = (1..=ahead.len()).filter_map(|lead| series.estimate(method, lead)).collect();
    if estimates.len() < ahead.len() {
        return unsupported(format!("the history is too short to forecast as far as {}", target.label()));
    }

    let chosen = scores.iter().position(|score| score.method == method).unwrap_or_default();
    let working = format!(
        "An estimate by {}. In a backtest on {} {step}s its error was {}.",
        series.describe(method),
        scores[chosen].steps,
        shop.print(Unit::Ratio, scores[chosen].error)
    );
    let (column, subject) = (format!("estimated_{metric}"), format!("{label}{}", shop.subject()));
    let with_estimates = |sheet: Sheet, rule: String| {
        sheet.figure(&column, metric.unit(), rule).figure("low_80", metric.unit(), INTERVAL).figure(
            "high_80",
            metric.unit(),
            INTERVAL,
        )
    };
    let ends = |Estimate { value, margin }| {
        let figures = [value, (value - margin).max(series.floor()), value + margin];
        figures
            .map(|figure| cells![if metric.unit() == Unit::Count { figure.round() } else { figure }])
            .concat()
    };
    let title = format!("Forecast of {subject} by {step}, to {}", grain.around(target.last).label());
    let sheet = Sheet::new(title, &working, [&source]).key(&grain.dimension()).figure(
        metric.name(),
        metric.unit(),
        "What happened.",
    );
    let mut sheet = with_estimates(sheet, capitalised(&series.describe(method)) + ".")
        .plot(Shape::Band, &[grain.dimension().name(), metric.name(), &column, "low_80", "high_80"]);
    // Where the history was cut short, the data may hold what really followed.
    let known = ahead.partition_point(|step| step.last <= shop.dates().last);
    let followed = if known > 0 { shop.series(metric, grain, &ahead[..known])?.0 } else { Vec::new() };
    // The latest comes first, so that the table opens on the estimates.
    for (index, (&step, &estimate)) in ahead.iter().zip(&estimates).enumerate().rev() {
        sheet.push([cells![Grain::key(step), followed.get(index).copied()], ends(estimate)].concat());
    }
    for (&step, &value) in steps.iter().zip(&values).rev().take(SHOWN_HISTORY) {
        sheet.push(cells![Grain::key(step), value, None::<f64>, None::<f64>, None::<f64>]);
    }
    let table = draft.show(sheet);

    let sentence = |table: &crate::report::Shown, row, span: Span| {
        let [value, low, high] = [column.as_str(), "low_80", "high_80"].map(|name| table.rounded(row, name));
        prose!(
            "The estimate for {} {} is {}, with an 80% interval of {} to {}.",
            &subject,
            span.phrase(),
            value,
            low,
            high
        )
    };
    let past: Vec<_> =
        steps.iter().zip(&values).filter(|it| it.0.first >= target.first).map(|it| *it.1).collect();
    let first_lead = ahead.len() - leads.len();
    // The same customer or product counts in many steps, so their counts have no total.
    let adds_up = metric.is_additive() || matches!(metric, Metric::Orders | Metric::NewCustomers);
    if adds_up && leads.len() + past.len() > 1 {
        let mut sum = series.sum(method, &estimates[first_lead..]);
        sum.value += total(past.iter().copied());
        let sheet = Sheet::new(format!("Forecast of {subject}, {}", target.label()), &working, [&source])
            .label("period");
        let mut sheet = with_estimates(
            sheet,
            format!("The sum of its {step}s: the actual figure where one is whole, and else the estimate."),
        );
        sheet.push([cells![target.label()], ends(sum)].concat());
        let sum = draft.show(sheet);
        draft.say(sentence(&sum, 0, target));
    } else {
        draft.say(sentence(&table, 0, grain.around(target.last)));
    }
    let rows = || (0..leads.len()).map(|row| (row, table.value(row, &column).unwrap_or_default()));
    let (high, low) = (rows().max_by(|a, b| a.1.total_cmp(&b.1)), rows().min_by(|a, b| a.1.total_cmp(&b.1)));
    if let Some((high, low)) = high.zip(low).filter(|(high, low)| leads.len() > 2 && high.1 > low.1) {
        let at =
            |row: usize| prose!("{} ({})", ahead[ahead.len() - 1 - row].label(), table.rounded(row, &column));
        draft.say(prose!("The highest estimate is for {} and the lowest for {}.", at(high.0), at(low.0)));
    }
    if followed.len() == ahead.len() && leads.len() == 1 {
        draft.say(prose!("What really followed was {}.", table.figure(0, metric.name())));
    }
    backtest(draft, &series, &scores, chosen, &source, &step);
    if fitted_to < history.last {
        draft.note(format!(
            "{} is not whole in the history, so it is estimated and not fitted.",
            capitalised(&grain.around(history.last).label())
        ));
    }
    if scores[0].method != Method::LastYear {
        draft.note("There is no more than a year of history, so the forecast knows nothing of seasons.");
    }
    draft.offer(format!("{} by {step}{}", capitalised(&label), shop.subject()));
    draft.offer(format!("How are we doing{}?", shop.subject()));
    Ok(())
}

/// The step of the series, and the whole steps to forecast.
fn target(shop: &Shop, request: &Analysis, history: Span) -> Result<(Grain, Span)> {
    let asked = match request.by.as_ref().map(|by| (by, Grain::of(by))) {
        Some((by, None)) => {
            return invalid(format!(
                "a forecast is by day, week or month. For one {}, use a filter",
                Dimension::label(by)
            ));
        }
        asked => asked.and_then(|asked| asked.1),
    };
    let after = |grain: Grain| plus_days(grain.around(history.last).last, 1);
    let span = match (request.target, request.days) {
        (Some(period), _) => {
            let (first, last) = period.dates(shop.dates().last);
            let Some(last) = last else { return invalid("the period to forecast needs an end") };
            Span { first: first.unwrap_or(after(Grain::Day).min(last)), last }
        }
        (None, days) => {
            let grain = asked.unwrap_or(if days.is_some() { Grain::Day } else { Grain::Month });
            let start = if request.months.is_some() { after(Grain::Month) } else { after(grain) };
            shop.length_from(start).unwrap_or(grain.around(start))
        }
    };
    let fitting =
        [Grain::Month, Grain::Week].into_iter().find(|grain| request.days.is_none() && grain.divides(span));
    let grain = match asked.or(fitting).unwrap_or(Grain::Day) {
        Grain::Quarter | Grain::Year => Grain::Month,
        grain => grain,
    };
    Ok((grain, Span { first: grain.around(span.first).first, last: grain.around(span.last).last }))
}

fn backtest(draft: &mut Draft, series: &Series, scores: &[Score], chosen: usize, source: &Query, step: &str) {
    let baseline = series.describe(scores[0].method);
    let method = format!(
        "Each method predicts the latest {step}s from only what was known before. The one to beat is {baseline}, and \
         another is chosen only if its error is lower by a share of 1 ÷ √({step}s tested + 3). That takes four \
         {step}s, unless the one to beat is off by over a quarter."
    );
    let mut sheet = Sheet::new("Backtest of the methods", method, [source])
        .label("method")
        .label("chosen")
        .figure("periods_tested", Unit::Count, format!("How many of the latest {step}s it could predict."))
        .figure("error", Unit::Ratio, "The total absolute error over the total that happened.")
        .figure("baseline_error", Unit::Ratio, format!("The error of {baseline}, on the same forecasts."));
    for (row, score) in scores.iter().enumerate() {
        let name = capitalised(&series.describe(score.method));
        sheet.push(cells![
            name,
            if row == chosen { "yes" } else { "no" },
            score.steps,
            score.error,
            score.baseline_error
        ]);
    }
    let table = draft.show(sheet);
    let beside: Prose = match chosen {
        0 => prose!(", and no other method was clearly better"),
        _ => prose!(", against {} for {}", table.figure(chosen, "baseline_error"), baseline),
    };
    draft.say(prose!(
        "The method is {}. In a backtest on the latest {}, its error was {}{}.",
        series.describe(scores[chosen].method),
        table.count(chosen, "periods_tested", step, &format!("{step}s")),
        table.figure(chosen, "error"),
        beside,
    ));
    if scores[chosen].error > 0.5 {
        draft.note(
            "The backtest's error is over half of what happened, so this forecast is only a rough guide.",
        );
    }
}
