//! The DataAgent's loop, and what reaches the reviewers and the user from it.

use serde_json::{Value, json};
use till_agent::{Reply, StopReason};
use till_analyst::{Answer, Outcome, Progress};

use crate::support::*;

fn by_country() -> Value {
    json!({"metrics": ["revenue"], "by": ["country"]})
}

fn derive(name: &str, op: &str, cells: &[&str]) -> Reply {
    Reply::call("derive", json!({"calculations": [{"name": name, "op": op, "cells": cells}]}))
}

/// What the DataAgent read in reply to its call of this turn.
fn result_of(team: &Team, turn: usize) -> String {
    team.data.requests()[turn + 1].tool_results()[0].content.clone()
}

/// Everything that a screen shows of a run.
fn on_screen(shop: &Shop, answer: &Answer) -> String {
    let lines: Vec<_> = shop.events(answer).iter().filter_map(Progress::of).map(|step| step.text).collect();
    let tables: Vec<_> = answer.tables.iter().map(|table| table.preview(10)).collect();
    json!([answer.answer, answer.notes, answer.plan, tables, lines]).to_string()
}

#[tokio::test]
async fn it_reads_a_table_queries_again_and_shows_only_what_it_chooses() {
    let team = Team::playing([
        call(by_country()),
        call(json!({"metrics": ["orders"], "filters": country_is("EIRE")})),
        Reply::call(
            "finish",
            json!({
                "draft": "EIRE placed {q2.1.orders} orders.",
                "tables": ["q2"],
                "assumptions": ["Your second market is the second by revenue."],
                "suggestion": "Ask those customers what they miss.",
                "unanswered": "The data has no profit or visits.",
            }),
        ),
    ]);
    let answer = Shop::new().agents(&team).ask("How loyal and profitable is my second market?").await;

    assert!(result_of(&team, 0).contains("2 | EIRE | £102.50") && result_of(&team, 0).contains("- Revenue:"));
    assert!(result_of(&team, 1).starts_with("Table q2"));
    assert_eq!(
        answer.answer,
        "EIRE placed 2 orders.\n\nThe data has no profit or visits.\n\n\
         The model's suggestion, which is not a finding: Ask those customers what they miss."
    );
    assert_eq!((answer.outcome, answer.tables.len(), answer.revisions), (Outcome::Answered, 1, 0));
    assert!(has_note(&answer, "The model assumed: Your second market"));
    for reviewer in [&team.critic, &team.judge] {
        let prompt = reviewer.requests()[0].prompt().to_owned();
        assert!(
            ["- Orders:", "not shown to the user", "second by revenue"]
                .iter()
                .all(|part| prompt.contains(part)),
            "{prompt}"
        );
    }
}

#[tokio::test]
async fn it_may_decline_and_the_user_reads_its_reason() {
    let decline = |reason: &str| Reply::call("finish", json!({"unanswered": reason}));
    let team =
        Team::playing([decline("No visits, but about 4,200 I think."), decline("The data has no visits.")]);
    let answer = Shop::new().agents(&team).ask("Revenue per visit in 2010").await;

    assert_eq!((answer.outcome, &*answer.answer), (Outcome::Declined, "The data has no visits."));
    assert!(answer.revisions == 1 && answer.tables.is_empty() && team.judge.requests().is_empty());
}

#[tokio::test]
async fn code_derives_a_figure_and_its_receipt_says_from_what() {
    for (op, cells, figure) in [
        ("sum", &["q1.2.revenue", "q1.3.revenue", "{q1.4.revenue}"][..], "£142.50"),
        ("difference", &["q1.2.revenue", "q1.3.revenue"], "£72.50"),
        ("ratio", &["q1.3.revenue", "q1.4.revenue"], "3"),
        ("percent", &["q1.4.revenue", "q1.3.revenue"], "33.3%"),
        ("growth", &["q1.4.revenue", "q1.3.revenue"], "200.0%"),
    ] {
        let team = Team::playing([
            call(by_country()),
            derive("Abroad", op, cells),
            finish("Outside the UK it is {q2.1.abroad}."),
        ]);
        let shop = Shop::new();
        let answer = shop.agents(&team).ask("What about the others?").await;

        assert_eq!(answer.answer, format!("Outside the UK it is {figure}."));
        let working = answer.tables[0].working.as_ref().unwrap();
        assert!(answer.receipts[0].column == "abroad" && working.inputs.len() == 1);
        assert!(working.formulas[0].text.contains("£30.00 (revenue, France"), "{working:?}");
        assert_eq!(shop.rules().replay(&run_id(&answer)).await.unwrap().difference, None);
    }
}

