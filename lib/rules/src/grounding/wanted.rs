//! Finds what a question plainly asks for and no query has.

use till_retail::{Dimension, Filter, FilterOp, Metric, Period, Query, Summary};

use super::{Grounding, QueryField, is_same_period, json, keys, periods};
use crate::scan::{Direction, Item, Token, Topic, Verb};
use crate::slots::is_positive;
use crate::{Reading, RuleReader};

/// What the grammar is sure of. That is the whole query where it reads the question as one; else single words.
pub(super) struct Wanted<'a> {
    reader: &'a RuleReader<'a>,
    terms: &'a [Item],
    whole: Option<&'a Query>,
    /// The queries of the grammar's reading, if it has one.
    drafts: Vec<&'a Query>,
}

impl<'a> Wanted<'a> {
    pub fn new(reader: &'a RuleReader<'a>, terms: &'a [Item], reading: &'a Reading) -> Self {
        let drafts: Vec<&Query> = match reading {
            Reading::Steps { steps, .. } => steps.iter().map(|step| step.draft()).collect(),
            _ => Vec::new(),
        };
        let whole = if let [only] = drafts[..] { Some(only) } else { None };
        Self { reader, terms, whole, drafts }
    }

    pub fn check(&self, queries: &[Query], grounding: &mut Grounding) {
        self.check_topics(grounding);
        self.check_filters(queries, grounding);
        for period in self.periods().filter(|&period| !self.has_period(queries, period)) {
            let (label, period) = (self.reader.calendar().label(period), json(&period));
            let reason = format!("The question is about {label}, but no query is. Set \"period\": {period}.");
            grounding.reject(QueryField::Period, reason);
        }
        for metric in self.metrics().filter(|metric| !has_metric(queries, *metric)) {
            let fix = format!("Set \"metrics\": [\"{metric}\"]");
            let reason = format!("The question asks for {}, but no query has it. {fix}.", metric.label());
            grounding.reject(QueryField::Metrics, reason);
        }
        self.limit(queries).into_iter().for_each(|reason| grounding.reject(QueryField::Limit, reason));
        if let Some(whole) = self.whole {
            check_rows(whole, queries, grounding);
            check_operations(whole, queries, grounding);
        }
    }

    fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.terms.iter().map(|item| &item.token)
    }

    fn is_understood(&self) -> bool {
        !self.tokens().any(|token| *token == Token::Unknown)
    }

    fn check_topics(&self, grounding: &mut Grounding) {
        for item in self.terms {
            let Token::Absent(topic) = item.token else { continue };
            let has_other_senses = item
                .is("stock|will|'ll|should|region|regions|state|states|delivered|shipping|retail|financial");
            let is_sure = self.is_understood()
                && !has_other_senses
                && matches!(topic, Topic::Measure | Topic::Attribute | Topic::Future);
            let reason = format!(
                "The question speaks of \"{}\", which the data does not hold. Decline rather than answer something else.",
                item.text
            );
            if is_sure { grounding.reject(QueryField::Other, reason) } else { grounding.remark(reason) }
        }
    }

    fn check_filters(&self, queries: &[Query], grounding: &mut Grounding) {
        let named = self
            .tokens()
            .filter_map(|token| if let Token::Value(filter) = token { Some(filter) } else { None });
        let wanted: Vec<&Filter> =
            self.whole.map_or_else(|| named.collect(), |whole| whole.all_filters().collect());
        let is_negated =
            self.tokens().any(|token| matches!(token, Token::Not | Token::Never | Token::Include));
        for filter in wanted
            .into_iter()
            .filter(|filter| !self.reader.preferences.iter().any(|preference| preference.has(filter)))
        {
            let either_way = self.whole.is_none() && is_negated;
            if self.has_filter(queries, filter)
                || either_way && self.has_filter(queries, &filter.complement())
            {
                continue;
            }
            let is_in_passing = filter.dimension.is_time()
                || filter.dimension == Dimension::Product && filter.op != FilterOp::Is;
            if self.drafts.is_empty() && (is_in_passing || either_way) {
                grounding.remark(format!(
                    "The question may ask for the filter {}, which no query has.",
                    json(filter)
                ));
            } else {
                grounding.reject(
                    QueryField::Filters,
                    format!(
                        "The question needs the filter {}, but no query has it. Add it to \"filters\".",
                        json(filter)
                    ),
                );
            }
        }
    }

    /// A query has a filter if it names its values the same way round, or shows every value of the dimension.
    fn has_filter(&self, queries: &[Query], wanted: &Filter) -> bool {
        let dataset = self.reader.dataset;
        let alike =
            queries.iter().flat_map(Query::all_filters).filter(|filter| filter.dimension == wanted.dimension);
        let (same, opposite): (Vec<&Filter>, Vec<&Filter>) =
            alike.partition(|filter| is_positive(filter) == is_positive(wanted));
        let named: Vec<String> = same.iter().flat_map(|filter| keys(filter, dataset)).collect();
        let own = keys(wanted, dataset);
        let is_listed = queries.iter().any(|query| {
            query.by.contains(&wanted.dimension)
                && !is_ranked(query)
                && query.summary.is_none()
                && query.all_filters().all(|filter| filter.dimension != wanted.dimension)
        });
        // Five weekdays are the rest of the week.
        let is_rest = wanted.dimension.is_time()
            && opposite.iter().any(|filter| !filter.values.iter().any(|value| own.contains(value)));
        own.iter().all(|key| named.contains(key)) || is_listed && is_positive(wanted) || is_rest
    }

    fn periods(&self) -> impl Iterator<Item = Period> {
        let named = self.tokens().filter_map(|token| match token {
            Token::Period(dates) if dates.ends.is_none() && (self.is_understood() || dates.has_year) => {
                Some(dates.period)
            }
            _ => None,
        });
        let is_moved = self.tokens().any(|token| *token == Token::SamePeriod);
        let is_read = |period: &Period| {
            self.drafts.iter().flat_map(|draft| draft.all_periods()).any(|own| own == *period)
        };
        let named: Vec<Period> =
            named.filter(|period| if self.drafts.is_empty() { !is_moved } else { is_read(period) }).collect();
        self.whole.map_or(named, |whole| whole.all_periods().collect()).into_iter()
    }

    /// A query has a period if it selects it, or has a row for it.
    fn has_period(&self, queries: &[Query], wanted: Period) -> bool {
        let calendar = self.reader.calendar();
        let is_exact = self.whole.is_some();
        queries.iter().any(|query| {
            let own = periods(query);
            let has_row = calendar.unit(wanted).is_some_and(|unit| query.by.contains(&unit))
                && query.period.is_none_or(|period| calendar.contains(period, wanted))
                && query.summary.is_none()
                && (!is_ranked(query) || !query.per.is_empty());
            let is_part = !is_exact && own.iter().any(|&period| calendar.overlap(period, wanted));
            let is_cohort = query.all_filters().any(|filter| filter.dimension == Dimension::Cohort);
            let is_all = own.is_empty() && is_same_period(self.reader, wanted, Period::between(None, None));
            let is_joined =
                calendar.joined(&own).is_some_and(|joined| is_same_period(self.reader, joined, wanted));
            has_row
                || is_part
                || is_cohort && !is_exact
                || is_all
                || is_joined
                || own.iter().any(|&period| is_same_period(self.reader, period, wanted))
        })
    }

    /// Where the grammar offers two figures for one verb, either will do, so only named ones are required.
    fn metrics(&self) -> impl Iterator<Item = Metric> {
        let is_said = |metric: &Metric| {
            self.tokens().any(|token| *token == Token::Metric(*metric) || token.counted() == Some(*metric))
        };
        let mut metrics: Vec<Metric> = Vec::new();
        for draft in self.drafts.iter().filter(|draft| draft.summary != Some(Summary::Count)) {
            let is_sure =
                |metric: &&Metric| is_said(metric) || draft.metrics.len() == 1 && self.whole.is_some();
            // The amounts behind a rate are shown unasked.
            let behind = draft.metrics.first().map_or(&[][..], |first| first.behind());
            metrics.extend(draft.metrics.iter().filter(is_sure).filter(|metric| !behind.contains(metric)));
        }
        let is_plain = !self.tokens().any(|token| {
            matches!(token, Token::Summary(_) | Token::Each | Token::Share | Token::Verb(Verb::Return))
        });
        let named = self
            .tokens()
            .filter_map(|token| if let Token::Metric(metric) = token { Some(*metric) } else { None });
        metrics.extend(named.filter(|metric| {
            self.drafts.is_empty()
                && is_plain
                && !matches!(metric, Metric::Revenue | Metric::Returns | Metric::Orders)
        }));
        metrics.into_iter()
    }

    /// "Top 5" and "bottom 3", wherever they stand.
    fn limit(&self, queries: &[Query]) -> Vec<String> {
        let named = self.terms.windows(2).filter_map(|pair| match (&pair[0].token, &pair[1].token) {
            (Token::Best(way, _), Token::Number(count, _))
                if pair[0].is("top|bottom") && self.drafts.is_empty() =>
            {
                Some((*way, *count as u32))
            }
            _ => None,
        });
        let ranks_change = self.tokens().any(|token| matches!(token, Token::Change(_)));
        let read = self.drafts.iter().filter_map(|draft| {
            draft
                .top
                .map(|count| (Direction::Up, count))
                .or(draft.bottom.map(|count| (Direction::Down, count)))
        });
        let is_asked =
            self.tokens().any(|token| token.is_rank() || *token == Token::Rank) || self.whole.is_some();
        let has = |way, count| {
            queries
                .iter()
                .any(|query| if way == Direction::Up { query.top } else { query.bottom } == Some(count))
        };
        let missing = named
            .filter(|_| !ranks_change)
            .chain(read.filter(|_| is_asked))
            .filter(|&(way, count)| !has(way, count));
        let reason = |(way, count): (Direction, u32)| {
            let (field, other) = if way == Direction::Up { ("top", "bottom") } else { ("bottom", "top") };
            let fix = format!("Set \"{field}\": {count} and leave out \"{other}\"");
            format!("The question asks for the {field} {count}. {fix}.")
        };
        missing.map(reason).collect()
    }
}

