//! Finds the filters, periods and bounds of a query that come from nowhere.

use std::collections::HashSet;

use till_retail::{Bound, Dimension, Filter, FilterOp, Period, Query, Table};

use super::{Grounding, QueryField, is_same_period, json, keys, periods};
use crate::scan::{Item, Scanner, Token};
use crate::{Reading, RuleReader, TurnResult};

/// Everything that the question, the conversation, earlier steps and memory name.
pub(super) struct Sources<'a> {
    reader: &'a RuleReader<'a>,
    values: HashSet<(Dimension, String)>,
    periods: Vec<Period>,
    numbers: Vec<f64>,
    /// Words of the request that the grammar does not know, and that a model may.
    unknown: Vec<String>,
    /// Whether the request places one period by another: "the year before", "never since".
    derives_periods: bool,
}

impl<'a> Sources<'a> {
    pub fn new(
        reader: &'a RuleReader<'a>,
        scanner: &Scanner,
        question: &[Item],
        terms: &[Item],
        reading: &Reading,
        steps: &[&Table],
    ) -> Self {
        let unknown = terms
            .iter()
            .filter(|item| item.token == Token::Unknown)
            .map(|item| format!("\"{}\"", item.text))
            .collect();
        let derives = |item: &Item| {
            matches!(
                item.token,
                Token::Shift(..) | Token::SamePeriod | Token::Since | Token::OnPrevious(_) | Token::Change(_)
            )
        };
        let derives_periods = terms.iter().any(derives);
        let mut sources = Self {
            reader,
            values: HashSet::new(),
            periods: Vec::new(),
            numbers: Vec::new(),
            unknown,
            derives_periods,
        };
        sources.add_items(question);
        sources.add_items(terms);
        let recent = || reader.turns.iter().rev().take(8);
        let texts = recent().map(|turn| &turn.question).chain(reader.memory).cloned();
        for text in texts.chain(reader.preferences.iter().map(|preference| preference.describe())) {
            // A long text, such as a tool's output, is read a line at a time.
            text.lines()
                .take(200)
                .filter_map(|line| scanner.scan(line))
                .for_each(|scan| sources.add_items(&scan.items));
        }
        recent().flat_map(|turn| &turn.results).for_each(|result| sources.add_result(result));
        // A step's own filters are under check, so only its keys count.
        steps.iter().for_each(|&table| {
            sources.add_keys(
                &TurnResult::from(table),
                table.query.top.or(table.query.bottom).is_some() || !table.query.having.is_empty(),
            )
        });
        if let Reading::Steps { steps, .. } = reading {
            steps.iter().for_each(|step| sources.add_query(step.draft()));
        }
        sources
    }

    fn add_items(&mut self, items: &[Item]) {
        for item in items {
            match &item.token {
                Token::Value(filter) => self.add_filter(filter),
                Token::Period(dates) => self.periods.extend(
                    [dates.period].into_iter().chain(dates.ends.into_iter().flat_map(<[Period; 2]>::from)),
                ),
                Token::Number(number, _) => self.numbers.push(*number),
                _ => {}
            }
        }
    }

    fn add_filter(&mut self, filter: &Filter) {
        self.values
            .extend(keys(filter, self.reader.dataset).into_iter().map(|key| (filter.dimension.clone(), key)));
    }

    fn add_query(&mut self, query: &Query) {
        query.all_filters().for_each(|filter| self.add_filter(filter));
        self.periods.extend(periods(query));
        self.numbers.extend(bounds(query).map(|bound| bound.value));
    }

    fn add_result(&mut self, result: &TurnResult) {
        self.add_query(&result.query);
        self.add_keys(result, true);
    }

    /// `are_findings` tells rows that a ranking picked from those that merely repeat its filter.
    fn add_keys(&mut self, result: &TurnResult, are_findings: bool) {
        for dimension in &result.query.by {
            let is_given = result
                .query
                .filters
                .iter()
                .any(|filter| filter.dimension == *dimension && filter.op == FilterOp::Is);
            if is_given || !are_findings && dimension.is_calendar() && result.keys.len() == 1 {
                continue;
            }
            for key in result.keys_of(dimension) {
                self.periods.extend(key.parse::<Period>().ok().filter(|_| dimension.is_calendar()));
                self.values.insert((dimension.clone(), key));
            }
        }
    }

