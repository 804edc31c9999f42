//! clean.csv saved in other formats.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::json;
use till_retail::import::{Field, Options, Setting, preview};

use crate::support::*;

#[test]
fn packed_files() {
    let book = workbook(&[("Orders", CLEAN)]);
    assert_as_clean(&read(gzip(CLEAN)));
    assert_as_clean(&read(zip(&[("orders.xlsx", &book)])));
    let members: [(&str, &[u8]); 4] = [
        ("export/orders.csv", CLEAN.as_bytes()),
        ("__MACOSX/._orders.csv", b"\0\x05"),
        ("logo.png", b"\0"),
        ("README", b"Hello"),
    ];
    let imported = read(zip(&members));
    assert_as_clean(&imported);
    assert_eq!(imported.report.skipped.len(), 2);
}

#[test]
fn encodings_and_line_ends() {
    let utf16 = |bytes: fn(u16) -> [u8; 2], mark: &str| -> Vec<u8> {
        format!("{mark}{CLEAN}").encode_utf16().flat_map(bytes).collect()
    };
    for (bytes, label) in
        [(u16::to_le_bytes as fn(u16) -> [u8; 2], "utf-16le"), (u16::to_be_bytes, "utf-16be")]
    {
        assert_as_clean(&read(utf16(bytes, "\u{feff}")));
        assert_has(&refuse(utf16(bytes, "")).to_string(), &["--encoding", label]);
        assert_as_clean(&read_with(
            utf16(bytes, ""),
            &options(|options| options.encoding = Some(label.to_owned())),
        ));
    }
    for end in ["\r\n", "\r", "\r\r\n", "\n\n"] {
        assert_as_clean(&read(CLEAN.trim_end().replace('\n', end)));
    }
}

#[test]
fn other_alphabets_are_detected_and_any_encoding_can_be_named() {
    let text = "Дата;Наименование;Количество;Цена\n2024-01-15;Настольная лампа с абажуром;2;10,50\n";
    let imported = read(encoding_rs::WINDOWS_1251.encode(text).0);
    assert_eq!(by(&imported, "revenue", "product"), ["НАСТОЛЬНАЯ ЛАМПА С АБАЖУРОМ=21"]);

    let polish = encoding_rs::WINDOWS_1250.encode("date,product,amount\n2024-01-15,ŁYŻKA,3\n").0;
    let named = |label: &str| options(|options| options.encoding = Some(label.to_owned()));
    assert_eq!(by(&read_with(&polish, &named("windows-1250")), "revenue", "product"), ["ŁYŻKA=3"]);
    assert_asks(&refusal(files(&[&polish], &named("polish"))), Setting::Encoding);
}

#[test]
fn excels_windows_1252_is_read_however_few_signs_it_has_and_however_late() {
    let start = format!("date,item,amount\n{}", "2024-01-15,Mug,1\n".repeat(2_000));
    for (name, amount) in [
        ("Lamp", "£3"),
        ("Lamp", "3 €"),
        ("£ print", "3"),
        ("Café", "3"),
        ("Größe", "3"),
        ("Niño’s", "3"),
        ("Crème", "£3"),
        ("Blåbær", "3"),
    ] {
        let imported =
            read(encoding_rs::WINDOWS_1252.encode(&format!("{start}2024-01-16,{name},{amount}\n")).0);
        assert_eq!((imported.dataset.product_name(name), imported.report.revenue), (Some(name), 2_003.0));
    }
}

#[test]
fn aligned_text_with_spaces_and_gaps_in_its_cells() {
    let rows = clean_rows();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap();
    for (is_left, gap) in [(true, "  "), (false, " "), (false, "   ")] {
        let cell = |(column, cell): (usize, &String)| match is_left {
            true => format!("{cell:<0$}", width(column)),
            false => format!("{cell:>0$}", width(column)),
        };
        let lines: Vec<_> =
            rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<Vec<_>>().join(gap)).collect();
        assert_as_clean(&read(format!("All orders of the shop\n\n{}", lines.join("\n"))));
    }
}

