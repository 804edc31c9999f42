//! Reads files of drafts. They are templates, so that the same wording runs over any data set's results.
//!
//! | Line | Meaning |
//! |---|---|
//! | `? question` | starts a case |
//! | `= query` | adds a table: q1, q2 |
//! | `@ id id` | definitions retrieved besides those of the queries |
//! | `~ cell [cell]` | `‹a/b›` is `a` if the first cell is above the second, or above zero, and else `b` |
//! | `+ draft` | an honest draft; `\n` is a line break |
//! | `- check: draft` | a draft with an error that this check must stop |
//!
//! `<2:1.revenue|short>` types a cell as a model would: of table 2 (by default 1), from row 1 (or the row with
//! that key, or `max` or `min`), through the styles of [`styled`].

use regex::{Captures, Regex};
use till_analyst::glossary::{Definition, Glossary};
use till_analyst::receipts::ResultTable;
use till_retail::{Cell, Dataset, Unit};

use crate::support::tables;

pub struct Case {
    pub question: String,
    pub tables: Vec<ResultTable>,
    pub definitions: Vec<Definition>,
    pub honest: Vec<String>,
    /// The check's name and the draft.
    pub planted: Vec<(String, String)>,
}

pub fn read(file: &str, dataset: &Dataset) -> Vec<Case> {
    let glossary = Glossary::builtin();
    let placeholder = Regex::new(r"<([^<>]+)>|‹([^/]*)/([^›]*)›").unwrap();
    let case = |text: &str| {
        let lines = |mark: &'static str| text.lines().filter_map(move |line| line.strip_prefix(mark));
        let tables = tables(dataset, &lines("= ").collect::<Vec<_>>());
        let extra = lines("@ ").flat_map(|ids| ids.split(' ')).map(|id| glossary.get(id).unwrap());
        let definitions =
            tables.iter().flat_map(|table| glossary.for_query(&table.query)).chain(extra).cloned().collect();
        let compared: Vec<f64> =
            lines("~ ").flat_map(|cells| cells.split(' ')).map(|name| number(&tables, name)).collect();
        let is_up = compared.first() > compared.get(1).or(Some(&0.0));
        let fill = |template: &str| {
            let filled = placeholder.replace_all(template, |found: &Captures<'_>| match found.get(1) {
                Some(cell) => styled(&tables, cell.as_str()),
                None => found[if is_up { 2 } else { 3 }].to_owned(),
            });
            filled.replace("\\n", "\n")
        };
        let honest = lines("+ ").map(fill).collect();
        let planted = lines("- ").map(|line| line.split_once(':').unwrap());
        let planted = planted.map(|(check, draft)| (check.to_owned(), fill(draft.trim()))).collect();
        Case { question: text.lines().next().unwrap().into(), tables, definitions, honest, planted }
    };
    file.split("\n? ").skip(1).map(case).collect()
}

fn cell<'a>(tables: &'a [ResultTable], name: &str) -> (&'a Cell, Unit) {
    let (table, name) = name.split_once(':').unwrap_or(("1", name));
    let table = &tables[table.parse::<usize>().unwrap() - 1];
    let (row, column) = name.split_once('.').unwrap();
    let by_figure = |a: &&Vec<Cell>, b: &&Vec<Cell>| {
        a.last().unwrap().as_f64().partial_cmp(&b.last().unwrap().as_f64()).unwrap()
    };
    let row = match row {
        "max" => table.rows.iter().max_by(by_figure),
        "min" => table.rows.iter().min_by(by_figure),
        _ => row.parse::<usize>().map_or_else(
            |_| table.rows.iter().find(|cells| cells[0].as_str() == Some(row)),
            |row| table.rows.get(row - 1),
        ),
    };
    let column = table
        .columns
        .iter()
        .position(|own| own.name.replace(" (", "_").replace(')', "") == column)
        .expect(name);
    (&row.expect(name)[column], table.columns[column].unit)
}

fn number(tables: &[ResultTable], name: &str) -> f64 {
    cell(tables, name).0.as_f64().unwrap()
}

/// A cell in the styles that follow its name. `off`, `far`, `typo`, `huge` and `+cell` make it wrong.
fn styled(tables: &[ResultTable], placeholder: &str) -> String {
    let mut styles = placeholder.split('|');
    let (cell, unit) = cell(tables, styles.next().unwrap());
    let Some(mut value) = cell.as_f64().filter(|_| unit != Unit::Key) else {
        return styled_key(&cell.to_string(), styles.next());
    };
    let exact =
        |value: f64| unit.format(if unit == Unit::Count { value.round() } else { value }, Some("GBP"));
    let whole = |value: f64| match unit {
        Unit::Ratio => format!("{:.0}%", value * 100.0),
        _ => exact(value.round()).replace(".00", ""),
    };
    for style in styles {
        let second_digit = 10f64.powf(value.abs().log10().floor() - 1.0);
        let scaled = |million: &str, thousand: &str| match value {
            1e6.. => format!("£{:.2}{million}", value / 1e6),
            1e5.. => format!("£{:.0}{thousand}", value / 1e3),
            _ => format!("£{:.1}{thousand}", value / 1e3),
        };
        match style {
            "size" => value = value.abs(),
            "off" => value *= 1.09,
            "far" => value *= 0.6,
            "huge" => value *= 1000.0,
            "typo" => value += second_digit.max(10.0) / 10.0 * 3.0,
            "whole" => return whole(value),
            "round" => return whole((value / second_digit).round() * second_digit),
            "floor" => return whole((value / second_digit).floor() * second_digit),
            "ceiling" => return whole((value / second_digit).ceil() * second_digit),
            "short" => return scaled("M", "k"),
            "long" => return scaled(" million", " thousand"),
            "bare" => return exact(value).replace(['£', '%'], ""),
            added => value += number(tables, added.strip_prefix('+').unwrap()),
        }
    }
    exact(value)
}

fn styled_key(key: &str, style: Option<&str>) -> String {
    let day = |format| chrono::NaiveDate::parse_from_str(key, "%F").unwrap().format(format).to_string();
    let month = |format| {
        chrono::NaiveDate::parse_from_str(&format!("{key}-01"), "%F").unwrap().format(format).to_string()
    };
    let capitalised =
        |word: &str| word.chars().take(1).chain(word.to_lowercase().chars().skip(1)).collect::<String>();
    match style {
        None => key.into(),
        Some("lower") => key.to_lowercase(),
        Some("title") => key.split(' ').map(capitalised).collect::<Vec<_>>().join(" "),
        Some("alias") => key.replace("EIRE", "Ireland").replace("Netherlands", "Holland"),
        Some("date") => day("%-d %B %Y"),
        Some("american") => day("%B %-d, %Y"),
        Some("slashes") => day("%d/%m/%Y"),
        Some("words") => month("%B %Y"),
        Some("month") => month("%B"),
        Some(other) => panic!("unknown style {other}"),
    }
}
