//! Finds the key that ties a table to the order lines: by the user's word, else by headings. Values that merely
//! match only lead to a question, since any two columns of small numbers do.

use std::collections::HashMap;

use crate::import::columns::Mapping;
use crate::import::columns::headings::{self, ID};
use crate::import::grid::{Column, Grid};
use crate::import::values::{id, looks_like_data};
use crate::import::{Field, ImportError, Options, Setting};

/// The fields that a key can fill, the surest first.
const SUBJECTS: [Field; 4] = [Field::Order, Field::Product, Field::Customer, Field::Description];
const BARE_IDS: &str = "id code key no number ref";

pub(super) struct Key {
    /// The column of the lines, and the column of the other table.
    pub column: usize,
    pub key: usize,
    /// What the other table lists: orders, products, customers or something else.
    pub subject: Option<Field>,
    pub is_chosen: bool,
    /// By code of the lines' column: the other table's row.
    pub rows: Vec<Option<u32>>,
    /// Two rows of the other table that share a key and differ.
    clash: Option<(usize, usize)>,
}

/// Why two columns may be a key. The surest reason comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Chosen,
    /// The lines' column fills the field at this place of [`SUBJECTS`], and the other does too or is named like it.
    Field(usize),
    /// They are ids under one heading, or `id` in products.csv and `product_id`.
    Id,
    /// They are text under one heading, such as "Region".
    Heading,
}

pub(super) fn find(
    lines: &Grid,
    mapping: &Mapping,
    table: &Grid,
    its: &Mapping,
    options: &Options,
) -> Result<Option<Key>, ImportError> {
    let subject = |column| SUBJECTS.into_iter().position(|field| mapping.get(field) == Some(column));
    let link = |column, key, tie| {
        let subject = subject(column)
            .map(|at| if SUBJECTS[at] == Field::Description { Field::Product } else { SUBJECTS[at] });
        // Olist's orders name a customer twice, and only one of the two is the customer field.
        let named = SUBJECTS.into_iter().find(|field| noun(&lines.columns[column].heading) == field.as_str());
        Key::new(lines, column, table, key, subject.or(named), tie == Some(Tie::Chosen))
    };
    // A sheet of sales by product is a summary. Its costs and quantities are totals.
    let is_summary =
        table.is_member && its.has(Field::Amount) && its.has_any(&super::GOODS) && !its.has(Field::Order);
    let mut ties = Vec::new();
    for join in &options.joins {
        let name = join
            .key
            .strip_prefix(table.own_name())
            .and_then(|name| name.strip_prefix(':'))
            .unwrap_or(&join.key);
        ties.extend(
            lines
                .position(&join.column)
                .zip(table.position(name))
                .map(|(column, key)| (Tie::Chosen, column, key)),
        );
    }
    let filled = |grid: &Grid| -> Vec<_> {
        (0..grid.columns.len()).filter(|&at| !grid.columns[at].filled().is_empty()).collect()
    };
    let pairs: Vec<_> = filled(lines)
        .into_iter()
        .flat_map(|column| filled(table).into_iter().map(move |key| (column, key)))
        .collect();
    for &(column, key) in pairs.iter().filter(|_| !is_summary) {
        let tie = tie_of_headings(&lines.columns[column], &table.columns[key], table.own_name());
        let field = subject(column).filter(|&at| tie.is_some() || its.get(SUBJECTS[at]) == Some(key));
        ties.extend(field.map(Tie::Field).or(tie).map(|tie| (tie, column, key)));
    }
    ties.sort_unstable();
    let Some(&(best, ..)) = ties.first() else {
        return ask_by_values(lines, table, &pairs, &|column| subject(column).is_some());
    };
    let mut keys: Vec<_> = ties
        .iter()
        .take_while(|tie| tie.0 == best)
        .map(|&(tie, column, key)| link(column, key, Some(tie)))
        .collect();
    keys.sort_by_cached_key(|key| {
        (key.matched(lines) == 0, key.clash.is_some(), std::cmp::Reverse(key.matched(lines)))
    });
    let key = keys.remove(0);
    if let Some((first, second)) = key.clash {
        let column = &table.columns[key.key];
        let cause = format!(
            "{} has different rows for {:?} in {:?}, on lines {} and {}, so joining it would multiply the order lines",
            table.source,
            column.text(first),
            column.heading,
            table.lines[first],
            table.lines[second]
        );
        return Err(ImportError::unsettled(
            Setting::Join,
            cause,
            "Keep one row for each key, name another key with --join COLUMN=COLUMN, or leave the file out",
        ));
    }
    let rows = |key: &Key| -> Vec<_> {
        lines.columns[key.column].codes.iter().map(|&code| key.rows[code as usize]).collect()
    };
    keys.retain(|other| {
        !key.is_chosen && other.clash.is_none() && other.matched(lines) > 0 && rows(other) != rows(&key)
    });
    if keys.is_empty() {
        return Ok(Some(key));
    }
    keys.insert(0, key);
    Err(unclear(lines, table, &keys))
}

