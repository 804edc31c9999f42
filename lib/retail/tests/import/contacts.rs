//! Customers' names and email addresses.

use chrono::NaiveDate;
use till_retail::{Dataset, DatasetBuilder, DatasetSettings, Dimension, Line, Lookup};

fn shop() -> Dataset {
    let mut builder = DatasetBuilder::default();
    let at = NaiveDate::from_ymd_opt(2025, 1, 14).expect("a day").into();
    for customer in ["C1", "C2", "C3", "di@example.com"] {
        builder
            .push(&Line { at, amount: 5.into(), customer: Some(customer), ..Line::default() })
            .expect("a line");
    }
    builder.set_contact("C1", Some("Ann Example"), Some("ann@example.com"));
    builder.set_contact("C2", Some("Bill"), None);
    builder.set_contact("C3", Some("May"), None);
    let folder = tempfile::tempdir().expect("a folder");
    builder.finish(DatasetSettings::new("shop")).expect("a data set").save(folder.path()).expect("its files");
    Dataset::load(folder.path()).expect("the same data set")
}

#[test]
fn a_customer_is_found_by_name_or_email() {
    let shop = shop();
    assert_eq!(shop.contact("C1").email, Some("ann@example.com"));
    for text in ["ann example", "ANN@example.com"] {
        assert_eq!(shop.lookup(&Dimension::Customer, text), Lookup::Found("C1".to_owned()));
    }
}

#[test]
fn names_and_emails_are_hidden_and_come_back() {
    let shop = shop();
    let text = "Ann Example (ann@example.com), Bill and di@example.com paid a bill in May. Billing is C1's.";
    let hidden = shop.hide_contacts(text);
    assert_eq!(hidden, "person_0 (person_2), person_1 and person_3 paid a bill in May. Billing is C1's.");
    assert_eq!(shop.reveal_contacts(&hidden), text);
    assert_eq!(shop.reveal_contacts("Person_0, person_99"), "Ann Example, person_99");
}
