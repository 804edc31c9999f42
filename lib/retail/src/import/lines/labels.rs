//! The ids and names of a sheet's rows.

use std::collections::HashMap;
use std::rc::Rc;

use super::Sheet;
use crate::import::Field;
use crate::import::grid::Column;
use crate::import::values::id;

/// A text column, cleaned. An absent one has no values.
#[derive(Default)]
pub(in crate::import) struct Labels<'a> {
    codes: &'a [u32],
    pub values: Vec<Option<Rc<str>>>,
}

impl<'a> Labels<'a> {
    pub fn of(sheet: &'a Sheet, field: Field) -> Self {
        let Some(column) = sheet.column(field) else { return Self::default() };
        Self { codes: &column.codes, values: id::clean(column, Some(field)) }
    }

    pub fn of_dimension(column: &'a Column) -> Self {
        Self { codes: &column.codes, values: id::clean(column, None) }
    }

    pub fn code(&self, row: u32) -> usize {
        self.codes.get(row as usize).map_or(0, |&code| code as usize)
    }

    pub fn get(&self, row: u32) -> Option<&str> {
        self.values.get(self.code(row))?.as_deref()
    }

    /// For lines with no product code: the code that other lines of the same name agree on.
    pub fn codes_by_name(&self, names: &Labels) -> HashMap<usize, Option<Rc<str>>> {
        let mut known = HashMap::new();
        if self.codes.iter().any(|&code| self.values[code as usize].is_none()) {
            for row in (0..self.codes.len() as u32).filter(|&row| names.get(row).is_some()) {
                if let Some(code) = &self.values[self.code(row)] {
                    let agreed = known.entry(names.code(row)).or_insert_with(|| Some(Rc::clone(code)));
                    agreed.take_if(|agreed| agreed != code);
                }
            }
        }
        known
    }
}
