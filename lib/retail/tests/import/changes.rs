//! Adding to a data set, correcting it, and undoing either.

use proptest::prelude::*;
use till_retail::import::{Field, Options, Report, SameId, Setting, import};
use till_retail::store::{Action, Store, StoreError};

use crate::support::*;

const MAY: &str = "order,date,sku,qty,price,status\n1,2025-05-14,A,1,10,paid\n2,2025-05-31,A,2,10,paid\n";
const JUNE: &str =
    "order,date,sku,qty,price,status\n2,2025-05-31,A,2,10,cancelled\n3,2025-06-20,B,1,7,paid\n";

struct Shop(Folder, Store);

impl Shop {
    fn with(text: &str, given: &Options) -> Self {
        let folder = Folder::new();
        let store = folder.store();
        let shop = Self(folder, store);
        shop.import("orders.csv", text, given);
        shop
    }

    fn new(text: &str) -> Self {
        Self::with(text, &Options::default())
    }

    fn import(&self, file: &str, text: &str, given: &Options) -> Report {
        self.1
            .save(import(&[self.0.file(file, text)], given, &|_| {}).expect("an import"))
            .expect("a data set")
    }

    fn options(&self, given: Options) -> Options {
        self.1.options("orders").expect("its options").overridden_by(given)
    }

    fn add_with(&self, text: &str, given: Options) -> Result<Report, StoreError> {
        self.1.add("orders", &[self.0.file("orders.csv", text)], &self.options(given), &|_| {})
    }

    #[track_caller]
    fn add(&self, text: &str) -> Report {
        self.add_with(text, Options::default()).expect("an addition")
    }

    fn correct(&self, given: Options) -> Result<Report, StoreError> {
        self.1.correct("orders", &self.options(given), &|_| {})
    }

    fn revenue(&self) -> f64 {
        self.1.load_selected().expect("a data set").info().totals.revenue.to_f64()
    }
}

#[track_caller]
fn assert_refused(outcome: Result<Report, StoreError>, setting: Setting) -> String {
    match outcome {
        Err(StoreError::Import(error)) => assert_asks(&error, setting),
        other => unreachable!("not a refusal: {other:?}"),
    }
}

#[test]
fn the_newer_copy_is_the_one_in_the_later_export_whichever_is_added_last() {
    for (first, second) in [(MAY, JUNE), (JUNE, MAY)] {
        let report = Shop::new(first).add(second);
        assert_eq!(
            (report.revenue, report.repeated, &report.added[..]),
            (17.0, 1, &["orders.csv (2)".to_owned()][..])
        );
    }
    let facts = Shop::new(MAY).add(JUNE).facts();
    assert!(facts.contains(&("Change", "+1 row, +0 orders, -13.00 revenue".to_owned())), "{facts:?}");
}

#[test]
fn the_same_file_twice_changes_nothing() {
    assert_eq!(Shop::new(MAY).add(MAY).revenue, 30.0);
    let shop = Shop::new("date,amount\n2025-05-14,1\n2025-05-30,2\n2025-05-31,4\n");
    assert_eq!(shop.add("date,amount\n2025-05-30,2\n2025-05-31,4\n2025-06-20,8\n").revenue, 15.0);
}

#[test]
fn what_is_not_plainly_a_newer_copy_is_a_question_and_changes_nothing() {
    let shop = Shop::new(MAY);
    let another_shop = "order,date,sku,qty,price\n2,2025-06-15,A,1,5\n";
    let split = "order,date,sku,qty,price\n2,2025-05-31,B,1,5\n3,2025-06-15,B,1,5\n";
    let same_days = MAY.replace("2,10,paid", "3,10,paid");
    for text in [another_shop, split, &same_days] {
        assert_refused(shop.add_with(text, Options::default()), Setting::SameId);
    }
    assert_eq!(shop.revenue(), 30.0);
}

#[test]
fn answers_say_when_an_added_file_lacks_a_column() {
    let shop = Shop::new(MAY);
    shop.add("order,date,sku,amount\n3,2025-06-20,A,5\n");
    let notes = shop.1.load_selected().unwrap().info().settings.notes.clone();
    assert_eq!(notes, ["The lines of \"orders.csv (2)\" have no quantity."]);
}

#[test]
fn a_return_in_a_later_file_does_not_replace_its_sale() {
    assert_eq!(Shop::new(MAY).add("order,date,sku,qty,price\n2,2025-06-03,A,-1,10\n").revenue, 20.0);
}

#[test]
fn the_saved_options_apply_and_a_chosen_column_is_never_swapped() {
    let mut chosen = mapping(&["amount=Gross"]);
    chosen.date_order = Some(till_retail::import::DateOrder::MonthFirst);
    let shop = Shop::with("date,Net,Gross\n05/01/2025,10,12\n", &chosen);
    let report = shop.add("date,Net,Gross\n06/01/2025,20,24\n");
    assert_eq!((report.revenue, report.last_day.to_string().as_str()), (36.0, "2025-06-01"));
    let renamed = "date,Net,Paid\n07/01/2025,30,36\n";
    assert_has(
        &assert_refused(shop.add_with(renamed, Options::default()), Setting::Map(Field::Amount)),
        &["Gross"],
    );
    assert_eq!(shop.add_with(renamed, mapping(&["amount=Paid"])).unwrap().revenue, 72.0);
}

