//! `till analyze`, and `--csv`.

use serde_json::json;

use crate::shop::{self, ORDERS};
use crate::support::{self, Home, stderr, stdout};

#[test]
fn an_analysis_has_receipts_and_replays() {
    let home = shop::home();
    let answer = home.json(&["analyze", "concentration", "--filter", "country!=Spain", "--by", "product"]);
    assert_eq!(
        (&answer["outcome"], &answer["analysis"]["kind"]),
        (&json!("answered"), &json!("concentration"))
    );
    assert_eq!(answer["tables"][2]["rows"][0], json!(["LAMP", "Lamp", "A", 30.0, 0.75, 0.75]));
    let (text, receipt) = (answer["answer"].as_str().unwrap(), &answer["receipts"][1]);
    let place = ["start", "end"].map(|end| receipt[end].as_u64().unwrap() as usize);
    assert_eq!((&text[place[0]..place[1]], &receipt["table"]), ("75.0%", &json!("q3")));

    let replay = home.run(&["runs", "replay", answer["run_id"].as_str().unwrap()]);
    assert!(replay.status.success() && stdout(&replay).contains("75.0%"), "{}", stderr(&replay));
}

#[test]
fn the_exit_status_tells_a_refusal_from_a_mistake() {
    let home = shop::home();
    for (args, status, outcome, words) in [
        (&["customer-value"][..], 0, "declined", "30 customers"),
        (&["overview", "--period", "2020"], 0, "no_data", "The data runs from"),
        (&["pairs", "--days", "3"], 1, "failed", "takes no `days`"),
        (&["profile", "--filter", "customer=99"], 1, "failed", "no customer"),
    ] {
        let output = home.run(&[&["analyze", "--json"], args].concat());
        let answer = support::json(&output);
        assert_eq!((output.status.code(), &answer["outcome"]), (Some(status), &json!(outcome)), "{answer}");
        assert!(answer["answer"].as_str().unwrap().contains(words), "{answer}");
    }
    for args in [&["nonsense"][..], &["overview", "--filter", "France"], &["overview", "--csv", "--json"]] {
        assert_eq!(home.run(&[&["analyze"], args].concat()).status.code(), Some(2), "{args:?}");
    }
}

#[test]
fn csv_has_one_whole_table_and_no_formula() {
    let home = Home::new();
    let more: String =
        (10..30).map(|number| format!("{number},P{number},Pen,1,2011-06-01 09:00,1.00,1,Spain\n")).collect();
    shop::import(&home, &(ORDERS.replace("Lamp", "=Lamp()") + &more));
    let csv = |args: &[&str]| stdout(&home.run(args));

    let leaders = csv(&["analyze", "concentration", "--by", "product", "--csv=q3"]);
    assert_eq!(leaders.lines().count(), 1 + 22);
    assert!(leaders.lines().nth(1).unwrap().starts_with("LAMP,'=Lamp(),A,120,"), "{leaders}");
    let by_country = "country,revenue\nSpain,135\nFrance,40\n";
    assert_eq!(csv(&["query", "--csv", r#"{"metrics":["revenue"],"by":["country"]}"#]), by_country);
    assert_eq!(csv(&["ask", "--csv", "Revenue by country"]), by_country);
    assert!(stderr(&home.run(&["ask", "--csv=q9", "Revenue by country"])).contains("choose from: q1"));
}
