//! Which sheets and files hold order lines. One that the user named must; a workbook's other sheets need not.

use super::{MONEY, Mapping, headings};
use crate::import::grid::Grid;
use crate::import::read::Found;
use crate::import::{Field, ImportError, Options, Setting, Skipped, words};

/// A sheet with fewer of these than another is a summary of it, or a list of the same orders.
const DETAIL: [&[Field]; 2] = [&[Field::Order], &[Field::Product, Field::Description]];

/// Refuses a `--sheet` or a `--map` that fits nothing.
pub(in crate::import) fn check_choices(found: &Found, options: &Options) -> Result<(), ImportError> {
    let is_sheet =
        |name: &&String| found.sheets.iter().any(|sheet| sheet.to_lowercase() == name.to_lowercase());
    if let Some(name) = options.sheets.iter().find(|name| !is_sheet(name)) {
        let remedy = format!("The sheets that --sheet can name: {}", words::quoted_list(&found.sheets));
        return Err(ImportError::unsettled(Setting::Sheets, format!("there is no sheet {name:?}"), remedy));
    }
    let all = || found.grids.iter().flat_map(Grid::headings);
    for (field, name) in options.map.iter().filter_map(|choice| Some((choice.field, choice.column.as_ref()?)))
    {
        if !all().any(|heading| headings::same(name, heading)) {
            let remedy = format!("The columns that --map can name: {}", words::quoted_list(all()));
            return Err(ImportError::unsettled(
                Setting::Map(field),
                format!("there is no column {name:?}"),
                remedy,
            ));
        }
    }
    Ok(())
}

/// Why each grid is no table of order lines, or `None` where it is one.
pub(in crate::import) fn faults(mapped: &[(Grid, Mapping)]) -> Vec<Option<ImportError>> {
    let mut faults: Vec<_> = mapped.iter().map(|(grid, mapping)| lack(grid, mapping)).collect();
    for fields in DETAIL {
        let has = |mapping: &Mapping| fields.iter().any(|&field| mapping.has(field));
        let richer = mapped.iter().zip(&faults).find(|((_, mapping), fault)| fault.is_none() && has(mapping));
        let Some(((richer, _), _)) = richer else { continue };
        for ((grid, mapping), fault) in mapped.iter().zip(&mut faults) {
            if fault.is_none() && !has(mapping) {
                let field = fields[0];
                let cause = format!(
                    "{} has no {field} column, unlike {}, and may repeat its sales",
                    grid.source, richer.source
                );
                let remedy =
                    format!("Name the column with --map {field}=COLUMN, or import it as another data set");
                *fault = Some(ImportError::unsettled(Setting::Map(field), cause, remedy));
            }
        }
    }
    faults
}

/// Keeps the tables of order lines and lists the others.
pub(in crate::import) fn tables(
    mapped: Vec<(Grid, Mapping)>,
    skipped: &mut Vec<Skipped>,
) -> Result<Vec<(Grid, Mapping)>, ImportError> {
    let faults = faults(&mapped);
    let (mut kept, mut nearest) = (Vec::new(), None);
    for ((grid, mapping), fault) in mapped.into_iter().zip(faults) {
        match fault {
            None => kept.push((grid, mapping)),
            Some(fault) if !grid.is_member => return Err(fault),
            Some(fault) => {
                skipped.push(skip(&grid, &fault));
                let likeness = (mapping.columns.len(), grid.rows());
                nearest =
                    nearest.into_iter().chain([(likeness, fault)]).max_by_key(|(likeness, _)| *likeness);
            }
        }
    }
    if kept.is_empty() {
        let reason = "there is no sheet or file to read".to_owned();
        return Err(nearest.map_or(ImportError::NoLines { reason }, |(_, fault)| fault));
    }
    Ok(kept)
}

pub(in crate::import) fn skip(grid: &Grid, fault: &ImportError) -> Skipped {
    let (ImportError::Unsettled { cause, .. } | ImportError::NoLines { reason: cause }) = fault else {
        return Skipped { source: grid.source.clone(), reason: fault.to_string() };
    };
    Skipped { source: grid.source.clone(), reason: cause.replacen(&grid.source, "it", 1) }
}

fn lack(grid: &Grid, mapping: &Mapping) -> Option<ImportError> {
    if grid.rows() == 0 {
        return Some(ImportError::NoLines { reason: format!("{} has no rows of data", grid.source) });
    }
    let (field, what, flags) = if !mapping.has(Field::Date) {
        (Field::Date, "the dates of orders", "--map date=COLUMN")
    } else if !MONEY.iter().any(|&field| mapping.has(field)) {
        (
            Field::Amount,
            "prices or amounts",
            "--map price=COLUMN (for one unit) or --map amount=COLUMN (for the line)",
        )
    } else {
        return None;
    };
    let cause = format!("{} has no column that clearly holds {what}", grid.source);
    let remedy = format!("Name it with {flags}. Its columns are {}", words::quoted_list(grid.headings()));
    Some(ImportError::unsettled(Setting::Map(field), cause, remedy))
}
