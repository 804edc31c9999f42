//! The files in exports/misread, each of which stands for a kind of fault, and others of the same kinds.

use till_retail::import::{Field, Imported, Options, Setting, import};
use till_retail::store::Store;

use crate::support::*;

fn misread_with(name: &str, options: &Options) -> Outcome {
    import(&[fixture(&format!("misread/{name}"))], options, &|_| {})
}

#[track_caller]
fn misread(name: &str) -> Imported {
    misread_with(name, &Options::default()).map_err(|error| error.to_string()).expect("an import")
}

fn returns(imported: &Imported) -> f64 {
    imported.dataset.info().totals.returns.to_f64()
}

#[test]
fn each_file_gives_its_revenue_with_no_option_and_no_reject() {
    for (name, revenue) in [
        ("paypal-invoice-counted-twice.csv", 100.0),
        ("ebay-hold-and-refund.csv", 5.0),
        ("etsy-orders-wrong-choices.csv", 50.0),
        ("shopify-discount-twice.csv", 80.0),
        ("shopify-voided.csv", 70.0),
        ("woocommerce-already-net.csv", 240.0),
        ("quickbooks-groups.csv", 70.0),
        ("blank-order-id.csv", 35.0),
        ("blank-quantity.csv", 14.0),
    ] {
        let report = misread(name).report;
        assert_eq!((report.revenue, report.rejected), (revenue, 0), "{name}");
    }
}

#[test]
fn holds_and_payouts_are_not_sales() {
    let imported = misread("ebay-hold-and-refund.csv");
    let kinds = imported.report.kinds;
    assert_eq!((kinds.sales, kinds.returns, kinds.adjustments, returns(&imported)), (1, 1, 3, 15.0));
    assert_notes(&imported, &["\"Hold\" and \"Payout\""]);
}

#[test]
fn what_a_shop_pays_through_a_ledger_is_no_refund() {
    let imported = read(
        "Date,Name,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Balance Impact
04/14/2022,Al Example,Express Checkout Payment,Completed,USD,100.00,-3.00,97.00,A,Credit
04/15/2022,Boxes Ltd,General Payment,Completed,USD,-40.00,0,-40.00,B,Debit
04/16/2022,Al Example,Payment Refund,Completed,USD,-10.00,0,-10.00,C,Debit
04/17/2022,Boxes Ltd,Payment Refund,Completed,USD,5.00,0,5.00,D,Credit
04/18/2022,,General Withdrawal,Completed,USD,-50.00,0,-50.00,E,Debit
04/19/2022,,General Currency Conversion,Completed,EUR,9.00,0,9.00,F,Credit
04/20/2022,Bo Example,Website Payment,Denied,USD,70.00,0,70.00,G,Credit",
    );
    assert_eq!(
        (imported.report.revenue, returns(&imported), imported.report.customers),
        (90.0, 10.0, Some(1))
    );
}

#[test]
fn status_and_type_columns_are_found_by_their_values_and_all_apply() {
    let imported = read(
        "Date,Amount,What,Outcome,Order Status\n2024-01-15,30,Sale,Paid,Open\n2024-01-16,4,Refund,Paid,Open
2024-01-17,50,Payout,Paid,Open\n2024-01-18,7,Sale,Failed,Open\n2024-01-19,9,Sale,Paid,Cancelled",
    );
    assert_eq!(imported.report.revenue, 26.0);
    assert_eq!(read("Date,Amount,Type\n2024-01-15,3,Mug\n2024-01-16,4,Memo pad\n").report.revenue, 7.0);
}

#[test]
fn an_unknown_type_is_a_question() {
    let text = "Date,Amount,Type\n2024-01-15,30,Sale\n2024-01-16,50,Sweep\n";
    assert_has(&assert_asks(&refuse(text), Setting::CountAs), &["Sweep", "1 row"]);
    for (rule, revenue) in [("sweep=nothing", 30.0), ("Sweep=sale", 80.0), ("Sweep=refund", -20.0)] {
        let chosen = options(|options| options.count_as = vec![rule.parse().unwrap()]);
        assert_eq!(read_with(text, &chosen).report.revenue, revenue);
    }
}

#[test]
fn an_amount_keeps_its_own_currency() {
    for (choices, money) in [(&[][..], (10.0, "EUR")), (&["amount=Converted Amount"], (390.0, "THB"))] {
        let report = misread_with("stripe-converted-currency.csv", &mapping(choices)).unwrap().report;
        assert_eq!((report.revenue, report.currency.as_deref().unwrap()), money);
    }
}

