//! `till ask`, `chat` and `query`, end to end.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use till_mock::Mock;

use crate::shop;
use crate::support::{Home, json, stderr, stdout};

const ANSWER_FIELDS: [&str; 8] =
    ["run_id", "outcome", "answer", "notes", "tables", "receipts", "citations", "usage"];

fn notes(answer: &Value) -> String {
    answer["notes"].to_string().to_lowercase()
}

#[test]
fn an_answer_has_its_table_and_a_receipt_for_the_figure() {
    let answer = shop::home().json(&["ask", "Which country had the highest revenue in 2010?"]);

    assert_eq!(answer["outcome"], "answered");
    assert_eq!(answer["tables"][0]["columns"], json!(["country", "revenue"]));
    assert_eq!(answer["tables"][0]["rows"], json!([["France", 30.0]]));
    let receipt = &answer["receipts"][0];
    assert_eq!([&receipt["text"], &receipt["table"], &receipt["column"]], ["€30.00", "q1", "revenue"]);
    assert!(answer["answer"].as_str().unwrap().contains("€30.00"));
    assert!(notes(&answer).contains("no language model"));
    assert_eq!(answer["usage"]["model_calls"], 0);
}

#[test]
fn a_fresh_home_answers_on_the_sample_and_says_so() {
    let output = Home::new().run(&["ask", "top", "3", "countries"]);

    let text = stdout(&output);
    assert!(output.status.success(), "{}", stderr(&output));
    assert!(text.contains("sample") && text.contains("till data fetch"), "{text}");
    assert!(text.contains("Receipts") && text.contains("United Kingdom"), "{text}");
    assert!(stderr(&output).contains("plan"), "the stages go to stderr");
}

#[test]
fn every_outcome_keeps_the_shape_and_has_its_exit_status() {
    let home = shop::home();
    let too_long = "revenue ".repeat(1_300);
    let cases: [(&[&str], _, _); 5] = [
        (&["Revenue in Mexico"], "no_data", 0),
        (&["What was our profit?"], "declined", 0),
        (&["How much did that customer spend?"], "clarify", 0),
        (&[&too_long], "blocked", 1),
        (&["Revenue", "--model", "anthropic:claude-haiku-5-5"], "failed", 1),
    ];
    for (args, outcome, status) in cases {
        let output = home.run(&[&["ask", "--json"], args].concat());
        let answer = json(&output);
        assert_eq!((answer["outcome"].as_str(), output.status.code()), (Some(outcome), Some(status)));
        assert!(ANSWER_FIELDS.iter().all(|field| !answer[field].is_null()), "{answer}");
    }
    assert_eq!(home.run(&["ask", "Revenue", "--model", "gpt"]).status.code(), Some(2));
}

#[test]
fn a_session_carries_follow_ups_across_processes() {
    let home = shop::home();
    home.json(&["ask", "Revenue in Spain in 2010", "--session", "s"]);

    let answer = home.json(&["ask", "And in 2011?", "--session", "s"]);

    assert_eq!(answer["tables"][0]["rows"], json!([[90.0]]));
}

