//! Saving, selecting and replacing data sets.

use std::fs;

use tempfile::TempDir;
use till_retail::import::Imported;
use till_retail::store::{Store, StoreError};

use crate::support::*;

fn shop(name: &str, revenue: u32) -> Imported {
    read_with(
        format!("date,amount\n2024-01-15,{revenue}\n"),
        &options(|options| options.name = Some(name.to_owned())),
    )
}

fn new_store() -> (TempDir, Store) {
    let folder = TempDir::new().expect("a temporary folder");
    let store = Store::open(folder.path());
    (folder, store)
}

fn selected_revenue(store: &Store) -> f64 {
    store.load_selected().expect("a data set").info().totals.revenue.to_f64()
}

#[test]
fn the_sample_stands_in_until_something_is_saved() {
    let (_folder, store) = new_store();
    assert!(store.load_selected().unwrap().is_sample());
    store.save(shop("My shop", 5)).unwrap();
    assert_eq!(selected_revenue(&store), 5.0);
    let listed: Vec<_> =
        store.list().unwrap().into_iter().map(|entry| (entry.name, entry.selected)).collect();
    assert_eq!(listed, [("My shop".to_owned(), true), ("sample".to_owned(), false)]);
    assert_has(&store.select("other").unwrap_err().to_string(), &["My shop, sample"]);
    store.remove("My shop").unwrap();
    assert!(store.load_selected().unwrap().is_sample());
}

#[test]
fn replacing_changes_the_revision_and_clears_what_a_kill_left() {
    let (folder, store) = new_store();
    store.save(shop("a", 1)).unwrap();
    let before = store.revision();
    fs::create_dir(folder.path().join("sets/a/v-killed")).unwrap();
    assert_eq!(selected_revenue(&store), 1.0);
    store.save(shop("a", 2)).unwrap();
    assert_eq!(selected_revenue(&store), 2.0);
    assert_ne!(store.revision(), before);
    assert!(!folder.path().join("sets/a/v-killed").exists());
    (3..9).for_each(|revenue| drop(store.save(shop("a", revenue)).unwrap()));
    assert_eq!(fs::read_dir(folder.path().join("sets/a")).unwrap().count(), 5, "one file and four versions");
}

#[test]
fn a_damaged_selection_names_the_way_out() {
    let (folder, store) = new_store();
    store.save(shop("a", 1)).unwrap();
    for damage in [&b""[..], b"\xff\0"] {
        fs::write(folder.path().join("selected"), damage).unwrap();
        assert_has(&store.load_selected().unwrap_err().to_string(), &["till data use", "a, sample"]);
        assert_eq!(store.list().unwrap().len(), 2);
    }
    store.select("a").unwrap();
    assert_eq!(selected_revenue(&store), 1.0);
}

#[test]
fn a_reader_always_sees_a_whole_data_set() {
    let (_folder, store) = new_store();
    store.save(shop("a", 1)).unwrap();
    std::thread::scope(|scope| {
        let writer =
            scope.spawn(|| (2..12).for_each(|revenue| drop(store.save(shop("a", revenue)).unwrap())));
        while !writer.is_finished() {
            assert!((1.0..12.0).contains(&selected_revenue(&store)));
        }
    });
}

#[test]
fn a_name_cannot_leave_the_folder() {
    let (_folder, store) = new_store();
    for name in ["../a", "a/b", "a\\b", "", ".", "a.", "-a", "a\nb", &"a".repeat(65)] {
        assert!(matches!(store.save(shop(name, 1)), Err(StoreError::InvalidName(_))), "{name:?}");
        assert!(store.select(name).is_err() && store.load(name).is_err() && store.remove(name).is_err());
    }
    assert!(matches!(store.save(shop("Sample", 1)), Err(StoreError::Reserved)));
}

#[test]
fn a_newer_format_is_refused_and_never_replaced_by_the_sample() {
    let (folder, store) = new_store();
    store.save(shop("a", 1)).unwrap();
    fs::write(folder.path().join("sets/a/current.json"), r#"{"format": 99}"#).unwrap();
    assert_has(&store.load_selected().err().unwrap().to_string(), &["99", "upgrade"]);
    assert!(store.list().unwrap()[0].problem.is_some());
}

#[test]
fn an_import_replaces_a_damaged_data_set_but_not_a_newer_one() {
    let (folder, store) = new_store();
    store.save(shop("a", 1)).unwrap();
    let (current, newer) = (folder.path().join("sets/a/current.json"), r#"{"format": 99}"#);
    fs::write(&current, newer).unwrap();
    assert_has(&store.save(shop("a", 2)).unwrap_err().to_string(), &["99", "upgrade"]);
    assert_eq!(fs::read_to_string(&current).unwrap(), newer);
    fs::write(&current, "{").unwrap();
    store.save(shop("a", 3)).unwrap();
    assert_eq!(selected_revenue(&store), 3.0);
}

#[test]
fn rejects_are_saved_as_text() {
    let (_folder, store) = new_store();
    let skip = options(|options| options.skip_bad_rows = true);
    let report = store.save(read_with("date,amount\n2024-01-15,1\n=now(),-2\n", &skip)).unwrap();
    assert_eq!(
        fs::read_to_string(store.rejects(&report.name).unwrap()).unwrap(),
        "source,line,column,value,reason,date,amount\n1.dat,3,date,'=now(),is not a date,'=now(),-2\n"
    );
}
