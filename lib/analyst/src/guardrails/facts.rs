//! Each figure in the tables, with everything that it is about.

use chrono::Datelike;
use till_retail::{Dimension, Filter, FilterOp, Metric, Role, Selection, Unit};

use super::Evidence;
use super::text::{Days, Label, Time};
use crate::receipts::ResultTable;

/// How a label agrees with a fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// The fact is about a rival: another country, another year.
    No,
    /// The fact takes no notice of the label, as a total takes none of a country.
    Silent,
    /// The label gives part of it: the year of a month, one of several countries.
    Part,
    Yes,
}

#[derive(Debug, Clone)]
pub(super) struct Fact<'a> {
    pub table: &'a ResultTable,
    pub row: usize,
    pub column: usize,
    /// Not a number for an empty cell.
    pub value: f64,
    pub unit: Unit,
    pub role: Role,
    pub metric: Option<Metric>,
    pub keys: Vec<(Dimension, String)>,
    /// What its lines pass.
    pub filters: Vec<&'a Filter>,
    /// The days of its lines, within the data. For a change, those of both sides.
    pub days: Days,
    /// For a change, the days of each side.
    pub sides: Option<(Days, Days)>,
    /// Filters and periods that a sentence may mention although they do not bound the lines.
    related: Vec<&'a Filter>,
    related_days: Vec<Days>,
    /// The days that the data covers.
    data: Days,
}

