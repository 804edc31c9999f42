//! The DataAgent queries, reads its tables, queries again if it must, and finishes with a draft.

use serde_json::json;
use till_agent::{AgentRun, Span, Tool, ToolCall};

use super::{Prompt, Team, findings_text, queries_text};
use crate::Role;
use crate::glossary::Definition;
use crate::receipts::POINTER_GUIDE;
use crate::tools::{Findings, Worksheet, definitions_text};

const SYSTEM: &str = include_str!("../../prompts/data_agent.txt");
const LAST_PASS: &str = "You have no more calls. Reply with the draft alone, as text with pointers.";
const MAX_TURNS: u32 = 10;

/// One DataAgent's work.
pub(crate) struct Assignment<'a> {
    /// The Planner's wording, if it says more than the question does.
    pub task: Option<&'a str>,
    pub definitions: &'a [Definition],
    /// The results of the steps that this one waited for, or of the try that was sent back.
    pub earlier: &'a Findings,
    /// Why earlier tries were sent back. All the reasons stay, or fixing one could bring back another.
    pub objections: &'a [String],
}

/// Runs the loop. What it finds is kept in `worksheet`, and `adjust` changes each call before it runs.
pub(crate) async fn investigate(
    team: &Team<'_>,
    span: &Span,
    tools: Vec<Tool>,
    worksheet: &Worksheet,
    adjust: impl Fn(&mut ToolCall) + Send + Sync + 'static,
    Assignment { task, definitions, earlier, objections }: Assignment<'_>,
) -> AgentRun<String> {
    let last_try = earlier.finish.as_ref().filter(|_| !objections.is_empty());
    let prompt = team
        .background()
        .section("Definitions", &definitions_text(definitions))
        .section("Tables so far, which you may point at", &findings_text(earlier))
        .text(queries_text(&earlier.tables))
        .line("Question", team.question)
        .line("Your part of it", task.unwrap_or_default())
        .line("Your last finish", &last_try.map(|finish| json!(finish).to_string()).unwrap_or_default())
        .section("It was sent back. Fix this, query again if you must, and finish", &objections.join("\n"));
    let system = SYSTEM.trim_end().replace("POINTER_GUIDE", POINTER_GUIDE.trim_end());
    let kept_in = worksheet.clone();
    team.agent(Role::DataAgent, Prompt::default().text(&team.data).text(system).build())
        .tools(tools.into_iter().chain(worksheet.tools()))
        .edit_calls(adjust)
        .edit_results(move |record| kept_in.keep(record))
        .max_turns(MAX_TURNS)
        .last_pass(LAST_PASS)
        .run(span, prompt.build())
        .await
}
