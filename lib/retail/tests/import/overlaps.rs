//! The same order, or the same id, in two files.

use till_retail::import::{Field, Options, SameId, Setting};

use crate::support::*;

const FIRST: &str = "order,date,sku,amount\n1,2024-01-15,A,1\n1,2024-01-15,B,2\n2,2024-01-16,A,4\n";

fn same_id(choice: SameId) -> Options {
    options(|options| options.same_id = Some(choice))
}

#[test]
fn an_order_with_the_same_lines_is_taken_once_whatever_the_dialect() {
    let second = "Order ID;Date;SKU;Amount\n1;15.01.2024;b;2,00\n1;15.01.2024;a;1,00\n3;17.01.2024;A;8,00\n";
    let report = files(&[FIRST, second], &Options::default()).unwrap().report;
    assert_eq!((report.revenue, report.repeated, report.naive_total), (15.0, 2, 18.0));
}

#[test]
fn identical_lines_in_one_file_are_kept_and_counted() {
    let report = read(format!("{FIRST}2,2024-01-16,A,4\n")).report;
    assert_eq!((report.revenue, report.repeated, report.identical), (11.0, 0, 1));
}

#[test]
fn one_id_with_other_lines_loses_nothing_unasked() {
    let both = [FIRST, "order,date,sku,amount\n1,2024-01-15,A,1\n1,2024-01-15,C,8\n3,2024-01-17,A,0\n"];
    let error = refusal(files(&both, &Options::default()));
    assert_has(&assert_asks(&error, Setting::SameId), &["order \"1\"", "1.dat", "2.dat"]);
    let orders = |choice| by(&files(&both, &same_id(choice)).unwrap(), "revenue", "order");
    assert_eq!(orders(SameId::OneOrder), ["1=12", "2=4"]);
    assert_eq!(orders(SameId::Newer), ["1=9", "2=4"]);
    let reversed = |choice| by(&files(&[both[1], both[0]], &same_id(choice)).unwrap(), "revenue", "order");
    assert_eq!(reversed(SameId::Newer), ["1=9", "2=4"]);
    assert_eq!(reversed(SameId::LastGiven), ["1=3", "2=4"]);
    assert_eq!(orders(SameId::Separate), ["1 (2.dat)=9", "1=3", "2=4"]);
}

#[test]
fn a_line_twice_is_not_the_same_as_a_line_once() {
    let twice = "order,date,sku,amount\n2,2024-01-16,A,4\n2,2024-01-16,A,4\n";
    assert_asks(&refusal(files(&[FIRST, twice], &Options::default())), Setting::SameId);
}

#[test]
fn without_order_ids_equal_rows_are_a_question() {
    let both = [
        "date,amount\n2024-01-15,1\n2024-01-16,2\n2024-01-16,2\n",
        "date,amount\n2024-01-16,2\n2024-01-17,4\n",
    ];
    assert_asks(&refusal(files(&both, &Options::default())), Setting::SameId);
    assert_eq!(files(&both, &same_id(SameId::Newer)).unwrap().report.revenue, 9.0);
    assert_eq!(files(&both, &same_id(SameId::Separate)).unwrap().report.revenue, 11.0);
    assert_asks(&refusal(files(&[FIRST, both[1]], &Options::default())), Setting::Map(Field::Order));
}

#[test]
fn a_file_whose_dates_cannot_tell_follows_the_others() {
    let both = ["order,date,amount\n1,01/15/2024,1\n", "order,date,amount\n2,02/01/2024,2\n"];
    assert_eq!(
        by(&files(&both, &Options::default()).unwrap(), "revenue", "month"),
        ["2024-01=1", "2024-02=2"]
    );
}
