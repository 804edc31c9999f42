//! From mapped tables to a data set and its report.

use std::collections::HashSet;

use super::columns::dimensions::MAX_DIMENSIONS;
use super::columns::headings;
use super::job::Job;
use super::lines::currencies::Currencies;
use super::lines::rejects::Rejects;
use super::lines::{Labels, Sheet, Tally, dates};
use super::{
    DateOrder, Field, ImportError, Imported, Options, Part, Progress, Report, Setting, Skipped, Table,
    online_retail, overlap, words,
};
use crate::query::capitalised;
use crate::{DatasetBuilder, DatasetError, DatasetSettings, Decimal, Line};

pub(super) fn assemble(
    tables: Vec<Table>,
    skipped: Vec<Skipped>,
    file_name: String,
    job: &Job,
) -> Result<Imported, ImportError> {
    let options = job.options;
    (job.progress)(Progress::Checking);
    let mut sheets: Vec<_> = tables.into_iter().map(|(grid, mapping)| Sheet::new(grid, mapping)).collect();
    let (tally, date_order) = read_lines(&mut sheets, options)?;
    let is_online_retail = online_retail::recognise(&sheets);
    let mut settings = settings(&sheets, options, file_name, is_online_retail);
    settings.date_order = date_order;
    settings.currency = tally.currencies.settle()?.map(str::to_owned).or(settings.currency);
    let overlap = overlap::resolve(&mut sheets, options.same_id)?;

    (job.progress)(Progress::Building);
    let dimensions = dimension_names(&sheets);
    let parts: Vec<_> = sheets.iter().map(|sheet| describe(sheet, &dimensions)).collect();
    let layout = sheets.iter().find_map(|sheet| sheet.mapping.layout);
    let mut notes = [sheet_notes(&sheets), overlap.notes, unmatched_codes(&sheets, options)].concat();
    let mut builder = DatasetBuilder::new(&dimensions);
    let mut kept = 0;
    // Each sheet is freed as soon as the builder has it.
    for (sheet, renamed) in sheets.into_iter().zip(&overlap.renamed) {
        kept += sheet.lines.iter().filter(|line| !line.is_derived).count() as u64;
        feed(&sheet, renamed, &dimensions, &mut builder)
            .map_err(|error| ImportError::unreadable(&sheet.grid.source, error))?;
    }
    let dataset =
        builder.finish(settings).map_err(|error| ImportError::NoLines { reason: error.to_string() })?;
    notes.extend(is_online_retail.then(|| online_retail::NOTE.to_owned()));
    notes.extend(currency_note(dataset.currency()));
    let report = Report {
        read: parts.iter().map(|part| part.read).sum(),
        kept,
        repeated: overlap.repeated,
        rejected: tally.rejects.bad + tally.rejects.foreign,
        identical: overlap.identical,
        naive_total: tally.naive_total as f64 / Decimal::SCALE as f64,
        recognised: is_online_retail.then_some(online_retail::TITLE).or(layout).map(str::to_owned),
        parts,
        skipped,
        notes,
        ..Report::of(&dataset)
    };
    Ok(Imported { dataset, report, rejects: tally.rejects.into_file()? })
}

/// Reads every sheet's rows. Also gives the day order that questions about the data will follow.
fn read_lines(sheets: &mut [Sheet], options: &Options) -> Result<(Tally, crate::DateOrder), ImportError> {
    let mut tally =
        Tally { rejects: Rejects::new(options), currencies: Currencies::new(options)?, naive_total: 0 };
    sheets.iter_mut().try_for_each(|sheet| sheet.prepare(options))?;
    let orders = dates::orders(sheets, options.date_order)?;
    for (sheet, &order) in sheets.iter_mut().zip(&orders) {
        let days = dates::read(sheet, order);
        sheet.read(&days, options, &mut tally)?;
        check_returns_are_signed(sheet)?;
    }
    tally.rejects.check()?;
    if sheets.iter().all(|sheet| sheet.lines.is_empty()) {
        let reason = match (tally.rejects.first.first(), tally.currencies.only) {
            (Some(first), _) => format!("every row was rejected, starting with {first}"),
            (None, Some(only)) => format!("no row is in {only}"),
            (None, None) => "the files have no rows of data".to_owned(),
        };
        return Err(ImportError::NoLines { reason });
    }
    let is_month_first = orders.contains(&Some(DateOrder::MonthFirst));
    Ok((tally, if is_month_first { crate::DateOrder::Mdy } else { crate::DateOrder::Dmy }))
}

/// A sheet called "Returns" with no minus in it would add to revenue.
fn check_returns_are_signed(sheet: &Sheet) -> Result<(), ImportError> {
    let source = &sheet.grid.source;
    let is_returns = source.rsplit_once(", sheet ").is_some_and(|(_, name)| {
        headings::has_word(name, "returns refunds credits retouren gutschriften cancellations")
    });
    if sheet.grid.is_member
        && is_returns
        && !sheet.lines.is_empty()
        && sheet.lines.iter().all(|line| line.amount >= 0)
    {
        return Err(ImportError::unsettled(
            Setting::Sheets,
            format!(
                "{source} seems to hold returns, but its lines have no minus sign and would count as sales"
            ),
            "Make its quantities negative, or name the sheets that hold sales with --sheet",
        ));
    }
    Ok(())
}

