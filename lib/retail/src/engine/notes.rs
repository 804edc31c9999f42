//! What a reader must be told beside the figures.

use std::collections::HashSet;

use chrono::NaiveDate;

use super::{Outcome, Run};
use crate::dataset::{CHURN_DAYS, date_of, month_number};
use crate::query::{capitalised, joined};
use crate::{Dimension, Field, Filter, FilterOp, Metric, Period, Selection, Summary, Unit};

impl Run<'_> {
    pub(super) fn notes(&self, outcome: &Outcome) -> Vec<String> {
        let mut notes = self.lacking_lines(outcome);
        notes.extend(self.query.all_filters().flat_map(|filter| self.filter_notes(filter, outcome)));
        if self.query.all_periods().any(Period::is_relative) {
            notes.push(format!(
                "Relative dates count from the data's last day, {}.",
                day(self.data.last_day())
            ));
        }
        notes.extend(outcome.findings.iter().flat_map(|side| &side.left_out).map(left_out));
        if !outcome.has_no_data() {
            notes.extend(self.partial_periods(outcome));
            notes.extend(self.operation_notes(outcome));
            notes.extend(self.query.all_metrics().filter_map(|metric| self.metric_note(metric)));
            notes.extend(self.dimension_notes());
            if self.query.all_metrics().any(|metric| metric.unit() == Unit::Money) {
                notes.extend(self.data.info().settings.notes.iter().cloned());
            }
        }
        let mut seen = HashSet::new();
        notes.retain(|note| seen.insert(note.clone()));
        notes
    }

    fn lacking_lines(&self, outcome: &Outcome) -> Vec<String> {
        let (data, query) = (self.data, self.query);
        let no_lines = |more: &[Option<&Selection>]| {
            let phrases = more.iter().flatten().map(|more| data.selection_phrase(more.period, &more.filters));
            let phrases: Vec<_> =
                phrases.chain([data.selection_phrase(query.period, &query.filters)]).collect();
            let what = if self.whole.kinds[0] { "sales or returns" } else { "charges" };
            format!("{}.", format!("The data has no {what} {}", phrases.join(" ")).trim_end())
        };
        let picks = query.among.iter().zip(&self.among_has_lines).filter(|pick| !pick.1);
        let mut notes: Vec<_> = picks
            .map(|(among, _)| {
                format!("The data has no sales {}.", data.selection_phrase(among.period, &among.filters))
            })
            .collect();
        let is_explained = !notes.is_empty();
        for (side, findings) in outcome.findings.iter().enumerate() {
            if !findings.has_lines
                && findings.left_out.is_empty()
                && !findings.dropped_cancellations
                && !is_explained
            {
                notes.push(no_lines(&[query.share_of.as_ref(), query.compare.get(side)]));
            }
        }
        if outcome.findings.iter().any(|side| !side.has_lines) && query.all_periods().next().is_some() {
            notes.push(format!("The data runs from {} to {}.", day(data.first_day()), day(data.last_day())));
        }
        notes
    }

    fn filter_notes(&self, filter: &Filter, outcome: &Outcome) -> Vec<String> {
        let data = self.data;
        let note = |value: &String| match (filter.op, data.code(&filter.dimension, value)) {
            (FilterOp::NameHas | FilterOp::NameLacks, _) => Some(match &data.match_products(value)[..] {
                [only] => format!("{value:?} matches one product: {} ({}).", only.code, only.name),
                several => {
                    format!("{value:?} matches {} products.", Unit::Count.format(several.len() as f64, None))
                }
            }),
            (_, None) if !outcome.has_no_data() => Some(format!("The data has no lines for {value}.")),
            (FilterOp::Is, Some(code)) if filter.dimension == Dimension::Product => {
                let is_hidden = data.columns().merchandise[code as usize] == 0
                    && !self.metrics.contains(&Metric::Charges);
                is_hidden.then(|| {
                    format!("{value} is not merchandise: its lines count only as charges, if at all.")
                })
            }
            _ => None,
        };
        filter.values.iter().filter_map(note).collect()
    }

    /// Named periods that the data covers in part, and first or last groups that the data or the selection cuts.
    fn partial_periods(&self, outcome: &Outcome) -> Vec<String> {
        let (data, last_day) = (self.data, self.data.last_day());
        let filters = self
            .query
            .all_filters()
            .filter(|filter| filter.dimension.is_calendar() && filter.op == FilterOp::Is);
        let named = filters.flat_map(|filter| &filter.values).filter_map(|key| key.parse().ok());
        let mut notes: Vec<_> =
            self.query.all_periods().chain(named).filter_map(|period| self.cut_by_data(period)).collect();
        for (scan, findings) in self.sides.iter().zip(&outcome.findings) {
            let extremes = findings.extremes.iter().filter(|(dimension, _)| dimension.is_calendar());
            let keys = extremes
                .flat_map(|(dimension, codes)| codes.map(|code| data.key(dimension, code).to_string()));
            for period in keys.filter_map(|key| key.parse::<Period>().ok()) {
                let (first, last) = period.dates(last_day);
                let is_cut = (scan.first_day > 0 && first < Some(date_of(scan.first_day)))
                    || (scan.last_day < u32::MAX && last > Some(date_of(scan.last_day)));
                let by_selection = || {
                    format!(
                        "{} is only partly inside the selected period.",
                        capitalised(&period.label(last_day))
                    )
                };
                notes.extend(self.cut_by_data(period).or_else(|| is_cut.then(by_selection)));
            }
        }
        notes
    }

    fn cut_by_data(&self, period: Period) -> Option<String> {
        let (start, end) = (self.data.first_day(), self.data.last_day());
        let (first, last) = period.dates(end);
        let (first, last) = (first.unwrap_or(start), last.unwrap_or(end));
        let reason = match (first < start, last > end) {
            _ if last < start || first > end => return None,
            (true, true) => format!("runs from {} to {}", day(start), day(end)),
            (true, false) => format!("starts on {}", day(start)),
            (false, true) => format!("ends on {}", day(end)),
            (false, false) => return None,
        };
        Some(format!(
            "The data covers only part of {}: it {reason}.",
            period.label(end).trim_start_matches("up to and including ")
        ))
    }

    fn operation_notes(&self, outcome: &Outcome) -> Vec<String> {
        let query = self.query;
        let groups = query.summarised_groups();
        let count = |count: usize| Unit::Count.format(count as f64, None);
        let mut notes = Vec::new();
        if outcome.findings.iter().any(|side| side.dropped_cancellations) {
            notes.push("Cancellations are not listed as orders.".to_owned());
        }
        if let Some(average @ (Summary::Mean | Summary::Median)) = query.summary {
            notes.push(match (&outcome.findings[..], query.per.is_empty()) {
                ([only], true) => {
                    format!("The {average} is across {} {groups} with lines.", count(only.summarised))
                }
                _ => format!("The {average} is across the {groups} that have lines."),
            });
        }
        let without_sale: usize = outcome.findings.iter().map(|side| side.summarised_without_sale).sum();
        if without_sale > 0
            && query.summary != Some(Summary::Total)
            && !self.metrics.contains(&Metric::Charges)
        {
            notes.push(format!("Of the {groups} counted, {} had only returns.", count(without_sale)));
        }
        if query.change.is_some() && query.summary.is_none() && !query.having.is_empty() {
            notes.push("The bounds hold in both selections.".to_owned());
        }
        if query.share && query.summary.is_none() {
            let overlapping =
                query.metrics.iter().filter(|metric| matches!(metric, Metric::Customers | Metric::Products));
            let names = joined(overlapping.map(|metric| metric.label()), "and");
            notes.extend(
                (!names.is_empty()).then(|| format!("The same {names} can count in several rows' shares.")),
            );
        }
        notes
    }

    fn metric_note(&self, metric: Metric) -> Option<String> {
        let info = self.data.info();
        let as_of = day(info.last_day.succ_opt()?);
        let first_month = month_number(info.first_day);
        let reaches_start = self
            .sides
            .iter()
            .any(|scan| scan.first_day == 0 || month_number(date_of(scan.first_day)) <= first_month);
        Some(match metric {
            Metric::Revenue if info.lines.returns > 0 => "Revenue is net of returns.".into(),
            Metric::Units if info.lines.returns > 0 => "Units are net of returns.".into(),
            Metric::Charges => {
                "Charges net postage against fees and manual credits; group by product to see each.".into()
            }
            Metric::RevenuePerCustomer | Metric::OrdersPerCustomer => {
                "Figures per customer leave out guests.".into()
            }
            Metric::NewCustomers | Metric::CohortRetention if reaches_start => {
                format!(
                    "Every customer of {} counts as new, because the data starts there.",
                    info.first_day.format("%B %Y")
                )
            }
            Metric::ChurnRate => format!(
                "The churn rate is the share of customers whose last order was over {CHURN_DAYS} days before {as_of}; \
                 it is not the Churned segment."
            ),
            Metric::Retention => {
                "Retention is the share of the month before's customers who ordered again.".into()
            }
            Metric::Recency | Metric::RecencyScore | Metric::FrequencyScore | Metric::MonetaryScore => {
                format!("Recency and scores cover the whole data, as of {as_of}.")
            }
            _ => return None,
        })
    }

    fn dimension_notes(&self) -> Vec<String> {
        let query = self.query;
        let uses = |dimension| {
            query.by.contains(&dimension) || query.all_filters().any(|filter| filter.dimension == dimension)
        };
        let names_churned = |filter: &Filter| {
            filter.dimension == Dimension::Segment && filter.values.iter().any(|key| key == "Churned")
        };
        let counts_customers = query.metrics.iter().any(|metric| metric.needs().contains(&Field::Customer));
        let is_unfinished = query.metrics.contains(&Metric::CohortRetention)
            && query.by.contains(&Dimension::MonthsSinceFirst);
        let last_month = self.data.last_day().format("%Y-%m").to_string().parse().ok();
        let notes = [
            (uses(Dimension::Segment), "Segments come from RFM scores over the whole data, as of its end."),
            (query.all_filters().any(names_churned), "Churned means the RFM segment, not the churn rate."),
            (
                uses(Dimension::Cluster),
                "Clusters are k-means groups of customers, numbered from the highest mean spend.",
            ),
            (
                counts_customers && query.by.contains(&Dimension::Country),
                "A customer can count in more than one country.",
            ),
        ];
        let notes = notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned());
        notes.chain(last_month.filter(|_| is_unfinished).and_then(|month| self.cut_by_data(month))).collect()
    }
}

fn left_out(dimension: &Dimension) -> String {
    let lacking =
        if dimension.needs().contains(&Field::Customer) { "customer".to_owned() } else { dimension.label() };
    format!("Lines with no {lacking} are left out.")
}

fn day(date: NaiveDate) -> String {
    date.format("%-d %B %Y").to_string()
}