#[test]
fn a_discount_is_never_taken_off_twice() {
    let both = mapping(&["order-discount=Discount Amount", "discount=Lineitem discount"]);
    assert_eq!(misread_with("shopify-discount-twice.csv", &both).unwrap().report.revenue, 80.0);
    let advised = mapping(&["order-discount=Cart Discount Amount", "order-refund=Order Refund Amount"]);
    assert_eq!(misread_with("woocommerce-already-net.csv", &advised).unwrap().report.revenue, 240.0);
    let header = "Name,Created at,Lineitem quantity,Lineitem price,Lineitem discount,Discount Amount";
    assert_eq!(read(format!("{header}\n#1,2024-01-15,1,100,20,25\n")).report.revenue, 75.0);
    let free_shipping = format!("{header},Subtotal\n#1,2024-01-15,1,100,0,5,100\n");
    assert_eq!(read(free_shipping).report.revenue, 100.0);
}

#[test]
fn shopify_keeps_names_for_display_and_not_as_dimensions() {
    let imported = misread("shopify-voided.csv");
    assert_eq!(
        (returns(&imported), &imported.report.dimensions[..]),
        (20.0, &["financial_status".to_owned()][..])
    );
    assert_eq!(imported.dataset.contact("ann@example.com").name, Some("Ann Example"));
    let woo = misread("woocommerce-already-net.csv").dataset;
    assert_eq!(woo.contact("51@example.com").name, Some("Ada P51"));
}

#[test]
fn a_name_that_serves_as_the_id_is_hidden_too() {
    let dataset = misread("quickbooks-groups.csv").dataset;
    assert_eq!(dataset.hide_contacts("Ann Example led"), "person_0 led");
}

#[test]
fn squares_transactions_have_no_products() {
    let report = read(
        "Date,Gross Sales,Discounts,Net Sales,Total Collected,Transaction ID,Description,Event Type
2025-04-01,$12.00,-$1.00,$11.00,$11.88,aB1,\"2 x Latte (Regular), Bun\",Payment",
    )
    .report;
    assert_eq!((report.revenue, report.recognised.as_deref()), (11.0, Some("Square transactions")));
    assert!(report.missing.contains(&Field::Product));
}

#[test]
fn group_headings_are_the_products() {
    assert_eq!(by(&misread("quickbooks-groups.csv"), "revenue", "product"), ["CAP=20", "MUG=50"]);
}

#[test]
fn blank_cells_are_derived() {
    assert_eq!(misread("blank-order-id.csv").report.orders, Some(3));
    assert_eq!(by(&misread("blank-quantity.csv"), "units", "product"), ["TEA=7"]);
    let twice = "order,date,amount\n1,2024-01-15,1\n,2024-01-16,2\n,2024-01-16,2\n";
    assert_eq!(files(&[twice, twice], &Options::default()).unwrap().report.revenue, 5.0);
}

#[test]
fn rows_that_differ_in_any_column_are_not_identical() {
    let report = misread("false-identical.csv").report;
    assert_eq!((report.identical, report.orders), (0, Some(2)));
    assert_eq!(read("Zzz,date,amount\n1,2024-01-15,3\n2,2024-01-15,3\n").report.identical, 0);
}

#[test]
fn addresses_and_postcodes_are_in_no_stored_file() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path());
    let report = store.save(misread("address-stored.csv")).unwrap();
    assert_has(&report.parts[0].reasons["ADDRESSLINE1"], &["not stored"]);
    store.save(misread("woocommerce-already-net.csv")).unwrap();
    let skip = options(|options| options.skip_bad_rows = true);
    store
        .save(read_with(
            "date,amount,Deliver to\n2024-01-15,3,1 Example Road\nsoon,4,1 Example Road\n",
            &skip,
        ))
        .unwrap();
    let (mut folders, mut stored) = (vec![folder.path().to_owned()], String::new());
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match std::fs::read(&path) {
                Ok(bytes) => stored += &String::from_utf8_lossy(&bytes),
                Err(_) => folders.push(path),
            }
        }
    }
    assert!(stored.contains("Lamp") && !stored.contains("Example Road") && !stored.contains("N1 1AA"));
}

#[test]
fn a_few_cyrillic_words_are_enough() {
    let imported = misread("windows-1251.csv");
    assert_eq!(by(&imported, "revenue", "product"), ["КОФЕ=30", "ЧАЙ ЧЁРНЫЙ=20"]);
    assert_has(&imported.report.parts[0].format, &["windows-1251"]);
}

#[test]
fn a_stray_cell_is_refused_before_the_sheet_is_read() {
    let error = refusal(misread_with("stray-cell.ods", &Options::default()));
    assert_has(&error.to_string(), &["row 1048003", "stray"]);
}

#[test]
fn a_guest_placeholder_is_no_customer() {
    let imported = misread("guest-placeholder.csv");
    assert_eq!(by(&imported, "revenue", "customer"), ["7=50"]);
    assert_notes(&imported, &["\"0\" on 2 rows"]);
}

#[test]
fn a_codes_other_name_is_kept() {
    assert_eq!(misread("one-sku-two-names.csv").dataset.other_product_names("TEE"), ["Red shirt"]);
}