    pub fn check(&self, question: &str, query: &Query, grounding: &mut Grounding) {
        for filter in query.all_filters().filter(|filter| !filter.dimension.is_calendar()) {
            self.check_filter(question, query, filter, grounding);
        }
        for period in periods(query).into_iter().filter(|&period| !self.has_period(period)) {
            if self.unknown.is_empty() && (self.periods.is_empty() || !self.derives_periods) {
                let named =
                    self.periods.first().map_or("It names none, so leave out `period`.".into(), |named| {
                        format!("It names {}.", json(named))
                    });
                grounding.reject(
                    QueryField::Period,
                    format!("The question does not ask for the period {}. {named}", json(&period)),
                );
            } else {
                grounding.remark(format!(
                    "The question does not spell out the period {period}; check that it follows from it."
                ));
            }
        }
        // 0 and 1 only say "any at all", and "more than 5" may be written as "at least 6".
        let is_harmless = |bound: &&Bound| {
            bound.value == 0.0
                || bound.value == 1.0
                || self.numbers.iter().any(|number| (number - bound.value).abs() <= 1.0)
        };
        for bound in bounds(query).filter(|bound| !is_harmless(bound)) {
            let reason =
                format!("The question does not ask for the bound {}. Remove it from `having`.", json(bound));
            if self.unknown.is_empty() {
                grounding.reject(QueryField::Other, reason)
            } else {
                grounding.remark(reason)
            }
        }
    }

    fn check_filter(&self, question: &str, query: &Query, filter: &Filter, grounding: &mut Grounding) {
        let is_month_named = |name: &String| {
            filter.dimension == Dimension::MonthOfYear
                && self
                    .periods
                    .iter()
                    .any(|&period| self.reader.calendar().label(period).contains(name.as_str()))
        };
        let is_cohort_named = |key: &String| {
            filter.dimension == Dimension::Cohort && key.parse().is_ok_and(|period| self.has_period(period))
        };
        let is_named = |key: &String| {
            self.values.contains(&(filter.dimension.clone(), key.clone()))
                || is_month_named(key)
                || is_cohort_named(key)
        };
        // A grouping by customer leaves guests out anyway.
        let is_implied = filter.op == FilterOp::IsKnown && query.by.contains(&filter.dimension);
        // "Not at weekends" is "on weekdays".
        let is_rest = filter.dimension == Dimension::Weekday
            && self.values.iter().any(|(dimension, _)| *dimension == Dimension::Weekday)
            && filter.op == FilterOp::IsNot;
        if is_implied || is_rest || keys(filter, self.reader.dataset).iter().all(is_named) {
            return;
        }
        let is_spelled = !filter.values.is_empty()
            && filter
                .values
                .iter()
                .all(|value| value.len() > 3 && question.to_lowercase().contains(&value.to_lowercase()));
        // One word can name several countries, as "the Nordics" does; but Scotland is not the United Kingdom.
        let may_be_meant =
            filter.dimension != Dimension::Country || filter.values.len() > 1 || filter.op == FilterOp::IsNot;
        if is_spelled || !self.unknown.is_empty() && may_be_meant {
            let words = if self.unknown.is_empty() { "the question".into() } else { self.unknown.join(", ") };
            grounding.remark(format!("Check that the filter {} is what {words} means.", json(filter)));
        } else {
            let fix = if filter.values.iter().any(is_named) {
                "Keep only the values that it names"
            } else {
                "Remove that filter"
            };
            grounding.reject(
                QueryField::Filters,
                format!("The question does not ask for the filter {}. {fix}.", json(filter)),
            );
        }
    }

    /// Named, or running from one named period to another, or all of the data.
    fn has_period(&self, period: Period) -> bool {
        let calendar = self.reader.calendar();
        let is_it = |other: Period| is_same_period(self.reader, period, other);
        let spans = |from: &Period| self.periods.iter().any(|to| is_it(calendar.through(*from, *to)));
        is_it(Period::between(None, None)) || self.periods.iter().any(spans)
    }
}

fn bounds(query: &Query) -> impl Iterator<Item = &Bound> {
    query.having.iter().chain(query.among.iter().flat_map(|among| &among.having))
}
