//! Schemas as schemars and MCP servers write them, and what each provider is sent.
#![allow(dead_code, reason = "these types exist for their schemas")]

use std::collections::BTreeMap;

use schemars::{JsonSchema, schema_for};
use serde_json::{Map, Value, json};
use till_agent::Request;
use till_mock::{Mock, Seen, Turn};

use crate::support::*;

#[derive(JsonSchema)]
struct Review {
    /// Why.
    reason: String,
    verdict: Verdict,
    #[schemars(range(min = 1, max = 5))]
    stars: u8,
    // Names that are also keywords must survive.
    title: Option<String>,
    minimum: Option<Verdict>,
}

#[derive(JsonSchema)]
enum Verdict {
    /// It is right.
    Pass,
    Fail,
}

#[derive(JsonSchema)]
#[schemars(tag = "kind")]
enum Shape {
    Circle { radius: f64 },
    Square { side: u32 },
}

#[derive(JsonSchema)]
struct Tree {
    children: Vec<Tree>,
}

#[derive(JsonSchema)]
struct Loose {
    counts: BTreeMap<String, u32>,
    anything: Value,
    pair: (u8, String),
}

async fn sent(spec: &str, tools: &[Value], output: Option<Value>) -> Seen {
    let mock = Mock::script([Turn::text("{}")]);
    let mut request = Request::new("Judge it.", "Well?");
    request.tools =
        tools.iter().enumerate().map(|(n, schema)| tool(&format!("t{n}"), schema.clone())).collect();
    request.output_schema = output;
    send(&mock, spec, &request).await.unwrap();
    mock.requests().remove(0)
}

fn with_optionals(count: usize) -> Value {
    let properties: Map<_, _> = (0..count).map(|n| (format!("p{n}"), json!({ "type": "string" }))).collect();
    json!({ "type": "object", "properties": properties })
}

#[tokio::test]
async fn claude_gets_a_closed_schema_with_its_limits_in_words() {
    let seen = sent(CLAUDE, &[], Some(schema_for!(Review).into())).await;
    let verdict = json!({ "$ref": "#/$defs/Verdict" });
    let expected = json!({
        "type": "object",
        "properties": {
            "reason": { "description": "Why.", "type": "string" },
            "verdict": verdict,
            "stars": { "type": "integer", "description": "(minimum: 1, maximum: 5)" },
            "title": { "type": "string" },
            "minimum": verdict,
        },
        "required": ["reason", "verdict", "stars"],
        "additionalProperties": false,
        "$defs": { "Verdict": { "type": "string", "enum": ["Fail", "Pass"], "description": "Pass: It is right." } },
    });
    assert_eq!(seen.body["output_config"]["format"]["schema"], expected);
    assert_eq!(seen.system(), "Judge it.");
}

#[tokio::test]
async fn a_server_that_may_not_show_the_schema_gets_it_in_the_prompt() {
    for spec in ["anthropic:local", "openai:local", GEMINI] {
        let system = sent(spec, &[], Some(schema_for!(Review).into())).await.system();
        let template =
            r#"{"reason": "<text>", "verdict": "Fail" | "Pass", "stars": <integer>, "title": "<text>""#;
        assert!(system.starts_with("Judge it.\n\n") && system.contains(template), "{system}");
        assert!(
            system.contains("\n- reason: Why.\n") && system.contains("\n- title (optional)\n"),
            "{system}"
        );
    }
}

#[tokio::test]
async fn any_schema_is_accepted_by_every_provider() {
    let generated = [
        schema_for!(Review),
        schema_for!(Shape),
        schema_for!(Tree),
        schema_for!(Loose),
        schema_for!(Vec<Shape>),
    ];
    let odd =
        [json!(true), json!({}), json!({ "$ref": "other.json" }), json!({ "properties": 3, "anyOf": [] })];
    for schema in generated.map(Value::from).into_iter().chain(odd) {
        for spec in [CLAUDE, GPT, ASTRA, GEMINI] {
            assert_eq!(sent(spec, std::slice::from_ref(&schema), Some(schema.clone())).await.tools(), ["t0"]);
        }
    }
}

#[tokio::test]
async fn references_that_multiply_are_not_expanded_without_end() {
    let level = |n: usize| {
        let next = json!({ "$ref": format!("#/$defs/d{}", n + 1) });
        (format!("d{n}"), json!({ "type": "object", "properties": { "left": next, "right": next } }))
    };
    let schema = json!({ "$ref": "#/$defs/d0", "$defs": (0..200).map(level).collect::<Map<_, _>>() });
    assert!(sent(GEMINI, &[schema], None).await.text.len() < 100_000);
}

#[tokio::test]
async fn what_cannot_be_enforced_is_not_narrowed() {
    let seen = sent(CLAUDE, &[schema_for!(Loose).into()], Some(schema_for!(Tree).into())).await;
    let tool = &seen.body["tools"][0];
    assert_eq!(
        tool["input_schema"]["properties"]["counts"]["additionalProperties"],
        json!({ "type": "integer" })
    );
    assert!(tool["strict"].is_null() && seen.body["output_config"].is_null());
    assert!(seen.system().contains(r#"{"children": ["#));
}

#[tokio::test]
async fn alternatives_at_the_top_of_a_tool_become_one_object() {
    let seen = sent(CLAUDE, &[schema_for!(Shape).into()], None).await;
    let properties = &seen.body["tools"][0]["input_schema"]["properties"];
    assert_eq!(properties["kind"]["enum"], json!(["Circle", "Square"]));
    assert_eq!(
        (&properties["radius"]["type"], &properties["side"]["type"]),
        (&json!("number"), &json!("integer"))
    );
}

#[tokio::test]
async fn tools_are_strict_while_the_allowance_lasts() {
    let strict = |seen: Seen| -> Vec<bool> {
        seen.body["tools"].as_array().unwrap().iter().map(|tool| tool["strict"] == true).collect()
    };
    let seen = sent(CLAUDE, &[4, 4, 2].map(with_optionals), Some(with_optionals(4))).await;
    assert_eq!(strict(seen), [true, false, true]);
    let seen = sent(CLAUDE, &vec![with_optionals(0); 25], None).await;
    assert_eq!(strict(seen), [[true; 20].as_slice(), &[false; 5]].concat());
}

#[tokio::test]
async fn each_chat_server_gets_its_own_form() {
    let review = Value::from(schema_for!(Review));
    let openai = sent(GPT, &[with_optionals(0), review.clone()], None).await.body;
    assert!(
        openai["tools"][0]["function"]["strict"] == true
            && openai["tools"][1]["function"]["strict"].is_null()
    );
    assert!(!sent("ollama:qwen3", std::slice::from_ref(&review), None).await.text.contains("$ref"));

    let alone = sent("openai:local", &[], Some(review.clone())).await.body;
    assert_eq!(alone["response_format"]["json_schema"]["schema"]["required"], review["required"]);
    assert!(sent("openai:local", &[with_optionals(1)], Some(review)).await.body["response_format"].is_null());
}
