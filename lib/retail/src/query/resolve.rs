//! Fits a query to one data set: its fields, its dimensions and its own spellings.

use super::{Dimension, Filter, FilterOp, Metric, Period, Query};
use crate::{Dataset, Field, Lookup, QueryError};

impl Dataset {
    /// Checks a query and gives it as it would run: `UK` becomes `United Kingdom`, a product's name its code,
    /// and implied groupings are added.
    pub fn resolve(&self, query: &Query) -> Result<Query, QueryError> {
        self.resolve_noting(query, &mut Vec::new())
    }

    /// Also notes each typo that it mends.
    pub(crate) fn resolve_noting(&self, query: &Query, notes: &mut Vec<String>) -> Result<Query, QueryError> {
        let mut query = query.clone();
        query.complete();
        query.check()?;
        self.check_fields(&query)?;
        query.all_periods().try_for_each(|period| self.check_period(period, &query))?;
        let Query { filters, compare, share_of, among, .. } = &mut query;
        let selections = compare.iter_mut().chain(share_of).flat_map(|selection| &mut selection.filters);
        for filter in
            filters.iter_mut().chain(selections).chain(among.iter_mut().flat_map(|among| &mut among.filters))
        {
            *filter = self.resolve_filter(filter, notes)?;
        }
        // Two names may have turned out to mean one thing, or one name several.
        query.complete();
        query.check()?;
        Ok(query)
    }

    pub(crate) fn require(&self, fields: &[Field], needed_by: &str) -> Result<(), QueryError> {
        match fields.iter().find(|&&field| !self.has(field)) {
            Some(&field) => Err(QueryError::MissingField { field, needed_by: needed_by.to_owned() }),
            None => Ok(()),
        }
    }

    fn check_fields(&self, query: &Query) -> Result<(), QueryError> {
        query
            .all_metrics()
            .try_for_each(|metric| self.require(metric.needs(), &format!("the metric {metric}")))?;
        let filtered = query.all_filters().map(|filter| filter.dimension.clone());
        let picked = query.among.iter().map(|among| among.keep.dimension());
        for dimension in query.by.iter().cloned().chain(filtered).chain(picked) {
            self.require(dimension.needs(), &format!("the dimension {dimension}"))?;
            if matches!(&dimension, Dimension::Column(name) if !self.info().columns.contains(name)) {
                let choices = self.dimensions().into_iter().map(String::from).collect();
                return Err(QueryError::UnknownDimension { name: dimension.into(), choices });
            }
        }
        Ok(())
    }

    fn check_period(&self, period: Period, query: &Query) -> Result<(), QueryError> {
        if matches!(period.dates(self.last_day()), (Some(first), Some(last)) if first > last) {
            return Err(QueryError::Invalid(format!("the period {period} ends before it starts")));
        }
        if query.all_metrics().any(Metric::is_retention) && !period.is_whole_months(self.last_day()) {
            return Err(QueryError::Invalid(format!(
                "retention is measured in whole months, and {period} is not"
            )));
        }
        Ok(())
    }

    fn resolve_filter(&self, filter: &Filter, notes: &mut Vec<String>) -> Result<Filter, QueryError> {
        let Filter { dimension, op, values } = filter;
        if matches!(op, FilterOp::NameHas | FilterOp::NameLacks) {
            let unmatched = values.iter().find(|words| self.matching_codes(words).is_empty());
            return unmatched.map_or_else(|| Ok(filter.clone()), |words| Err(self.unknown(dimension, words)));
        }
        if let Some(meant) = self.other_operator(filter) {
            return Ok(if *op == FilterOp::Is { meant } else { meant.complement() });
        }
        let mut keys = Vec::new();
        for value in values {
            keys.extend(self.keys_of(dimension, value, notes)?);
        }
        super::check::drop_repeats(&mut keys);
        Ok(Filter::new(dimension.clone(), *op, keys))
    }

    /// What `is` means when its one value is not a key but "guest", or some words of products' names.
    fn other_operator(&self, filter: &Filter) -> Option<Filter> {
        let [value] = &filter.values[..] else { return None };
        let meant = match filter.dimension {
            _ if self.has_value(&filter.dimension, value.trim()) => return None,
            Dimension::Customer if ["guest", "guests"].contains(&value.to_lowercase().as_str()) => {
                Filter::guests()
            }
            Dimension::Product if !self.matching_codes(value).is_empty() => Filter::name_has(value),
            _ => return None,
        };
        (!matches!(self.lookup(&filter.dimension, value), Lookup::Found(_))).then_some(meant)
    }

    fn keys_of(
        &self,
        dimension: &Dimension,
        value: &str,
        notes: &mut Vec<String>,
    ) -> Result<Vec<String>, QueryError> {
        let key = match self.lookup(dimension, value) {
            Lookup::Found(key) => key,
            Lookup::Absent(name) => return Ok(vec![name]),
            Lookup::Corrected(key) => {
                notes.push(format!("Read {value:?} as {}.", self.value_label(dimension, &key)));
                key
            }
            Lookup::Unknown { .. } => {
                let named =
                    if *dimension == Dimension::Product { self.match_products(value) } else { Vec::new() };
                let codes: Vec<_> = named.into_iter().map(|product| product.code).collect();
                return if codes.is_empty() { Err(self.unknown(dimension, value)) } else { Ok(codes) };
            }
        };
        Ok(vec![key])
    }

    fn unknown(&self, dimension: &Dimension, value: &str) -> QueryError {
        let nearest = match self.lookup(dimension, value) {
            Lookup::Unknown { nearest } => nearest,
            Lookup::Found(key) | Lookup::Corrected(key) | Lookup::Absent(key) => {
                vec![self.value_label(dimension, &key)]
            }
        };
        QueryError::UnknownValue { dimension: dimension.label(), value: format!("{value:.100}"), nearest }
    }
}