#[test]
fn chat_reads_questions_and_approvals_from_one_input() {
    let home = shop::home();
    let mut command = home.command();
    let mut chat =
        command.args(["chat", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let input = "Revenue in France\nExport that as CSV\ny\n\nOnly 2011\n/new\nRevenue\n/quit\nOrders\n";
    chat.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();

    let answers = json(&chat.wait_with_output().unwrap())["answers"].take();

    let figure = |turn: usize| answers[turn]["tables"][0]["rows"][0][0].as_f64();
    assert_eq!([figure(0), figure(2), figure(3)], [Some(40.0), Some(10.0), Some(155.0)]);
    assert_eq!(answers.as_array().unwrap().len(), 4);
    assert_eq!(std::fs::read_dir(home.path().join("exports")).unwrap().count(), 1);
}

#[test]
fn offers_are_numbered_and_chat_asks_the_one_whose_number_is_typed() {
    let (home, unclear) = (shop::home(), "Revenue by country for flibbertigibbets");
    let mut command = home.command();
    let mut chat =
        command.args(["chat", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    chat.stdin.take().unwrap().write_all(format!("{unclear}\n9\n1\n").as_bytes()).unwrap();

    let answers = json(&chat.wait_with_output().unwrap())["answers"].take();

    let offer = answers[0]["offers"][0]["question"].as_str().unwrap();
    assert_eq!((&answers[1]["question"], &answers[1]["outcome"]), (&json!(offer), &json!("answered")));
    assert_eq!(answers.as_array().unwrap().len(), 2, "a number with no offer asks nothing");
    assert!(stdout(&home.run(&["ask", unclear])).contains(&format!("You could ask:\n  1. {offer}\n")));
}

#[test]
fn the_query_of_a_table_runs_again_and_a_bad_one_lists_the_choices() {
    let home = shop::home();
    let asked = home.json(&["ask", "Revenue by country in 2011"]);

    let again = home.json(&["query", &asked["tables"][0]["query"].to_string()]);
    let refused = home.run(&["query", r#"{"metrics":["footfall"]}"#]);

    assert_eq!(again["tables"][0]["rows"], json!([["Spain", 90.0], ["France", 10.0]]));
    assert_eq!(refused.status.code(), Some(1));
    assert!(stderr(&refused).contains("gross_revenue"), "{}", stderr(&refused));
}

#[test]
fn a_closed_stdin_denies_a_query_over_the_row_limit() {
    let output = shop::home().run(&["ask", "Top 3 customers", "--row-limit", "2", "--json"]);

    let answer = json(&output);
    assert_eq!((answer["outcome"].as_str(), output.status.code()), (Some("blocked"), Some(1)));
    assert_eq!(answer["tables"], json!([]));
}

#[test]
fn each_role_can_have_its_own_model_and_no_key_is_stored() {
    let (home, mock) = (shop::home(), Mock::start(shop::agents));
    let models = ["--model", "anthropic:claude-haiku-5-5", "--judge-model", "openai:gpt-6-luna"];

    let output =
        home.command().envs(mock.environment()).args(["ask", shop::QUESTION]).args(models).output().unwrap();

    let text = stdout(&output);
    assert!(text.contains("Revenue in 2011 was €100.00."), "{text}{}", stderr(&output));
    let line_of = |agent| text.lines().find(|line| line.contains(agent)).unwrap();
    assert!(
        line_of("Planner").contains("claude-haiku-5-5") && line_of("Judge").contains("gpt-6-luna"),
        "{text}"
    );
    let id = home.json(&["runs", "list"])["runs"][0]["id"].take();
    let trace = home.json(&["runs", "show", id.as_str().unwrap()]).to_string();
    assert!(!trace.contains(&mock.variable("ANTHROPIC_API_KEY").unwrap()));
}

#[test]
fn a_key_selects_no_model_and_flags_beat_the_environment_beats_dotenv() {
    let (home, mock) = (shop::home(), Mock::start(shop::agents));
    let reader = |variable: Option<&str>, flags: &[&str]| {
        let mut command = home.command();
        command.envs(mock.environment()).envs(variable.map(|model| ("TILL_MODEL", model)));
        json(&command.args(["ask", shop::QUESTION, "--json"]).args(flags).output().unwrap())["answered_by"]["label"]
            .take()
    };

    assert_eq!(reader(None, &[]), "rules");
    assert!(mock.requests().is_empty());
    std::fs::write(home.path().join(".env"), "TILL_MODEL=openai:from-file\n").unwrap();
    assert_eq!(reader(None, &[]), "openai:from-file");
    assert_eq!(reader(Some("openai:from-variable"), &[]), "openai:from-variable");
    assert_eq!(reader(Some("openai:from-variable"), &["--model", "rules"]), "rules");
}

#[test]
fn a_product_name_cannot_drive_the_terminal() {
    let home = Home::new();
    shop::import(&home, &shop::ORDERS.replace("Lamp", "La\u{1b}[2Jmp\u{202e}"));

    let output = home.run(&["ask", "Top 2 products"]);

    assert!(stdout(&output).contains("LAMP"));
    assert!(!(stdout(&output).to_owned() + &stderr(&output)).contains(['\u{1b}', '\u{202e}']));
}

#[test]
#[ignore = "needs Online Retail II"]
fn real_data_most_ordered_product_in_the_uk_and_elsewhere() {
    let question = "What is the most ordered product in 2010, UK vs the rest of the world?";

    let answer = Home::with_real_data().json(&["ask", question]);

    let text = answer["answer"].as_str().unwrap();
    assert!(["84077", "49,720", "37410", "25,164"].iter().all(|part| text.contains(part)), "{text}");
}
