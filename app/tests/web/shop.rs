//! A shop small enough to add up by hand, and agents on a mock model.

use std::time::Duration;

use serde_json::{Value, json};
use till_mock::{Mock, Seen, Turn};

use crate::server::{Server, reply};
use crate::support::Home;

/// Revenue in 2010: France 40, United Kingdom 25, Germany 5. In 2011: United Kingdom 100, Germany 30, France 15.
const ORDERS: &str = "\
Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID,Country
1001,A1,RED MUG,10,2010-01-01 10:00,2.50,1,United Kingdom
1002,B2,=1+1 <b>LAMP</b>,4,2010-06-15 11:00,10.00,2,France
1003,A1,RED MUG,2,2010-09-20 12:00,2.50,3,Germany
1004,B2,=1+1 <b>LAMP</b>,10,2011-02-14 13:00,10.00,1,United Kingdom
1005,A1,RED MUG,8,2011-05-16 14:00,2.50,2,France
C1006,A1,RED MUG,-2,2011-05-17 15:00,2.50,2,France
1007,C3,TEA TOWEL,6,2011-12-31 16:00,5.00,3,Germany
";

pub const MODEL: &str = "anthropic:claude-haiku-5-5";
/// Over the gate's default row limit.
pub const NEEDS_APPROVAL: &str = "Top 5000 countries by revenue";
/// The mock's Planner takes an hour over this.
pub const SLOW: &str = "Revenue in 2010, slowly";

pub fn shop() -> Home {
    let home = Home::new();
    std::fs::write(home.path().join("orders.csv"), ORDERS).expect("a file");
    home.json(&["data", "import", "orders.csv", "--name", "corner-shop", "--currency", "GBP"]);
    home
}

/// A server that has a key for the mock. It uses the rules unless `flags` or the sidebar say otherwise.
pub fn with_mock(home: &Home, flags: &[&str]) -> (Server, Mock) {
    let mock = Mock::start(agents);
    let environment = mock.environment();
    let environment: Vec<_> = environment.iter().map(|(name, value)| (*name, value.as_str())).collect();
    (Server::start_with(home, flags, &environment), mock)
}

/// Agents that look up the revenue of 2010. A word in the question makes one of them slow or hard to please.
fn agents(seen: &Seen) -> Turn {
    let (system, prompt) = (seen.system(), seen.prompt());
    if system.contains("You are the Planner") {
        let plan =
            json!({"action": "query", "steps": [{"task": "Revenue in 2010", "after": []}], "message": ""});
        Turn::text(plan).after(Duration::from_secs(if prompt.contains("slowly") { 3600 } else { 0 }))
    } else if system.contains("You are the Critic") {
        let approved = !prompt.contains("strictly");
        Turn::text(
            json!({"approved": approved, "reason": if approved { "" } else { "Postage is left out." }, "step": 1}),
        )
    } else if system.contains("You are the Judge") {
        Turn::text(json!({"approved": true, "reason": ""}))
    } else if seen.turn() > 0 {
        Turn::call("finish", json!({"draft": "Revenue in 2010 was {q1.1.revenue}."}))
    } else {
        Turn::call("query", json!({"queries": [{"metrics": ["revenue"], "period": "2010"}]}))
    }
}

impl Server {
    pub async fn ask(&self, question: &str) -> Value {
        let (status, answer) = reply(self.post("/api/ask").json(&json!({ "question": question }))).await;
        assert_eq!(status, 200, "{answer}");
        answer
    }

    /// Starts a question in the session `s`, and gives its run's id.
    pub async fn begin(&self, question: &str) -> String {
        let body = json!({"question": question, "session": "s", "wait": false});
        let (status, started) = reply(self.post("/api/ask").json(&body)).await;
        assert_eq!(status, 202, "{started}");
        started["run_id"].as_str().expect("a run id").to_owned()
    }

    /// The run, once it has this status.
    pub async fn run_when(&self, id: &str, status: &str) -> Value {
        let mut run = Value::Null;
        for _ in 0..1200 {
            run = self.json(&format!("/api/runs/{id}")).await;
            if run["status"] == status || run["status"] == "finished" {
                break;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        assert_eq!(run["status"], status, "{run}");
        run
    }
}
