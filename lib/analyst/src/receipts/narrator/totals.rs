//! Tables with no keys: single figures, several metrics, shares and selections side by side.

use till_retail::{Dimension, Metric, Role, Unit, joined};

use super::{Narrator, Receipted, listed, sentence, separated};

impl Narrator<'_> {
    pub(super) fn totals(&self) -> Receipted {
        let table = self.table;
        let values: Vec<usize> =
            table.columns_with(Role::Value).chain(table.columns_with(Role::Count)).collect();
        let sentences: Vec<Receipted> = if !table.query.compare.is_empty() {
            values.iter().map(|&column| self.side_by_side(column)).collect()
        } else if table.query.share_of.is_some() {
            values.iter().map(|&column| self.share(column)).collect()
        } else {
            vec![self.statements(&values)]
        };
        separated(sentences.into_iter().map(sentence), " ")
    }

    fn statements(&self, columns: &[usize]) -> Receipted {
        let scope = self.scope();
        if let ([only], false) = (columns, scope.is_empty()) {
            return self.statement(*only, &scope);
        }
        let opening = if scope.is_empty() { "overall" } else { scope.trim() };
        prose![opening, ", ", listed(columns.iter().map(|&column| self.statement(column, "")))]
    }

    /// "revenue in 2010 was £5.00", "there were 3 orders in 2010".
    fn statement(&self, column: usize, scope: &str) -> Receipted {
        let (value, figure) = (self.table.value(0, column), self.figure(0, column));
        let (subject, verb) = self.subject(column);
        let one = value == Some(1.0);
        let was = if one { "was" } else { "were" };
        let query = &self.table.query;
        match self.plain_metric(column) {
            _ if value.is_none() => {
                prose![
                    format!("{subject}{scope} is not defined ("),
                    figure,
                    "), as there is nothing to divide by"
                ]
            }
            None if self.table.columns[column].role == Role::Count && !query.having.is_empty() => {
                let bounds = self.phrases.bounds(&query.having);
                prose![
                    figure,
                    format!(" {} had {bounds}{scope}", self.group_noun(!one)),
                    self.part_of_all(column)
                ]
            }
            Some(Metric::Units) if scope.starts_with(" for ") && self.is_of_products() => {
                let goods = self.phrases.scope(&query.filters[..1], None, &[]);
                let rest = scope.strip_prefix(&goods).unwrap_or_default();
                prose![
                    self.described(0, column),
                    format!("{} {was} sold{rest}", goods.replacen("for", "of", 1))
                ]
            }
            Some(Metric::Units | Metric::Products) => {
                prose![self.described(0, column), format!(" {was} sold{scope}")]
            }
            Some(metric) if metric.unit() == Unit::Count => {
                prose![format!("there {was} "), self.described(0, column), scope]
            }

            _ => prose![format!("{subject}{scope} {verb} "), figure, self.part_of_all(column)],
        }
    }

    fn is_of_products(&self) -> bool {
        self.table.query.filters.first().is_some_and(|filter| filter.dimension == Dimension::Product)
    }

    /// ", which is 20.0% of the total", where a summary comes with its share.
    fn part_of_all(&self, column: usize) -> Receipted {
        let share = self.sibling(column, Role::Share);
        share.map(|share| prose![", which is ", self.described(0, share)]).unwrap_or_default()
    }

    /// "in 2011, revenue was £5.00 in France and £7.00 in Spain".
    fn side_by_side(&self, column: usize) -> Receipted {
        let (subject, verb) = self.subject(column);
        let sides = (0..self.table.rows.len()).map(|row| {
            let share =
                self.sibling(column, Role::Share).map(|share| prose![" (", self.described(row, share), ")"]);
            prose![self.figure(row, column), self.side(row, column), share.unwrap_or_default()]
        });
        let shown: Vec<_> =
            (0..self.table.rows.len()).filter_map(|row| self.table.side(row, column)).collect();

        let missing = self.table.query.compare.iter().filter(|side| !shown.contains(side));
        let missing: Vec<_> = missing.map(|side| self.phrases.side(side).trim().to_owned()).collect();
        let gap = match missing.is_empty() {
            true => String::new(),
            false => format!("; there is no data {}", joined(missing, "or")),
        };
        prose![self.opening(), format!("{subject} {verb} "), listed(sides), gap]
    }

    /// "in 2011, revenue in France was 2.0% of the total: £2.00 out of £100.00".
    fn share(&self, column: usize) -> Receipted {
        let (subject, verb) = self.subject(column);
        let part = self.table.query.share_of.as_ref().map(|part| self.phrases.side(part)).unwrap_or_default();
        let start = format!("{}{subject}{part} {verb} ", self.opening());
        match (self.sibling(column, Role::Share), self.sibling(column, Role::Whole)) {
            (Some(share), Some(whole)) if self.table.value(0, share).is_some() => {
                prose![
                    start,
                    self.described(0, share),
                    ": ",
                    self.figure(0, column),
                    " ",
                    self.described(0, whole)
                ]
            }
            _ => prose![start, self.figure(0, column)],
        }
    }

    /// The query's scope as the start of a sentence: "in 2011, ".
    pub(super) fn opening(&self) -> String {
        let scope = self.scope();
        if scope.is_empty() { scope } else { format!("{}, ", scope.trim()) }
    }

    /// The compared selection of a cell, with a leading space.
    pub(super) fn side(&self, row: usize, column: usize) -> String {
        self.table.side(row, column).map(|side| self.phrases.side(side)).unwrap_or_default()
    }

    /// The column with `role` that derives from the same metric as `column`.
    pub(super) fn sibling(&self, column: usize, role: Role) -> Option<usize> {
        let columns = &self.table.columns;
        self.table.columns_with(role).find(|&other| columns[other].metric == columns[column].metric)
    }
}
