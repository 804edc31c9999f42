//! A query in plain words, whole and in removable parts.

use serde::{Deserialize, Serialize};

use super::phrases::{capitalised, joined, unsaid};
use super::{Change, Dimension, Metric, Query, Series, Sort, Summary};
use crate::Dataset;

/// What a query asks for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reading {
    /// `Revenue by country, 2010, highest first, top 5`
    pub text: String,
    /// The same, piece by piece.
    pub parts: Vec<ReadingPart>,
}

/// One piece of a [`Reading`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReadingPart {
    /// The field of the query that it reads.
    pub kind: PartKind,
    /// Its position in that field, where the field is a list.
    pub index: usize,
    /// `by country`
    pub text: String,
    /// The valid query that is left without it, if there is one.
    pub without: Option<Query>,
}

/// The fields of a [`Query`]; `Limit` is `top`, `bottom` or `top_percent` with `per`, `Share` is `share` or
/// `share_of`, and `Summary` is `summary`, `percentile` or `bands`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PartKind {
    Metric,
    By,
    Filter,
    Period,
    Among,
    Compare,
    Change,
    Having,
    Share,
    Sort,
    Limit,
    Summary,
    LikeForLike,
    WholePeriods,
    IncludeEmpty,
    Series,
    HavingChange,
}

impl Dataset {
    /// Reads a query in words. Give it a resolved one, such as a table's, to get the data's own spellings.
    pub fn reading(&self, query: &Query) -> Reading {
        let pieces = self.pieces(query);
        let part =
            |(kind, index, text)| ReadingPart { kind, index, text, without: query.without(kind, index) };
        Reading { text: sentence(&pieces), parts: pieces.into_iter().map(part).collect() }
    }

    pub(crate) fn reading_text(&self, query: &Query) -> String {
        sentence(&self.pieces(query))
    }

    fn pieces(&self, query: &Query) -> Vec<(PartKind, usize, String)> {
        let sides = self.comparison_label(query);
        let change = query.change.filter(|_| query.having_change.is_empty()).map(|change| match change {
            _ if query.series.is_some() => format!("ranked by its {change}"),
            Change::Amount => "change in amount".to_owned(),
            Change::Rate => "change in rate".to_owned(),
        });
        let part = query
            .share_of
            .as_ref()
            .map(|part| format!("share of {}", self.selection_label(&unsaid(part, query))));
        let share = query.share.then(|| format!("share of the total{}", within(query)));
        let (limit, summary) = (
            (PartKind::Limit, Vec::from_iter(limit(query))),
            (PartKind::Summary, Vec::from_iter(summary(query))),
        );
        let sort = (PartKind::Sort, Vec::from_iter(sort(query)));
        let ending = if query.ranks_summaries() { [summary, sort, limit] } else { [sort, limit, summary] };
        let whole = query.shortest_period().filter(|_| query.whole_periods);
        let fields: [(PartKind, Vec<String>); 14] = [
            (PartKind::Metric, query.metrics.iter().map(|&metric| metric_label(query, metric)).collect()),
            (PartKind::By, query.by.iter().map(|dimension| format!("by {}", dimension.label())).collect()),
            (PartKind::Filter, query.filters.iter().map(|filter| self.filter_label(filter)).collect()),
            (PartKind::Period, query.period.iter().map(|period| period.label(self.last_day())).collect()),
            (PartKind::Among, query.among.iter().map(|among| self.among_label(query, among)).collect()),
            (PartKind::Compare, Vec::from_iter(sides)),
            (PartKind::LikeForLike, Vec::from_iter(query.like_for_like.then(|| "like for like".to_owned()))),
            (
                PartKind::WholePeriods,
                Vec::from_iter(whole.map(|clock| format!("whole {} only", clock.plural()))),
            ),
            (
                PartKind::IncludeEmpty,
                Vec::from_iter(query.include_empty.then(|| "including any with no sales".to_owned())),
            ),
            (PartKind::Series, Vec::from_iter(series(query))),
            (PartKind::Change, Vec::from_iter(change)),
            (
                PartKind::HavingChange,
                query
                    .having_change
                    .iter()
                    .map(|bound| format!("with {}", self.change_bound_label(query, bound)))
                    .collect(),
            ),
            (
                PartKind::Having,
                query.having.iter().map(|bound| format!("with {}", self.bound_label(query, bound))).collect(),
            ),
            (PartKind::Share, Vec::from_iter(part.or(share))),
        ];
        let numbered = |(kind, texts): (_, Vec<_>)| {
            texts.into_iter().enumerate().map(move |(index, text)| (kind, index, text))
        };
        fields.into_iter().chain(ending).flat_map(numbered).collect()
    }
}