fn is_bare_id(heading: &str) -> bool {
    headings::among(BARE_IDS, &headings::key(heading))
}

/// What a key's heading is the id of: `category` for "Category ID".
pub(super) fn noun(heading: &str) -> String {
    let mut words = headings::words_of(heading);
    words.retain(|word| !headings::among(ID, word));
    words.join(" ")
}

fn tie_of_headings(column: &Column, key: &Column, table: &str) -> Option<Tie> {
    let is_id = headings::has_word(&column.heading, ID) && !is_bare_id(&column.heading);
    if is_id && is_bare_id(&key.heading) {
        // The last letter is dropped so that "category" is found in "categories".
        let noun = noun(&column.heading).replace(' ', "");
        let stem = noun.strip_suffix('y').unwrap_or(&noun);
        let words = headings::words_of(table);
        let is_of_lines =
            words.iter().any(|word| headings::among("item items line lines details payments reviews", word));
        return (!stem.is_empty() && !is_of_lines && words.iter().any(|word| word.starts_with(stem)))
            .then_some(Tie::Id);
    }
    if !headings::same(&column.heading, &key.heading) || is_bare_id(&key.heading) {
        return None;
    }
    let is_text = || {
        headings::key(&key.heading) != "name"
            && key.is_unique()
            && key.share(|value| looks_like_data(&value.text)) < 0.5
    };
    if is_id { Some(Tie::Id) } else { is_text().then_some(Tie::Heading) }
}

/// Offers the columns of ids that match most lines, if any do.
fn ask_by_values(
    lines: &Grid,
    table: &Grid,
    pairs: &[(usize, usize)],
    is_field: &dyn Fn(usize) -> bool,
) -> Result<Option<Key>, ImportError> {
    let is_possible = |&&(column, key): &&(usize, usize)| {
        (is_field(column) || headings::has_word(&lines.columns[column].heading, ID))
            && table.columns[key].is_unique()
    };
    let keys = pairs
        .iter()
        .filter(is_possible)
        .take(100)
        .map(|&(column, key)| Key::new(lines, column, table, key, None, false));
    let mut keys: Vec<_> = keys.filter(|key| 2 * key.matched(lines) >= lines.rows()).collect();
    keys.sort_by_cached_key(|key| std::cmp::Reverse(key.matched(lines)));
    if keys.is_empty() { Ok(None) } else { Err(unclear(lines, table, &keys)) }
}

fn unclear(lines: &Grid, table: &Grid, keys: &[Key]) -> ImportError {
    let offers = keys.iter().take(5).map(|key| {
        let join = format!(
            "{}={}:{}",
            lines.columns[key.column].heading,
            table.own_name(),
            table.columns[key.key].heading
        );
        format!("--join {join:?} (matches {} of {} lines)", key.matched(lines), lines.rows())
    });
    let offers = offers.collect::<Vec<_>>().join(", or ");
    let cause = format!("{} has no clear key to {}", table.source, lines.source);
    // A sheet is skipped with the cause alone, so there the cause has to say what to do.
    let cause = if table.is_member { format!("{cause}; {offers} would join it") } else { cause };
    ImportError::unsettled(Setting::Join, cause, format!("Add {offers}"))
}

impl Key {
    fn new(
        lines: &Grid,
        column: usize,
        table: &Grid,
        key: usize,
        subject: Option<Field>,
        is_chosen: bool,
    ) -> Self {
        let spellings = |column| -> Vec<_> {
            id::clean(column, Some(Field::Order))
                .into_iter()
                .map(|text| text.map(|text| text.to_lowercase()))
                .collect()
        };
        let (keys, mut first_rows, mut clash) = (spellings(&table.columns[key]), HashMap::new(), None);
        for (row, &code) in table.columns[key].codes.iter().enumerate() {
            let Some(text) = &keys[code as usize] else { continue };
            let first = *first_rows.entry(text).or_insert(row);
            let differs = |(at, other): (usize, &Column)| at != key && other.codes[row] != other.codes[first];
            if first != row && clash.is_none() && table.columns.iter().enumerate().any(differs) {
                clash = Some((first, row));
            }
        }
        let rows = spellings(&lines.columns[column])
            .into_iter()
            .map(|text| first_rows.get(&text?).map(|&row| row as u32));
        Self { column, key, subject, is_chosen, rows: rows.collect(), clash }
    }

    fn matched(&self, lines: &Grid) -> usize {
        lines.columns[self.column].codes.iter().filter(|&&code| self.rows[code as usize].is_some()).count()
    }
}
