//! Tables with keys: rankings, series, and either of them within each group.

use till_retail::{Dimension, Period, Role, Sort, joined};

use super::{MOST_LISTED, Narrator, Receipted, capitalised, listed, phrases, sentence, separated};

/// The most groups that get a line each.
const MOST_GROUPS: usize = 12;
/// The most rows on the line of one group.
const MOST_PER_GROUP: usize = 3;

impl Narrator<'_> {
    pub(super) fn groups(&self, keys: &[usize]) -> Receipted {
        let table = self.table;
        let Some(column) = table.ranked_column() else { return Receipted::default() };
        let is_per = |key: &usize| table.query.per.contains(&self.dimension(*key));
        let (mut outer, mut inner): (Vec<usize>, Vec<usize>) = keys.iter().copied().partition(is_per);
        // A summary leaves only the outer keys, and then it is they that are ranked.
        if inner.is_empty() {
            std::mem::swap(&mut outer, &mut inner);
        }
        outer.extend(table.columns_with(Role::Side));
        let rows: Vec<usize> = (0..table.rows.len()).collect();
        if outer.is_empty() {
            return self.group(&rows, &inner, column, "");
        }
        let groups = self.split(&rows, &outer);
        if groups.len() > 2 || self.is_change() {
            return self.lines(&groups, &outer, &inner, column);
        }
        let told =
            |rows: &Vec<usize>| self.group(rows, &inner, column, &self.group_scope(rows[0], &outer, column));
        separated(groups.iter().map(told), " ")
    }

    /// `rows` in groups that share the values of `columns`, in order of first appearance.
    fn split(&self, rows: &[usize], columns: &[usize]) -> Vec<Vec<usize>> {
        let mut positions = std::collections::HashMap::new();
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for &row in rows {
            let key: Vec<String> = columns.iter().map(|&column| self.table.key(row, column)).collect();
            let position = *positions.entry(key).or_insert(groups.len());
            groups.resize(groups.len().max(position + 1), Vec::new());
            groups[position].push(row);
        }
        groups
    }

    fn group_scope(&self, row: usize, outer: &[usize], column: usize) -> String {
        let part = |&key: &usize| match self.table.columns[key].role {
            Role::Side => self.side(row, column),
            _ => format!(" {}", self.phrases.place(&self.dimension(key), &[self.table.key(row, key)])),
        };
        outer.iter().map(part).collect()
    }

    /// A heading, then a line for each group with its leading rows.
    fn lines(&self, groups: &[Vec<usize>], outer: &[usize], inner: &[usize], column: usize) -> Receipted {
        let (subject, _) = self.subject(column);
        let end = if self.lowest_first() { "Bottom" } else { "Top" };
        let change = if self.is_change() { "change in " } else { "" };
        let things = joined(inner.iter().map(|&key| self.dimension(key).plural()), "and");
        let subject = subject.trim_start_matches("the ");
        let heading = format!("{end} {things} by {change}{subject}{}:\n\n", self.scope_of_rows(true));
        let line = |rows: &Vec<usize>| {
            let ranked = self.ranked(rows, column, self.lowest_first());
            let items = ranked.iter().take(MOST_PER_GROUP).map(|&row| self.item(row, inner, column));
            let scope = self.group_scope(rows[0], outer, column);
            prose!["- ", capitalised(scope.trim().into()), ": ", listed(items)]
        };
        let more = if groups.len() > MOST_GROUPS { "\n\nThe table has the rest." } else { "" };
        prose![heading, separated(groups.iter().take(MOST_GROUPS).map(line), "\n"), more]
    }

    /// The sentences for the rows of one group, which `place` names if there are several.
    fn group(&self, rows: &[usize], keys: &[usize], column: usize, place: &str) -> Receipted {
        let query = &self.table.query;
        let is_cut = query.top.is_some() || query.bottom.is_some();
        let is_ranked = is_cut || matches!(query.sort, Some(Sort::Highest | Sort::Lowest));
        let is = |dimension: Dimension| keys.iter().copied().find(|&key| self.dimension(key) == dimension);
        // Every cohort is whole in its first month, which is not worth a sentence.
        let rows = match is(Dimension::MonthsSinceFirst).filter(|_| !is_cut) {
            Some(month) if rows.iter().any(|&row| self.table.value(row, month) > Some(0.0)) => {
                rows.iter().copied().filter(|&row| self.table.value(row, month) > Some(0.0)).collect()
            }
            _ => rows.to_vec(),
        };
        if let (Some(cohort), Some(month), false) =
            (is(Dimension::Cohort), is(Dimension::MonthsSinceFirst), is_ranked)
            && let Some(first) = self.split(&rows, &[month]).first().filter(|_| keys.len() == 2)
        {
            let place = format!("{}{place}", self.group_scope(first[0], &[month], column));
            return self.series(first, &[cohort], column, &place);
        }
        let ranked = self.ranked(&rows, column, self.lowest_first());
        let in_time = keys.iter().all(|&key| self.dimension(key).is_time());
        if self.table.value(ranked[0], column).is_none() || (rows.len() == 1 && self.table.groups <= 1) {
            self.each(&rows, keys, column, place)
        } else if self.is_change() {
            self.ranked_changes(&ranked, keys, column, self.lowest_first())
        } else if in_time && !is_ranked {
            self.series(&rows, keys, column, place)
        } else {
            self.ranking(&ranked, keys, column, place)
        }
    }

    /// "among countries with at least 50 orders, ", where a superlative holds only within the bounds.
    pub(super) fn among(&self) -> String {
        match self.with_bounds() {
            bounds if bounds.is_empty() || self.table.query.summary.is_some() => String::new(),
            bounds => format!("among {}{bounds}, ", self.group_noun(true)),
        }
    }

    fn lowest_first(&self) -> bool {
        let query = &self.table.query;
        query.bottom.is_some() || (query.top.is_none() && query.sort == Some(Sort::Lowest))
    }

    /// `rows` by their figure, empty cells last.
    fn ranked(&self, rows: &[usize], column: usize, lowest: bool) -> Vec<usize> {
        let sign = if lowest { 1.0 } else { -1.0 };
        // Adding zero turns -0 into 0, which `total_cmp` would otherwise tell apart.
        let rank =
            |row: usize| self.table.value(row, column).map_or(f64::INFINITY, |value| sign * value + 0.0);
        let mut rows = rows.to_vec();
        rows.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        rows
    }

    /// "France had the most orders in 2011 (9), followed by Spain (7) and Italy (2)."
    fn ranking(&self, rows: &[usize], keys: &[usize], column: usize, place: &str) -> Receipted {
        let lowest = self.lowest_first();
        let (first, scope) = (rows[0], format!("{place}{}", self.scope_of_rows(true)));
        let is_tied = |row: &&usize| self.table.value(**row, column) == self.table.value(first, column);
        let tied = rows.iter().take_while(is_tied).count();
        let of_products = keys.iter().any(|&key| self.dimension(key) == Dimension::Product);
        let claim = match self.plain_metric(column).filter(|_| self.table.columns[column].role == Role::Value)
        {
            Some(metric) => phrases::superlative(metric, lowest, of_products),
            None => {
                let end = if lowest { "lowest" } else { "highest" };
                format!("had the {end} {}", self.subject(column).0.trim_start_matches("the "))
            }
        };
        let among = self.among();
        let items = |rows: &[usize]| listed(rows.iter().map(|&row| self.item(row, keys, column)));
        let shown = &rows[..rows.len().min(MOST_LISTED)];
        let (leaders, others) = shown.split_at(tied.min(shown.len()));
        let lead = match leaders {
            [only] => prose![
                format!("{} {claim}{scope}, at ", self.row_name(*only, keys)),
                self.figures(*only, column)
            ],
            _ => prose![items(leaders), format!(" jointly {claim}{scope}")],
        };
        let next =
            if others.is_empty() { Receipted::default() } else { prose![", followed by ", items(others)] };
        let more = if rows.len() > shown.len() { " The table has the full list." } else { "" };
        prose![sentence(prose![among, lead, next]), more]
    }

    /// A short series in full; a long one by its peak, its low and its ends.
    fn series(&self, rows: &[usize], keys: &[usize], column: usize, place: &str) -> Receipted {
        let ranked = self.ranked(rows, column, false);
        let known: Vec<usize> =
            ranked.into_iter().filter(|&row| self.table.value(row, column).is_some()).collect();
        let (&[high, .., low], &[first, .., last]) = (known.as_slice(), rows) else {
            return self.each(rows, keys, column, place);
        };
        if rows.len() <= MOST_LISTED || self.table.value(high, column) == self.table.value(low, column) {
            return self.each(rows, keys, column, place);
        }
        let (subject, verb) = self.subject(column);
        let (verb, it) = if verb == "was" { ("was", "It was") } else { ("were", "They were") };
        let scope = format!("{place}{}", self.scope_of_rows(true));
        let place = |row| self.group_scope(row, keys, column);
        let caveat =
            |row| if self.is_partial(row, keys) { ", which the data covers only in part" } else { "" };
        let at = |row| prose![place(row), " (", self.details(row, column), ")"];
        let among = self.among();
        let extremes = prose![
            among,
            format!("{subject}{scope} {verb} highest"),
            at(high),
            " and lowest",
            at(low),
            caveat(low)
        ];
        let ends = [first, last].into_iter().filter(|row| ![high, low].contains(row) && known.contains(row));
        let ends = listed(ends.map(|row| prose![self.figure(row, column), place(row)]));
        let is_calendar = keys.iter().all(|&key| self.dimension(key).is_calendar());
        match ends.text.is_empty() || !is_calendar {
            true => sentence(extremes),
            false => prose![sentence(extremes), " ", it, " ", ends, "."],
        }
    }

    /// Whether a row's period starts before the data or ends after it, and so looks lower than it was.
    fn is_partial(&self, row: usize, keys: &[usize]) -> bool {
        let data = self.phrases.0;
        let calendar = keys.iter().filter(|&&key| self.dimension(key).is_calendar());
        let mut periods = calendar.filter_map(|&key| self.table.key(row, key).parse::<Period>().ok());
        periods.any(|period| {
            let (first, last) = period.dates(data.last_day());
            first < Some(data.first_day()) || last > Some(data.last_day())
        })
    }

    /// "Revenue was £5.00 in 2010 and £7.00 in 2011."
    fn each(&self, rows: &[usize], keys: &[usize], column: usize, place: &str) -> Receipted {
        let (subject, verb) = self.subject(column);
        let change = if self.is_change() { "the change in " } else { "" };
        let item = |&row: &usize| {
            let others = separated(self.other_figures(row, column), ", ");
            let others = if others.text.is_empty() { others } else { prose![" (", others, ")"] };
            prose![self.figure(row, column), self.group_scope(row, keys, column), others]
        };
        let more = if rows.len() > MOST_LISTED { " The table has the rest." } else { "" };
        let items = listed(rows.iter().take(MOST_LISTED).map(item));
        let scope = format!("{place}{}", self.scope_of_rows(false));
        prose![sentence(prose![format!("{change}{subject}{scope} {verb} "), items]), more]
    }

    /// A row as a noun: "France", "France in 2011".
    pub(super) fn row_name(&self, row: usize, keys: &[usize]) -> String {
        let mut keys = keys.to_vec();
        keys.sort_by_key(|&key| self.dimension(key).is_time());
        let Some((&first, rest)) = keys.split_first() else { return String::new() };
        let name = self.phrases.name(&self.dimension(first), &self.table.key(row, first));
        format!("{name}{}", self.group_scope(row, rest, first))
    }

    /// "Spain (£7.00)", or "LAMP (L1) at £7.00" where the name ends in brackets already.
    pub(super) fn item(&self, row: usize, keys: &[usize], column: usize) -> Receipted {
        let name = self.row_name(row, keys);
        match name.ends_with(')') {
            true if self.is_change() => prose![name, " ", self.movement(row, column)],
            true => prose![name, " at ", self.figures(row, column)],
            false => prose![name, " (", self.details(row, column), ")"],
        }
    }

    /// "£7.00 (3 orders)".
    fn figures(&self, row: usize, column: usize) -> Receipted {
        match separated(self.other_figures(row, column), ", ") {
            others if others.text.is_empty() => self.figure(row, column),
            others => prose![self.figure(row, column), " (", others, ")"],
        }
    }

    /// "£7.00, 3 orders".
    fn details(&self, row: usize, column: usize) -> Receipted {
        let is_change = self.is_change();
        let main = if is_change { self.movement(row, column) } else { self.figure(row, column) };
        separated([main].into_iter().chain(self.other_figures(row, column)), ", ")
    }

    /// The row's further figures, as far as a sentence can bear them.
    fn other_figures(&self, row: usize, column: usize) -> Vec<Receipted> {
        const MOST: usize = 3;
        let columns = &self.table.columns;
        let worth_saying = |&other: &usize| {
            other != column
                && self.table.value(row, other).is_some()
                && columns[other].side.is_none()
                && self.table.query.summary.is_none()
                && !self.is_change()
        };
        self.table
            .figure_columns()
            .filter(worth_saying)
            .take(MOST)
            .map(|other| self.described(row, other))
            .collect()
    }
}
