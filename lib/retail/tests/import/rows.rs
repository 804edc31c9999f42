//! Single rows: refunds, totals, ids and faults.

use till_retail::import::ImportError;

use crate::support::*;

fn bad_lines(text: impl AsRef<[u8]>) -> Vec<(u64, String)> {
    match refuse(text) {
        ImportError::BadRows { first, .. } => first.into_iter().map(|row| (row.line, row.column)).collect(),
        other => vec![(0, other.to_string())],
    }
}

#[test]
fn a_refund_may_have_its_minus_anywhere() {
    for refund in
        ["-2,5,,", "2,-5,,", "-2,-5,,", "2,5,-10,", "-2,5,10,", "2,(5.00),(10.00),", "2,5,10,Refund"]
    {
        let imported =
            read(format!("date,qty,price,amount,type\n2024-01-15,6,5,30,Sale\n2024-01-16,{refund}\n"));
        assert_eq!(by(&imported, "revenue", "year"), ["2024=20"], "{refund}");
        assert_eq!(by(&imported, "units", "year"), ["2024=4"], "{refund}");
    }
}

#[test]
fn a_price_keeps_its_digits_until_it_is_multiplied() {
    assert_eq!(
        read("date,qty,price\n2024-01-15,100000,0.00125\n2024-01-15,1.5,3.10\n").report.revenue,
        129.65
    );
}

#[test]
fn totals_and_remarks_below_the_table_are_no_data() {
    for footer in [
        "Total,,,50,,1262.50,,",
        ",,Summe,50,,,,",
        "9036,,,50,Total,,,",
        ",,,50,,,,",
        "TOTAL",
        "Exported on 9 December 2011",
    ] {
        let imported = read(format!("{CLEAN}\n{footer}\n"));
        assert_as_clean(&imported);
        assert_notes(&imported, &["line 12"]);
    }
    assert_eq!(read("Date,Item,Amount\n2024-01-15,Total,3\n2024-01-16,Mug,4\n").report.revenue, 7.0);
}

#[test]
fn an_undated_last_row_that_is_no_total_is_a_bad_row() {
    assert_eq!(bad_lines("Date,Amount\n2024-01-15,3\n2024-01-16,4\n,5\n"), [(4, "Date".to_owned())]);
    assert_eq!(bad_lines(format!("{CLEAN}1009,00"))[0].0, 11);
}

#[test]
fn joined_files_repeat_their_header() {
    let (header, _) = CLEAN.split_once('\n').unwrap();
    assert_as_clean(&read(CLEAN.replace("1005,", &format!("\u{feff}{header}\n1005,"))));
}

#[test]
fn line_numbers_are_the_editors() {
    let text = "Title\r\n\r\ndate,item,amount\r\n2024-01-15,\"two\r\nlines\",1\r\n\r\n2024-01-16,\"a\r\nb\",x\r\n2024-01-17,c,y";
    assert_eq!(bad_lines(text), [(7, "amount".to_owned()), (9, "amount".to_owned())]);
}

#[test]
fn a_row_that_gained_or_lost_a_separator_is_never_shifted() {
    assert_eq!(bad_lines(CLEAN.replace("1030.00", "1,030.00"))[0].0, 3);
    assert_eq!(bad_lines(CLEAN.replace("2.50,,United", "2.50,United"))[0].0, 7);
}

#[test]
fn an_open_quote_never_swallows_rows() {
    let rows = "2024-01-15,1,Mug\n".repeat(300);
    let error = refuse(format!("date,amount,item\n{rows}2024-01-16,2,\"Pan\n{rows}"));
    assert_has(&error.to_string(), &["quote", "line 302"]);
}

#[test]
fn ids_stay_text() {
    let imported = read(
        "order,date,sku,amount\n007,2024-01-15,1.0,1\n7,2024-01-15,1.10,2\n\"=\"\"08\"\"\",2024-01-15,1e5,3\n",
    );
    assert_eq!(by(&imported, "revenue", "order"), ["007=1", "08=3", "7=2"]);
    assert_eq!(by(&imported, "revenue", "product"), ["1.0=1", "1.10=2", "1E5=3"]);
    assert_eq!(bad_lines("order,date,amount\n5.36E+11,2024-01-15,1\n"), [(2, "order".to_owned())]);
}

#[test]
fn texts_that_look_the_same_are_the_same() {
    let imported = read(
        "date,item,amount\n2024-01-15,Café,1\n2024-01-15,Cafe\u{301},2\n２０２４－０１－１５,ＭＵＧ,４\n2024-01-15,mug,8\n",
    );
    assert_eq!(by(&imported, "revenue", "product"), ["CAFÉ=3", "MUG=12"]);
}

#[test]
fn a_missing_customer_is_a_guest_however_it_is_written() {
    for nothing in ["NA", "NULL", "nan", "#N/A", "Guest"] {
        assert_as_clean(&read(CLEAN.replace("2.50,,", &format!("2.50,{nothing},"))));
    }
}

#[test]
fn merged_cells_continue_the_order_above() {
    let imported =
        read("Order,Date,Customer,Item,Line total\n1,2024-01-15,Al,Mug,3\n,,,Lamp,4\n2,2024-02-15,,Mug,5\n");
    assert_eq!(by(&imported, "revenue", "order"), ["1=7", "2=5"]);
    assert_eq!(by(&imported, "revenue", "customer"), ["Al=7"]);
}

#[test]
fn a_column_of_fr_is_not_taken_for_francs() {
    let currency = |cell: &str| read(format!("date,amount,label\n2024-01-15,3,{cell}\n")).report.currency;
    assert_eq!((currency("fr"), currency("FR")), (None, None));
    assert_eq!(currency("CHF").as_deref(), Some("CHF"));
}

#[test]
fn contact_details_do_not_become_dimensions() {
    let imported = read(
        "Date,Amount,Channel,Store,Street,Weight\n2024-01-15,3, web ,12,1 Elm Road,2\n2024-01-16,4,WEB,12,2 Elm Road,3\n",
    );
    assert_eq!(imported.report.dimensions, ["channel", "store", "weight"]);
    assert_eq!(by(&imported, "revenue", "channel").len(), 1);
}
