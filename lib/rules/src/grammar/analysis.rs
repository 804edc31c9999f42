//! Reads the settings of an analysis that the catalogue has recognised.

use till_analyses::{Analysis, Kind, Parameter};
use till_retail::{Dataset, Dimension, Metric, Period};

use super::{Clause, Outcome};
use crate::catalogue::Entry;
use crate::reading::{AnalysisStep, Step};
use crate::refusal::Refusal;
use crate::scan::{Count, Direction, Item, Measure, Token, Verb};
use crate::slots::Slots;

/// `base` has the defaults, and the period and filters of an earlier answer that the clause builds on.
/// A word that fills no setting must be one that `entry` uses.
pub(crate) fn parse(
    items: &[Item],
    dataset: &Dataset,
    base: Analysis,
    entry: &Entry,
) -> Outcome<(AnalysisStep, Vec<String>)> {
    let mut earlier = Slots::default();
    (earlier.query.period, earlier.query.filters) = (base.period, base.filters.clone());
    let mut clause = Clause::new(items, dataset, Some(&earlier));
    let mut analysis = base;
    clause.idioms()?;
    clause.exclusions(&Token::Exclude)?;
    clause.horizon(&mut analysis);
    clause.compared_periods(&mut analysis)?;
    clause.selection()?;
    clause.settings(&mut analysis);
    let is_spare = |at: usize| {
        let token = &clause.left[at];
        token.is_trade()
            || matches!(token, Token::Verb(Verb::Earn) | Token::Metric(Metric::Revenue))
            || entry.uses(&items[at].text) && !matches!(token, Token::Not | Token::Exclude)
    };
    for at in (0..items.len()).filter(|&at| is_spare(at)).collect::<Vec<_>>() {
        clause.take(at);
    }
    let Slots { query, links, notes, .. } = clause.finish_words()?;
    if !query.compare.is_empty() {
        return Err(Refusal::cannot("An analysis takes one selection at a time."));
    }
    analysis.period = query.period.or(analysis.period);
    analysis.filters.retain(|old| query.filters.iter().all(|new| new.dimension != old.dimension));
    analysis.filters.extend(query.filters);
    let mut scope = Step::from(till_retail::Query::new(analysis.metric.unwrap_or(Metric::Revenue)));
    scope.query.column.clone_from(&analysis.column);
    (scope.query.period, scope.query.filters, scope.links) =
        (analysis.period, analysis.filters.clone(), links);
    Ok((AnalysisStep { analysis, scope }, notes))
}

