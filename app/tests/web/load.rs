//! Many questions at once.

use std::process::Command;
use std::time::{Duration, Instant};

use futures::future::join_all;
use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{self, Home};

/// Two questions about each of the data's 25 months, with the figures that DuckDB gives.
fn monthly_questions(home: &Home) -> Vec<(String, f64)> {
    let first = chrono::NaiveDate::from_ymd_opt(2009, 12, 1).expect("a date");
    let cases = (0..25).map(|months| first + chrono::Months::new(months)).flat_map(|month| {
        let measures = [
            ("What was revenue", "sum(amount)"),
            ("How many orders", "count(DISTINCT order_id) FILTER (kind = 'sale')"),
        ];
        measures.map(|(words, measure)| {
            let sql = format!("SELECT {measure} FROM lines WHERE date_trunc('month', day) = '{month}'");
            json!({"question": format!("{words} in {}?", month.format("%B %Y")), "sql": sql}).to_string()
        })
    });
    let file = home.path().join("cases.jsonl");
    std::fs::write(&file, cases.collect::<Vec<_>>().join("\n")).expect("a file");
    let oracle = support::shared().join("golden/oracle.py");
    let output = Command::new(support::python()).arg(oracle).arg(file).output().expect("Python starts");
    assert!(output.status.success(), "{}", support::stderr(&output));
    let filled = |line| {
        let case: Value = serde_json::from_str(line).ok()?;
        Some((case["question"].as_str()?.to_owned(), case["rows"][0][0].as_f64()?))
    };
    support::stdout(&output).lines().filter_map(filled).collect()
}

#[tokio::test]
#[ignore = "needs the real data, and Python with duckdb"]
async fn real_data_fifty_questions_at_once_are_all_right_while_health_answers() {
    let home = Home::with_real_data();
    let questions = monthly_questions(&home);
    assert_eq!(questions.len(), 50);
    let server = Server::start(&home);

    let (started, mut waits) = (Instant::now(), Vec::new());
    let watch_health = async {
        loop {
            let asked = Instant::now();
            assert_eq!(server.json("/health").await["status"], "ok");
            waits.push(asked.elapsed());
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let answers = tokio::select! {
        answers = join_all(questions.iter().map(|(question, _)| server.ask(question))) => answers,
        never = watch_health => never,
    };

    for ((question, expected), answer) in questions.iter().zip(&answers) {
        let actual = answer["tables"][0]["rows"][0][0].as_f64();
        assert!(
            actual.is_some_and(|actual| (actual - expected).abs() < 0.001),
            "{question} {expected}: {answer}"
        );
    }
    waits.sort();
    let (median, slowest) = (waits[waits.len() / 2], waits[waits.len() - 1]);
    println!(
        "50 answers in {:?}; /health: median {median:?}, slowest {slowest:?} of {}",
        started.elapsed(),
        waits.len()
    );
    // Loose enough for a loaded machine. A server that queued /health behind the questions would answer it once.
    assert!(waits.len() >= 3 && slowest < Duration::from_secs(5), "{waits:?}");
}
