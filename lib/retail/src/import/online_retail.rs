//! UCI Online Retail and Online Retail II, recognised by their lines. Many shops copy their headings.

use std::collections::HashSet;

use chrono::Datelike;

use super::Field;
use super::lines::{Labels, Sheet};
use crate::DatasetSettings;

pub(super) const TITLE: &str = "UCI Online Retail";
pub(super) const NAME: &str = "online-retail-ii";

pub(super) const NOTE: &str =
    "The lines are those of UCI Online Retail, so its postage, fee and bad-debt codes are not revenue";

const ADJUSTMENT_CODES: &[&str] = &["B"];
#[rustfmt::skip]
const CHARGE_CODES: &[&str] = &[
    "POST", "DOT", "M", "C2", "C3", "D", "S", "BANK CHARGES", "ADJUST", "ADJUST2", "AMAZONFEE", "CRUK", "TEST001",
    "TEST002", "23444", "23574", "GIFT*",
];
/// Products of each sheet's first order, and others that any sizeable extract holds.
const PRODUCTS: &[(&str, &str)] = &[
    ("85048", "15CM CHRISTMAS GLASS BALL 20 LIGHTS"),
    ("79323P", "PINK CHERRY LIGHTS"),
    ("79323W", "WHITE CHERRY LIGHTS"),
    ("21232", "STRAWBERRY CERAMIC TRINKET BOX"),
    ("85123A", "WHITE HANGING HEART T-LIGHT HOLDER"),
    ("71053", "WHITE METAL LANTERN"),
    ("84406B", "CREAM CUPID HEARTS COAT HANGER"),
    ("22752", "SET 7 BABUSHKA NESTING BOXES"),
    ("84879", "ASSORTED COLOUR BIRD ORNAMENT"),
    ("22197", "SMALL POPCORN HOLDER"),
    ("20725", "LUNCH BAG RED RETROSPOT"),
    ("21212", "PACK OF 72 RETROSPOT CAKE CASES"),
    ("22383", "LUNCH BAG SUKI DESIGN"),
    ("22469", "HEART OF WICKER SMALL"),
    ("22457", "NATURAL SLATE HEART CHALKBOARD"),
    ("22086", "PAPER CHAIN KIT 50'S CHRISTMAS"),
];
const PRODUCTS_NEEDED: usize = 3;

/// Whether several of its products stand under their own names, in sheets whose lines are all from its years.
pub(super) fn recognise(sheets: &[Sheet]) -> bool {
    let mut found = HashSet::new();
    let is_of_its_years =
        |sheet: &&Sheet| sheet.lines.iter().all(|line| (2009..=2011).contains(&line.at.year()));
    for sheet in sheets.iter().filter(is_of_its_years) {
        let (products, names) = (Labels::of(sheet, Field::Product), Labels::of(sheet, Field::Description));
        let known = |code: &str| PRODUCTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(code));
        let known: Vec<_> = products.values.iter().map(|code| known(code.as_ref()?)).collect();
        for line in &sheet.lines {
            if let Some(Some((code, name))) = known.get(products.code(line.row))
                && names.get(line.row).is_some_and(|found| found.eq_ignore_ascii_case(name))
            {
                found.insert(*code);
            }
        }
    }
    found.len() >= PRODUCTS_NEEDED
}

/// Sets its currency and adds its codes that are no merchandise.
pub(crate) fn apply(settings: &mut DatasetSettings) {
    settings.currency = Some("GBP".to_owned());
    for (list, codes) in
        [(&mut settings.charge_codes, CHARGE_CODES), (&mut settings.adjustment_codes, ADJUSTMENT_CODES)]
    {
        list.retain(|own| !codes.contains(&own.as_str()));
        list.extend(codes.iter().map(|&code| code.to_owned()));
    }
}