#[test]
fn a_mapping_is_corrected_without_the_files() {
    let shop = Shop::with("date,Net,Gross,Phone\n2025-05-14,10,12,555\n", &mapping(&["amount=Gross"]));
    shop.add("date,Net,Gross,Phone\n2025-06-14,20,24,555\n");
    std::fs::remove_file(shop.0.file("orders.csv", "")).unwrap();
    assert_eq!(shop.correct(mapping(&["amount=Net"])).unwrap().revenue, 30.0);
    assert_has(
        &assert_refused(shop.correct(mapping(&["customer=Phone"])), Setting::Map(Field::Customer)),
        &["not stored"],
    );
    let encoding = options(|options| options.encoding = Some("koi8-r".to_owned()));
    assert!(matches!(shop.correct(encoding), Err(StoreError::NeedsFiles(_))));
    assert_eq!(shop.1.undo(None).unwrap().action, Action::Correction);
    assert_eq!(shop.revenue(), 36.0);
}

#[test]
fn undo_goes_back_through_a_removal_a_replacement_and_an_addition() {
    let shop = Shop::new(MAY);
    shop.add(JUNE);
    let replaced = shop.import("orders.csv", JUNE, &Options::default()).before.unwrap();
    assert_eq!(replaced.revenue, 17.0);
    shop.1.remove("orders").unwrap();
    assert!(!shop.1.contains("orders") && shop.1.load_selected().unwrap().is_sample());
    for (action, revenue) in [(Action::Removal, 7.0), (Action::Import, 17.0), (Action::Addition, 30.0)] {
        let number = shop.1.last_change().map(|change| change.number);
        assert_eq!((shop.1.undo(number).unwrap().action, shop.revenue()), (action, revenue));
        assert!(shop.1.undo(number).is_err(), "a request that is sent twice undoes one change");
    }
    assert!(matches!(shop.1.undo(None), Err(StoreError::NothingToUndo)));
}

#[test]
fn undoing_a_first_import_selects_what_was_selected_and_deleting_leaves_nothing() {
    let shop = Shop::new(MAY);
    shop.import("other.csv", JUNE, &Options::default());
    shop.1.undo(None).unwrap();
    assert_eq!((shop.1.contains("other"), shop.revenue()), (false, 30.0));
    shop.1.delete_for_good("orders").unwrap();
    assert_eq!((shop.1.last_change(), shop.1.selected().unwrap().as_str()), (None, "sample"));
}

#[test]
fn different_files_never_share_a_data_set() {
    let (shop, long) = (Shop::new(MAY), "x".repeat(70));
    let files =
        ["sample.csv".to_owned(), "+.csv".to_owned(), format!("{long}-may.csv"), format!("{long}-june.csv")];
    let names = || files.each_ref().map(|file| shop.import(file, JUNE, &Options::default()).name);
    let first = names();
    assert_eq!(shop.1.list().unwrap().len(), 6);
    assert_eq!((names(), shop.1.load(&first[0]).unwrap().name()), (first.clone(), "orders-2"));
}

#[test]
fn two_additions_at_once_both_count() {
    let shop = Shop::new(MAY);
    let paths = [4, 8].map(|order| {
        shop.0
            .file(&format!("{order}.csv"), &format!("order,date,sku,amount\n{order},2025-06-15,A,{order}\n"))
    });
    std::thread::scope(|scope| {
        for path in &paths {
            let store = &shop.1;
            scope.spawn(move || store.add("orders", &[path], &Options::default(), &|_| {}).unwrap());
        }
    });
    assert_eq!(shop.revenue(), 42.0);
}

/// One order: its lines' products and prices, and the day from which exports show it with one more unit of each.
type Order = (Vec<(u8, u32)>, Option<usize>);

/// Order `n` is placed on day `n` of January, and an export covers the days `from..=to`.
fn export(orders: &[Order], (from, to): (usize, usize)) -> (String, Vec<(usize, u32)>) {
    let (mut text, mut values) =
        ("order,date,customer,sku,qty,price,unit cost,channel\n".to_owned(), Vec::new());
    for (day, (lines, edited)) in (1..).zip(orders).filter(|(day, _)| (from..=to).contains(day)) {
        let units = 1 + u32::from(edited.is_some_and(|edited| edited <= to));
        for (sku, price) in lines {
            text +=
                &format!("{day},2025-01-{day:02},C{},P{sku},{units},{price},1,web {}\n", day % 4, day % 3);
        }
        values.push((day, lines.iter().map(|(_, price)| units * price).sum()));
    }
    (text, values)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn adding_files_in_any_order_gives_what_importing_them_together_gives(
        orders in prop::collection::vec((prop::collection::vec((0..5_u8, 1..90_u32), 1..4), prop::option::of(1..20_usize)), 20),
        spans in prop::collection::btree_map(1..=20_usize, 0..12_usize, 2..5)
            .prop_map(|ends| ends.into_iter().map(|(to, days)| (to.saturating_sub(days), to)).collect::<Vec<_>>())
            .prop_shuffle(),
    ) {
        let texts: Vec<_> = spans.iter().map(|&span| export(&orders, span).0).collect();
        let shop = Shop::new(&texts[0]);
        texts[1..].iter().for_each(|text| drop(shop.add(text)));
        let added = shop.1.load_selected().expect("a data set");

        let mut by_end = spans.clone();
        by_end.sort_by_key(|span| span.1);
        let latest: std::collections::BTreeMap<_, _> = by_end.iter().flat_map(|&span| export(&orders, span).1).collect();
        prop_assert_eq!(shop.revenue(), f64::from(latest.values().sum::<u32>()));

        let texts: Vec<_> = by_end.iter().map(|&span| export(&orders, span).0).collect();
        let together = files(&texts, &options(|options| options.same_id = Some(SameId::Newer))).expect("an import");
        prop_assert_eq!(&added.info().fingerprint, &together.dataset.info().fingerprint);
        prop_assert_eq!(shop.1.report("orders").expect("a report").repeated, together.report.repeated);
    }
}
