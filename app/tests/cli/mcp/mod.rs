//! `till mcp`, and the DataAgent as an MCP client, end to end.
#![allow(clippy::unwrap_used, clippy::panic, reason = "clippy does not see the helpers of tests as tests")]

mod attach;
mod server;

use crate::support::Home;

/// France bought for 27 and Spain for 14.
const ORDERS: &str = "Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID,Country
1,A1,BLUE MUG,2,2010-01-25 10:00:00,3.50,100,France
2,A1,BLUE MUG,4,2010-02-15 10:00:00,3.50,101,Spain
3,B2,TALL VASE,1,2011-03-20 10:00:00,20.00,100,France
";

pub fn shop() -> Home {
    let home = Home::new();
    import(&home, "shop", ORDERS);
    home
}

fn import(home: &Home, name: &str, orders: &str) {
    std::fs::write(home.path().join("orders.csv"), orders).unwrap();
    home.json(&["data", "import", "orders.csv", "--name", name, "--currency", "GBP"]);
}
