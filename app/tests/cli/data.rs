//! `till data`, end to end.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Home, checkout, stderr, stdout};

fn export(name: &str) -> String {
    checkout().join("lib/retail/tests/import/exports").join(name).display().to_string()
}

/// The selected data set's revenue, from its stored lines.
fn revenue(home: &Home) -> f64 {
    let dataset =
        till_retail::store::Store::open(home.path().join("data")).load_selected().expect("a data set");
    let query = till_retail::Query::from_json(r#"{"metrics":["revenue"]}"#).expect("a query");
    dataset.query(&query).expect("a table").rows[0][0].as_f64().expect("a figure")
}

#[test]
fn import_list_use_and_remove() {
    let home = Home::new();
    let text = stdout(&home.run(&["data", "import", &export("clean.csv"), "--currency", "GBP"]));
    assert!(
        text.contains("9 read = 9 kept + 0 repeated + 0 rejected") && text.contains("£1,262.50"),
        "{text}"
    );
    let report = home.json(&[
        "data",
        "import",
        &export("line-totals.csv"),
        "--name",
        "shop",
        "--charge-codes",
        "LAMP,X",
    ]);
    assert_eq!(
        (&report["revenue"], &report["parts"][0]["mapping"]["amount"]),
        (&json!(112.5), &json!("Sales"))
    );
    assert_eq!(home.json(&["data", "show"]), report);

    assert_eq!(home.json(&["data", "use", "clean"])["selected"], "clean");
    assert_eq!(revenue(&home), 1262.5);
    assert!(stdout(&home.run(&["data", "list"])).contains(&home.path().display().to_string()));
    assert_eq!(home.json(&["data", "remove", "clean"])["selected"], "sample");
    let list = home.json(&["data", "list"]);
    let names: Vec<_> = list["data_sets"].as_array().unwrap().iter().map(|entry| &entry["name"]).collect();
    assert_eq!(names, ["shop", "sample"]);
}

#[test]
fn a_refusal_exits_with_1_and_changes_nothing_and_wrong_usage_with_2() {
    let home = Home::new();
    home.json(&["data", "import", &export("clean.csv"), "--name", "shop"]);
    for (file, option) in [
        ("ambiguous-dates.csv", "--date-order"),
        ("two-bad-rows.csv", "--skip-bad-rows"),
        ("none.csv", "none.csv"),
    ] {
        let output = home.run(&["data", "import", &export(file), "--name", "shop"]);
        assert_eq!(output.status.code(), Some(1));
        assert!(stderr(&output).contains(option), "{}", stderr(&output));
    }
    assert_eq!(
        home.run(&["data", "import", &export("clean.csv"), "--map", "colour=Red"]).status.code(),
        Some(2)
    );
    assert_eq!(revenue(&home), 1262.5);
}

#[test]
fn skipped_rows_are_saved() {
    let home = Home::new();
    let report = home.json(&["data", "import", &export("two-bad-rows.csv"), "--skip-bad-rows"]);
    assert_eq!(revenue(&home), 1240.0);
    assert_eq!(fs::read_to_string(report["rejects_file"].as_str().unwrap()).unwrap().lines().count(), 3);
}

#[test]
fn a_kill_while_saving_leaves_a_whole_data_set() {
    let home = Home::new();
    home.json(&["data", "import", &export("clean.csv"), "--name", "shop"]);
    let rows: String = (0..20_000).map(|order| format!("{order},2024-01-15,1\n")).collect();
    fs::write(home.path().join("big.csv"), format!("order,date,amount\n{rows}")).unwrap();
    let entries = || fs::read_dir(home.path().join("data/sets/shop")).unwrap().count();
    let before = entries();
    let mut import = home
        .command()
        .args(["data", "import", "big.csv", "--name", "shop"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while entries() == before && import.try_wait().unwrap().is_none() {
        thread::yield_now();
    }
    import.kill().unwrap();
    import.wait().unwrap();
    // On a busy machine the import may finish first. Either way the report and the lines must be of one version.
    let found = revenue(&home);
    assert!(found == 1262.5 || found == 20_000.0, "{found}");
    assert_eq!(home.json(&["data", "show"])["revenue"], found);

    home.json(&["data", "import", &export("clean.csv"), "--name", "shop"]);
    assert_eq!(revenue(&home), 1262.5);
}

/// Kills each command at moments spread over the time that it takes to finish.
#[test]
fn a_kill_during_add_or_undo_leaves_a_whole_version() {
    const KILLS: u32 = 12;
    let home = Home::new();
    let rows: String = (2_000..4_000).map(|order| format!("{order},2012-01-15,LAMP,1\n")).collect();
    fs::write(home.path().join("more.csv"), format!("order,date,sku,amount\n{rows}")).unwrap();
    home.json(&["data", "import", &export("clean.csv")]);
    let (add, undo) = (&["data", "add", "more.csv"][..], &["data", "undo"][..]);
    let timed = |args| {
        let start = Instant::now();
        home.json(args);
        start.elapsed()
    };
    let durations = [timed(add), timed(undo)];
    for kill in 1..=KILLS {
        for (args, duration, after) in [(add, durations[0], 3262.5), (undo, durations[1], 1262.5)] {
            let mut child = home.command().args(args).stdout(Stdio::null()).spawn().unwrap();
            thread::sleep(duration * kill / KILLS);
            child.kill().unwrap();
            child.wait().unwrap();
            let found = revenue(&home);
            assert!(found == 1262.5 || found == 3262.5, "{found}");
            assert_eq!(home.json(&["data", "show"])["revenue"], found);
            if found != after {
                home.json(args);
            }
            assert_eq!(revenue(&home), after);
        }
    }
}

#[test]
fn replacing_says_what_went_and_undo_brings_it_back_to_be_added_to() {
    let home = Home::new();
    let write = |row: &str| {
        fs::write(home.path().join("orders.csv"), format!("order,date,Net,Gross\n{row}\n")).unwrap()
    };
    write("1,2025-05-14,10,12");
    home.json(&["data", "import", "orders.csv", "--map", "amount=Gross"]);
    write("2,2025-06-14,20,24");
    let text = stdout(&home.run(&["data", "import", "orders.csv", "--map", "amount=Gross"]));
    assert!(text.contains("1 row from 2025-05-14") && text.contains("till data undo"), "{text}");
    assert_eq!(home.json(&["data", "undo"])["undone"]["action"], "import");
    let text = stdout(&home.run(&["data", "add", "orders.csv"]));
    assert!(text.contains("+1 row, +1 order, +24.00 revenue"), "{text}");
    assert_eq!(home.json(&["data", "remap", "--map", "amount=Net"])["revenue"], 30.0);
    assert!(stderr(&home.run(&["data", "remap", "--reset"])).contains("could each be the amount"));
    assert_eq!(revenue(&home), 30.0);
}

/// A zip that holds a workbook of invented orders in the published layout, with one order on both sheets.
fn small_copy() -> Vec<u8> {
    let products = [
        ("85048", "15CM CHRISTMAS GLASS BALL 20 LIGHTS"),
        ("79323P", "PINK CHERRY LIGHTS"),
        ("71053", "WHITE METAL LANTERN"),
        ("POST", "POSTAGE"),
    ];
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, orders) in [("Year 2009-2010", [1, 2]), ("Year 2010-2011", [2, 3])] {
        let sheet = book.add_worksheet().set_name(name).expect("a sheet");
        let header = [
            "Invoice",
            "StockCode",
            "Description",
            "Quantity",
            "InvoiceDate",
            "Price",
            "Customer ID",
            "Country",
        ];
        sheet.write_row(0, 0, header).expect("a header");
        let lines = orders.into_iter().flat_map(|order| products.map(|product| (order.to_string(), product)));
        for ((order, (code, name)), row) in lines.zip(1..) {
            sheet
                .write_row(row, 0, [&order, code, name, "2", "2010-12-01 09:00", "5", "1", "France"])
                .expect("a row");
        }
    }
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("online_retail_II.xlsx", zip::write::SimpleFileOptions::default()).expect("a member");
    archive.write_all(&book.save_to_buffer().expect("a workbook")).expect("its content");
    archive.finish().expect("an archive").into_inner()
}

/// Answers one request on loopback, and gives the address.
fn serve_once(status: &str, length: usize, body: &[u8]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
    let url = format!("http://{}/data.zip", listener.local_addr().expect("its address"));
    let reply = [format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n").as_bytes(), body].concat();
    thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .for_each(drop);
        stream.write_all(&reply)
    });
    url
}

#[test]
fn fetch_checks_the_download_and_imports_it() {
    let (home, zip) = (Home::new(), small_copy());
    let checksum: String = Sha256::digest(&zip).iter().map(|byte| format!("{byte:02x}")).collect();
    let report =
        home.json(&["data", "fetch", "--url", &serve_once("200 OK", zip.len(), &zip), "--sha256", &checksum]);
    let facts = ["name", "currency", "read", "repeated", "revenue"].map(|key| report[key].clone());
    assert_eq!(Value::from(facts.to_vec()), json!(["online-retail-ii", "GBP", 16, 4, 90.0]));
    assert_eq!(revenue(&home), 90.0);
}

#[test]
fn fetch_imports_nothing_from_a_wrong_or_broken_download() {
    let (home, zip) = (Home::new(), small_copy());
    for (url, cause) in [
        (serve_once("200 OK", zip.len(), &zip), "checksum"),
        (serve_once("200 OK", zip.len(), &zip[..100]), "Cannot download"),
        (serve_once("200 OK", 1 << 30, &zip), "larger"),
        (serve_once("404 Not Found", 0, b""), "404"),
    ] {
        let output = home.run(&["data", "fetch", "--url", &url]);
        assert_eq!(output.status.code(), Some(1));
        assert!(stderr(&output).contains(cause), "{}", stderr(&output));
    }
    assert_eq!(home.json(&["data", "list"])["selected"], "sample");
}
