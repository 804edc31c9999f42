//! How many groups lie in each band of a metric.

use till_retail::Role;

use super::joining::{bracketed, capitalised, in_turn, listed, sentence, separated};
use super::{MOST_LISTED, Narrator, Receipted};

/// More bands than this are left to the table.
const MOST_BANDS: usize = 8;

impl Narrator<'_> {
    /// The fullest band, and then a line for each. Several sets of bands get only their fullest.
    pub(super) fn bands(&self, band: usize, keys: &[usize]) -> Receipted {
        let (table, query) = (self.table, &self.table.query);
        let (Some(column), Some(&metric)) = (table.figure_columns().next(), query.metrics.first()) else {
            return Receipted::default();
        };
        let is_count = table.columns[column].role == Role::Count;
        let outer: Vec<usize> = keys.iter().copied().chain(table.columns_with(Role::Side)).collect();
        let sets = self.split(&Vec::from_iter(0..table.rows.len()), &outer);
        let counted = |row: usize| {
            let share = self.sibling(column, Role::Share).filter(|&share| self.value(row, share).is_some());
            prose![self.described(row, column), bracketed(share.map(|share| self.figure(row, share)))]
        };
        let fullest = |rows: &Vec<usize>| {
            let ranked = self.ranked(rows, column, false);
            if ranked.is_empty() {
                return Receipted::default();
            }
            let tied =
                ranked.iter().take_while(|&&row| self.value(row, column) == self.value(ranked[0], column));
            let bands: Vec<_> =
                tied.map(|&row| prose![table.shown(row, band), ", with ", counted(row)]).collect();
            let (noun, verb) = if bands.len() == 1 { ("band", "was") } else { ("bands", "were") };
            let what = format!(
                "{} per {}{}",
                self.term(metric).label,
                self.group_noun(false),
                self.with_conditions()
            );
            let scope = self.group_scope(rows[0], &outer, column) + &self.scope();
            let claim = match is_count {
                true => format!("the most common {noun} of {what}{scope}"),
                false => {
                    format!("the {noun} of {what} with the highest {}{scope}", self.subject(column).bare())
                }
            };
            sentence(prose![format!("{claim} {verb} "), listed(bands)])
        };
        let lead = in_turn(sets.iter().take(MOST_LISTED).map(fullest));
        if sets.len() > 1 || table.rows.len() > MOST_BANDS {
            return lead;
        }
        let line = |row: usize| prose!["- ", capitalised(table.shown(row, band).into()), ": ", counted(row)];
        prose![lead, "\n\n", separated((0..table.rows.len()).map(line), "\n")]
    }
}