fn settings(
    sheets: &[Sheet],
    options: &Options,
    file_name: String,
    is_online_retail: bool,
) -> DatasetSettings {
    let mut settings = DatasetSettings::new(file_name);
    settings.charge_codes.clone_from(&options.charge_codes);
    settings.adjustment_codes.clone_from(&options.adjustment_codes);
    if is_online_retail {
        settings.name = online_retail::NAME.to_owned();
        online_retail::apply(&mut settings);
    }
    if let Some(name) = &options.name {
        settings.name.clone_from(name);
    }
    settings.notes = distinct(sheets.iter().flat_map(|sheet| sheet.caveats.iter().cloned()));
    settings
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.filter(|text| seen.insert(text.to_lowercase())).collect()
}

fn dimension_names(sheets: &[Sheet]) -> Vec<String> {
    let headings = sheets
        .iter()
        .flat_map(|sheet| sheet.dimensions.iter().map(|&at| sheet.grid.columns[at].heading.clone()));
    let mut names = distinct(headings);
    names.truncate(MAX_DIMENSIONS);
    names
}

/// The position in a sheet of each of the data set's dimensions.
fn dimension_columns(sheet: &Sheet, names: &[String]) -> Vec<Option<usize>> {
    let is_named =
        |at: &usize, name: &str| sheet.grid.columns[*at].heading.to_lowercase() == name.to_lowercase();
    names.iter().map(|name| sheet.dimensions.iter().copied().find(|at| is_named(at, name))).collect()
}

fn describe(sheet: &Sheet, dimensions: &[String]) -> Part {
    let (grid, dimensions) = (&sheet.grid, dimension_columns(sheet, dimensions));
    let unused = grid.columns.iter().enumerate().filter(|&(position, column)| {
        !sheet.mapping.uses(position) && !dimensions.contains(&Some(position)) && !column.filled().is_empty()
    });
    Part {
        source: grid.source.clone(),
        format: grid.format.clone(),
        read: sheet.rows_read(),
        mapping: sheet.mapping.headings(grid),
        unused: unused.map(|(_, column)| column.heading.clone()).collect(),
    }
}

/// Each note as a sentence, after its sheet's name unless it holds for them all.
fn sheet_notes(sheets: &[Sheet]) -> Vec<String> {
    let notes = sheets.iter().flat_map(|sheet| sheet.grid.notes.iter().map(move |note| (sheet, note)));
    distinct(notes.map(|(sheet, note)| {
        if sheets.iter().all(|other| other.grid.notes.contains(note)) {
            capitalised(note)
        } else {
            format!("In {}, {note}", sheet.grid.source)
        }
    }))
}

fn currency_note(currency: Option<&str>) -> Option<String> {
    match currency {
        None => Some(
            "The files name no currency, so amounts are shown without one. --currency sets it".to_owned(),
        ),
        Some(sign) if sign.len() < 3 => {
            Some(format!("Several currencies are written {sign}. --currency says which it is"))
        }
        Some(_) => None,
    }
}

/// A misspelt code would leave its lines in revenue unnoticed.
fn unmatched_codes(sheets: &[Sheet], options: &Options) -> Vec<String> {
    let is_matched = |pattern: &str| {
        let pattern = pattern.trim().to_uppercase();
        let fits =
            |code: &str| pattern.strip_suffix('*').map_or(code == pattern, |start| code.starts_with(start));
        let columns = sheets
            .iter()
            .flat_map(|sheet| [Field::Product, Field::Description].map(|field| Labels::of(sheet, field)));
        columns.flat_map(|labels| labels.values).flatten().any(|code| fits(&code.to_uppercase()))
    };
    let codes = options.charge_codes.iter().chain(&options.adjustment_codes);
    let unmatched: Vec<_> = codes.filter(|code| !is_matched(code)).collect();
    (!unmatched.is_empty())
        .then(|| format!("No line has the product code {}", words::quoted_list(unmatched)))
        .into_iter()
        .collect()
}

fn feed(
    sheet: &Sheet,
    renamed: &HashSet<usize>,
    dimensions: &[String],
    builder: &mut DatasetBuilder,
) -> Result<(), DatasetError> {
    let [orders, products, names, customers, countries] =
        [Field::Order, Field::Product, Field::Description, Field::Customer, Field::Country]
            .map(|field| Labels::of(sheet, field));
    let further: Vec<_> = (dimension_columns(sheet, dimensions).into_iter())
        .map(|column| {
            column.map(|column| Labels::of_dimension(&sheet.grid.columns[column])).unwrap_or_default()
        })
        .collect();
    let (codes_by_name, has_quantity) = (products.codes_by_name(&names), sheet.has_quantity());
    let mut extras = Vec::with_capacity(further.len());
    for line in &sheet.lines {
        let row = line.row;
        extras.clear();
        extras.extend(further.iter().map(|labels| labels.get(row).unwrap_or_default()));
        let is_renamed = !renamed.is_empty() && renamed.contains(&orders.code(row));
        let own_id = orders.get(row).filter(|_| is_renamed).map(|id| format!("{id} ({})", sheet.grid.source));
        builder.push(&Line {
            at: line.at,
            amount: Decimal::from_scaled(line.amount),
            quantity: has_quantity.then_some(Decimal::from_scaled(line.quantity)),
            price: None,
            order: own_id.as_deref().or(orders.get(row)),
            product: products.get(row).or_else(|| codes_by_name.get(&names.code(row))?.as_deref()),
            description: names.get(row),
            customer: customers.get(row),
            country: countries.get(row),
            extras: &extras,
        })?;
    }
    Ok(())
}
