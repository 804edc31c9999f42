//! Fits a query to one data set: its fields, its dimensions and its own spellings.

use super::{Dimension, Filter, FilterOp, Metric, Period, Query};
use crate::{Dataset, Field, Lookup, QueryError};

impl Dataset {
    /// Checks a query and gives it as it would run: `UK` becomes `United Kingdom`, a product's name its code,
    /// and implied groupings are added.
    pub fn resolve(&self, query: &Query) -> Result<Query, QueryError> {
        self.resolve_noting(query, &mut Vec::new())
    }

    /// Also notes each typo that it corrects.
    pub(crate) fn resolve_noting(&self, query: &Query, notes: &mut Vec<String>) -> Result<Query, QueryError> {
        let mut query = query.clone();
        self.use_own_columns(&mut query)?;
        self.resolve_cancellations(&mut query)?;
        query.complete();
        query.check()?;
        self.check_fields(&query)?;
        query.all_periods().try_for_each(|period| self.check_period(period, &query))?;
        self.align_periods(&mut query, notes);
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

    /// A file's own column stands for a built-in dimension that has its very name, or that the data cannot give.
    fn use_own_columns(&self, query: &mut Query) -> Result<(), QueryError> {
        let stored = |names: &[String], name: &str| {
            names.iter().find(|own| **own == name || **own == Dimension::column_name(name)).cloned()
        };
        let Query { by, per, filters, compare, share_of, among, column, .. } = query;
        let selections = compare.iter_mut().chain(share_of).flat_map(|selection| &mut selection.filters);
        let filters =
            filters.iter_mut().chain(selections).chain(among.iter_mut().flat_map(|among| &mut among.filters));
        for dimension in by.iter_mut().chain(per).chain(filters.map(|filter| &mut filter.dimension)) {
            if let Some(own) = stored(&self.info().columns, dimension.name())
                && !self.dimensions().contains(dimension)
            {
                *dimension = Dimension::Column(own);
            }
        }
        if let Some(name) = column {
            *name = stored(&self.info().numbers, name).ok_or_else(|| {
                QueryError::Invalid(match &self.info().numbers[..] {
                    [] => format!("this data set has no numeric column {name:?}, nor any other"),
                    numbers => {
                        format!("unknown numeric column {name:?}; choose from: {}", numbers.join(", "))
                    }
                })
            })?;
        }
        Ok(())
    }

    /// Where no status marks an order as cancelled, a cancellation is an order with a return line.
    fn resolve_cancellations(&self, query: &mut Query) -> Result<(), QueryError> {
        let stand_in = |metric: Metric| match metric {
            Metric::CancelledOrders => Some(Metric::ReturnOrders),
            Metric::CancellationRate => Some(Metric::ReturnOrderRate),
            _ => None,
        };
        if self.cancelled().is_none() {
            let Query { metrics, having, having_change, among, .. } = query;
            let bounds = having
                .iter_mut()
                .chain(having_change)
                .chain(among.iter_mut().flat_map(|among| &mut among.having));
            for metric in metrics.iter_mut().chain(bounds.map(|bound| &mut bound.metric)) {
                *metric = stand_in(*metric).unwrap_or(*metric);
            }
        }
        let mut keys = query.by.iter().chain(query.all_filters().map(|filter| &filter.dimension));
        match keys.find(|key| key.needs().contains(&Field::Customer) && **key != Dimension::Customer) {
            Some(key) if query.all_metrics().any(|metric| stand_in(metric).is_some()) => {
                Err(QueryError::Invalid(format!(
                    "a cancelled order has no {}; split them by date, country, product or customer",
                    key.label()
                )))
            }
            _ => Ok(()),
        }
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