#[tokio::test]
async fn a_calculation_that_means_nothing_goes_back() {
    let query =
        json!({"metrics": ["revenue", "orders", "average_order_value", "returns"], "by": ["country"]});
    for (op, cells, words) in [
        ("sum", ["q1.1.revenue", "q1.1.orders"], "different units"),
        ("sum", ["q1.1.average_order_value", "q1.2.average_order_value"], "cannot be added"),
        ("percent", ["q1.1.revenue", "q1.1.returns"], "divide by zero"),
        ("ratio", ["q1.1.revenue", "4200"], "not a pointer"),
        ("ratio", ["q1.1.revenue", "q1.1.country"], "no figure"),
    ] {
        let team = Team::playing([call(query.clone()), derive("it", op, &cells), finish("See the table.")]);
        Shop::new().agents(&team).ask("Revenue by country").await;
        assert!(result_of(&team, 1).contains(words), "{}", result_of(&team, 1));
    }
}

#[tokio::test]
async fn it_pages_through_a_long_table_and_the_judge_sees_the_cell() {
    let line = |id: u32| format!("2{id},LAMP,Desk lamp,1,2011-01-10 10:00,{}.00,{id},France\n", 9_000 - id);
    let shop = Shop::of(&format!("{CLEAN}{}", (501..=600).map(line).collect::<String>()));
    let team = Team::playing([
        call(json!({"metrics": ["revenue"], "by": ["customer"]})),
        Reply::call("page", json!({"table": "q1", "from_row": 31})),
        finish("Customer 590 spent {q1.90.revenue}."),
    ]);
    let answer = shop.agents(&team).ask("Revenue by customer").await;

    let page = result_of(&team, 1);
    assert!(
        page.contains("revenue\n31 | 531 | £8,469.00")
            && page.contains("£8,410.00\nThese are rows 31 to 90 of 104"),
        "{page}"
    );
    assert_eq!(answer.answer, "Customer 590 spent £8,410.00.");
    assert!(team.judge.requests()[0].prompt().contains("£8,410.00 (revenue, 590"));
}

#[tokio::test]
async fn the_grammar_only_remarks_and_a_retry_sees_its_last_query() {
    let narrowed = json!({"metrics": ["revenue"], "period": "2010", "filters": country_is("France")});
    let drafts = ["Revenue in 2010 was {q1.1.revenue}.", "Revenue in 2010 was {q2.1.revenue}."];
    let mut team = Team::new(&[narrowed.clone(), revenue_in("2010")], &drafts);
    team.critic = replies([reject("Nobody asked for France."), approve()]);
    let answer = Shop::new().agents(&team).ask("Revenue in 2010").await;

    assert!(
        team.critic.requests()[0]
            .prompt()
            .contains("The rule reader thinks: The question does not ask for the filter")
    );
    let retry = &team.query_prompts()[1];
    assert!(retry.contains(&narrowed.to_string()) && retry.contains("Nobody asked for France."), "{retry}");
    assert_eq!(
        (&*answer.answer, answer.tables.len(), answer.revisions),
        ("Revenue in 2010 was £1,097.50.", 1, 1)
    );
}

#[tokio::test]
async fn what_code_only_suspects_goes_to_the_judge_or_else_back() {
    let team = || Team::new(&[by_country()], &["The UK made {q1.1.revenue}, and Gondor followed."]);
    let (judged, unjudged) = (team(), team());
    let passed = Shop::new().agents(&judged).ask("Revenue by country").await;
    let stopped = Shop::new()
        .agents_with(&unjudged, |settings| settings.stages.judge = false)
        .ask("Revenue by country")
        .await;

    assert!(passed.revisions == 0 && judged.judge.requests()[0].prompt().contains("unknown_name: Gondor"));
    assert!(stopped.revisions == 2 && !stopped.answer.contains("Gondor"));
}

#[tokio::test]
async fn the_row_limit_applies_to_the_rows_returned() {
    let reduced = json!({"metrics": ["revenue"], "by": ["order"], "top": 6, "summary": "total"});
    let short = json!({"metrics": ["revenue"], "by": ["year"], "top": 5000});
    for (query, returned) in [(reduced, 1), (short, 2)] {
        let team = Team::new(&[query], &["See the table."]);
        let answer =
            Shop::new().agents_with(&team, |settings| settings.limits.row_limit = 2).ask("Revenue").await;
        assert_eq!((answer.outcome, answer.tables[0].rows.len()), (Outcome::Answered, returned));
    }
}

