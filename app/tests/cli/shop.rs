//! A shop small enough to work out by eye, and a mock that plays the five agents on it.

use serde_json::json;
use till_mock::{Seen, Turn};

use crate::support::Home;

/// Revenue in 2010: France 60 - 30 = 30, Spain 25. In 2011: France 10, Spain 90.
pub const ORDERS: &str = "\
Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID,Country
1,MUG,Mug,10,2010-03-04 10:00,2.50,1,Spain
2,LAMP,Lamp,2,2010-06-01 09:00,30.00,2,France
C3,LAMP,Lamp,-1,2010-06-06 09:00,30.00,2,France
4,LAMP,Lamp,3,2011-05-30 18:00,30.00,1,Spain
5,MUG,Mug,4,2011-12-01 08:00,2.50,3,France
";

pub fn home() -> Home {
    let home = Home::new();
    import(&home, ORDERS);
    home
}

pub fn import(home: &Home, orders: &str) {
    std::fs::write(home.path().join("orders.csv"), orders).expect("a writable home");
    home.json(&["data", "import", "orders.csv", "--currency", "EUR"]);
}

/// The question that [`agents`] answers.
pub const QUESTION: &str = "What was revenue in 2011?";

pub fn agents(seen: &Seen) -> Turn {
    let is = |role| seen.system().contains(&format!("You are the {role}"));
    if is("Planner") {
        Turn::text(json!({ "action": "query", "steps": [{ "task": QUESTION, "after": [] }], "message": "" }))
    } else if is("DataAgent") && seen.turn() == 0 {
        Turn::call("query", json!({ "queries": [{ "metrics": ["revenue"], "period": "2011" }] }))
    } else if is("Critic") {
        Turn::text(json!({ "approved": true, "reason": "", "step": 0 }))
    } else if is("Judge") {
        Turn::text(json!({ "approved": true, "reason": "" }))
    } else {
        Turn::call("finish", json!({ "draft": "Revenue in 2011 was {q1.1.revenue}." }))
    }
}
