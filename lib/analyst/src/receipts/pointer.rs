//! Replaces the pointers in a draft with the cells that they point at.

use std::sync::LazyLock;

use regex::Regex;
use till_retail::{Dimension, Role, Unit};

use super::table::{POINTS, pointer_name};
use super::{Receipted, ResultTable};

/// Anything in braces, and the pointers that a small model writes in brackets or bare.
static POINTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{+([^{}\n]*)\}+|\[(q\d+\.[\w.]+)\]|\b(q\d+\.(?:\d+\.)?[a-z]\w*)")
        .expect("the pattern is valid")
});

/// A draft with its pointers filled, and why any could not be.
pub(crate) struct Filled {
    pub draft: Receipted,
    pub broken: Vec<String>,
}

/// Fills in one pass, so that text which a cell brings in is never read as a pointer.
///
/// `says_fall` tells whether the words around a negative change already give its sign.
pub(crate) fn fill(draft: &str, tables: &[ResultTable], says_fall: impl Fn(&str, &str) -> bool) -> Filled {
    let mut filled = Filled { draft: Receipted::default(), broken: Vec::new() };
    let mut done = 0;
    for found in POINTER.captures_iter(draft) {
        let whole = found.get_match();
        let inner = found.iter().skip(1).flatten().next().map_or("", |inner| inner.as_str());
        let (before, after) = (&draft[done..whole.start()], &draft[whole.end()..]);
        done = whole.end();
        match locate(inner, tables) {
            Err(reason) => {
                filled.draft.append(before);
                filled.broken.push(format!("{} {reason}.", whole.as_str()));
            }
            Ok((table, row, column)) if table.columns[column].unit == Unit::Key => {
                let mut key = table.shown(row, column);
                if table.columns[column].dimension == Some(Dimension::Hour) && !after.starts_with(':') {
                    key = format!("{key:0>2}:00");
                }
                let (before, skipped) = without_echo(before, after, &key);
                done += skipped;
                filled.draft.append(before);
                filled.draft.append(key);
            }
            Ok((table, row, column)) => {
                let is_change = matches!(table.columns[column].role, Role::Change | Role::ChangeRate);
                let unsigned = is_change && says_fall(before, after);
                let figure = if unsigned { table.size(row, column) } else { table.shown(row, column) };
                let (before, skipped) = without_echo(before, after, &figure);
                done += skipped;
                filled.draft.append(before);
                filled.draft.append(Receipted::figure(figure, table, row, column));
            }
        }
    }
    filled.draft.append(&draft[done..]);
    filled
}

/// Models repeat what a pointer will write: `£{..}`, `{..}%`, `£5.00 ({..})`. Gives the text before the pointer
/// without the repeat, and how many bytes after it to skip.
fn without_echo<'a>(before: &'a str, after: &str, cell: &str) -> (&'a str, usize) {
    let typed = |text: &'a str| {
        let rest = text.trim_end().strip_suffix(cell)?;
        (!rest.ends_with(|c: char| c.is_alphanumeric() || c == ',' || c == '.')).then_some(rest)
    };
    if let Some(rest) = before.strip_suffix('(').filter(|_| after.starts_with(')')).and_then(typed) {
        return (rest, 1);
    }
    let before = typed(before).unwrap_or_else(|| before.trim_end_matches(['£', '$', '€', '¥', '₹']));
    let unit = ["%", POINTS].into_iter().find(|unit| cell.ends_with(unit) && after.starts_with(unit));
    (before, unit.map_or(0, str::len))
}

/// The table, row and column of `q1.2.revenue`. The row may be left out of a table that has only one.
pub(crate) fn locate<'a>(
    pointer: &str,
    tables: &'a [ResultTable],
) -> Result<(&'a ResultTable, usize, usize), String> {
    let pointer = pointer_name(pointer);
    let in_table = |table: &'a ResultTable| {
        Some((table, pointer.strip_prefix(&pointer_name(&table.id))?.strip_prefix('_')?))
    };
    let Some((table, rest)) = tables.iter().find_map(in_table) else {
        let ids: Vec<_> = tables.iter().map(|table| table.id.as_str()).collect();
        return Err(format!(
            "is not a pointer of the form {{table.row.column}}; the tables are: {}",
            ids.join(", ")
        ));
    };
    let rest = rest.trim_start_matches("row").trim_start_matches('_');
    let numbered = rest.split_once('_').and_then(|(row, name)| Some((row.parse::<usize>().ok()?, name)));
    let count = table.rows.len();
    let (row, name) = match numbered {
        _ if count == 0 => return Err(format!("points into {}, which has no rows", table.id)),
        Some((row, name)) if (1..=count).contains(&row) => (row - 1, name),
        None if count == 1 => (0, rest),
        _ => return Err(format!("needs a row from 1 to {count}")),
    };
    let names: Vec<_> = table.columns.iter().map(|column| pointer_name(&column.name)).collect();
    match names.iter().position(|known| known == name) {
        Some(column) => Ok((table, row, column)),
        None => Err(format!("names no column of {}; its columns are: {}", table.id, names.join(", "))),
    }
}
