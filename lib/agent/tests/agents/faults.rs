//! Replies that the loop cannot use as they are.

use std::sync::Arc;

use serde_json::json;
use till_agent::{
    Agent, AgentRun, Gate, Message, ModelError, ModelErrorKind, Prices, Reply, Run, ScriptedModel, Stop,
    StopReason, Tool, ToolOutput, ToolStatus, Usage, policy,
};

use crate::support::*;

async fn play(replies: impl IntoIterator<Item = Reply>) -> (AgentRun<String>, Arc<ScriptedModel>) {
    let model = script(replies);
    (adder(&model).max_turns(4).run(Run::in_memory("t").span(), "go").await, model)
}

#[tokio::test]
async fn a_cut_off_call_never_runs_and_is_retried_once_with_more_room() {
    let cut = || call_add(1, 1).with_stop(StopReason::MaxTokens);
    let (run, model) = play([cut(), Reply::text("done")]).await;
    assert_eq!((run.outcome, run.calls.len()), (Ok("done".into()), 0));
    let requests = model.requests();
    assert_eq!((requests[0].max_tokens, requests[1].max_tokens), (4096, 8192));
    assert_eq!(requests[0].messages, requests[1].messages);

    let (run, _) = play([cut(), cut(), Reply::text("too late")]).await;
    assert_eq!((run.outcome, run.calls.len()), (Err(Stop::Truncated), 0));
}

#[tokio::test]
async fn a_refusal_is_its_own_outcome_and_is_paid_for() {
    let refusal = call_add(1, 1).with_stop(StopReason::Refusal("policy".into()));
    let model = ScriptedModel::new([refusal, Reply::text("unused")])
        .usage(Usage::new(1_000_000, 0))
        .prices(Prices::new(2.0, 0.0));
    let run = Run::in_memory("t");
    let result = adder(&Arc::new(model)).run(run.span(), "go").await;
    assert_eq!((result.outcome, result.calls.len()), (Err(Stop::Refused("policy".into())), 0));
    assert_eq!(run.totals().total.cost_usd, Some(2.0));
}

#[tokio::test]
async fn a_reply_that_missed_its_schema_runs_no_tool_and_repairs_are_bounded() {
    let missed = || call_add(1, 1).with_stop(StopReason::SchemaEnforcementFailed);
    let (run, model) = play([missed(), Reply::text("done")]).await;
    assert_eq!((run.outcome, run.calls.len()), (Ok("done".into()), 0));
    assert_eq!(model.requests()[1].turn(), 0, "the reply is dropped");

    let (run, _) = play([missed(), missed(), missed(), Reply::text("too late")]).await;
    assert!(matches!(run.outcome, Err(Stop::InvalidOutput(_))));
}

#[tokio::test]
async fn an_unknown_stop_is_never_success() {
    let (run, _) = play([Reply::text("looks fine").with_stop(StopReason::Unknown("novel".into()))]).await;
    assert_eq!(run.outcome, Err(Stop::UnknownStop("novel".into())));
}

#[tokio::test]
async fn a_paused_turn_goes_back_unchanged_until_the_turn_limit() {
    let paused = || Reply::text("searching").with_stop(StopReason::PauseTurn);
    let (run, model) = play([paused(), Reply::text("found")]).await;
    assert_eq!(run.outcome, Ok("found".into()));
    assert_eq!(model.requests()[1].messages, [Message::user("go"), Message::assistant("searching")]);

    let (run, model) = play(std::iter::repeat_with(paused).take(9)).await;
    assert_eq!((run.outcome, model.requests().len()), (Err(Stop::TurnLimit(4)), 4));
}

#[tokio::test]
async fn an_empty_turn_gets_one_new_prompt() {
    let (run, model) = play([call_add(1, 1), Reply::text(" "), Reply::text("2")]).await;
    assert_eq!(run.outcome, Ok("2".into()));
    assert!(model.requests()[2].prompt().contains("was empty"));

    let (run, _) = play([Reply::text(""), Reply::text(""), Reply::text("too late")]).await;
    assert_eq!(run.outcome, Err(Stop::EmptyReply));
}

#[tokio::test]
async fn calls_count_even_when_the_stop_reason_says_finished() {
    let (run, _) = play([call_add(1, 1).with_stop(StopReason::EndTurn), Reply::text("done")]).await;
    assert_eq!(run.calls[0].output.content, "2");
}

