//! Orders that stand in more than one sheet or file.
//!
//! With the same lines, an order is taken once. With other lines nothing is dropped unless the user says so.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::lines::{Labels, Line, Sheet};
use super::{Field, ImportError, SameId, Setting, words};

/// What was done about overlaps.
#[derive(Default)]
pub(super) struct Outcome {
    pub repeated: u64,
    pub identical: u64,
    /// For each sheet, the codes of the orders that need an id of their own.
    pub renamed: Vec<HashSet<usize>>,
    pub notes: Vec<String>,
}

/// One sheet's version of an order.
#[derive(Clone, Copy)]
struct Version {
    sheet: usize,
    /// The sum of its lines' hashes, which ignores their order.
    content: u64,
    /// One of its rows.
    row: u32,
}

pub(super) fn resolve(sheets: &mut [Sheet], same_id: Option<SameId>) -> Result<Outcome, ImportError> {
    let mut outcome = Outcome { renamed: vec![HashSet::new(); sheets.len()], ..Outcome::default() };
    let rows = |sheets: &[Sheet]| {
        sheets.iter().flat_map(|sheet| &sheet.lines).filter(|line| !line.is_derived).count()
    };
    let before = rows(sheets);
    if sheets.len() > 1 && sheets.iter().all(|sheet| sheet.mapping.has(Field::Order)) {
        by_order(sheets, same_id, &mut outcome)?;
    } else if sheets.len() > 1 {
        by_line(sheets, same_id)?;
    }
    outcome.repeated = (before - rows(sheets)) as u64;
    outcome.identical = sheets.iter().map(count_identical).sum();
    Ok(outcome)
}

fn by_order(sheets: &mut [Sheet], same_id: Option<SameId>, outcome: &mut Outcome) -> Result<(), ImportError> {
    let mut dropped = vec![HashSet::new(); sheets.len()];
    let mut apart = vec![HashSet::new(); sheets.len()];
    let mut clashes = Vec::new();
    for (id, versions) in versions(sheets).into_iter().filter(|(_, versions)| versions.len() > 1) {
        // Latest first, so that of equal copies, and under `Newer` of any, the latest stays.
        let mut distinct: Vec<Version> = Vec::new();
        for version in versions.into_iter().rev() {
            let is_copy = distinct.iter().any(|later| later.content == version.content);
            if !is_copy {
                distinct.push(version);
            }
            if is_copy || (distinct.len() > 1 && same_id == Some(SameId::Newer)) {
                dropped[version.sheet].insert(id.clone());
            }
        }
        if let [later @ .., earliest] = distinct.as_slice()
            && let Some(next) = later.last()
        {
            clashes.push((*earliest, *next));
            later.iter().for_each(|version| _ = apart[version.sheet].insert(id.clone()));
        }
    }
    if let Some(&(first, second)) = clashes.iter().min_by_key(|(first, _)| (first.sheet, first.row)) {
        let orders = words::count(clashes.len() as u64, "order id");
        let effect = match same_id.ok_or_else(|| clash(sheets, first, second, &orders))? {
            SameId::OneOrder => "all their lines were kept, as one order each",
            SameId::Newer => "the later copy was kept, and the earlier counts as repeated",
            SameId::Separate => "they were kept apart, with the later file's name added to the id",
        };
        outcome.notes.push(format!("{orders} had different lines in different sheets or files: {effect}"));
    }
    for (position, sheet) in sheets.iter_mut().enumerate() {
        let orders = Labels::of(sheet, Field::Order);
        let codes_of = |ids: &HashSet<String>| -> HashSet<usize> {
            let is_among = |code: &usize| {
                orders.values[*code].as_ref().is_some_and(|id| ids.contains(&id.to_lowercase()))
            };
            (0..orders.values.len()).filter(is_among).collect()
        };
        if same_id == Some(SameId::Separate) {
            outcome.renamed[position] = codes_of(&apart[position]);
        }
        let dropped = codes_of(&dropped[position]);
        let keep: Vec<_> = sheet.lines.iter().map(|line| !dropped.contains(&orders.code(line.row))).collect();
        retain(sheet, keep);
    }
    Ok(())
}

