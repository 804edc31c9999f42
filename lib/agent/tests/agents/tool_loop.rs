use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{
    Agent, Hook, Message, Model, Reply, Run, ScriptedModel, Span, Stop, Tool, ToolCall, ToolChoice,
    ToolError, ToolOutput, ToolRecord, ToolSpec, ToolStatus,
};
use tokio::sync::Barrier;

use crate::support::*;

#[tokio::test]
async fn runs_a_tool_and_only_ever_appends_to_the_history() {
    let mut first = call_add(2, 3);
    first.message.tool_calls[0].id = "toolu_1".into();
    first.message.raw = Some(json!([{"type": "thinking", "thinking": "", "signature": "abc"}]));
    let model = Arc::new(turns([first.clone(), call_add(5, 10)]));

    let run = adder(&model).system("Add.").run(Run::in_memory("t").span(), "2 + 3 + 10?").await;

    assert_eq!(run.outcome, Ok("15".into()));
    assert_eq!((run.turns, run.calls.len()), (3, 2));
    let requests = model.requests();
    assert_eq!(requests[1].messages[1], Message::Assistant(first.message));
    assert_eq!(requests[1].tool_results()[0].call_id, "toolu_1");
    for pair in requests.windows(2) {
        assert!(pair[1].messages.starts_with(&pair[0].messages));
        assert_eq!((&pair[0].system, &pair[0].tools), (&pair[1].system, &pair[1].tools));
    }
}

#[test]
fn one_type_gives_the_schema() {
    let schema = add().spec().schema.clone();
    assert_eq!(schema["required"], json!(["a", "b"]));
    assert_eq!(schema["properties"]["a"]["description"], "The first term.");
    assert_eq!(schema["additionalProperties"], false);
}

#[test]
fn a_script_says_that_it_is_one() {
    assert_eq!(ScriptedModel::new([]).label(), "scripted (a script, not a language model)");
}

#[tokio::test]
async fn the_calls_of_one_turn_run_at_once() {
    let barrier = Arc::new(Barrier::new(2));
    let meet = Tool::new("meet", "Waits for the other call.", move |_: Nothing, _| {
        let barrier = barrier.clone();
        async move {
            barrier.wait().await;
            Ok(ToolOutput::text("met"))
        }
    });
    let model = Arc::new(turns([Reply::call("meet", json!({})).and_call("meet", json!({}))]));
    let run = Agent::new("A", model).tool(meet).run(Run::in_memory("t").span(), "go").await;
    assert_eq!(run.outcome, Ok("met | met".into()));
}

