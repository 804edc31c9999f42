//! Tables with no keys: single figures, several metrics, shares and selections side by side.

use till_retail::{Dimension, FilterOp, Metric, Role, Unit, joined};

use super::joining::{bracketed, in_turn, listed, sentence};
use super::{Narrator, Receipted};

impl Narrator<'_> {
    pub(super) fn totals(&self) -> Receipted {
        let table = self.table;
        let values: Vec<usize> =
            table.columns_with(Role::Value).chain(table.columns_with(Role::Count)).collect();
        let is_first = |column: &usize| values.first() == Some(column);
        let sentences: Vec<Receipted> = if table.columns_with(Role::Side).next().is_some() {
            values.iter().map(|column| self.side_by_side(*column, is_first(column))).collect()
        } else if table.query.share_of.is_some() {
            values.iter().map(|column| self.share(*column, is_first(column))).collect()
        } else {
            vec![self.statements(&values)]
        };
        in_turn(sentences.into_iter().map(sentence))
    }

    fn statements(&self, columns: &[usize]) -> Receipted {
        if let [only] = *columns
            && let Some(metric) = self.plain_metric(only).filter(|_| self.value(0, only).is_some())
            && let Some(picked) = self.picked(metric, only)
        {
            return picked;
        }
        match (columns, self.scope()) {
            ([only], scope) if !scope.is_empty() || self.is_summary() => self.statement(*only, &scope),
            (_, scope) => {
                let opening = if scope.is_empty() { "overall" } else { scope.trim() };
                prose![opening, ", ", listed(columns.iter().map(|&column| self.statement(column, "")))]
            }
        }
    }

    /// "revenue in 2010 was £5.00", "there were 3 orders in 2010".
    fn statement(&self, column: usize, scope: &str) -> Receipted {
        let (value, figure, subject) = (self.value(0, column), self.figure(0, column), self.subject(column));
        let one = value == Some(1.0);
        let was = if one { "was" } else { "were" };
        let conditions = self.conditions();
        match self.plain_metric(column) {
            _ if value.is_none() => {
                let is = if subject.is_plural { "are" } else { "is" };
                let reason = "the data has nothing to work it out from";
                prose![format!("{}{scope} {is} unknown (", subject.words), figure, format!("), as {reason}")]
            }
            None if self.table.columns[column].role == Role::Count && !conditions.is_empty() => {
                let when = self.between_sides();
                prose![
                    self.described(0, column),
                    format!(" had {conditions}{when}{scope}"),
                    self.part_of_all(column)
                ]
            }
            Some(Metric::Units) if scope.starts_with(" for ") && self.is_of_products() => {
                let goods = self.phrases.filter(&self.table.query.filters[0]);
                let rest = self.scope_without(|filter| *filter == self.table.query.filters[0]);
                prose![
                    self.described(0, column),
                    format!(" {} {was} sold{rest}", goods.replacen("for", "of", 1))
                ]
            }
            Some(Metric::Units | Metric::Products) => {
                prose![self.described(0, column), format!(" {was} sold{scope}")]
            }
            Some(Metric::UnitsReturned) => {
                prose![figure, format!(" {} {was} returned{scope}", if one { "unit" } else { "units" })]
            }
            Some(metric) if metric.unit() == Unit::Count => {
                prose![format!("there {was} "), self.described(0, column), scope]
            }
            Some(metric) if metric.unit() == Unit::Date => {
                prose![format!("{}{scope} was on ", subject.words.trim_end_matches(" date")), figure]
            }
            _ => prose![
                format!("{}{scope} {} ", subject.words, subject.came_to()),
                figure,
                self.part_of_all(column)
            ],
        }
    }

    fn is_of_products(&self) -> bool {
        let first = self.table.query.filters.first();
        first.is_some_and(|filter| filter.dimension == Dimension::Product && filter.op != FilterOp::IsNot)
    }

    /// ", which is 20.0% of the total", where a summary comes with its share.
    fn part_of_all(&self, column: usize) -> Receipted {
        let share = self.sibling(column, Role::Share).filter(|&share| self.value(0, share).is_some());
        share.map(|share| prose![", which is ", self.described(0, share)]).unwrap_or_default()
    }

    /// "revenue in 2011 was higher in Spain (£7.00) than in France (£5.00)".
    fn side_by_side(&self, column: usize, with_scope: bool) -> Receipted {
        let subject = self.subject(column);
        let topic = if with_scope { self.basis() + &self.in_scope(&subject) } else { subject.words.clone() };
        let mut rows: Vec<_> =
            (0..self.table.rows.len()).filter(|&row| self.value(row, column).is_some()).collect();
        let share = |row| {
            let share = self.sibling(column, Role::Share).filter(|&share| self.value(row, share).is_some());
            share.map(|share| self.described(row, share))
        };
        let at = |row: usize| {
            prose![
                self.side(row, column),
                bracketed([self.figure(row, column)].into_iter().chain(share(row)))
            ]
        };
        let is_told =
            |side: &usize| rows.iter().any(|&row| self.table.side_index(row, column) == Some(*side));
        let missing = (0..self.table.query.compare.len()).filter(|side| !is_told(side));
        let missing = joined(missing.map(|side| self.side_at(side).trim().to_owned()), "or");
        if rows.len() == 2 && self.is_over_time() {
            rows.reverse();
        }
        let is_amount = self.table.columns[column].unit != Unit::Date;
        let told = match rows[..] {
            [] => return prose![topic, " cannot be given (", self.figure(0, column), format!(") {missing}")],
            [first, second] if is_amount && self.value(first, column) != self.value(second, column) => {
                let more =
                    if self.value(first, column) > self.value(second, column) { "higher" } else { "lower" };
                prose![format!("{topic} {} {more}", subject.was()), at(first), " than", at(second)]
            }
            [first, second] if is_amount => {
                prose![format!("{topic} {} the same", subject.was()), at(first), " as", at(second)]
            }
            _ => {
                let side = |&row: &usize| {
                    prose![self.figure(row, column), self.side(row, column), bracketed(share(row))]
                };
                prose![format!("{topic} {} ", subject.came_to()), listed(rows.iter().map(side))]
            }
        };
        if missing.is_empty() { told } else { prose![told, format!("; there is no data {missing}")] }
    }

    /// "in 2011, revenue in France was 2.0% of the total: £2.00 out of £100.00".
    fn share(&self, column: usize, with_scope: bool) -> Receipted {
        let (subject, figure) = (self.subject(column), self.figure(0, column));
        let opening = if with_scope { self.opening() } else { String::new() };
        let start = format!("{opening}{}{} {} ", subject.words, self.part(), subject.came_to());
        match (self.sibling(column, Role::Share), self.sibling(column, Role::Whole)) {
            (Some(share), Some(whole)) if self.value(0, share).is_some() => {
                prose![start, self.described(0, share), ": ", figure, " ", self.described(0, whole)]
            }
            _ if self.value(0, column).is_none() => prose![start, "unknown (", figure, ")"],
            _ => prose![start, figure],
        }
    }
}