fn sentence(pieces: &[(PartKind, usize, String)]) -> String {
    let of_kind = |kind| pieces.iter().filter(move |piece| piece.0 == kind).map(|piece| piece.2.clone());
    let mut text = capitalised(&joined(of_kind(PartKind::Metric), "and"));
    let keys = joined(of_kind(PartKind::By).map(|by| by.replacen("by ", "", 1)), "and");
    if !keys.is_empty() {
        text = format!("{text} by {keys}");
    }
    let rest = pieces.iter().filter(|piece| !matches!(piece.0, PartKind::Metric | PartKind::By));
    rest.fold(text, |text, (kind, _, piece)| match piece.split_once(' ') {
        // "Customers with no purchase", and not "Customers, customers with no purchase".
        Some((noun, rest)) if *kind == PartKind::Among && text.eq_ignore_ascii_case(noun) => {
            format!("{text} {rest}")
        }
        _ => format!("{text}, {piece}"),
    })
}

fn metric_label(query: &Query, metric: Metric) -> String {
    match query.months.filter(|_| metric == Metric::CohortValue) {
        Some(1) => format!("{} at 1 month", metric.label()),
        Some(months) => format!("{} at {months} months", metric.label()),
        None => query.label(metric),
    }
}

fn series(query: &Query) -> Option<String> {
    let clock = query.by.iter().find(|key| key.is_calendar()).unwrap_or(&Dimension::Month).label();
    Some(match (query.series?, query.window) {
        (Series::Change, _) => format!("with the change from the {clock} before"),
        (Series::YearChange, _) => "with the change from a year before".to_owned(),
        (Series::RunningTotal, _) => "with a running total".to_owned(),
        (Series::MovingAverage, Some(window)) => format!("with a {window}-{clock} moving average"),
        (Series::MovingAverage, None) => "with a moving average".to_owned(),
    })
}

/// `90th`, `1st`, `99.5th`.
fn ordinal(number: f64) -> String {
    let text = number.to_string();
    let ending = match text.chars().last() {
        _ if (11.0..=13.0).contains(&number) => "th",
        Some('1') => "st",
        Some('2') => "nd",
        Some('3') => "rd",
        _ => "th",
    };
    text + ending
}

fn within(query: &Query) -> String {
    if query.per.is_empty() {
        String::new()
    } else {
        format!(" per {}", joined(query.per.iter().map(Dimension::label), "and"))
    }
}

fn limit(query: &Query) -> Option<String> {
    let limit = query
        .top
        .map(|count| format!("top {count}"))
        .or(query.bottom.map(|count| format!("bottom {count}")))
        .or(query.top_percent.map(|percent| format!("top {percent}%")))?;
    Some(if query.ranks_summaries() { limit } else { limit + &within(query) })
}

fn sort(query: &Query) -> Option<String> {
    let is_one_row = query.summary.is_some() && query.per.is_empty();
    match query.row_order() {
        _ if query.by.is_empty() || is_one_row => None,
        Sort::Highest => Some("highest first".into()),
        Sort::Lowest => Some("lowest first".into()),
        Sort::Key => query.sort.map(|_| "in key order".into()),
    }
}

