//! A data set in a few lines, for a model's prompt or a person who asks what it holds.

use super::Dataset;
use crate::{Dimension, Metric, Segment};

/// A column with more values than this is shown by a few of them.
const LISTED_VALUES: usize = 12;

impl Dataset {
    /// The metrics that its fields allow, without those of [numeric columns](Self::numeric_columns).
    pub fn metrics(&self) -> Vec<Metric> {
        Metric::ALL
            .iter()
            .copied()
            .filter(|metric| !metric.reads_column() && metric.needs().iter().all(|&field| self.has(field)))
            .collect()
    }

    /// The files' own text columns, each with its heading in lower-case words: `segment` for `segment_column`.
    pub fn imported_dimensions(&self) -> Vec<(Dimension, String)> {
        let columns = self.info().columns.iter().cloned().map(Dimension::Column);
        columns.map(|column| (column.clone(), column.label())).collect()
    }

    /// The files' own numeric columns: each one's name for [`Query::column`](crate::Query::column), and its heading
    /// in lower-case words.
    pub fn numeric_columns(&self) -> Vec<(String, String)> {
        self.info()
            .numbers
            .iter()
            .map(|name| (name.clone(), Dimension::Column(name.clone()).label()))
            .collect()
    }

    /// Its name, dates, currency, metrics and dimensions. It holds no result, and no country for a small model to
    /// copy into a filter.
    pub fn describe(&self) -> String {
        let dimensions = self.dimensions();
        let mut lines = vec![
            format!(
                "{}{}: order lines from {} to {}, {}.",
                self.name(),
                if self.is_sample() { " (generated sample data)" } else { "" },
                self.first_day(),
                self.last_day(),
                self.currency().map_or("currency unknown".into(), |code| format!("in {code}")),
            ),
            format!("Metrics: {}.", listed(self.metrics())),
            format!("Dimensions: {}.", listed(&dimensions)),
        ];
        if !self.info().numbers.is_empty() {
            lines.push(format!(
                "Numeric columns, for `column` with column_total or column_mean: {}.",
                listed(&self.info().numbers)
            ));
        }
        if dimensions.contains(&Dimension::Segment) {
            lines.push(format!("Segments: {}.", listed(Segment::ALL)));
        }
        for dimension in dimensions.iter().filter(|dimension| matches!(dimension, Dimension::Column(_))) {
            let Some(values) = self.dictionary(dimension) else { continue };
            let shown = values
                .texts()
                .skip(1)
                .take(LISTED_VALUES)
                .map(|value| format!("{:?}", format!("{value:.40}")));
            let more = if values.len() > LISTED_VALUES + 1 { " and more" } else { "" };
            lines.push(format!("Values of {dimension}: {}{more}.", listed(shown)));
        }
        lines.join("\n")
    }
}

fn listed(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
