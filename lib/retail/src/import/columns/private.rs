//! Columns that are about people. Addresses and the like are never stored; names and emails are never dimensions.

use super::Mapping;
use super::headings::{self, has_word};
use crate::import::grid::{Column, Grid};
use crate::import::{Field, Options};

/// Parts of a heading, since exports also write `ADDRESSLINE1`.
const WITHHELD_PARTS: &str = "address addr1 addr2 street strasse adresse direccion endereco indirizzo postcode postalcode \
    zipcode postleitzahl codepostal codigopostal phone telefon latitude longitude birth";
const WITHHELD_WORDS: &str = "zip postal plz cep addr tel fax mobile lat lng lon dob iban pan token ip password ssn \
    note notes comment comments message contacts";
/// Parts of an address that are wide enough to group by.
const AREAS: &str = "city town state province region county country";
const STREETS: &str =
    "road rd street st avenue ave lane ln drive dr boulevard blvd way court close place square rue calle via";
const PEOPLE: &str = "customer client buyer billing bill shipping ship recipient contact first last full given family \
    middle card cardholder user payer";

/// Empties the columns that must not be stored, unless they fill a field or the user has named them.
pub(in crate::import) fn withhold(grid: &mut Grid, options: &Options) {
    let mapping = Mapping::detect(grid);
    let is_left_out =
        |field| grid.reading.map.iter().any(|choice| choice.field == field && choice.column.is_none());
    let keys = options.joins.iter().flat_map(|join| [&join.column, &join.key]);
    let keys: Vec<_> = keys.filter_map(|name| grid.position(name.rsplit(':').next()?)).collect();
    let is_private = |column: &Column| {
        is_address(column)
            || (is_email(column) && (is_left_out(Field::Customer) || is_left_out(Field::Email)))
            || (is_name(&column.heading)
                && (is_left_out(Field::Customer) || is_left_out(Field::CustomerName)))
    };
    let private: Vec<_> = (0..grid.columns.len())
        .filter(|&at| !mapping.uses(at) && !keys.contains(&at) && is_private(&grid.columns[at]))
        .collect();
    for position in private {
        let column = &mut grid.columns[position];
        let is_withheld = !column.filled().is_empty();
        *column = Column { is_withheld, ..Column::blank(column.heading.clone(), column.codes.len()) };
    }
}

fn is_address(column: &Column) -> bool {
    let (heading, key) = (&column.heading, headings::key(&column.heading));
    let is_named =
        WITHHELD_PARTS.split(' ').any(|part| key.contains(part)) || has_word(heading, WITHHELD_WORDS);
    let is_street = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit()) && text.contains(' ') && has_word(text, STREETS)
    };
    let is_area = has_word(heading, AREAS) && !has_word(heading, "street zip postal postcode phone");
    (is_named && !is_area && !is_email(column)) || column.share(|value| is_street(&value.text)) > 0.5
}

pub(in crate::import) fn is_email(column: &Column) -> bool {
    headings::key(&column.heading).contains("email")
        || column.share(|value| value.text.split_once('@').is_some_and(|(_, host)| host.contains('.'))) > 0.5
}

/// Whether a heading is that of customers' names.
pub(in crate::import) fn is_name(heading: &str) -> bool {
    let key = headings::key(heading);
    [Field::CustomerName, Field::Surname].iter().any(|&field| headings::rank(heading, field).is_some())
        || ["name", "username", "customerdescription"].contains(&key.as_str())
        || (has_word(heading, "name username")
            && has_word(heading, PEOPLE)
            && !has_word(heading, AREAS)
            && !has_word(heading, "product item method group type"))
}