fn has_metric(queries: &[Query], metric: Metric) -> bool {
    let is_same =
        |own: Metric| own == metric || matches!((own, metric), (Metric::CohortRetention, Metric::Retention));
    queries.iter().any(|query| query.all_metrics().any(is_same))
}

fn is_ranked(query: &Query) -> bool {
    query.top.or(query.bottom).is_some()
}

/// How the queries differ from the one that the grammar reads in what they group and rank.
fn check_rows(wanted: &Query, queries: &[Query], grounding: &mut Grounding) {
    let any = |has: &dyn Fn(&Query) -> bool| queries.iter().any(has);
    let is_listed = |key: &Dimension| {
        wanted.filters.iter().any(|filter| filter.dimension == *key && filter.op == FilterOp::Is)
    };
    let keys: Vec<&Dimension> = wanted.by.iter().filter(|key| !is_listed(key)).collect();
    // Compared values may be rows instead, and retention brings its own keys.
    let is_allowed = |key: &Dimension| {
        wanted.by.contains(key)
            || wanted.all_filters().any(|filter| {
                filter.dimension == *key
                    && (filter.values.len() == 1 && filter.op == FilterOp::Is
                        || !wanted.filters.contains(filter))
            })
            || key.is_calendar() && !wanted.compare.is_empty()
            || wanted
                .metrics
                .iter()
                .any(|metric| matches!(metric, Metric::Retention | Metric::CohortRetention))
    };
    let has_keys =
        any(&|query| keys.iter().all(|key| query.by.contains(key)) && query.by.iter().all(is_allowed));
    let grouping = match &wanted.by[..] {
        [] => "The question asks for one total. Leave out \"by\", \"top\" and \"bottom\".".to_owned(),
        by => format!("The question asks for one row for each of {0}. Set \"by\": {0}.", json(&by)),
    };
    grounding.require(has_keys, QueryField::By, grouping);
    grounding.require(
        is_ranked(wanted)
            || !has_keys
            || any(&|query| !is_ranked(query) || query.by.is_empty())
            || wanted.by.is_empty(),
        QueryField::Limit,
        "The question asks for every row. Leave out \"top\" and \"bottom\".".into(),
    );
    if let Some(first) = wanted
        .metrics
        .first()
        .filter(|first| is_ranked(wanted) && has_metric(queries, **first) && wanted.metrics.len() == 1)
    {
        grounding.require(
            any(&|query| query.metrics.first() == Some(first)),
            QueryField::Metrics,
            format!("The ranking is by {first}, so put it first in \"metrics\"."),
        );
    }
    let mut require = |holds, reason| grounding.require(holds, QueryField::Other, reason);
    require(
        wanted.per.is_empty()
            || queries.len() > 1
            || any(&|query| !query.per.is_empty() || !query.compare.is_empty()),
        format!("The question ranks within each group. Set \"per\": {}.", json(&wanted.per)),
    );
    require(
        !wanted.per.is_empty() || any(&|query| query.per.is_empty()) || !wanted.compare.is_empty(),
        "Leave out \"per\".".into(),
    );
}

/// How they differ in their bounds, summary, share, change and second condition.
fn check_operations(wanted: &Query, queries: &[Query], grounding: &mut Grounding) {
    let any = |has: &dyn Fn(&Query) -> bool| queries.iter().any(has);
    let mut require = |holds, reason| grounding.require(holds, QueryField::Other, reason);
    for bound in wanted.having.iter().filter(|bound| bound.value > 1.0) {
        require(
            any(&|query| {
                query.having.contains(bound) || query.among.iter().any(|among| among.having.contains(bound))
            }),
            format!("The question has a bound. Set \"having\": [{}].", json(bound)),
        );
    }
    let has_summary = any(&|query| {
        query.summary == wanted.summary || wanted.summary == Some(Summary::Count) && !query.among.is_empty()
    });
    require(
        has_summary,
        wanted.summary.map_or("Leave out \"summary\".".into(), |summary| {
            format!("The question asks for one figure across the groups. Set \"summary\": \"{summary}\".")
        }),
    );
    let share = wanted
        .share_of
        .as_ref()
        .map_or("\"share\": true".into(), |part| format!("\"share_of\": {}", json(part)));
    let is_share = |query: &Query| query.share || query.share_of.is_some();
    require(!is_share(wanted) || any(&is_share), format!("The question asks for a share. Set {share}."));
    if is_ranked(wanted)
        && let Some(change) = wanted.change
    {
        require(
            any(&|query| query.change == Some(change)),
            format!(
                "The question ranks by a change. Set \"compare\": {} and \"change\": \"{change}\".",
                json(&wanted.compare)
            ),
        );
    }
    for among in &wanted.among {
        require(
            any(&|query| !query.among.is_empty()),
            format!("The question has a second condition. Set \"among\": [{}].", json(among)),
        );
    }
}
