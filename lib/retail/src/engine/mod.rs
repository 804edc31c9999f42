//! Runs a [`Query`] on a [`Dataset`].
//!
//! `select` finds the rows, `group` aggregates them on polars, `tally` turns the sums into metrics, `side` makes
//! one selection's rows, and this file sets selections side by side and ranks them.

mod among;
mod evidence;
mod figures;
mod group;
mod layout;
mod notes;
mod retention;
mod select;
mod side;
mod tally;

pub use self::evidence::{LinePage, OrderLine};
use self::figures::{Ranking, Row};
use self::select::Scan;
use self::side::Findings;
use crate::{Dataset, Metric, Query, QueryError, Sort, Table};

impl Dataset {
    /// Runs a query. It blocks, so async code calls it through `spawn_blocking`.
    pub fn query(&self, query: &Query) -> Result<Table, QueryError> {
        let mut notes = Vec::new();
        let query = self.resolve_noting(query, &mut notes)?;
        let run = Run::new(self, &query)?;
        let result = run.result()?;
        notes.extend(run.notes(&result));
        let columns = layout::columns(&query, &run.labels);
        Ok(Table {
            reading: self.reading_text(&query),
            rows: result.rows.iter().map(|row| layout::cells(self, row, &columns, &run.labels)).collect(),
            columns,
            notes,
            groups: result.before_limit,
            no_data: result.has_no_data(),
            currency: self.currency().map(str::to_owned),
            working: None,
            sides: run.labels,
            partial_rows: Vec::new(),
            query,
        })
    }
}

/// A resolved query with its selections in terms of codes.
struct Run<'a> {
    data: &'a Dataset,
    query: &'a Query,
    /// Those shown and those bounded.
    metrics: Vec<Metric>,
    /// The query's own period and filters; with `among` too; and with each compared selection too.
    unpicked: Scan,
    whole: Scan,
    sides: Vec<Scan>,
    labels: Vec<String>,
    among_has_lines: Vec<bool>,
    /// The positions of `per` in `by`.
    outer: Vec<usize>,
}

struct Outcome {
    rows: Vec<Row>,
    before_limit: usize,
    /// For each selection.
    findings: Vec<Findings>,
}

impl Outcome {
    fn has_no_data(&self) -> bool {
        self.findings.iter().all(|side| !side.has_lines)
    }
}

impl<'a> Run<'a> {
    fn new(data: &'a Dataset, query: &'a Query) -> Result<Self, QueryError> {
        let metrics: Vec<_> =
            query.metrics.iter().copied().chain(query.having.iter().map(|bound| bound.metric)).collect();
        // Listing charges lists only groups that have some, but their total is 0 wherever there were sales.
        let reads_goods = query.by.is_empty() || metrics.iter().any(|&metric| metric != Metric::Charges);
        let kinds = [reads_goods, reads_goods, metrics.contains(&Metric::Charges)];
        let unpicked = Scan { kinds, ..Scan::goods() }.narrowed(data, query.period, &query.filters);
        let (mut whole, mut among_has_lines) = (unpicked.clone(), Vec::new());
        for among in &query.among {
            let picked = among::pick(data, among)?;
            whole.tests.extend(picked.tests);
            among_has_lines.push(picked.has_lines);
        }
        let mut sides: Vec<_> = query
            .compare
            .iter()
            .map(|side| whole.clone().narrowed(data, side.period, &side.filters))
            .collect();
        if sides.is_empty() {
            sides.push(whole.clone());
        }
        let outer =
            query.per.iter().filter_map(|outer| query.by.iter().position(|key| key == outer)).collect();
        Ok(Self {
            data,
            query,
            metrics,
            unpicked,
            whole,
            sides,
            labels: data.side_labels(&query.compare),
            among_has_lines,
            outer,
        })
    }

    fn result(&self) -> Result<Outcome, QueryError> {
        let measured = (0..self.sides.len()).map(|side| self.side(side));
        let (mut sides, findings): (Vec<_>, Vec<_>) = measured.collect::<Result<_, _>>()?;
        let mut rows = match (self.query.change, &mut sides[..]) {
            (Some(_), [before, after]) => figures::changes(
                [before, after].map(std::mem::take),
                [0, 1].map(|side| self.absent_row(&findings[side])),
            ),
            _ => sides.into_iter().flatten().collect(),
        };
        rows.retain(|row| row.passes);
        let before_limit = rows.len();
        let is_summary = self.query.summary.is_some();
        let ranking = Ranking {
            figure: layout::ranked_figure(self.query),
            outer: if is_summary { &[] } else { &self.outer },
        };
        if let Some((sort, count)) = self.limit().filter(|_| !is_summary || self.query.ranks_summaries()) {
            ranking.limit(&mut rows, sort, count);
        }
        ranking.sort(&mut rows, self.query.row_order());
        Ok(Outcome { rows, before_limit, findings })
    }

    fn limit(&self) -> Option<(Sort, u32)> {
        self.query
            .top
            .map(|count| (Sort::Highest, count))
            .or(self.query.bottom.map(|count| (Sort::Lowest, count)))
    }
}
