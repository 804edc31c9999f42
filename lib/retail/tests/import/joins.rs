//! Tables of orders, items, products and customers.

use till_retail::Query;
use till_retail::import::{Imported, Options, Setting, import};

use crate::support::*;

const TABLES: [&str; 4] = ["orders.csv", "order_items.csv", "products.csv", "customers.csv"];
const SALES: &str = "order,date,sku,qty,price\n1,2024-01-15,A,2,5\n2,2024-01-16,B,1,20\n";

/// The figures of exports/tables, worked out from its five lines.
#[track_caller]
fn assert_the_shop(dataset: &till_retail::Dataset) {
    let rows = |json: &str| {
        let table = dataset.query(&Query::from_json(json).expect("a query")).expect("a table");
        serde_json::to_string(&table.rows).expect("JSON")
    };
    assert_eq!(
        rows(r#"{"metrics":["revenue","orders","customers","profit","margin"]}"#),
        "[[160.0,3,2,73.5,0.49]]"
    );
    assert_has(
        &rows(r#"{"metrics":["profit"],"by":["category"]}"#),
        &[r#"["Kitchen",37.5]"#, r#"["Lighting",36.0]"#],
    );
    assert_has(&rows(r#"{"metrics":["revenue"],"by":["customer"],"top":1}"#), &["C1", "140.0"]);
    let ann = dataset.contact("C1");
    assert_eq!((ann.name, ann.email), (Some("Ann Example"), Some("ann@example.com")));
    assert_eq!(
        (dataset.product_name("MUG"), &dataset.info().columns[..]),
        (Some("Stoneware mug"), &["category".to_owned()][..])
    );
}

fn named(files: &[(&str, &str)], options: &Options) -> Outcome {
    let folder = Folder::new();
    import(&files.iter().map(|(name, text)| folder.file(name, text)).collect::<Vec<_>>(), options, &|_| {})
}

fn joined(imported: &Imported) -> Vec<String> {
    let joins = imported.report.joins.iter();
    joins.map(|joined| format!("{} {}/{}", joined.source, joined.matched_lines, joined.lines)).collect()
}

#[test]
fn four_files_in_any_order_or_four_sheets_are_one_shop() {
    let mut paths = TABLES.map(|name| fixture(&format!("tables/{name}")));
    for _ in 0..4 {
        paths.rotate_left(1);
        let imported = import(&paths, &Options::default(), &|_| {}).unwrap();
        assert_the_shop(&imported.dataset);
        let mut joins = joined(&imported);
        joins.sort();
        assert_eq!(joins, ["customers.csv 5/5", "orders.csv 5/5", "products.csv 4/5"]);
    }
    let texts = paths.map(|path| std::fs::read_to_string(path).unwrap());
    assert_the_shop(
        &read(workbook(&TABLES.into_iter().zip(texts.iter().map(String::as_str)).collect::<Vec<_>>()))
            .dataset,
    );
}

#[test]
fn products_and_customers_can_be_joined_later() {
    let (folder, paths) = (Folder::new(), TABLES.map(|name| fixture(&format!("tables/{name}"))));
    let store = folder.store();
    let name = store.save(import(&paths[..2], &Options::default(), &|_| {}).unwrap()).unwrap().name;
    for path in &paths[2..] {
        store.add(&name, &[path], &store.options(&name).unwrap(), &|_| {}).unwrap();
    }
    assert_the_shop(&store.load_selected().unwrap());
}

#[test]
fn a_database_calls_each_key_id() {
    let tables = [
        (
            "customers.csv",
            "id,first_name,last_name,created_at,country\n1,Al,Example,2020-01-01,Spain\n2,Bo,Example,2020-01-02,Italy\n",
        ),
        (
            "orders.csv",
            "id,customer_id,created_at,status,total\n1,2,2024-01-15,paid,35\n2,1,2024-02-15,cancelled,9\n",
        ),
        ("order_items.csv", "id,order_id,product_id,quantity,price\n1,1,2,2,5\n2,1,1,1,20\n3,2,2,1,5\n"),
        (
            "products.csv",
            "id,name,price,cost,category_id,created_at\n1,Lamp,99,12,7,2020-01-01\n2,Mug,99,1,8,2020-01-01\n",
        ),
        ("categories.csv", "id,name\n7,Lighting\n8,Kitchen\n"),
    ];
    let imported = named(&tables, &Options::default()).unwrap();
    assert_eq!(by(&imported, "revenue", "country"), ["Italy=30"]);
    assert_eq!(by(&imported, "revenue", "month"), ["2024-01=30"]);
    assert_eq!(by(&imported, "profit", "category_name"), ["Kitchen=8", "Lighting=8"]);
    assert_eq!(
        (imported.dataset.contact("2").name, imported.dataset.product_name("2")),
        (Some("Bo Example"), Some("Mug"))
    );
}

#[test]
fn a_short_export_is_not_taken_for_a_list() {
    let both = [
        "created_at,sku,amount\n2024-01-15,A,1\n2024-01-16,A,2\n",
        "created_at,sku,amount\n2024-02-15,A,4\n",
    ];
    assert_eq!(files(&both, &Options::default()).unwrap().report.revenue, 7.0);
}

#[test]
fn of_two_ids_for_a_customer_the_one_that_matches_is_the_key() {
    let sales = "order,date,customer_id,amount\n1,2024-01-15,c1,1\n2,2024-01-16,c2,2\n";
    let imported =
        files(&[sales, "customer_id,customer_unique_id\nc1,u1\nc2,u1\n"], &Options::default()).unwrap();
    assert_eq!(by(&imported, "revenue", "customer"), ["u1=3"]);
}

#[test]
fn each_months_items_take_that_months_orders() {
    let months = [
        "order,sku,qty,price\n1,A,1,5\n",
        "order,date\n1,2024-01-15\n",
        "order,sku,qty,price\n2,A,1,7\n",
        "order,date\n2,2024-02-15\n",
    ];
    let imported = files(&months, &Options::default()).unwrap();
    assert_eq!(by(&imported, "revenue", "month"), ["2024-01=5", "2024-02=7"]);
    assert_eq!(joined(&imported), ["2.dat 1/1", "4.dat 1/1"]);
}

#[test]
fn a_price_list_prices_lines_that_have_no_price() {
    let imported =
        files(&["date,sku,qty\n2024-01-15,a,3\n", "SKU,Price\nA,2.5\nB,9\n"], &Options::default()).unwrap();
    assert_eq!(imported.report.revenue, 7.5);
}

#[test]
fn a_key_with_two_different_rows_never_multiplies_lines() {
    let error = refusal(files(&[SALES, "sku,category\nA,Kitchen\nA,Garden\n"], &Options::default()));
    assert_has(&assert_asks(&error, Setting::Join), &["\"A\"", "lines 2 and 3"]);
    let repeated = files(&[SALES, "sku,category\nA,Kitchen\na,Kitchen\n"], &Options::default()).unwrap();
    assert_eq!((repeated.report.revenue, joined(&repeated)), (30.0, vec!["2.dat 1/2".to_owned()]));
}

#[test]
fn an_unclear_key_is_a_question_and_a_key_that_matches_nothing_a_refusal() {
    let both = [SALES, "Thing,Shelf\nA,Top\nB,Low\n"];
    let error = refusal(files(&both, &Options::default()));
    assert_has(&assert_asks(&error, Setting::Join), &["\"sku=2.dat:Thing\" (matches 2 of 2 lines)"]);
    let chosen = options(|options| options.joins = vec!["sku=2.dat:Thing".parse().unwrap()]);
    assert_eq!(by(&files(&both, &chosen).unwrap(), "revenue", "shelf"), ["Low=20", "Top=10"]);
    assert_asks(&refusal(files(&[SALES, "sku,category\nX,Kitchen\n"], &Options::default())), Setting::Join);
}

#[test]
fn a_line_with_no_order_and_an_order_with_no_lines_are_both_named() {
    let items = "order,sku,qty,price\n1,A,1,5\n2,A,1,7\n";
    let error = refusal(files(&[items, "order,date\n1,2024-01-15\n"], &Options::default()));
    assert_has(&error.to_string(), &["line 3", "2.dat has no dated row"]);
    let orders = "order,date,total\n1,2024-01-15,5\n2,2024-01-15,7\n3,2024-01-15,9\n";
    let imported = files(&[items, orders], &Options::default()).unwrap();
    assert_eq!(imported.report.revenue, 12.0);
    assert_has(&imported.dataset.info().settings.notes[0], &["1 order in 2.dat"]);
}

#[test]
fn a_newer_list_wins_and_the_older_fills_its_gaps() {
    let all = [SALES, "sku,category\nA,Old\nB,Old\n", "sku,category\nA,New\n"];
    assert_eq!(by(&files(&all, &Options::default()).unwrap(), "revenue", "category"), ["New=10", "Old=20"]);
}