/// The facts of all the tables, row by row.
pub(super) fn facts(evidence: Evidence<'_>) -> Vec<Fact<'_>> {
    let data = Days { first: evidence.dataset.first_day(), last: evidence.dataset.last_day() };
    let mut facts = Vec::new();
    for table in evidence.tables {
        for row in 0..table.rows.len() {
            facts.extend(table.figure_columns().map(|column| Fact::new(table, row, column, data)));
        }
    }
    facts
}

impl<'a> Fact<'a> {
    fn new(table: &'a ResultTable, row: usize, column: usize, data: Days) -> Self {
        let (query, about) = (&table.query, &table.columns[column]);
        let key = |key: usize| Some((table.columns[key].dimension.clone()?, table.key(row, key)));
        let keys: Vec<_> = table.columns_with(Role::Key).filter_map(key).collect();
        let part = query.share_of.iter().filter(|_| about.role != Role::Whole);
        let selections: Vec<&Selection> = table.side(row, column).into_iter().chain(part).collect();
        let filters: Vec<&Filter> =
            query.filters.iter().chain(selections.iter().flat_map(|side| &side.filters)).collect();

        let narrowed = |days: Days, by: Days| days.shared(by).unwrap_or(by);
        let of_period = |period| Days::of(period, data.last);
        let pinned = filters.iter().filter(|filter| filter.op == FilterOp::Is && filter.values.len() == 1);
        let pinned = pinned.map(|filter| (&filter.dimension, &filter.values[0]));
        let dated = keys.iter().map(|(dimension, key)| (dimension, key)).chain(pinned);
        let periods = query.period.into_iter().chain(selections.iter().filter_map(|side| side.period));
        let days =
            dated.filter(|(dimension, _)| dimension.is_calendar()).filter_map(|(_, key)| Days::of_key(key));
        let days = days.chain(periods.map(of_period)).fold(data, narrowed);

        let is_change = matches!(about.role, Role::Change | Role::ChangeRate);
        let of_side = |side: &Selection| narrowed(days, side.period.map_or(Days::ALWAYS, of_period));
        let sides = if let ([from, to], true) = (&query.compare[..], is_change) {
            Some((of_side(from), of_side(to)))
        } else {
            None
        };
        let compared = query.compare.iter().filter(|_| is_change).flat_map(|side| &side.filters);
        let related: Vec<&Filter> =
            query.among.iter().flat_map(|among| &among.filters).chain(compared).collect();

        let (value, related_days) = (table.value(row, column).unwrap_or(f64::NAN), Vec::new());
        let (unit, role, metric) = (about.unit, about.role, about.metric);
        #[rustfmt::skip]
        let mut fact = Self {
            table, row, column, value, unit, role, metric, keys, filters, days, sides, related, related_days, data,
        };
        fact.related_days = fact.find_related_days();
        if let Some((a, b)) = sides {
            fact.days = Days { first: a.first.min(b.first), last: a.last.max(b.last) };
        }
        fact
    }

    /// Listed periods, cohorts, the sides of a change, the whole of a share and the month before a retention.
    fn find_related_days(&self) -> Vec<Days> {
        let query = &self.table.query;
        let of_period = |period| Days::of(period, self.data.last);
        let listed = self.filters.iter().chain(&self.related).filter(|filter| {
            filter.op == FilterOp::Is
                && self.key(&filter.dimension).is_none()
                && (filter.dimension.is_calendar() || filter.dimension == Dimension::Cohort)
        });
        let listed = listed.flat_map(|filter| &filter.values).map(String::as_str);
        let mut days: Vec<Days> =
            listed.chain(self.key(&Dimension::Cohort)).filter_map(Days::of_key).collect();
        days.extend(query.among.iter().filter_map(|among| among.period).map(of_period));
        days.extend(self.sides.iter().flat_map(|&(from, to)| [from, to]));
        if self.role == Role::Share && query.share_of.is_some() {
            days.extend(query.period.map(of_period));
        }
        if self.metric == Some(Metric::Retention) {
            let eve = self.days.first.pred_opt();
            days.extend(eve.and_then(|last| Some(Days { first: last.with_day(1)?, last })));
        }
        days
    }

    /// Whether it was worked out from several results, so that only its row's keys say what it is about.
    pub fn is_derived(&self) -> bool {
        self.table.working.is_some()
    }

    pub fn is_change(&self) -> bool {
        matches!(self.role, Role::Change | Role::ChangeRate)
    }

    /// For a change over time, the figure with the sign that it has going forward.
    pub fn growth(&self) -> Option<f64> {
        // A derived difference of two rates is a change too, but not one over time.
        let is_dated = self.is_derived() && (self.role == Role::ChangeRate || self.unit != Unit::Ratio);
        if self.is_change() && (is_dated || self.table.query.series.is_some()) {
            return Some(self.value);
        }
        let (from, to) = self.sides.filter(|(from, to)| from != to)?;
        Some(if from < to { self.value } else { -self.value })
    }

    pub fn is_in_same_column(&self, other: &Fact<'_>) -> bool {
        self.table.id == other.table.id && self.column == other.column
    }

    pub fn key(&self, dimension: &Dimension) -> Option<&str> {
        self.keys.iter().find(|(own, _)| own == dimension).map(|(_, key)| key.as_str())
    }

    /// The filters on a dimension with one operator.
    pub fn filters_on(&self, dimension: &Dimension, op: FilterOp) -> impl Iterator<Item = &'a Filter> {
        self.filters.iter().copied().filter(move |filter| filter.dimension == *dimension && filter.op == op)
    }

    /// The dimensions, dates apart, in which it is of a part and not of everything.
    pub fn narrowed_by(&self) -> impl Iterator<Item = &Dimension> {
        let filtered = self.filters.iter().map(|filter| &filter.dimension);
        self.keys
            .iter()
            .map(|(dimension, _)| dimension)
            .chain(filtered)
            .filter(|dimension| !dimension.is_calendar())
    }

    pub fn fit(&self, label: &Label) -> Fit {
        let fit = match label {
            Label::Time(time) => self.fit_in_time(time),
            Label::Value { dimension, values, negated } => self.fit_of_value(dimension, values, *negated),
            Label::Rest => {
                let country = &Dimension::Country;
                let is_left_out =
                    |filter: &&Filter| filter.dimension == *country && filter.op == FilterOp::IsNot;
                if self.key(country).is_some() || self.filters.iter().chain(&self.related).any(is_left_out) {
                    Fit::Yes
                } else if self.filters_on(country, FilterOp::Is).next().is_some() {
                    Fit::No
                } else {
                    Fit::Silent
                }
            }
        };
        // A series reaches beyond its own row's days.
        let is_unknown = match label {
            Label::Time(_) => {
                self.is_derived() || self.table.query.series.is_some() && self.role != Role::Value
            }
            _ => self.is_derived() && fit != Fit::No,
        };
        if is_unknown { Fit::Yes } else { fit }
    }

    fn fit_of_value(&self, dimension: &Dimension, values: &[String], negated: bool) -> Fit {
        let names = |filter: &Filter| {
            filter.dimension == *dimension && filter.values.iter().any(|value| values.contains(value))
        };
        let agrees = |holds: bool| if holds != negated { Fit::Yes } else { Fit::No };
        let is_by_words =
            |filter: &&Filter| filter.op == FilterOp::NameHas && *dimension == Dimension::Product;
        if self.related.iter().any(|filter| names(filter) || is_by_words(filter)) {
            Fit::Yes
        } else if self.filters_on(dimension, FilterOp::IsNot).any(names) {
            agrees(false)
        } else if let Some(key) = self.key(dimension) {
            agrees(values.iter().any(|value| value == key))
        } else if let Some(filter) = self.filters_on(dimension, FilterOp::Is).next() {
            let is_partly_named =
                !negated && names(filter) && !filter.values.iter().all(|value| values.contains(value));
            if is_partly_named { Fit::Part } else { agrees(names(filter)) }
        } else if self.filters.iter().any(is_by_words) {
            Fit::Yes
        } else {
            Fit::Silent
        }
    }

    fn fit_in_time(&self, time: &Time) -> Fit {
        let month = &Dimension::MonthOfYear;
        let filtered =
            self.filters_on(month, FilterOp::Is).flat_map(|filter| &filter.values).map(String::as_str);
        if self.key(month).into_iter().chain(filtered).any(|name| time.is_month(name)) {
            return Fit::Yes;
        }
        let fit = |days: Days| {
            let fits = time.meanings(days).map(|said| match said.shared(days) {
                _ if self.is_same(said, days) => Fit::Yes,
                None => Fit::No,
                Some(_) if said.contains(days) => Fit::Part,
                Some(_) => Fit::Silent,
            });
            if time.bounds(days) { Fit::Yes } else { fits.max().unwrap_or(Fit::No) }
        };
        let related = self.related_days.iter().map(|&days| fit(days)).filter(|fit| *fit >= Fit::Part);
        related.fold(fit(self.days), Fit::max)
    }

    /// Whether two stretches hold the same days of the data: 2011 is "January to 9 December" if it ends then.
    pub fn is_same(&self, a: Days, b: Days) -> bool {
        a == b || a.shared(self.data).is_some_and(|a| Some(a) == b.shared(self.data))
    }

    /// Whether a label names one of its row's keys.
    pub fn is_key(&self, (dimension, key): &(Dimension, String), label: &Label) -> bool {
        match label {
            Label::Value { dimension: said, values, negated } => {
                said == dimension && !negated && values.contains(key)
            }
            Label::Rest => false,
            Label::Time(time) if *dimension == Dimension::MonthOfYear => time.is_month(key),
            Label::Time(_) if !dimension.is_calendar() && *dimension != Dimension::Cohort => false,
            Label::Time(time) => Days::of_key(key).is_some_and(|own| {
                // A week goes by any of its days.
                let is_own = |said: Days| {
                    self.is_same(said, own) || (*dimension == Dimension::Week && own.contains(said))
                };
                time.meanings(own).any(is_own)
                    || time.ends(own.first.year()).is_some_and(|(from, to)| is_own(from) || is_own(to))
            }),
        }
    }

    /// What the figure is of, for a reason.
    pub fn describe(&self) -> String {
        let table = self.table;
        let labels = (0..table.columns.len()).filter(|&column| table.columns[column].unit == Unit::Key);
        let labels: Vec<String> = labels.map(|column| table.shown(self.row, column)).collect();
        let row = if labels.is_empty() { String::new() } else { format!(" for {}", labels.join(", ")) };
        format!("{}{row} in \"{}\"", table.columns[self.column].name, table.reading)
    }

    /// The figure as code would write it, and its pointer.
    pub fn pointed(&self) -> String {
        format!("{} ({})", self.table.shown(self.row, self.column), self.table.pointer(self.row, self.column))
    }
}
