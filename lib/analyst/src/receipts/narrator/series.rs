//! Rows in order of time: the figures themselves, their changes, running totals and moving averages.

use till_retail::{Dimension, Period, Role, Series};

use super::joining::{bracketed, in_turn, listed, sentence};
use super::{MOST_LISTED, Narrator, Receipted};

impl Narrator<'_> {
    /// A short series in full; a long one by its peak and its low among whole periods, and by its ends.
    pub(super) fn series(&self, rows: &[usize], keys: &[usize], column: usize, place: &str) -> Receipted {
        let whole = self.whole(rows, keys);
        let ranked = self.ranked(&whole, column, false);
        let (&[high, .., low], &[first, .., last]) = (ranked.as_slice(), rows) else {
            return self.each(rows, keys, column, place);
        };
        if rows.len() <= MOST_LISTED || self.value(high, column) == self.value(low, column) {
            return self.each(rows, keys, column, place);
        }
        let subject = self.subject(column);
        let among = match self.among() {
            among if among.is_empty() && whole.len() < rows.len() => {
                format!("among whole {}, ", self.unit(keys).plural())
            }
            among => among,
        };
        let topic = format!("{among}{}{place}{} {}", subject.words, self.scope_of_rows(true), subject.was());
        let extreme = |row: usize, word: &str| {
            let is_tied = ranked
                .iter()
                .any(|&other| other != row && self.value(other, column) == self.value(row, column));
            let details = [self.figure(row, column)].into_iter().chain(self.other_figures(row, column));
            let joint = if is_tied { "joint " } else { "" };
            prose![format!(" {joint}{word}"), self.group_scope(row, keys, column), bracketed(details)]
        };
        let extremes = prose![topic, extreme(high, "highest"), " and", extreme(low, "lowest")];
        let is_new = |row: &usize| ![high, low].contains(row) && self.value(*row, column).is_some();
        let is_calendar = keys.iter().all(|&key| self.dimension(key).is_calendar());
        let end = |row| {
            let partly = self.partly(row, keys).map(Receipted::from);
            prose![self.figure(row, column), self.group_scope(row, keys, column), bracketed(partly)]
        };
        let ends = listed([first, last].into_iter().filter(|row| is_calendar && is_new(row)).map(end));
        let it = if subject.is_plural { "they were " } else { "it was " };
        let ends = if ends.text.is_empty() { ends } else { prose![it, ends] };
        in_turn([extremes, ends].map(sentence))
    }

    /// What the query's `series` adds, for the latest whole period. `in_full` adds the extremes.
    pub(super) fn along_time(&self, rows: &[usize], keys: &[usize], place: &str, in_full: bool) -> Receipted {
        let table = self.table;
        let Some(value) = table.columns_with(Role::Value).next() else { return Receipted::default() };
        let added =
            [Role::Change, Role::RunningTotal, Role::MovingAverage].map(|role| self.sibling(value, role));
        let column = added.into_iter().flatten().next().unwrap_or(value);
        let role = table.columns[column].role;
        // A running total is true of a period that has only begun; a change or an average is not.
        let mut rows_told = if role == Role::RunningTotal { rows.to_vec() } else { self.whole(rows, keys) };
        rows_told.retain(|&row| self.value(row, column).is_some() && !self.follows_a_part(row, keys, role));
        let Some(&last) = rows_told.last() else {
            let lack = format!("there are too few whole {} to work out more", self.unit(keys).plural());
            return in_turn([self.each(rows, keys, value, place), sentence(lack.into())]);
        };
        let (subject, unit) = (self.subject(column), self.unit(keys).label());
        let topic = format!("{}{place}{}", subject.words, self.scope_of_rows(false));
        let mut when = self.group_scope(last, keys, column);
        if rows.last().is_some_and(|&end| self.partly(end, keys).is_some()) && role != Role::RunningTotal {
            when += &format!(", the last whole {unit}");
        }
        let ranked = self.ranked(&rows_told, column, false);
        let extremes = ranked.first().zip(ranked.last()).filter(|_| in_full && ranked.len() > 2);
        let at =
            |row: usize, figure: Receipted| prose![self.group_scope(row, keys, column), bracketed([figure])];
        let (lead, more) = match role {
            Role::Change => {
                let is =
                    |row: usize, sign: f64| self.value(row, column).is_some_and(|change| change * sign > 0.0);
                let rise = extremes.filter(|(high, _)| is(**high, 1.0)).map(|(&row, _)| (row, "rise"));
                let fall = extremes.filter(|(_, low)| is(**low, -1.0)).map(|(_, &row)| (row, "fall"));
                let largest = |(row, what)| {
                    prose![format!("the largest {what} was"), at(row, self.movement(row, column))]
                };
                (
                    self.latest_change(last, column, &topic, &when, &unit),
                    listed(rise.into_iter().chain(fall).map(largest)),
                )
            }
            Role::RunningTotal => {
                let start = format!(", counted from {}", self.row_name(rows[0], keys));
                (
                    prose![format!("{topic} reached "), self.figure(last, column), when, start],
                    Receipted::default(),
                )
            }
            _ => {
                let more = extremes.map(|(&high, &low)| {
                    let [high, low] = [high, low].map(|row| at(row, self.figure(row, column)));
                    prose!["it was highest", high, " and lowest", low]
                });
                (prose![format!("{topic} was "), self.figure(last, column), when], more.unwrap_or_default())
            }
        };
        in_turn([lead, more].map(sentence))
    }

    /// "revenue rose by £2.00 (40.0%) in May 2011: £7.00, against £5.00 the month before".
    fn latest_change(&self, row: usize, column: usize, topic: &str, when: &str, unit: &str) -> Receipted {
        let amount = prose![
            self.size(row, column),
            bracketed(self.rate(row, column).map(|rate| self.size(row, rate)))
        ];
        let moved = match self.value(row, column).unwrap_or_default() {
            change if change > 0.0 => prose![" rose by ", amount],
            change if change < 0.0 => prose![" fell by ", amount],
            _ => " did not change".into(),
        };
        let before = match self.table.query.series {
            Some(Series::YearChange) => " a year before".to_owned(),
            _ => format!(" the {unit} before"),
        };
        let ends = self.sibling(column, Role::Value).zip(self.sibling(column, Role::Earlier));
        let ends = ends.map(|(now, then)| {
            prose![": ", self.figure(row, now), ", against ", self.figure(row, then), before]
        });
        prose![topic, moved, when, ends.unwrap_or_default()]
    }

    /// Whether a change is measured from a period that the data starts in, which makes it look larger.
    fn follows_a_part(&self, row: usize, keys: &[usize], role: Role) -> bool {
        let data = self.phrases.0;
        let period = keys.first().and_then(|&key| self.table.key(row, key).parse::<Period>().ok());
        let before = period.and_then(|period| match self.table.query.series {
            Some(Series::YearChange) => period.year_before(data.last_day()),
            _ => period.before(data.last_day()),
        });
        role == Role::Change
            && before.is_some_and(|before| before.dates(data.last_day()).0 < Some(data.first_day()))
    }

    fn whole(&self, rows: &[usize], keys: &[usize]) -> Vec<usize> {
        rows.iter().copied().filter(|&row| self.partly(row, keys).is_none()).collect()
    }

    /// "part of the month", where a row's period is covered only in part, and so looks lower than it was.
    pub(super) fn partly(&self, row: usize, keys: &[usize]) -> Option<String> {
        let is_named = self.unit(keys).is_calendar();
        (is_named && self.table.partial_rows.contains(&row))
            .then(|| format!("part of the {}", self.unit(keys)))
    }

    /// The finest stretch of the calendar among the keys, or else the first key.
    fn unit(&self, keys: &[usize]) -> Dimension {
        let dimensions = || keys.iter().map(|&key| self.dimension(key));
        dimensions()
            .filter(Dimension::is_calendar)
            .max()
            .or_else(|| dimensions().next())
            .unwrap_or(Dimension::Day)
    }
}
