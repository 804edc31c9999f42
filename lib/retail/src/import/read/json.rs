//! JSON Lines: one object a line. Nested objects give columns such as `customer.id`.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::text::Rows;
use crate::import::ImportError;
use crate::import::grid::Row;
use crate::import::grid::{Grid, GridBuilder};
use crate::import::job::Job;

pub(super) fn read(mut lines: Rows, job: &Job) -> Result<Grid, ImportError> {
    let mut builder = GridBuilder::with_headings(job, &lines.source.name, "JSON Lines", &[])?;
    let mut positions = HashMap::new();
    let (mut line, mut row) = (Row::default(), Row::default());
    while !builder.is_full() && lines.next(&mut line)? {
        let Some((text, _)) = line.cells().next().filter(|_| !line.is_blank()) else { continue };
        let object = match serde_json::from_str::<Map<String, Value>>(text) {
            Ok(object) => object,
            Err(_) if text == "{" => {
                return Err(lines.source.error("its JSON spans lines. Save it with one object on each line"));
            }
            Err(_) => {
                builder.push_broken(line.line, text, "is not a whole JSON object".to_owned())?;
                continue;
            }
        };
        let mut cells = vec![Value::Null; positions.len()];
        for (key, value) in flatten(object) {
            if let Some(cell) = positions.get(&key).and_then(|&position| cells.get_mut::<usize>(position)) {
                *cell = value;
            } else {
                builder.add_column(&key)?;
                positions.insert(key, cells.len());
                cells.push(value);
            }
        }
        row.start(line.line);
        cells.iter().for_each(|cell| push(&mut row, cell));
        builder.percent = lines.percent;
        builder.push(&row)?;
    }
    let mut grid = builder.finish()?;
    lines.describe(&mut grid, "JSON Lines");
    Ok(grid)
}

fn flatten(object: Map<String, Value>) -> Vec<(String, Value)> {
    let mut flat = Vec::with_capacity(object.len());
    for (key, value) in object {
        match value {
            Value::Object(inner) => {
                flat.extend(flatten(inner).into_iter().map(|(name, value)| (format!("{key}.{name}"), value)));
            }
            value => flat.push((key, value)),
        }
    }
    flat
}

fn push(row: &mut Row, value: &Value) {
    match value {
        Value::String(text) => row.push(text),
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) => row.push_typed(float),
            None => row.push_typed(number),
        },
        Value::Bool(flag) => row.push(if *flag { "true" } else { "false" }),
        Value::Null | Value::Array(_) | Value::Object(_) => row.push(""),
    }
}
