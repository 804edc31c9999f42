//! Sentences written by code over result tables.
//!
//! Text is only ever appended, never parsed again, so nothing in the data can forge a receipt.

/// Joins text and receipted text.
macro_rules! prose {
    ($($part:expr),+ $(,)?) => {{
        let mut prose = Receipted::default();
        $(prose.append($part);)+
        prose
    }};
}

mod bands;
mod changes;
mod figures;
mod groups;
mod joining;
mod phrases;
mod rankings;
mod scope;
mod series;
mod terms;
mod totals;

use till_retail::{Dataset, Dimension, Role, joined};

use self::joining::{capitalised, in_turn, listed, sentence};
use self::phrases::Phrases;
use super::table::shortened;
use super::{Receipted, ResultTable};

/// The most rows that one sentence lists; the table shows the rest.
const MOST_LISTED: usize = 5;
/// After this many bytes, the next table starts a new paragraph.
const FULL_PARAGRAPH: usize = 200;

/// Says what the tables show, as one answer, with a receipt for every figure.
///
/// `dataset` is the one that they came from, and gives product names and relative dates.
pub fn narrate(tables: &[ResultTable], dataset: &Dataset) -> Receipted {
    narrate_after("", tables, dataset)
}

/// [`narrate`], with a first sentence that carries on from `lead`, such as "Yes, ".
pub fn narrate_after(lead: &str, tables: &[ResultTable], dataset: &Dataset) -> Receipted {
    let mut answer = Receipted::from(lead);
    for (index, table) in tables.iter().enumerate() {
        let earlier = index.checked_sub(1).map(|index| &tables[index]);
        let told = Narrator { table, earlier, phrases: Phrases(dataset) }.tell();
        if earlier.is_some() {
            let last_line = answer.text.lines().last().unwrap_or_default();
            let runs_on = last_line.len() < FULL_PARAGRAPH && !last_line.starts_with("- ");
            answer.append(if runs_on && !told.text.contains('\n') { " " } else { "\n\n" });
        }
        answer.append(if earlier.is_none() && !lead.is_empty() { told } else { capitalised(told) });
    }
    answer
}

/// Its methods give text whose first sentence has no capital yet, so that other words can lead into it.
#[derive(Clone, Copy)]
struct Narrator<'a> {
    table: &'a ResultTable,
    /// The table that was told just before this one.
    earlier: Option<&'a ResultTable>,
    phrases: Phrases<'a>,
}

impl Narrator<'_> {
    fn tell(&self) -> Receipted {
        let keys = self.keys();
        if self.table.rows.is_empty() || self.table.figure_columns().next().is_none() {
            self.nothing()
        } else if self.table.is_derived() {
            self.derived()
        } else if let Some(band) = self.table.columns_with(Role::Band).next() {
            self.bands(band, &keys)
        } else if !keys.is_empty() {
            let told = self.groups(&keys);
            let extent = self.extent(&told, &keys);
            in_turn([told, extent])
        } else if self.is_change() {
            self.changes()
        } else {
            self.totals()
        }
    }

    fn nothing(&self) -> Receipted {
        let conditions = self.conditions();
        if !self.table.no_data && !conditions.is_empty() {
            return format!("no {} had {conditions}{}.", self.group_noun(true), self.scope()).into();
        }
        let sides = (0..self.table.query.compare.len()).map(|side| self.side_at(side).trim().to_owned());
        let what = if self.table.no_data { "there is no data" } else { "there is nothing to list" };
        sentence(format!("{what}{} {}", self.scope(), joined(sides, "or")).trim_end().into())
    }

    /// A table with no query says only what its first row holds.
    fn derived(&self) -> Receipted {
        let figure = |column: usize| {
            let name = shortened(&self.table.columns[column].name).replace('_', " ");
            prose![name, " is ", self.figure(0, column)]
        };
        let keys: Vec<_> = self.table.columns_with(Role::Key).collect();
        let row = if keys.is_empty() { String::new() } else { format!("for {}, ", self.row_name(0, &keys)) };
        sentence(prose![row, listed(self.table.figure_columns().map(figure))])
    }

    /// The key columns that tell rows apart. One that the selection fixes is named there instead.
    fn keys(&self) -> Vec<usize> {
        let is_free = |key: &usize| !self.is_fixed(*key) || self.table.query.series.is_some();
        self.table.columns_with(Role::Key).filter(is_free).collect()
    }

    fn dimension(&self, column: usize) -> Dimension {
        let column = &self.table.columns[column];
        column.dimension.clone().unwrap_or_else(|| column.name.as_str().into())
    }

    /// What the query groups by, leaving out what it is taken `per`: "customers", "month".
    fn group_noun(&self, plural: bool) -> String {
        let query = &self.table.query;
        let dimensions: Vec<_> = query.by.iter().filter(|dimension| !query.per.contains(dimension)).collect();
        let labels: Vec<_> = dimensions.iter().map(|dimension| dimension.label()).collect();
        match dimensions[..] {
            [] => if plural { "selections" } else { "selection" }.into(),
            [only] if plural => only.plural(),
            [_] => labels.concat(),
            _ => format!("combination{} of {}", if plural { "s" } else { "" }, joined(labels, "and")),
        }
    }
}