/// Every order's versions, earliest sheet first, by its id in lower case.
fn versions(sheets: &[Sheet]) -> HashMap<String, Vec<Version>> {
    let mut all = HashMap::<_, Vec<Version>>::new();
    for (position, sheet) in sheets.iter().enumerate() {
        let (orders, hasher) = (Labels::of(sheet, Field::Order), LineHasher::new(sheet, &[]));
        let mut contents = vec![None; orders.values.len()];
        for line in &sheet.lines {
            let version = contents[orders.code(line.row)].get_or_insert(Version {
                sheet: position,
                content: 0,
                row: line.row,
            });
            version.content = version.content.wrapping_add(hasher.hash(line));
        }
        for (id, version) in
            orders.values.iter().zip(contents).filter_map(|(id, version)| id.as_ref().zip(version))
        {
            let versions = all.entry(id.to_lowercase()).or_default();
            match versions.last_mut().filter(|last| last.sheet == position) {
                Some(spelled_otherwise) => {
                    spelled_otherwise.content = spelled_otherwise.content.wrapping_add(version.content)
                }
                None => versions.push(version),
            }
        }
    }
    all
}

fn clash(sheets: &[Sheet], first: Version, second: Version, orders: &str) -> ImportError {
    let place = |version: Version| {
        let grid = &sheets[version.sheet].grid;
        format!("{} (line {})", grid.source, grid.lines[version.row as usize])
    };
    let id = sheets[first.sheet].column(Field::Order).map_or("", |orders| orders.text(first.row as usize));
    ImportError::unsettled(
        Setting::SameId,
        format!(
            "order {id:?} has different lines in {} and {}; in all, that is so for {orders}",
            place(first),
            place(second)
        ),
        "Add --same-id one-order if it is one order split between them, --same-id newer if the later one is a newer \
         copy, or --same-id separate if it is another shop's",
    )
}

/// Without order ids, equal rows in two files may be one sale or two.
fn by_line(sheets: &mut [Sheet], same_id: Option<SameId>) -> Result<(), ImportError> {
    if matches!(same_id, Some(SameId::OneOrder | SameId::Separate)) {
        return Ok(());
    }
    // How often each line stands in the later sheets.
    let mut later = HashMap::<u64, u32>::new();
    for sheet in sheets.iter_mut().rev() {
        let hasher = LineHasher::new(sheet, &[]);
        let mut own = HashMap::<u64, u32>::new();
        let mut is_new = |line: &Line| {
            let hash = hasher.hash(line);
            let seen = own.entry(hash).or_default();
            *seen += 1;
            *seen > later.get(&hash).copied().unwrap_or(0)
        };
        let keep: Vec<_> = sheet.lines.iter().map(&mut is_new).collect();
        if let Some(position) = keep.iter().position(|&keep| !keep).filter(|_| same_id.is_none()) {
            let (source, line) = (&sheet.grid.source, sheet.grid.lines[sheet.lines[position].row as usize]);
            return Err(ImportError::unsettled(
                Setting::SameId,
                format!(
                    "line {line} of {source} is also in a later sheet or file, and no order id tells if it is the same sale"
                ),
                "Add --same-id newer to take such rows once, or --same-id separate to keep them all",
            ));
        }
        own.into_iter().for_each(|(hash, seen)| {
            _ = later.entry(hash).and_modify(|most| *most = seen.max(*most)).or_insert(seen)
        });
        retain(sheet, keep);
    }
    Ok(())
}

fn retain(sheet: &mut Sheet, keep: Vec<bool>) {
    let mut keep = keep.into_iter();
    sheet.lines.retain(|_| keep.next().unwrap_or(true));
}

fn count_identical(sheet: &Sheet) -> u64 {
    let hasher = LineHasher::new(sheet, &[Field::Order, Field::Description]);
    let mut hashes: Vec<_> =
        sheet.lines.iter().filter(|line| !line.is_derived).map(|line| hasher.hash(line)).collect();
    hashes.sort_unstable();
    hashes.windows(2).filter(|pair| pair[0] == pair[1]).count() as u64
}

/// Hashes what a line says, so that files in different formats and letter cases compare equal.
struct LineHasher<'a>(Vec<(Labels<'a>, Vec<u64>)>);

impl<'a> LineHasher<'a> {
    fn new(sheet: &'a Sheet, further: &[Field]) -> Self {
        let goods = if sheet.mapping.has(Field::Product) { Field::Product } else { Field::Description };
        let hashed = |&field: &Field| {
            let labels = Labels::of(sheet, field);
            let hashes = labels
                .values
                .iter()
                .map(|text| text.as_ref().map_or(0, |text| hash(text.to_lowercase())))
                .collect();
            (labels, hashes)
        };
        Self([goods, Field::Customer, Field::Country].iter().chain(further).map(hashed).collect())
    }

    fn hash(&self, line: &Line) -> u64 {
        let mut parts =
            [line.at.and_utc().timestamp() as u64, line.quantity as u64, line.amount as u64, 0, 0, 0, 0, 0];
        for (part, (labels, hashes)) in parts[3..].iter_mut().zip(&self.0) {
            *part = hashes.get(labels.code(line.row)).copied().unwrap_or(0);
        }
        hash(parts)
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