impl Clause<'_> {
    /// "Next month", "the coming 6 weeks", "February 2012".
    fn horizon(&mut self, analysis: &mut Analysis) {
        let kind = analysis.kind;
        if !matches!(kind, Kind::Forecast | Kind::CustomerValue) {
            return;
        }
        let word = (0..self.left.len()).find(|&at| self.is(at, "next|coming|upcoming|following"));
        let count = word.and_then(|at| match self.left.get(at + 1) {
            Some(Token::Number(count, Measure::Plain)) if (1.0..1000.0).contains(count) => {
                Some(*count as u32)
            }
            _ => None,
        });
        let unit = word.map(|at| at + 1 + usize::from(count.is_some()));
        if let Some((word, (at, Token::Noun(unit, plural)))) =
            word.zip(unit.and_then(|at| Some((at, self.left.get(at)?.clone()))))
            && unit.is_calendar()
        {
            (word..=at).for_each(|at| self.left[at] = Token::Filler);
            let count = count.unwrap_or(if plural == Count::Many { 3 } else { 1 });
            let next = format!("this_{unit}")
                .parse()
                .ok()
                .and_then(|this| self.calendar.shift(this, Some(&unit), 1));
            (analysis.days, analysis.months, analysis.target) = match unit {
                _ if count == 1 && kind == Kind::Forecast => (None, None, next),
                Dimension::Day => (Some(count), None, None),
                Dimension::Week => (Some(7 * count), None, None),
                Dimension::Month => (None, Some(count), None),
                Dimension::Quarter => (None, Some(3 * count), None),
                _ => (None, Some(12 * count), None),
            };
            if kind == Kind::Forecast && matches!(unit, Dimension::Day | Dimension::Week) {
                analysis.by = Some(unit);
            }
        }
        let is_history = |at: usize| self.says(at.saturating_sub(2)..at, "from|using|based on");
        let Some(at) =
            self.all(|token| matches!(token, Token::Period(_))).into_iter().find(|&at| !is_history(at))
        else {
            return;
        };
        let Token::Period(mut dates) = self.left[at] else { return };
        // "January", with no year, is the coming one.
        let is_yearless = matches!(self.items[at].token, Token::Period(dates) if !dates.has_year);
        if is_yearless && self.calendar.days(dates.period).1 <= self.calendar.today {
            dates.period = self.calendar.add_months(dates.period, 12).unwrap_or(dates.period);
        }
        let days_ahead = (self.calendar.days(dates.period).1 - self.calendar.today).num_days();
        match u32::try_from(days_ahead).ok().filter(|&days| days > 0) {
            Some(_) if kind == Kind::Forecast => {
                (analysis.days, analysis.months, analysis.target) = (None, None, Some(dates.period))
            }
            Some(days) => (analysis.days, analysis.months) = (Some(days), None),
            None => return,
        }
        self.take(at);
    }

    /// Of two periods, the later is studied against the earlier.
    fn compared_periods(&mut self, analysis: &mut Analysis) -> Outcome {
        if !analysis.kind.takes(Parameter::Against) {
            return Ok(());
        }
        let is_compared =
            self.take_all(|token| *token == Token::Versus) || analysis.kind == Kind::ExplainChange;
        self.place_shifts()?;
        let terms = self.all(|token| matches!(token, Token::Period(_)));
        let mut pair: Vec<Period> = match terms[..] {
            [at] => match self.left[at] {
                Token::Period(dates) if analysis.kind == Kind::ExplainChange && dates.ends.is_some() => {
                    dates.ends.into_iter().flat_map(<[Period; 2]>::from).collect()
                }
                Token::Period(dates) if self.had(|token| *token == Token::Versus) => analysis
                    .period
                    .or("this_year".parse().ok().filter(|_| self.is(at, "last year")))
                    .into_iter()
                    .chain([dates.period])
                    .collect(),
                _ => Vec::new(),
            },
            [_, _] if is_compared => {
                self.period_sides(&terms)?.into_iter().filter_map(|side| side.period).collect()
            }
            _ => Vec::new(),
        };
        pair.sort_by_key(|&period| self.calendar.days(period));
        if let [earlier, later] = pair[..] {
            (analysis.against, analysis.period) = (Some(earlier), Some(later));
            terms.iter().for_each(|&at| self.left[at] = Token::Filler);
        } else if !terms.is_empty() {
            analysis.against = None;
        }
        Ok(())
    }

    /// The figure, the rows, the length of the lists and the direction that the question takes for granted.
    fn settings(&mut self, analysis: &mut Analysis) {
        let kind = analysis.kind;
        let is_about_rows = matches!(kind, Kind::Concentration | Kind::Distribution | Kind::Anomalies);
        for at in 0..self.left.len() {
            let token = self.left[at].clone();
            let is_grouping = self.previous_if(at, |token| matches!(token, Token::By | Token::Each));
            let rows = match &token {
                Token::Every(unit) => Some(unit.clone()),
                _ if is_grouping.is_some() => token.dimension(),
                // "The distribution of orders per customer" has its rows after "per".
                _ => token.dimension().filter(|noun| {
                    is_about_rows && !self.has(&Token::Each) || noun.is_calendar() && kind == Kind::Overview
                }),
            };
            let metric = if let Token::Metric(metric) = token { Some(metric) } else { token.counted() };
            match (token, rows, metric) {
                (_, Some(rows), _) if kind.takes(Parameter::By) => {
                    analysis.by = Some(rows);
                    is_grouping.into_iter().for_each(|at| self.left[at] = Token::Filler);
                }
                (.., Some(Metric::AverageOrderValue)) if kind == Kind::Distribution => {
                    analysis.by = Some(Dimension::Order)
                }
                (Token::Noun(Dimension::Customer | Dimension::Product, _), ..)
                    if at > 0 && self.items[at - 1].token.is_term() => {}
                (.., Some(metric)) if kind.takes(Parameter::Metric) => {
                    analysis.column = crate::scan::number_column(self.dataset, &self.items[at].text)
                        .filter(|_| metric.reads_column());
                    analysis.metric = Some(metric).filter(|metric| *metric != Metric::Revenue);
                }
                (Token::Change(Some(way)) | Token::More(way), ..) if kind.takes(Parameter::Premise) => {
                    analysis.premise = Some(if way == Direction::Up {
                        till_analyses::Direction::Rose
                    } else {
                        till_analyses::Direction::Fell
                    });
                }
                (Token::Number(count, Measure::Plain), ..)
                    if kind.takes(Parameter::Top)
                        && count.fract() == 0.0
                        && (1.0..=1000.0).contains(&count)
                        && !self.is(at, "two") =>
                {
                    analysis.top = Some(count as u32);
                }
                _ => continue,
            }
            self.take(at);
        }
    }
}
