//! One customer, product, group of products or country: its totals, rank and trend, and what is behind it.

use till_retail::{Dimension, Filter, FilterOp, Metric, Unit};

use crate::Analysis;
use crate::calendar::{Grain, Pair, Span};
use crate::error::{Result, invalid};
use crate::prose::{Prose, capitalised};
use crate::report::{Draft, Shown};
use crate::sheet::Sheet;
use crate::shop::Shop;

pub(crate) fn run(shop: &Shop, request: &Analysis, draft: &mut Draft) -> Result<()> {
    if shop.filters.is_empty() {
        return invalid(
            "a profile needs a subject: name a customer, product or country in a filter. For the whole shop, ask for the overview",
        );
    }
    let span = shop.period()?;
    shop.open(draft, Metric::Revenue, span)?;
    let is_one = |by: &Dimension| {
        shop.filters.iter().find(|it| it.dimension == *by && it.op == FilterOp::Is && it.values.len() == 1)
    };
    let is_customer = is_one(&Dimension::Customer).is_some();

    let own = if is_customer { Metric::DaysBetweenOrders } else { Metric::Customers };
    let metrics = [
        Metric::Revenue,
        Metric::Orders,
        own,
        Metric::Units,
        Metric::AverageOrderValue,
        Metric::ReturnRate,
        Metric::Margin,
        Metric::FirstOrderDate,
        Metric::LastOrderDate,
    ];
    let metrics: Vec<_> = metrics.into_iter().filter(|&metric| shop.gives(metric)).collect();
    let totals = draft.show_found(shop.group(&metrics, &[], span)?);
    let has = |column| totals.value(0, column).is_some_and(|value| value > 0.0);
    let orders = has("orders").then(|| prose!(", from {}", totals.count(0, "orders", "order", "orders")));
    let buyers = has("customers")
        .then(|| prose!(" and {}", totals.count(0, "customers", "known customer", "known customers")));
    let when =
        if span == shop.dates() { " over all the data".to_owned() } else { format!(" {}", span.phrase()) };
    draft.say(prose!(
        "Revenue{}{} was {}{}{}.",
        shop.subject(),
        when,
        totals.figure(0, "revenue"),
        orders,
        buyers.filter(|_| has("orders"))
    ));

    let single = [Dimension::Customer, Dimension::Product]
        .iter()
        .find_map(is_one)
        .or_else(|| shop.filters.iter().find_map(|it| is_one(&it.dimension)));
    standing(shop, draft, span, single.filter(|it| !it.dimension.is_time()), &totals)?;
    trend(shop, request, draft, span)?;
    if let Ok(last) = totals.text(0, "last_order_date").parse() {
        let gap = has("days_between_orders").then(|| {
            prose!(
                ", and the usual gap between orders is {}",
                totals.count(0, "days_between_orders", "day", "days")
            )
        });
        if is_customer || Span::ending(span.last, 30).first > last {
            draft.say(prose!("The last order was {}{}.", Span::day(last).phrase(), gap));
        }
    }

    let mut leaders = Vec::new();
    for by in [Dimension::Product, Dimension::Customer, Dimension::Country] {
        if is_one(&by).is_some() || !shop.data.dimensions().contains(&by) {
            continue;
        }
        let mut query = shop.query(&[Metric::Revenue], std::slice::from_ref(&by), span);
        (query.top, query.sort, query.share) =
            (Some(u32::try_from(shop.top(5)).unwrap_or(u32::MAX)), None, true);
        let found = shop.run(&query)?;
        if found.table.groups > 1 {
            let table = draft.show_found(found);
            let key = table.text(0, by.name());
            if by != Dimension::Country && table.value(0, "revenue") > Some(0.0) {
                leaders.push(prose!("{} from {}", table.figure(0, "revenue"), shop.name(&by, key)));
                draft.offer(format!("Tell me about {by} {key}"));
            }
        }
    }
    if !leaders.is_empty() {
        draft.say(prose!(
            "The largest {} {}.",
            if leaders.len() == 1 { "part is" } else { "parts are" },
            Prose::list(leaders)
        ));
    }
    match single.map(|filter| (&filter.dimension, &filter.values[0])) {
        Some((Dimension::Customer, id)) => draft.offer(format!("Predicted value of customer {id}")),
        Some((Dimension::Product, code)) => draft.offer(format!("What sells with product {code}?")),
        _ => draft.offer(format!("Why did revenue change{} last month?", shop.subject())),
    }
    Ok(())
}