#[tokio::test]
async fn a_model_that_never_finishes_still_gets_a_checked_answer() {
    let team = Team::with_data(|request| match request.tools.is_empty() {
        true => Reply::text("Revenue in 2010 was {q1.1.revenue}."),
        false => call(revenue_in("2010")),
    });
    let answer = Shop::new().agents(&team).ask("Revenue in 2010").await;

    assert_eq!((&*answer.answer, answer.tables.len()), ("Revenue in 2010 was £1,097.50.", 1));
    assert!(team.data.requests()[2].prompt().contains("- Revenue:"), "whoever drafts gets the definitions");
}

#[tokio::test]
async fn no_route_shows_a_figure_that_a_model_made_up() {
    let good = || Team::new(&[revenue_in("2010")], &["Revenue in 2010 was {q1.1.revenue}."]);
    let ending = |fields: Value| Team::playing([call(revenue_in("2010")), Reply::call("finish", fields)]);
    let draft = "Revenue in 2010 was {q1.1.revenue}.";
    for claim in ["It is £4,200", "It is 4200", "It is over GBP4200", "Es sind 4200 Pfund gewesen"] {
        let refusal = Reply::text("No.").with_stop(StopReason::Refusal(claim.to_owned()));
        let labelled = json!({"metrics": ["revenue"], "compare": [{"period": "2010"}, {"period": "2011"}], "labels": [claim, "Now"]});
        let teams = [
            Team { critic: replies([reject(claim)]), ..good() },
            Team { judge: replies([reject(claim)]), ..good() },
            Team { judge: replies([refusal]), ..good() },
            Team { planner: replies([action("clarify", claim)]), ..good() },
            Team { planner: replies([action("define", claim)]), ..good() },
            Team { planner: replies([plan(&[(claim, &[])])]), ..good() },
            Team::new(&[revenue_in("2010")], &[claim]),
            Team::new(&[json!({"metrics": [claim]}), revenue_in("2010")], &[draft]),
            Team::new(&[labelled], &["See the table."]),
            Team::playing([Reply::call(claim, json!({})), call(revenue_in("2010")), finish(draft)]),
            Team::playing([
                call(by_country()),
                derive(claim, "sum", &["q1.1.revenue", "q1.2.revenue"]),
                finish("See the tables."),
            ]),
            ending(json!({"draft": draft, "assumptions": [claim]})),
            ending(json!({"draft": draft, "suggestion": claim})),
            ending(json!({"draft": draft, "unanswered": claim})),
        ];
        for (route, team) in teams.iter().enumerate() {
            let shop = Shop::new();
            let shown = on_screen(&shop, &shop.agents(team).ask("Revenue in 2010").await);
            assert!(!shown.contains("4,200") && !shown.contains("4200"), "route {route}: {shown}");
        }
    }
}

#[tokio::test]
async fn an_analysis_is_numbered_with_the_queries_and_its_notes_reach_everyone() {
    let shop = Shop::new();
    let request = json!({"kind": "explain-change", "period": "2010-12", "against": "2010-11"});
    let direct =
        shop.rules().ask(till_analyst::Ask::analysis(serde_json::from_value(request.clone()).unwrap())).await;
    let ending = json!({"draft": "The table shows where the change sits.", "tables": ["q2"]});
    let team =
        Team::playing([call(by_country()).and_call("analyze", request), Reply::call("finish", ending)]);
    let answer = shop.agents(&team).ask("Why did December 2010 differ?").await;

    assert_eq!((&*answer.tables[0].id, &answer.tables[0].table), ("q2", &direct.tables[0].table));
    let (read, judged) = (team.data.requests()[1].tool_results()[1].content.clone(), team.judge.requests());
    assert!(read.contains(&direct.answer) && judged[0].prompt().contains(&direct.answer), "{read}");
    assert!(read.contains(&direct.notes[0]) && has_note(&answer, &direct.notes[0]), "{:?}", direct.notes);
}

#[tokio::test]
async fn a_model_reads_a_stand_in_for_an_email_address_unless_it_may_share_them() {
    let shop = Shop::of(&CLEAN.replace(",1,United", ",ann@example.com,United"));
    for may_share in [false, true] {
        let team = Team::with_data(|request| match request.turn() {
            0 => {
                let customer = request.prompt().rsplit(' ').next();
                call(
                    json!({"metrics": ["revenue"], "filters": [{"dimension": "customer", "op": "is", "values": [customer]}]}),
                )
            }
            _ => finish("They spent {q1.1.revenue}."),
        });
        let analyst = shop.agents_with(&team, |settings| settings.share_contacts = may_share);
        let answer = analyst.ask("Revenue from ann@example.com").await;

        assert_eq!(answer.answer, "They spent £1,070.00.");
        for model in [&team.planner, &team.data, &team.critic, &team.judge] {
            assert_eq!(format!("{:?}", model.requests()).contains("ann@example"), may_share);
        }
    }
}
