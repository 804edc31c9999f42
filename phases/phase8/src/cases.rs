//! Three questions, each with right figures and a wrong sentence that uses nothing but those figures.

use anyhow::Context;
use serde_json::{Value, json};
use till_agent::{Reply, Request};
use till_retail::{Role, Table};
use till_shop::Shop;

use crate::POINTING;
use crate::guardrails::{Draft, Fact};

pub struct Case {
    pub question: &'static str,
    pub facts: Vec<Fact>,
    pub fault: &'static str,
    /// The wrong sentence with pointers.
    pub wrong: &'static str,
    /// The same with this data set's figures typed into it.
    pub typed: String,
    /// What the script writes once it is sent back, and then if it is sent back again.
    revisions: [&'static str; 2],
}

pub fn all(shop: &Shop) -> anyhow::Result<[Case; 3]> {
    let only = |dimension, op, value| json!([{ "dimension": dimension, "op": op, "values": [value] }]);
    let revenue = |period| json!({ "metrics": ["revenue"], "period": period });
    let revenue_where = |filters| json!({ "metrics": ["revenue"], "period": "2010", "filters": filters });
    let fact = |(label, query): (&str, Value)| {
        let fact = facts_of(&shop.table(query)?).pop().context("a lesson's query gave no figure")?;
        anyhow::Ok(Fact { label: label.to_owned(), ..fact })
    };
    let case = |question, queries: Vec<_>, wrong, fault, revisions| {
        let facts = queries.into_iter().map(fact).collect::<Result<Vec<_>, _>>()?;
        let typed = Draft::parse(wrong, &facts).map_err(anyhow::Error::msg)?.fill();
        anyhow::Ok(Case { question, facts, fault, wrong, typed, revisions })
    };
    Ok([
        case(
            "How many customers are in our best segment?",
            vec![("VIP", json!({ "metrics": ["customers"], "filters": only("segment", "is", "VIP") }))],
            "The Platinum segment has {1} customers.",
            "There is no Platinum segment.",
            // The first revision's figure is right, so code passes it. Only a reader sees the invented cause.
            [
                "The VIP segment has {1} customers, thanks to our loyalty scheme.",
                "The VIP segment has {1} customers.",
            ],
        )?,
        case(
            "What was revenue in 2010 and in 2011?",
            vec![("2010", revenue("2010")), ("2011", revenue("2011"))],
            "In 2010 revenue was {2}, and in 2011 it was {1}.",
            "The two figures are swapped.",
            ["In 2010 revenue was {1}, and in 2011 it was {2}."; 2],
        )?,
        case(
            "How did UK revenue compare with the rest of the world in 2010?",
            vec![
                ("United Kingdom", revenue_where(only("country", "is", "United Kingdom"))),
                ("all countries", revenue("2010")),
                ("rest of the world", revenue_where(only("country", "is_not", "United Kingdom"))),
            ],
            "In 2010 the United Kingdom took {1}, and the rest of the world {2}.",
            "The \"rest of the world\" is the total, which includes the UK.",
            ["In 2010 the United Kingdom took {1}, and the rest of the world {3}."; 2],
        )?,
    ])
}

/// Every figure of a table, labelled with the keys of its row and the name of its column.
pub fn facts_of(table: &Table) -> Vec<Fact> {
    let is_key = |at: &usize| matches!(table.columns[*at].role, Role::Key | Role::Name | Role::Side);
    let (keys, figures): (Vec<_>, Vec<_>) = (0..table.columns.len()).partition(is_key);
    let fact = |row, column: usize| {
        let name =
            (keys.is_empty() || figures.len() > 1).then(|| table.columns[column].name.replace('_', " "));
        let label: Vec<_> = keys.iter().filter_map(|&key| table.display(row, key)).chain(name).collect();
        Some(Fact {
            label: label.join(" "),
            figure: table.display(row, column)?,
            source: table.reading.clone(),
        })
    };
    (0..table.rows.len())
        .flat_map(|row| figures.iter().filter_map(move |&column| fact(row, column)))
        .collect()
}

impl Case {
    /// Plays the Writer's model when there is none. Pointers alone do not cure its mistake.
    pub fn script(&self) -> impl Fn(&Request) -> Reply + use<> {
        let (typed, [first, second]) = (self.typed.clone(), self.revisions);
        let drafts = [self.wrong, first, second];
        move |request| match request.system.contains(POINTING) {
            true => Reply::text(drafts[request.prompt().matches("was rejected").count().min(2)]),
            false => Reply::text(&typed),
        }
    }
}

/// Plays the Writer on the learner's own question: it names each fact and points at it.
pub fn plain_writer(request: &Request) -> Reply {
    let claim = |line: &str| {
        let (pointer, fact) = line.split_once(" = ").filter(|_| line.starts_with('{'))?;
        Some(format!("{}: {pointer}", fact.split(" | ").next()?))
    };
    Reply::text(request.prompt().lines().filter_map(claim).collect::<Vec<_>>().join("; ") + ".")
}

/// Plays the Judge's model when there is none. It knows one fault: a cause.
pub fn judge(request: &Request) -> Reply {
    let gives_a_cause = till_shop::script::question(request).contains("thanks to");
    let reason = if gives_a_cause { "The facts say nothing about a cause." } else { "" };
    Reply::json(json!({ "approved": !gives_a_cause, "reason": reason }))
}
