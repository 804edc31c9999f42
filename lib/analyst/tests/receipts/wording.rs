//! What the narrator says, word for word, of a shop that can be added up by eye.

use till_analyst::receipts::{narrate, narrate_after};
use till_retail::Dataset;

use crate::support::{assert_receipts_hold, shop, tables};

/// France 80, Germany 50 and Spain 5. 2010 has 70, of which 30 came by 10 March, and 2011 has 65.
const ORDERS: &str = "\
Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID,Country
1,A1,MUG,10,2010-01-01,£1.00,11,France
2,A1,MUG,20,2010-02-15,£1.00,12,Germany
3,B2,LAMP,4,2010-11-15,£10.00,11,France
4,A1,MUG,30,2011-01-20,£1.00,11,France
5,B2,LAMP,3,2011-02-15,£10.00,13,Germany
6,A1,MUG,5,2011-03-10,£1.00,14,Spain
";

/// Queries in JSON without their braces, one to a line. `FRANCE`, `GERMANY` and `YEARS` stand for longer parts.
fn queries(lines: &str) -> Vec<String> {
    let country = |name| format!(r#""filters":[{{"dimension":"country","op":"is","values":["{name}"]}}]"#);
    let spelt_out = |line: &str| {
        let line = line.replace("FRANCE", &country("France")).replace("GERMANY", &country("Germany"));
        format!("{{{}}}", line.replace("YEARS", r#""compare":[{"period":"2010"},{"period":"2011"}]"#))
    };
    lines.lines().map(spelt_out).collect()
}

fn told(shop: &Dataset, lines: &str) -> String {
    let tables = tables(shop, &queries(lines));
    let answer = narrate(&tables, shop);
    assert_receipts_hold(&answer, &tables);
    answer.text
}

/// `wording.txt` holds cases with a blank line between them: a comment, queries, and the text after `> `.
#[test]
fn each_shape_of_table_reads_as_expected() {
    let (shop, mut wrong) = (shop(ORDERS), Vec::new());
    for case in include_str!("wording.txt").split("\n\n") {
        let starting = |mark: char| case.lines().filter(move |line| line.starts_with(mark));
        let expected: Vec<_> = starting('>').map(|line| line[1..].trim()).collect();
        let actual = told(&shop, &starting('"').collect::<Vec<_>>().join("\n"));
        if actual != expected.join("\n") {
            wrong.push(format!("{case}\nbut it said:\n> {actual}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_verdict_leads_into_the_first_sentence_and_names_keep_their_capitals() {
    let shop = shop(ORDERS);
    for (query, start) in [
        (r#""metrics":["revenue"],YEARS,"change":"amount""#, "Yes, revenue fell by £5.00"),
        (r#""metrics":["revenue"],"by":["country"],"top":1"#, "Yes, France had the highest revenue"),
    ] {
        let tables = tables(&shop, &queries(query));
        let answer = narrate_after("Yes, ", &tables, &shop);
        assert_receipts_hold(&answer, &tables);
        assert!(answer.text.starts_with(start), "{}", answer.text);
    }
}

#[test]
fn profit_and_a_numeric_column_go_by_their_own_names() {
    let shop = shop(
        "Order,Date,Product,Quantity,Price,Unit cost,Weight\n\
         1,2011-03-14,Mug,2,£10.00,£6.00,0.5\n2,2011-03-15,Lamp,1,£30.00,£10.00,2.25\n",
    );
    assert_eq!(
        told(&shop, r#""metrics":["profit","margin"]"#),
        "Overall, profit was £28.00 and the margin was 56.0%."
    );
    let weight = told(&shop, r#""metrics":["column_total"],"column":"weight""#);
    assert_eq!(weight, "Overall, weight was 2.75.");
}