#[test]
fn json_lines_with_nested_and_missing_keys() {
    let object = |row: &Vec<String>| {
        let number = |column: usize| row[column].parse::<f64>().unwrap();
        let mut object = json!({
            "orderId": row[0], "product": {"id": row[1], "name": row[2]}, "qty": number(3), "created_at": row[4],
            "unit_price_cents": number(5) * 100.0, "country": row[7], "tags": ["a"],
        });
        if !row[6].is_empty() {
            object["customer"] = json!({"id": number(6)});
        }
        format!("{object}\n")
    };
    let text: String = clean_rows()[1..].iter().rev().map(object).collect();
    assert_as_clean(&read(&text));
    assert_has(&refuse(format!("{text}{{\"orderId\": ")).to_string(), &["line 10", "JSON"]);
}

#[test]
fn a_workbook_with_stored_dates_and_number_formats() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    let format = |code: &str| Format::new().set_num_format(code);
    sheet.write(0, 1, "Orders 2010-2011").unwrap();
    for (cells, row) in clean_rows().iter().zip(2..) {
        for (cell, column) in cells.iter().zip(1..) {
            match (column, cell.parse::<f64>()) {
                (5, _) if row > 2 => {
                    let moment = ExcelDateTime::parse_from_str(cell).unwrap();
                    sheet.write_with_format(row, column, &moment, &format("dd/mm/yyyy hh:mm"))
                }
                (2, Ok(code)) => sheet.write_with_format(row, column, code, &format("0000")),
                (6, Ok(price)) => sheet.write_with_format(row, column, price, &format("[$€-407]#,##0.00")),
                (_, Ok(number)) => sheet.write(row, column, number),
                _ => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    sheet.write(13, 1, "Grand total").unwrap().write(13, 4, 50).unwrap();
    let imported = read(book.save_to_buffer().unwrap());
    assert_as_clean(&imported);
    assert_eq!(imported.report.currency.as_deref(), Some("EUR"));
    assert_eq!(
        by(&imported, "orders", "hour"),
        ["0=1", "10=1", "12=1", "17=1", "18=1", "23=1", "8=1", "9=0"]
    );
}

#[test]
fn a_summary_sheet_is_not_added_to_the_orders() {
    let book = workbook(&[("Daily", "Date,Total\n2010-03-04,1055\n"), ("Orders", CLEAN)]);
    let imported = read(&book);
    assert_as_clean(&imported);
    assert_has(&imported.report.skipped[0].reason, &["no order column"]);
    let sheet = |name: &str| options(|options| options.sheets = vec![name.to_owned()]);
    assert_eq!(read_with(&book, &sheet("daily")).report.revenue, 1055.0);
    assert_has(
        &assert_asks(&refusal(files(&[&book], &sheet("Sales"))), Setting::Sheets),
        &["Daily", "Orders"],
    );
}

#[test]
fn a_sheet_of_returns_without_minus_signs_is_not_counted_as_sales() {
    let header = "Order,Date,Amount\n";
    let book = workbook(&[
        ("Sales", &format!("{header}1,2024-01-15,30")),
        ("Returns", &format!("{header}2,2024-01-16,10")),
    ]);
    assert_asks(&refuse(book), Setting::Sheets);
}

#[test]
fn what_is_no_table_is_named() {
    let whole = gzip(CLEAN);
    let cases: [(&[u8], &str); 7] = [
        (b"", "empty"),
        (b"%PDF-1.7", "PDF"),
        (b"<html><table>", "HTML"),
        (b"[{\"a\": 1}]", "JSON Lines"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
        (&whole[..whole.len() / 2], "damaged"),
        (b"Invoice,Quantity,InvoiceDate,Price\n", "no rows"),
    ];
    for (content, cause) in cases {
        assert_has(&refuse(content).to_string(), &["1.dat", cause]);
    }
}

#[test]
fn a_preview_shows_rows_and_mapping_even_where_the_import_would_be_refused() {
    let preview =
        preview(&[fixture("ambiguous-dates.csv"), fixture("overlapping-sheets.xlsx")], &Options::default())
            .unwrap();
    assert_eq!((preview.parts.len(), preview.skipped.len()), (3, 1));
    assert_eq!(preview.parts[0].rows[0][4], "04/03/2010");
    assert_eq!(preview.parts[0].mapping[&Field::Date], "InvoiceDate");
}