#[tokio::test]
async fn a_conversation_that_outgrows_the_window_restarts_from_a_digest() {
    let too_long = || Err(ModelError::new(ModelErrorKind::TooLong, "prompt is too long"));
    let window_full = || Ok(Reply::text("half a").with_stop(StopReason::ContextWindowExceeded));
    for overflow in [too_long as fn() -> _, window_full] {
        let model = Arc::new(ScriptedModel::try_from_fn(move |request| match request.estimated_tokens() {
            2000.. => overflow(),
            _ if request.prompt().contains("total 42") => Ok(Reply::text("42")),
            _ => Ok(Reply::call("read", json!({}))),
        }));
        let read = Tool::new("read", "", |_: Nothing, _| async {
            Ok(ToolOutput::text(format!("total 42 {}", "filler ".repeat(2000))))
        });
        let run = Agent::new("A", model.clone()).tool(read).run(Run::in_memory("t").span(), "Total?").await;
        assert_eq!(run.outcome, Ok("42".into()));
        let restarted = &model.requests()[2];
        assert_eq!(restarted.messages.len(), 1);
        assert!(restarted.prompt().starts_with("Total?"));
    }
}

#[tokio::test]
async fn a_task_that_is_too_long_by_itself_fails_at_once() {
    let error = ModelError::new(ModelErrorKind::TooLong, "prompt is too long");
    let failure = error.clone();
    let model = Arc::new(ScriptedModel::try_from_fn(move |_| Err(failure.clone())));
    let run = adder(&model).run(Run::in_memory("t").span(), "go").await;
    assert_eq!((run.outcome, model.requests().len()), (Err(Stop::Model(error)), 1));
}

#[tokio::test]
async fn a_call_written_as_text_is_recovered() {
    let written = [
        r#"<tool_call>{"name": "add", "arguments": {"a": 2, "b": 3}}</tool_call> I will wait."#,
        r#"<tool_call>[{"name": "add", "arguments": {"a": 2, "b": 3}}]"#,
        r#"[TOOL_CALLS] [{"name": "add", "arguments": "{\"a\": 2, \"b\": 3}"}]"#,
        "Let me add.\n```json\n{\"name\": \"add\", \"parameters\": {\"a\": 2, \"b\": 3}}\n```",
        r#"{"tool_calls": [{"type": "function", "function": {"name": "add", "arguments": {"a": 2, "b": 3}}}]}"#,
        r#"<function=add>{"a": 2, "b": 3}</function>"#,
        r#"<think>add({"a": 9, "b": 9})?</think> add({"a": 2, "b": 3})"#,
    ];
    for text in written {
        let run = adder(&Arc::new(turns([Reply::text(text)]))).run(Run::in_memory("t").span(), "go").await;
        assert_eq!(run.outcome, Ok("5".into()), "{text}");
    }
}

#[tokio::test]
async fn an_answer_that_merely_holds_json_stays_an_answer() {
    let answers = [
        r#"A product is named {"name": "add", "arguments": {"a": 2, "b": 3}}, which is odd."#,
        r#"{"name": "Ada", "arguments": {"for": 2}}"#,
        "Sales were {q1.0.revenue} [1] in Köln {",
    ];
    for text in answers {
        let (run, _) = play([Reply::text(text)]).await;
        assert_eq!((run.outcome, run.calls.len()), (Ok(text.into()), 0));
    }
}

#[tokio::test]
async fn a_recovered_call_meets_the_same_validation_and_gate() {
    let journal = Journal::default();
    let text = r#"<tool_call>{"name": "export", "arguments": {"file": "all.csv"}}</tool_call>
        <tool_call>{"name": "export", "arguments": {"path": "all.csv"}}</tool_call>"#;
    let run =
        Run::builder("test", "t").gate(Gate::default().policy(policy::ask_before_writes())).start().unwrap();
    let agent = Agent::new("A", Arc::new(turns([Reply::text(text)]))).tool(journal.export());
    let statuses: Vec<_> = agent.run(run.span(), "go").await.calls.iter().map(|call| call.status).collect();
    assert_eq!(statuses, [ToolStatus::Denied, ToolStatus::Invalid]);
    assert!(journal.entries().is_empty());
}