#[test]
fn a_basket_in_one_cell_is_no_product() {
    let report = misread("basket-in-one-cell.csv").report;
    assert!(
        report.missing.contains(&Field::Product) && report.dimensions.is_empty() && report.revenue == 90.0
    );
    assert_has(&report.parts[0].reasons["Product(s)"], &["several products"]);
    let baskets = read("date,item,amount\n2024-01-15,Mug x 1; Cap x 2,50\n2024-01-16,Mug x 2,40\n");
    assert!(baskets.report.missing.contains(&Field::Product));
    assert!(
        read("date,item,amount\n2024-01-15,\"Frame 5 x 7, oak\",5\n")
            .dataset
            .has(till_retail::Field::Product)
    );
}

#[test]
fn cancelled_orders_are_kept_apart() {
    let dataset = misread("cancellation-rate.csv").dataset;
    let [own, cancelled] = [&dataset, dataset.cancelled().unwrap()].map(|data| data.info().totals);
    assert_eq!((own.orders, own.revenue, cancelled.orders, cancelled.revenue), (1, 50.into(), 1, 100.into()));
}

#[test]
fn a_files_own_columns_are_kept() {
    assert_eq!(
        by(&misread("own-segment-column.csv"), "revenue", "segment_column"),
        ["Consumer=50", "Corporate=100"]
    );
    assert_eq!(by(&misread("data-has-nothing-on.csv"), "profit", "ship_state"), ["CA=10", "NY=4"]);
}

#[test]
fn a_choice_of_columns_comes_with_revenues_and_the_likeliest_first() {
    let text =
        "Date,Status,Gross,Net sales,Amount paid\n2024-01-15,Paid,12,10,0\n2024-01-16,Cancelled,60,50,0\n";
    let advice = assert_asks(&refuse(text), Setting::Map(Field::Amount));
    assert!(
        advice.ends_with(r#"amount="Net sales" (revenue 10.00), or --map amount="Gross" (revenue 12.00)"#),
        "{advice}"
    );
}

#[test]
fn no_revenue_is_a_warning() {
    assert_notes(&read("date,amount\n2024-01-15,0\n"), &["Revenue is 0"]);
}

#[test]
fn a_mistyped_year_is_a_question() {
    let text = "date,amount\n2024-01-15,1\n2024-02-15,2\n2042-03-15,4\n";
    assert_has(&assert_asks(&refuse(text), Setting::FarDates), &["2042-03-15", "line 4"]);
    assert_eq!(read_with(text, &options(|options| options.skip_bad_rows = true)).report.revenue, 3.0);
    assert_eq!(read_with(text, &options(|options| options.keep_far_dates = true)).report.revenue, 7.0);
    let nearer = read(format!("date,amount\n{}2026-01-15,1\n", "2024-01-15,1\n".repeat(30)));
    assert_has(&nearer.dataset.info().settings.notes[0], &["2026-01-15", "churn"]);
}

#[test]
fn each_column_that_is_not_used_has_its_reason() {
    let report =
        read("Row ID,Date,Ship Date,Amount,Zip,Gift,Tax\n1,2024-01-15,2024-01-17,3,10115,,0\n").report;
    let reasons: Vec<_> =
        report.parts[0].reasons.iter().map(|(heading, why)| format!("{heading}: {why:.5}")).collect();
    assert_eq!(reasons, ["Gift: empty", "Row ID: ids, ", "Ship Date: dates", "Tax: alway", "Zip: perso"]);
}

#[test]
fn a_cost_is_per_unit_or_per_line() {
    let profit = |header: &str, rows: [&str; 2]| {
        let text =
            format!("Date,Item,Qty,{header}\n2024-01-15,Mug,{}\n2024-01-16,Mug,{}\n", rows[0], rows[1]);
        by(&read(text), "profit", "year")
    };
    assert_eq!(profit("Price,Unit cost", ["3,10,4", "-1,10,4"]), ["2024=12"]);
    assert_eq!(profit("Amount,COGS", ["3,30,12", "-1,-10,4"]), ["2024=12"]);
    assert_eq!(profit("Amount,Cost", ["3,30,4", "1,10,4"]), ["2024=24"]);
    assert_eq!(profit("Price,Cost", ["3,10,12", "1,10,4"]), ["2024=24"]);
    assert_eq!(profit("Amount,Profit", ["3,30,-2", "-1,-10,-6"]), ["2024=-8"]);
}

#[test]
fn other_numbers_are_kept_and_group_if_they_have_few_values() {
    let imported = read(
        "Order,Date,Line total,Rating,Shipping\n1,2024-01-15,3,5,2.50\n1,2024-01-15,4,4,2.50\n2,2024-01-16,8,5,1.00\n",
    );
    assert_eq!(imported.report.numbers, ["rating", "shipping"]);
    assert_eq!(by(&imported, "revenue", "rating"), ["4=4", "5=11"]);
    assert_notes(&imported, &["\"Shipping\" is the same on every line"]);
}
