//! A hash that tells data sets apart by their content. It is not meant to resist forgery.

use crate::dataset::Columns;
use crate::dataset::dictionary::Dictionary;

/// The lines' hashes are added up, so that their order does not matter.
///
/// The sample's costs and categories follow from its products and are left out, so that runs and golden cases
/// that were saved before it had them still belong to it.
pub(super) fn fingerprint(columns: &Columns, last_day: u32, is_sample: bool) -> String {
    let Columns { batches, lines, .. } = columns;
    let [orders, customers, countries, codes, names] = [
        &columns.order_ids,
        &columns.customer_ids,
        &columns.countries,
        &columns.product_codes,
        &columns.product_names,
    ]
    .map(hashes);
    let products: Vec<_> = codes.iter().zip(names).map(|(&code, name)| mix(code, name)).collect();
    let extras: Vec<_> =
        columns.extra_values.iter().map(hashes).zip(&lines.extras).filter(|_| !is_sample).collect();
    let figures: Vec<_> =
        lines.numbers.iter().chain([&lines.cost]).filter(|column| !column.is_empty() && !is_sample).collect();
    let mut sum = u64::from(last_day);
    for batch in 0..batches.len() {
        let head = [
            u64::from(batches.day[batch]),
            u64::from(batches.second[batch]),
            u64::from(batches.kind[batch]),
            orders[batches.order[batch] as usize],
            customers[batches.customer[batch] as usize],
            countries[batches.country[batch] as usize],
        ];
        let head = head.into_iter().fold(0, mix);
        for line in batches.lines(batch) {
            let mut hash = mix(head, products[lines.product[line] as usize]);
            hash = mix(mix(hash, lines.quantity[line] as u64), lines.amount[line] as u64);
            for (values, column) in &extras {
                hash = mix(hash, values[column[line] as usize]);
            }
            sum = sum.wrapping_add(figures.iter().map(|column| column[line] as u64).fold(hash, mix));
        }
    }
    format!("{sum:016x}")
}

fn hashes(dictionary: &Dictionary) -> Vec<u64> {
    dictionary.texts().map(|text| text.bytes().map(u64::from).fold(0, mix)).collect()
}

/// One round of SplitMix64. The standard hasher may change between Rust versions, and fingerprints are stored.
fn mix(state: u64, value: u64) -> u64 {
    let mut bits = (state ^ value).wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
