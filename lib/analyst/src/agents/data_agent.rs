//! The DataAgent turns one step into queries, and later drafts the answer from the tables of all steps.

use till_agent::{AgentRun, Span, Stop, Tool};

use super::{Prompt, Team, definitions_text, tables_text};
use crate::glossary::Definition;
use crate::receipts::{POINTER_GUIDE, ResultTable};
use crate::{Role, tools};

const QUERYING: &str = include_str!("../../prompts/data_agent.txt");
const WRITING: &str = include_str!("../../prompts/writer.txt");
/// Enough to look up a value or two and mend an invalid query.
const MAX_TURNS: u32 = 6;

/// An earlier try, and why it was sent back.
#[derive(Debug, Clone)]
pub(crate) struct Feedback {
    pub attempt: String,
    pub reason: String,
}

/// One step's work.
pub(crate) struct Assignment<'a> {
    /// The Planner's wording, if it says more than the question does.
    pub task: Option<&'a str>,
    pub definitions: &'a [Definition],
    /// The results of the steps that this one waited for.
    pub earlier: &'a Findings,
    pub feedback: Option<&'a Feedback>,
}

/// What steps found.
#[derive(Debug, Clone, Default)]
pub(crate) struct Findings {
    pub tables: Vec<ResultTable>,
    /// What attached tools returned. It may inform a query or a sentence, but is no evidence for a figure.
    pub outside: Vec<String>,
}

impl Findings {
    pub(super) fn text(&self) -> String {
        let tables = Prompt::default().text(tables_text(&self.tables));
        tables.section("From other tools (take no figure from this)", &self.outside.join("\n")).build()
    }
}

/// Runs one step. It ends with the first queries that succeed, which saves a round trip to the model.
///
/// A revision starts a new conversation, which keeps the prompt short and the cached prefix whole.
pub(crate) async fn query(
    team: &Team<'_>,
    span: &Span,
    tools: &[Tool],
    assignment: Assignment<'_>,
) -> AgentRun<String> {
    let mut prompt = team
        .background()
        .section("Definitions", &definitions_text(assignment.definitions))
        .section("Results of earlier steps", &assignment.earlier.text())
        .line("Question", team.question)
        .line("Your part of it", assignment.task.unwrap_or_default());
    if let Some(Feedback { attempt, reason }) = assignment.feedback {
        prompt = prompt
            .line("Your last try", attempt)
            .text(format!("It was sent back. {reason}\nCall query again."));
    }
    let agent = team.agent(Role::DataAgent, format!("{}\n\n{}", team.data, QUERYING.trim_end()));
    let agent = agent.tools(tools.iter().cloned()).max_turns(MAX_TURNS).finish_after(tools::QUERY);
    agent.run(span, prompt.build()).await
}

/// Drafts the answer. The draft is unchecked, and must not be shown.
pub(crate) async fn draft(
    team: &Team<'_>,
    span: &Span,
    findings: &Findings,
    feedback: Option<&Feedback>,
) -> Result<String, Stop> {
    let mut prompt = team.background().text(findings.text()).line("Question", team.question);
    if let Some(Feedback { attempt, reason }) = feedback {
        prompt = prompt
            .line("Your last answer", attempt)
            .text(format!("It was sent back. {reason}\nWrite it again."));
    }
    let system = WRITING.trim_end().replace("POINTER_GUIDE", POINTER_GUIDE.trim_end());
    let draft = team.agent(Role::DataAgent, system).run(span, prompt.build()).await.outcome?;
    // The examples label their answers, and models copy the label.
    Ok(draft.trim().trim_start_matches("Answer:").trim_start().to_owned())
}