/// Its share of the shop and, if it is one value of a dimension, its rank among the others.
fn standing(
    shop: &Shop,
    draft: &mut Draft,
    span: Span,
    single: Option<&Filter>,
    totals: &Shown,
) -> Result<()> {
    let rest = shop.keeping(|filter| single.is_some_and(|single| single != filter));
    let (revenue, whole) =
        (totals.value(0, "revenue").unwrap_or_default(), rest.group(&[Metric::Revenue], &[], span)?);
    if whole.value(0) <= 0.0 || revenue <= 0.0 {
        return Ok(());
    }
    let peers = single
        .map(|it| {
            rest.group(&[Metric::Revenue, Metric::GrossRevenue], std::slice::from_ref(&it.dimension), span)
        })
        .transpose()?;
    let inputs = [&whole].into_iter().chain(&peers).map(|found| found.query());
    let [part, all] = [revenue, whole.value(0)].map(|amount| shop.print(Unit::Money, amount));
    let mut sheet = Sheet::new(
        capitalised(&format!("standing{}", shop.scope(span))),
        "Its revenue beside that of the rest.",
        inputs,
    )
    .figure("revenue_share", Unit::Ratio, format!("{part} ÷ {all}"));
    let mut row = cells![revenue / whole.value(0)];
    if let Some(peers) = &peers {
        sheet = sheet.figure("rank", Unit::Count, "One more than the number with higher revenue.").figure(
            "out_of",
            Unit::Count,
            "All those with a sale.",
        );
        row.extend(cells![
            1 + peers.rows().filter(|peer| peer.value(0) > revenue).count(),
            peers.rows().filter(|peer| peer.value(1) > 0.0).count()
        ]);
    }
    sheet.push(row);
    let table = draft.show(sheet);
    let rank = single.map(|it| {
        prose!(
            ", and number {} of {}",
            table.figure(0, "rank"),
            table.count(0, "out_of", &it.dimension.label(), &it.dimension.plural())
        )
    });
    draft.say(prose!(
        "That is {} of all revenue{}{}.",
        table.figure(0, "revenue_share"),
        rest.subject(),
        rank
    ));
    Ok(())
}

/// The period, or else the year so far, against a year before, and the months.
fn trend(shop: &Shop, request: &Analysis, draft: &mut Draft, span: Span) -> Result<()> {
    let after = request.period.map_or(Grain::Year.around(span.last), |period| shop.span(period));
    let before = request.against.map_or(after.year_before(), |period| shop.span(period));
    let last_month = Grain::Month.whole_in(span).pop().filter(|_| request.against.is_none());
    let compare =
        |before, after| Pair::like_for_like(before, after, shop.dates()).filter(|_| before != after);
    match compare(before, after).or_else(|| last_month.and_then(|month| compare(month.previous(), month))) {
        Some(pair) => {
            let found = shop.compare(&[Metric::Revenue], &[], pair)?;
            let (now, then) = (pair.after.phrase(), pair.before.phrase());
            let figures = found.rows().next().map(|row| (row.figure(0), row.figure(1)));
            let finding = match figures {
                None => prose!("There were no sales {} or {}.", now, then),
                Some(figures) => {
                    let table = draft.show_found(found);
                    let [before, after] = [0, 1].map(|side| table.figure(0, table.column(side)));
                    match figures {
                        (None, _) => prose!("Revenue was {} {}, with no sales {}.", after, now, then),
                        (_, None) => prose!("There were no sales {}, against {} {}.", now, before, then),
                        _ => prose!(
                            "Revenue was {} {}, {} on {} {}.",
                            after,
                            now,
                            table.movement(0, "revenue_change"),
                            before,
                            then
                        ),
                    }
                }
            };
            draft.say(finding);
        }
        None => {
            draft.note(format!("There is no comparison with {}: the data does not cover it.", before.label()))
        }
    }
    if Grain::Month.whole_in(span).len() >= 2 {
        let query = shop.query(&[Metric::Revenue], &[Dimension::Month], span);
        draft.show_found(shop.run(&query.with(|query| query.include_empty = true))?);
    }
    Ok(())
}
