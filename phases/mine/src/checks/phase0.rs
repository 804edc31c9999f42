use super::{Checked, Trial, same};
use crate::kit::*;

tasks! { 0,
    revenue: "`HashSet::insert` gives false for a value that the set already has. Put the ids in one.",
    query: "Collect each group's lines in a `BTreeMap`, which is alphabetical. `sort_by_key` keeps ties in order.",
}

/// Lines as an overlapping export lists them, and the ones among them that count.
pub(super) fn export(trial: &mut Trial) -> (Vec<Line>, Vec<Line>) {
    let (products, countries) = (trial.words::<4>(), trial.words::<4>());
    let rng = &mut trial.rng;
    let mut counted: Vec<_> = (0..40)
        .map(|id| Line {
            id,
            order: 100 + id / 3,
            product: products[rng.usize(..4)].clone(),
            country: countries[id as usize % 4].clone(),
            year: 2010 + rng.i32(..).rem_euclid(2),
            quantity: if id % 7 == 6 { -1 } else { rng.i64(1..9) },
            pence: rng.i64(100..2_000),
        })
        .collect();
    // The same goods bought twice on one order.
    counted.push(Line { id: 40, ..counted[0].clone() });
    let postage =
        (41..44).map(|id| Line { id, product: shop::POSTAGE.into(), ..counted[id as usize - 41].clone() });
    let mut listed: Vec<_> = counted.iter().chain(&counted[10..20]).cloned().chain(postage).collect();
    rng.shuffle(&mut listed);
    (listed, counted)
}

fn sum<'a>(lines: impl IntoIterator<Item = &'a Line>) -> i64 {
    lines.into_iter().map(|line| line.quantity * line.pence).sum()
}

fn revenue(trial: &mut Trial) -> Checked {
    let (listed, counted) = export(trial);
    let (sale, other) = (counted[0].clone(), counted[1].clone());
    let value = sum([&sale]);
    for (scene, lines, expected) in [
        ("one sale", vec![sale.clone()], value),
        ("a line listed twice", vec![sale.clone(), other.clone(), sale.clone()], value + sum([&other])),
        ("the same goods bought twice", vec![sale.clone(), Line { id: 99, ..sale.clone() }], 2 * value),
        ("a return", vec![Line { quantity: -sale.quantity, ..sale.clone() }], -value),
        ("postage", vec![Line { product: shop::POSTAGE.into(), ..sale }], 0),
        ("a whole export", listed, sum(&counted)),
    ] {
        trial.scene(scene);
        lines.iter().for_each(|line| trial.note(format!("{line:?}")));
        same("The revenue in pence", trial.parts.revenue(&lines), expected)?;
    }
    Ok(())
}

fn query(trial: &mut Trial) -> Checked {
    let (listed, counted) = export(trial);
    let country = Some(counted[0].country.clone());
    for query in [
        Query::default(),
        Query { year: Some(2010), ..Query::default() },
        Query { by: Some(By::Country), ..Query::default() },
        Query { by: Some(By::Product), ..Query::default() },
        Query { by: Some(By::Country), top: Some(2), year: Some(2011), country: None },
        Query { by: Some(By::Product), top: Some(9), year: None, country },
        Query { year: Some(1999), ..Query::default() },
    ] {
        trial.scene(format!("{query:?}, on an export with overlaps, returns and postage"));
        let mut rows: Vec<Row> = Vec::new();
        for line in &counted {
            if query.year.unwrap_or(line.year) != line.year
                || *query.country.as_ref().unwrap_or(&line.country) != line.country
            {
                continue;
            }
            let label =
                query.by.map_or("Total", |by| if by == By::Country { &line.country } else { &line.product });
            match rows.iter_mut().find(|row| row.label == label) {
                Some(row) => row.pence += sum([line]),
                None => rows.push(Row::new(label, sum([line]))),
            }
        }
        rows.sort_by_key(|row| (-row.pence, row.label.clone()));
        rows.truncate(query.top.unwrap_or(rows.len()));
        same("The rows", trial.parts.query(&listed, &query), rows)?;
    }

    trial.scene("countries with equal revenue");
    let mut names = trial.words::<6>();
    let tied: Vec<_> = (0..)
        .zip(&names)
        .map(|(id, name)| Line { id, country: name.clone(), ..counted[0].clone() })
        .collect();
    let rows = trial.parts.query(&tied, &Query { by: Some(By::Country), ..Query::default() });
    names.sort();
    same("The labels", rows.into_iter().map(|row| row.label).collect(), names.to_vec())
}