fn summary(query: &Query) -> Option<String> {
    let groups = query.summarised_groups();
    let text = match query.summary? {
        Summary::Count => format!("number of {groups}"),
        Summary::Percentile => {
            format!("{} percentile across {groups}", ordinal(query.percentile.unwrap_or(50.0)))
        }
        other => format!("{other} across {groups}"),
    };
    Some(text + if query.bands.is_empty() { "" } else { " in each band" } + &within(query))
}

impl Query {
    /// The order of the rows: `sort`, or else what the limit or the dimensions imply.
    pub fn row_order(&self) -> Sort {
        let keys = if self.summary.is_some() { &self.per } else { &self.by };
        match (self.sort, self.top, self.bottom) {
            (Some(sort), ..) => sort,
            (None, Some(_), _) => Sort::Highest,
            (None, _, Some(_)) => Sort::Lowest,
            _ if self.top_percent.is_some() => Sort::Highest,
            _ if !self.bands.is_empty() => Sort::Key,
            _ if keys.iter().any(|key| key.is_time() || *key == Dimension::Cluster) => Sort::Key,
            _ => Sort::Highest,
        }
    }

    /// With `per`, a summary leaves several rows, and a limit ranks those. Without, the limit comes first.
    pub(crate) fn ranks_summaries(&self) -> bool {
        self.summary.is_some() && !self.per.is_empty()
    }

    /// What a summary runs across: `months`.
    pub(crate) fn summarised_groups(&self) -> String {
        match self.by.iter().filter(|key| !self.per.contains(key)).collect::<Vec<_>>()[..] {
            [only] => only.plural(),
            _ => "groups".into(),
        }
    }

    fn without(&self, kind: PartKind, index: usize) -> Option<Self> {
        let mut rest = self.clone();
        match kind {
            PartKind::Metric => _ = rest.metrics.remove(index),
            PartKind::By => rest.ungroup(index),
            PartKind::Filter => _ = rest.filters.remove(index),
            PartKind::Period => rest.period = None,
            PartKind::Among => _ = rest.among.remove(index),
            PartKind::Compare => {
                (rest.compare, rest.change, rest.share) =
                    (Vec::new(), None, rest.share && !rest.by.is_empty());
                (rest.labels, rest.having_change, rest.like_for_like) = (Vec::new(), Vec::new(), false);
            }
            PartKind::Change => rest.change = None,
            PartKind::Having => _ = rest.having.remove(index),
            PartKind::Share => (rest.share, rest.share_of) = (false, None),
            PartKind::Sort => rest.sort = None,
            PartKind::Limit => {
                (rest.top, rest.bottom, rest.top_percent, rest.shortened) = (None, None, None, false)
            }
            PartKind::Summary => (rest.summary, rest.percentile, rest.bands) = (None, None, Vec::new()),
            // The periods as they were before the cut are no longer known.
            PartKind::LikeForLike => return None,
            PartKind::WholePeriods => rest.whole_periods = false,
            PartKind::IncludeEmpty => rest.include_empty = false,
            PartKind::Series => (rest.series, rest.window, rest.change) = (None, None, None),
            PartKind::HavingChange => _ = rest.having_change.remove(index),
        }
        if !rest.all_metrics().any(Metric::reads_column) {
            rest.column = None;
        }
        if !rest.metrics.contains(&Metric::CohortValue) {
            rest.months = None;
        }
        rest.complete();
        (rest != *self && rest.check().is_ok()).then_some(rest)
    }

    /// Drops a dimension, and with the last one whatever needs groups.
    fn ungroup(&mut self, index: usize) {
        let dropped = self.by.remove(index);
        self.per.retain(|key| *key != dropped);
        if self.per.len() == self.by.len() {
            self.per.clear();
        }
        if self.by.is_empty() {
            (self.top, self.bottom, self.sort, self.summary) = (None, None, None, None);
            (self.top_percent, self.percentile, self.series, self.window) = (None, None, None, None);
            (self.having, self.having_change, self.bands) = Default::default();
            self.share &= !self.compare.is_empty();
        }
    }
}
