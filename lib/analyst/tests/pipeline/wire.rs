//! Whole runs through the real clients, against a mock that rejects what the real services reject.

use serde_json::{Value, json};
use till_agent::providers::ProviderSettings;
use till_analyst::{Analyst, Models, Outcome, Reader, Settings};
use till_mock::{Mock, Seen, Turn};

use crate::support::*;

const UK_AND_REST: &str = "Which product sold the most units in 2010, in the UK against the other countries?";

fn best_seller(op: &str) -> Value {
    let filters = json!([{"dimension": "country", "op": op, "values": ["United Kingdom"]}]);
    json!({"queries": [{"metrics": ["units"], "by": ["product"], "period": "2010", "top": 1, "filters": filters}]})
}

/// Thinks before every reply, and makes both its look-ups and its queries in parallel.
fn thoughtful_team(seen: &Seen) -> Turn {
    let system = seen.system();
    let turn = match seen.turn() {
        _ if system.contains("You are the Planner") => Turn::text(
            json!({"action": "query", "steps": [{"task": "All of it", "after": []}], "message": ""}),
        ),
        _ if system.contains("You are the Critic") => {
            Turn::text(json!({"approved": true, "reason": "", "step": 0}))
        }
        _ if system.contains("You are the Judge") => Turn::text(json!({"approved": true, "reason": ""})),
        0 => Turn::call("lookup", json!({"dimension": "country", "text": "UK"}))
            .and_call("describe", json!({})),
        1 => Turn::call("query", best_seller("is")).and_call("query", best_seller("is_not")),
        _ => {
            let draft = "In the UK, 0042 led with {q1.1.units} units. Outside the UK, 0042 led with {q2.1.units} units.";
            Turn::call(
                "finish",
                json!({"draft": draft, "tables": [], "assumptions": [], "suggestion": "", "unanswered": ""}),
            )
        }
    };
    turn.with_thinking()
}

fn analyst(shop: &Shop, mock: &Mock, spec: &str) -> Analyst {
    let settings = ProviderSettings::from_lookup(|name| mock.variable(name)).expect("the mock's settings");
    let providers = shop.home().providers(settings).expect("providers");
    let mut settings = Settings::default();
    settings.models = Some(Models::all(providers.model(&spec.parse().expect("a spec")).expect("a model")));
    shop.rules().with_settings(settings)
}

#[tokio::test]
async fn a_full_run_with_thinking_and_parallel_calls_is_accepted_by_each_service() {
    for spec in ["anthropic:claude-haiku-5-5", "openai:gpt-6-luna", "gemini:gemini-3.8-flash"] {
        let (shop, mock) = (Shop::new(), Mock::start(thoughtful_team));
        let answer = analyst(&shop, &mock, spec).ask(UK_AND_REST).await;

        assert_eq!(mock.rejections(), Vec::<String>::new(), "{spec}");
        assert_eq!(
            answer.answer,
            "In the UK, 0042 led with 10 units. Outside the UK, 0042 led with 5 units."
        );
        assert_eq!((answer.outcome, answer.answered_by.kind), (Outcome::Answered, Reader::Model));
        assert!(answer.usage.cost_usd.is_some_and(|cost| cost > 0.0));
        assert_eq!(shop.rules().replay(&run_id(&answer)).await.unwrap().difference, None);
        assert_eq!(mock.requests().len(), 6, "the replay sent nothing");
    }
}

#[tokio::test]
async fn prompts_are_small_and_their_prefix_is_the_same_for_every_question() {
    let (shop, mock) = (Shop::new(), Mock::start(thoughtful_team));
    let analyst = analyst(&shop, &mock, "anthropic:claude-haiku-5-5");
    analyst.ask(UK_AND_REST).await;
    let first = mock.requests();
    analyst.ask(UK_AND_REST.replace("Which", "Tell me: which")).await;
    let prefix = |seen: &Seen| format!("{}{}", seen.body["tools"], seen.body["system"]);

    // Three bytes a token errs high, and four low for text with this much JSON in it.
    let bytes: usize = first.iter().map(|seen| seen.text.len()).sum();
    assert!(bytes / 3 < 30_000, "{bytes} bytes");
    for seen in &mock.requests()[first.len()..] {
        assert!(first.iter().any(|earlier| prefix(earlier) == prefix(seen)));
        assert!(prefix(seen).len() / 4 >= 512 || !seen.system().contains("You are the"), "{}", seen.system());
    }
}
