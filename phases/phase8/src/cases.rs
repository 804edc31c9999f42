//! Three questions, each with right tables and a wrong sentence that uses nothing but their figures.

use serde_json::json;
use till_agent::{Reply, Request};
use till_analyst::guardrails::fill;
use till_analyst::receipts::{POINTER_GUIDE, ResultTable};
use till_shop::{Shop, numbered};

pub struct Case {
    pub question: &'static str,
    pub tables: Vec<ResultTable>,
    /// The wrong sentence, with this data set's figures typed into it.
    pub planted: String,
    pub fault: &'static str,
    /// What the script writes with pointers, on its first try and once it is sent back.
    drafts: [&'static str; 2],
}

pub fn all(shop: &Shop) -> anyhow::Result<[Case; 3]> {
    let only = |dimension, op, value| json!([{ "dimension": dimension, "op": op, "values": [value] }]);
    let revenue = |period| json!({ "metrics": ["revenue"], "period": period });
    let revenue_where = |filters| json!({ "metrics": ["revenue"], "period": "2010", "filters": filters });
    let case = |question, queries: Vec<_>, wrong, fault, drafts| {
        let tables =
            numbered(queries.into_iter().map(|query| shop.table(query)).collect::<Result<Vec<_>, _>>()?);
        anyhow::Ok(Case { question, planted: fill(wrong, &tables).text, tables, fault, drafts })
    };
    Ok([
        case(
            "How many customers are in our best segment?",
            vec![json!({ "metrics": ["customers"], "filters": only("segment", "is", "VIP") })],
            "The Platinum segment has {q1.1.customers} customers.",
            "There is no Platinum segment.",
            // The first draft's figure is right, so code passes it. Only a reader sees the invented cause.
            [
                "The VIP segment has {q1.1.customers} customers, thanks to our loyalty scheme.",
                "The VIP segment has {q1.1.customers} customers.",
            ],
        )?,
        case(
            "What was revenue in 2010 and in 2011?",
            vec![revenue("2010"), revenue("2011")],
            "Revenue was {q2.1.revenue} in 2010 and {q1.1.revenue} in 2011.",
            "The two figures are swapped.",
            ["Revenue was {q1.1.revenue} in 2010 and {q2.1.revenue} in 2011."; 2],
        )?,
        case(
            "How did UK revenue compare with the rest of the world in 2010?",
            vec![
                revenue_where(only("country", "is", "United Kingdom")),
                revenue("2010"),
                revenue_where(only("country", "is_not", "United Kingdom")),
            ],
            "In 2010 the United Kingdom took {q1.1.revenue}, against {q2.1.revenue} for the rest of the world.",
            "The \"rest of the world\" is the total, which includes the UK.",
            ["In 2010 the United Kingdom took {q1.1.revenue}, against {q3.1.revenue} for the rest of the world.";
                2],
        )?,
    ])
}

impl Case {
    /// Plays the Writer's model when there is none.
    pub fn script(&self) -> impl Fn(&Request) -> Reply + use<> {
        let (planted, [first, revised]) = (self.planted.clone(), self.drafts);
        move |request| match (request.system.contains(POINTER_GUIDE), request.prompt().contains("rejected")) {
            (false, _) => Reply::text(&planted),
            (true, false) => Reply::text(first),
            (true, true) => Reply::text(revised),
        }
    }
}

/// Plays the Judge's model when there is none. It knows one fault: a cause.
pub fn judge(request: &Request) -> Reply {
    let gives_a_cause = till_shop::script::question(request).contains("thanks to");
    let reason = if gives_a_cause { "The tables say nothing about a cause." } else { "" };
    Reply::json(json!({ "approved": !gives_a_cause, "reason": reason }))
}
