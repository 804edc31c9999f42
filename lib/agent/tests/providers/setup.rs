//! Specs, settings and the price table.

use serde_json::json;
use till_agent::Request;
use till_agent::providers::{ModelSpec, PriceTable, Provider, ProviderSettings, Providers, SetupError, Tier};
use till_mock::{Mock, Turn};

use crate::support::{CLAUDE, settings};

fn providers(variables: &[(&str, &str)]) -> Result<Providers, SetupError> {
    let lookup =
        |name: &str| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string());
    Ok(Providers::new(ProviderSettings::from_lookup(lookup)?, PriceTable::embedded()))
}

fn overridden(text: &str) -> Result<PriceTable, SetupError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("prices.toml"), text).unwrap();
    PriceTable::embedded().with_overrides(folder.path().join("prices.toml"))
}

#[test]
fn a_spec_is_a_provider_and_an_id() {
    let spec: ModelSpec = " Ollama:qwen3:8b ".parse().unwrap();
    assert_eq!(
        (spec.provider(), spec.id(), json!(spec)),
        (Provider::Ollama, "qwen3:8b", json!("ollama:qwen3:8b"))
    );
    for text in ["", "anthropic", "anthropic:", "claude:opus", "openai:two words"] {
        assert!(text.parse::<ModelSpec>().unwrap_err().to_string().contains("Write anthropic:ID"), "{text}");
    }
}

#[test]
fn unusable_settings_name_their_variable_and_never_their_value() {
    for (name, value) in [
        ("ANTHROPIC_API_KEY", " "),
        ("ANTHROPIC_API_KEY", "secret\nline"),
        ("ANTHROPIC_API_KEY", "secret”"),
        ("ANTHROPIC_BASE_URL", "secret:8080"),
        ("TILL_MODEL_RETRIES", "secret"),
        ("TILL_MODEL_IDLE_SECONDS", "0"),
    ] {
        let made =
            providers(&[(name, value)]).and_then(|providers| providers.model(&CLAUDE.parse().unwrap()));
        let message = made.err().unwrap().to_string();
        assert!(message.starts_with(name) && !message.contains("secret"), "{message}");
    }
}

#[test]
fn a_server_of_your_own_needs_no_key_and_no_secret_is_printed() {
    let variables =
        [("OPENAI_BASE_URL", "http://me:secret@127.0.0.1:1/v1"), ("GOOGLE_API_KEY", "secret-key")];
    let providers = providers(&variables).unwrap();
    assert_eq!(providers.model(&"openai:local".parse().unwrap()).unwrap().prices(0), None);
    assert!(!format!("{providers:?}").contains("secret"));
    let configured: Vec<_> = Provider::ALL.iter().map(|p| providers.settings().is_configured(*p)).collect();
    assert_eq!(configured, [false, true, true, false]);
}

#[test]
fn prices_follow_dates_and_tiers_and_are_otherwise_unknown() {
    let table = PriceTable::embedded();
    let input = |id, tokens| table.prices(id, tokens).map(|prices| prices.input);
    assert_eq!(
        (input("claude-haiku-5-5", 100_000), input("claude-haiku-5-5", 100_001)),
        (Some(0.1), Some(0.5))
    );
    assert_eq!(
        (input("claude-haiku-4-5-20251001", 1), input("gpt-4o-mini-2024-07-18", 1)),
        (Some(1.0), Some(0.15))
    );
    for unknown in ["gpt-4o-mini-tts", "gpt-6-sol-pro", "日本語のモデルです", ""] {
        assert_eq!(input(unknown, 1), None);
    }
    for provider in [Provider::Anthropic, Provider::OpenAi, Provider::Gemini] {
        for tier in [Tier::Fast, Tier::Strong] {
            assert!(table.prices(table.default_model(provider, tier).unwrap().id(), 1).is_some());
        }
    }
}

#[tokio::test]
async fn a_file_overrides_prices_and_request_fields() {
    let table = overridden(
        r#"[models."claude-new*"]
           price = { input = 7, output = 9 }
           request.extra_body.output_config.effort = "low""#,
    )
    .unwrap();
    assert_eq!(table.prices("claude-new-1", 1).unwrap().cache_read, 7.0);
    assert_eq!(table.prices("claude-opus-5-6", 1).unwrap().output, 20.0);

    let mock = Mock::script([Turn::text("{}")]);
    let model =
        Providers::new(settings(&mock), table).model(&"anthropic:claude-new-1".parse().unwrap()).unwrap();
    let mut request = Request::new("", "Hello");
    request.output_schema = Some(json!({ "type": "object", "properties": {} }));
    model.complete(&request, &|_| {}).await.unwrap();
    let config = &mock.requests()[0].body["output_config"];
    assert_eq!((&config["effort"], &config["format"]["type"]), (&json!("low"), &json!("json_schema")));
}

#[test]
fn a_bad_override_file_says_what_is_wrong() {
    for (text, expected) in [
        ("[models.x]\nprice = { input = -1, output = 1 }", "line 2: a price must be zero or more"),
        ("[models.x]\nprice = { input = 1 }", "missing field `output`"),
        ("[models.x]\nprise = 1", "unknown field `prise`"),
        ("version = 2\nnew = true", "format version 2"),
    ] {
        let message = overridden(text).unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains("prices.toml"), "{message}");
    }
}
