//! Exchanges in which a model wrote each reply from its request alone, and a file relay passed it on.
//!
//! They are relayed, and say nothing about any hosted model or API. Each file in `relayed/` has the question, the
//! replies of each agent in order, and the answer that they led to. A test fails if code now treats them otherwise.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::Value;
use till_agent::{Reply, Request, ScriptedModel};
use till_analyst::{Models, Outcome, Settings};
use till_retail::Dataset;

use crate::support::*;

#[derive(Deserialize)]
struct Exchange {
    source: String,
    /// `sample` or `online-retail-ii`.
    data: String,
    question: String,
    /// By [`speaker`].
    replies: HashMap<String, VecDeque<Relayed>>,
    outcome: Outcome,
    answer: String,
    revisions: u32,
}

#[derive(Deserialize)]
struct Relayed {
    #[serde(default)]
    text: String,
    #[serde(default)]
    calls: Vec<(String, Value)>,
}

/// The agent that a request is for, and its step if there are several, since those run in any order.
fn speaker(request: &Request) -> String {
    let is = |role: &&str| request.system.contains(&format!("You are the {role}"));
    let role = ["Planner", "Critic", "Judge"].into_iter().find(is).unwrap_or("DataAgent");
    let part = request.prompt().lines().find_map(|line| line.strip_prefix("Your part of it: "));
    part.map_or(role.to_owned(), |part| format!("{role}: {part}"))
}

async fn replay_all(data: &str, dataset: &Dataset) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pipeline/relayed");
    let read = |file: std::fs::DirEntry| {
        serde_json::from_slice(&std::fs::read(file.path()).expect("a file")).expect("an exchange")
    };
    let mut exchanges: Vec<Exchange> =
        std::fs::read_dir(folder).expect("a folder").flatten().map(read).collect();
    exchanges.retain(|exchange| exchange.data == data);
    assert!(!exchanges.is_empty());

    for exchange in exchanges {
        assert!(exchange.source.starts_with("Relayed"), "{}", exchange.question);
        let replies = Mutex::new(exchange.replies);
        let model = ScriptedModel::from_fn(move |request| {
            let next =
                replies.lock().expect("no panic").get_mut(&speaker(request)).and_then(VecDeque::pop_front);
            let Relayed { text, calls } = next.expect("a kept reply for each request");
            calls
                .into_iter()
                .fold(Reply::text(text), |reply, (tool, arguments)| reply.and_call(tool, arguments))
        });
        let mut settings = Settings::default();
        settings.models = Some(Models::all(Arc::new(model)));
        let shop = Shop::with(dataset.clone());
        let answer = shop.rules().with_settings(settings).ask(exchange.question.as_str()).await;

        let expected = (exchange.outcome, exchange.answer, exchange.revisions);
        assert_eq!((answer.outcome, answer.answer, answer.revisions), expected, "{}", exchange.question);
    }
}

#[tokio::test]
async fn relayed_exchanges_on_the_sample() {
    replay_all("sample", &till_retail::sample::dataset()).await;
}

#[tokio::test]
#[ignore = "needs Online Retail II"]
async fn real_data_relayed_exchanges() {
    replay_all("online-retail-ii", &REAL).await;
}