#[tokio::test]
async fn every_call_is_answered_in_one_message_whatever_goes_wrong() {
    let fail = Tool::new("fail", "", |_: Nothing, _| async { Err(ToolError::new("no such shelf")) });
    let crash = Tool::new("crash", "", |_: Nothing, _| async { panic!("a bug in a tool") });
    let mut reply = call_add(1, 1);
    for name in ["fail", "crash", "hang", "subtract", "add"] {
        reply = reply.and_call(name, json!({}));
    }
    reply = reply.and_call("add", json!([1, 2])).and_call("add", json!({}));
    reply.message.tool_calls[7].broken_arguments = Some(r#"{"a": 1, "b"#.into());
    let model = Arc::new(turns([reply]));
    let agent = adder(&model).tools([fail, crash, hang().timeout(Duration::from_millis(10))]);

    let run = agent.run(Run::in_memory("t").span(), "go").await;

    let results = model.requests()[1].tool_results().to_vec();
    let expected = [
        "2",
        "no such shelf",
        "crashed",
        "no result within",
        "Unknown tool `subtract`. Valid choices: add, fail, crash, hang.",
        "missing field `a`",
        "one JSON object",
        "not valid JSON",
    ];
    assert_eq!(results.len(), expected.len());
    for (index, (result, text)) in results.iter().zip(expected).enumerate() {
        assert!(result.content.contains(text), "{result:?}");
        assert_eq!(result.is_error, index > 0);
        assert_eq!(result.call_id, run.calls[index].call.id);
        assert!(results[..index].iter().all(|earlier| earlier.call_id != result.call_id));
    }
}

#[tokio::test]
async fn a_flood_of_calls_is_answered_but_not_all_run() {
    let flood = (1..100).fold(call_add(0, 0), |reply, n| reply.and_call("add", json!({"a": n, "b": 0})));
    let model = Arc::new(turns([flood]));
    let run = adder(&model).run(Run::in_memory("t").span(), "go").await;
    assert_eq!(model.requests()[1].tool_results().len(), 100);
    assert_eq!(run.calls.iter().filter(|call| call.is_ok()).count(), 32);
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Metric {
    Revenue,
    Units,
}

#[derive(Deserialize, JsonSchema)]
struct Report {
    metrics: Vec<Metric>,
}

#[tokio::test]
async fn a_wrong_choice_lists_the_valid_ones_and_a_wrong_case_is_corrected() {
    let tool = Tool::new("report", "", |report: Report, _| async move {
        Ok(ToolOutput::text(format!("{:?}", report.metrics)))
    });
    let run = Run::in_memory("t");

    let wrong = call(&run, tool.clone(), json!({"metrics": ["units", "profit"]})).await;
    assert_eq!(wrong.status, ToolStatus::Invalid);
    assert!(
        wrong.output.content.contains("metrics[1]: unknown variant `profit`, expected `revenue` or `units`")
    );

    let cased = call(&run, tool, json!({"metrics": ["UNITS", "Revenue"]})).await;
    assert_eq!(cased.output.content, "[Units, Revenue]");
    assert_eq!(cased.call.arguments, json!({"metrics": ["units", "revenue"]}));
}

#[tokio::test]
async fn long_output_is_cut_for_the_model_but_kept_for_the_caller() {
    let spec = ToolSpec::new("dump", "", json!({"type": "object"}));
    let dump = Tool::dynamic(spec, |_, _| async { Ok(ToolOutput::text("é".repeat(100_000))) });
    let record = call(&Run::in_memory("t"), dump, json!({})).await;
    assert_eq!(record.output.content.chars().count(), 100_000);
    assert!(record.result().content.chars().count() < 61_000);
    assert!(record.result().content.ends_with("This is not the whole result.]"));
}

#[tokio::test]
async fn the_turn_limit_keeps_what_was_done() {
    let model = Arc::new(turns((0..9).map(|n| call_add(n, 1))));
    let run = adder(&model).max_turns(3).run(Run::in_memory("t").span(), "go").await;
    assert_eq!(run.outcome, Err(Stop::TurnLimit(3)));
    assert_eq!(
        run.calls.iter().map(|call| call.output.content.as_str()).collect::<Vec<_>>(),
        ["1", "2", "3"]
    );
}

#[tokio::test]
async fn a_last_pass_keeps_the_tools_listed_but_switched_off() {
    let model = script([call_add(1, 1), Reply::text("So far: 2")]);
    let run = adder(&model).max_turns(1).last_pass("Sum up.").run(Run::in_memory("t").span(), "go").await;
    assert_eq!(run.outcome, Ok("So far: 2".into()));
    let last = &model.requests()[1];
    assert_eq!((last.tool_choice, last.tools.len(), last.prompt()), (ToolChoice::None, 1, "Sum up."));

    let deaf = script([call_add(1, 1), call_add(2, 2)]);
    let run = adder(&deaf).max_turns(1).last_pass("Sum up.").run(Run::in_memory("t").span(), "go").await;
    assert_eq!((run.outcome, run.calls.len()), (Err(Stop::TurnLimit(1)), 1));
}

#[tokio::test]
async fn a_tool_can_end_the_loop() {
    let submit = Tool::new("submit", "", |_: Nothing, _| async { Ok(ToolOutput::text("filed").finish()) });
    let model = script([call_add(1, 1).and_call("submit", json!({}))]);
    let run = adder(&model).tool(submit).run(Run::in_memory("t").span(), "go").await;
    assert_eq!((run.outcome, run.turns), (Ok("filed".into()), 1));
}

#[tokio::test]
async fn finish_after_waits_for_a_clean_turn_with_that_tool() {
    let export = Reply::call("export", json!({"file": "a"}));
    let model = script([export, call_add(1, 1).and_call("add", json!({})), call_add(2, 2)]);
    let agent = adder(&model).tool(Journal::default().export()).finish_after("add");
    let run = agent.run(Run::in_memory("t").span(), "go").await;
    assert_eq!((run.outcome, run.turns), (Ok("4".into()), 3));
}

#[tokio::test]
async fn repeating_and_alternating_calls_stop_at_the_third_round() {
    let (a, b, c) = (|| call_add(1, 2), || call_add(3, 4), || call_add(5, 6));
    let reordered = Reply::call("add", json!({"b": 2, "a": 1}));
    let cases = [
        (vec![a(), reordered, a()], true, 2),
        (vec![a(), b(), a(), b(), a()], true, 4),
        (vec![a(), b(), c(), a(), b(), c(), a()], true, 6),
        (vec![a(), b(), a(), c(), a()], false, 5),
    ];
    for (replies, stopped, calls) in cases {
        let run = adder(&Arc::new(turns(replies))).run(Run::in_memory("t").span(), "go").await;
        assert_eq!(run.outcome.err(), stopped.then(|| Stop::Repeating("add".into())));
        assert_eq!(run.calls.len(), calls);
    }
}

struct NoZeros(Journal);

impl Hook for NoZeros {
    fn before_tool(&self, span: &Span, call: &ToolCall) -> Result<(), ToolError> {
        self.0.write(format!("{} calls {}", span.agent_name().unwrap_or_default(), call.name));
        if call.arguments["a"] == 0 { Err(ToolError::new("no zeros")) } else { Ok(()) }
    }

    fn after_tool(&self, _span: &Span, record: &ToolRecord) {
        self.0.write(format!("{:?}: {}", record.status, record.output.content));
    }
}

#[tokio::test]
async fn hooks_see_each_call_with_its_agent_and_can_refuse_it() {
    let (of_run, of_agent) = (Journal::default(), Journal::default());
    let run = Run::builder("test", "t").hook(NoZeros(of_run.clone())).start().unwrap();
    let model = Arc::new(turns([call_add(1, 1), call_add(0, 1)]));
    adder(&model).hook(NoZeros(of_agent.clone())).run(run.span(), "go").await;
    assert_eq!(of_run.entries(), ["Adder calls add", "Ok: 2", "Adder calls add", "Denied: no zeros"]);
    assert_eq!(of_agent.entries(), ["Adder calls add", "Ok: 2", "Denied: no zeros"]);
}

#[tokio::test]
async fn calls_and_results_can_be_edited_on_their_way() {
    let agent = adder(&Arc::new(turns([call_add(1, 2)])))
        .edit_calls(|call| call.arguments["b"] = json!(40))
        .edit_results(|record| record.output.content.insert_str(0, "sum: "));
    assert_eq!(agent.run(Run::in_memory("t").span(), "go").await.outcome.unwrap(), "sum: 41");
}
